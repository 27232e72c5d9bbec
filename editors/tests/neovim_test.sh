#!/usr/bin/env bash
# neovim_test.sh --build FOLDER: installs that build, moves the prefix, and runs neovim.lua on it.
# neovim_test.sh --prefix FOLDER: runs it on an installation that exists, such as /usr.
set -euo pipefail
tests=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
work=$(mktemp -d "${TMPDIR:-/tmp}/mdl-frag neovim.XXXXXX")
trap 'rm -rf "$work"' EXIT

export PREFIX=$2
if [[ $1 == --build ]]; then
  PREFIX="$work/moved prefix"
  cmake --install "$2" --prefix "$work/first" >/dev/null
  mv "$work/first" "$PREFIX"
fi

cd "$work"
export SCRIPT=$tests/neovim.lua XDG_{CONFIG,DATA,CACHE,STATE}_HOME="$work/home"
# shellcheck disable=SC2016 # Neovim expands the variable.
timeout 100 nvim --headless -n -i NONE --cmd 'let &runtimepath .= "," . $PREFIX . "/share/mdl-frag/editors/vim"' \
  -c 'lua vim.schedule(function() dofile(vim.env.SCRIPT) end)' </dev/null
