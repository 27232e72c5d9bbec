" MeDLey specifications. Keywords may be in any letter case, and may also be the user's names, so their neighbours decide.
if exists('b:current_syntax')
  finish
endif

runtime syntax/common/mdl_frag.vim
syntax match fragBuiltIn /\v<(MDL_)?(SUM|PROD|MIN|MAX|LAND|LOR|LXOR|BAND|BOR|BXOR|MINLOC|MAXLOC)>/

syntax case ignore
syntax match fragType /\v<task\ze\s+\h/ nextgroup=fragDefined skipwhite
syntax match fragDefined /\v\h(\w|-)*/ contained
syntax match fragType /\v<(foreign|internal|param|tunable|const|instances|typedef)\ze\s+[a-z_$]/
syntax match fragKeyword /\v<require>\ze\s*(\w|[-!($])/
syntax match fragType /\v<(signed|unsigned|short|long|char|int|float|double|real|string|struct)>(\s*[,;=[])@!/
syntax match fragType /\v<(vector|matrix)\ze(\s*\<|\s+[a-z_$])/
syntax match fragKeyword /\v<(uses|sends|receives|collective|sync|async)\ze\s*(\{|$|\/\/|a?sync>)/
syntax match fragKeyword /\v<(connected|with|of|in)\ze(\s*\(|\s+(\w|[-"$]))/
syntax match fragType /\v<(grid|setof|periodic)>(\s*[;=[])@!/

syntax match fragKeyword /\v<(to|from|matches|set)\ze\s+[a-z_$]/
syntax match fragKeyword /\v<by\s+(rows|columns)>/
syntax match fragBuiltIn /\v<sequence\ze\s*[({]/
syntax match fragBuiltIn /\v<neighbor(_(west|east|south|north|down|up))+>|<neighbor\ze\s*\[/

syntax match fragBuiltIn /\v<(bcast|mcast|(scatter|gather|allgather|alltoall)v?|(all)?reduce|reducescatter)\ze\s*([({]|$)/
syntax match fragBuiltIn /\v<s?barrier\ze\s*([({;]|$)/

let b:current_syntax = 'medley'
