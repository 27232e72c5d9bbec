#!/usr/bin/env bash
# package_test.sh CHECK BUILD_FOLDER: uses this tree as another project would.
set -euo pipefail
build=$2
mpirun=$build/local-mpirun
# shellcheck source=cmake/tests/sample.sh
source "$(dirname "${BASH_SOURCE[0]}")/sample.sh"

setting() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }
CXX=$(setting CMAKE_CXX_COMPILER)
MPICXX=$(setting MPI_CXX_COMPILER)
MPIFC=${MPICXX/%mpicxx*/mpif90${MPICXX##*mpicxx}}
export CXX MPICXX MPIFC
python=$(setting MDLFRAG_PYTHON)
same_libraries=("-DCMAKE_PREFIX_PATH=$(setting CMAKE_PREFIX_PATH)" --no-warn-unused-cli)

MovedPrefixServesCMakeAndPkgConfig() {
  local prefix="$work/moved prefix" version
  cmake --install "$build" --prefix "$work/first" >/dev/null
  mv "$work/first" "$prefix"
  if grep -rIlF -e "$build/" -e "$root/" -e "$work/first" "$prefix"/{include,lib,share/mdl-frag}; then
    fail "these files name a folder that users do not have"
  fi
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
  version=$(setting CMAKE_PROJECT_VERSION)
  expect "$version" pkg-config --modversion mdlfrag
  expect "mdl-fragc $version" "$prefix/bin/mdl-fragc" --version
  expect "mdl-frag $version" "$prefix/bin/mdl-frag" --version

  build_with_cmake "by cmake" -DCMAKE_PREFIX_PATH="$prefix" -DMPI_Fortran_COMPILER="$MPIFC"
  [[ $(cmake --build build) != *mdl-fragc* ]] || fail "a build without a change ran mdl-fragc"
  sed -i s/10/3/ count.fa
  cmake --build build --target squares
  expect "14 on 1 ranks" build/squares
  sed -i 's/= 1/= 2/' scale.hpp
  cmake --build build --target squares
  cmake --install build --prefix "$work/own"

  build_with_pkg_config "by pkg-config"
  rm -r "$prefix"
  expect "28 on 1 ranks" "$work/own/bin/squares"
  [[ ! -e $build/lib/libmdlfrag_python.a ]] || expect_python_module "$work/own/python"
}

# release_test.sh goes on to build it.
SubprojectBuildsOnlyTheProduct() {
  enter_sample subproject
  cmake -B build -G "Unix Makefiles" --log-level=WARNING "${same_libraries[@]}" -DREPOSITORY="$root" -DTAG=HEAD \
    -DFETCHCONTENT_SOURCE_DIR_MDLFRAG="$root" -DCMAKE_DISABLE_FIND_PACKAGE_{GTest,benchmark,PkgConfig}=ON
  local targets
  targets=$(cmake --build build --target help)
  [[ $targets == *mdl-fragc* ]] || fail "mdl-fragc is not a target"
  if grep -E 'test|bench|harness|iade' <<<"$targets"; then fail "these targets are not the product's"; fi
  if grep -E 'OPENBLAS|METIS|HIGHWAY|^CMAKE_BUILD_TYPE:STRING=.' build/CMakeCache.txt; then fail "the cache has these"; fi
  grep -q -- -O3 build/_deps/mdlfrag-build/runtime/CMakeFiles/mdlfrag_runtime.dir/flags.make || fail "the runtime is not optimised"
}

MissingMpiIsNamed() {
  if cmake -S "$root" -B "$work" "${same_libraries[@]}" -DMDLFRAG_TESTS=OFF -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON 2>"$work/errors"; then
    fail "CMake went on without MPI"
  fi
  grep -F 'MPI (libopenmpi-dev)' "$work/errors" || fail "$(<"$work/errors")"
}

"$1"
