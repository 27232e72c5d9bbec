#!/usr/bin/env bash
# release_test.sh [CMAKE OPTION...]: packages the last commit, and builds the sample project from the .deb, from the
# source archive's moved prefix, and through FetchContent. Each build tree is deleted before its product is used.
# It installs the .deb for a while, so it needs root.
set -euo pipefail
# shellcheck source=cmake/tests/sample.sh
source "$(dirname "${BASH_SOURCE[0]}")/sample.sh"

(($(id -u) == 0)) || fail "only root can install the .deb"
if dpkg-query --status mdl-frag &>/dev/null; then fail "mdl-frag is installed already, and this would remove it"; fi
unset MDLFRAG_BUILD_FOLDER
export CMAKE_GENERATOR=Ninja
mpirun=$root/build/local-mpirun
[[ -x $mpirun ]] || fail "$mpirun is missing; ./dev build makes it"

git clone --quiet "$root" "$work/checkout"
"$work/checkout/dev" package "$@"
mv "$work"/checkout/build/package/*.{deb,tar.gz} "$work"
rm -rf "$work/checkout"

(
  trap 'dpkg --purge mdl-frag' EXIT
  dpkg --install "$work"/*.deb
  build_with_cmake deb-cmake
  expect_python_module build
  build_with_pkg_config deb-pkg-config
  "$root/editors/tests/neovim_test.sh" --prefix /usr
)
echo "PASSED: the .deb"

tar --extract --file "$work"/*.tar.gz --directory "$work" --one-top-level=source --strip-components=1
cmake -S "$work/source" -B "$work/source/build/product" --log-level=WARNING -DMDLFRAG_TESTS=OFF "$@"
cmake --build "$work/source/build/product"
cmake --install "$work/source/build/product" --prefix "$work/first" >/dev/null
rm -rf "$work/source"
mv "$work/first" "$work/moved"
build_with_cmake moved-cmake -DCMAKE_PREFIX_PATH="$work/moved"
PKG_CONFIG_PATH=$work/moved/lib/pkgconfig build_with_pkg_config moved-pkg-config
rm -rf "$work/moved"
echo "PASSED: the source archive, and a moved prefix"

build_with_cmake fetched -DREPOSITORY="file://$root" -DTAG="$(git -C "$root" rev-parse HEAD)" "$@"
expect $'mdl-frag\nmdl-fragc' ls build/_deps/mdlfrag-build/bin
[[ ! -e build/_deps/mdlfrag-build/tests ]] || fail "FetchContent built tests"
echo "PASSED: FetchContent"
