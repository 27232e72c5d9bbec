" Also for .mdl files.
if exists('b:did_ftplugin')
  finish
endif
let b:did_ftplugin = 1

setlocal comments=s1:/*,mb:*,ex:*/,:// commentstring=//\ %s formatoptions-=t formatoptions+=croql
let &l:include = '^\s*\(#include\|use\)'
let b:undo_ftplugin = 'setlocal comments< commentstring< formatoptions< include<'

if has('nvim-0.7')
  lua require('mdl_frag').attach()
endif
