# shellcheck shell=bash
# What package_test.sh and release_test.sh share: a temporary folder, and the ways to build the sample project there.
# They set `mpirun`, and may set `python`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d "${TMPDIR:-/tmp}/mdl-frag package.XXXXXX")
trap 'rm -rf "$work"' EXIT

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect TEXT COMMAND...
expect() {
  local output
  output=$("${@:2}")
  [[ $output == "$1" ]] || fail "${*:2} printed '$output', and not '$1'"
}

on_two_ranks() { timeout 60 "${mpirun:?}" -np 2 "$@"; }

# expect_python_module FOLDER
expect_python_module() {
  expect "[2. 4.]" env PYTHONPATH="$1" "${python:-/usr/bin/python3}" -c 'import doubling; print(*doubling.twice(1, [1, 2]))'
}

# enter_sample FOLDER: changes to a new copy of the project.
enter_sample() {
  cp -r "$root/cmake/tests/sample" "$work/$1"
  cd "$work/$1" || exit
}

# build_with_cmake FOLDER [CMAKE OPTION...]
build_with_cmake() {
  enter_sample "$1"
  cmake -B build --log-level=WARNING "${@:2}"
  cmake --build build
  expect "385 on 2 ranks" on_two_ranks build/squares
  expect "got 4" on_two_ranks build/ring station=5
  expect "length 5" on_two_ranks build/host
  expect "doubled 42" on_two_ranks build/fortran_host
  [[ ! -e build/doubling.pyi ]] || expect_python_module build
}

# build_with_pkg_config FOLDER
build_with_pkg_config() {
  enter_sample "$1"
  make
  expect "385 on 2 ranks" on_two_ranks ./squares
  expect "length 5" on_two_ranks ./host
  expect "doubled 42" on_two_ranks ./fortran_host
}
