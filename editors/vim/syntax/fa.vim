" Fragmented programs of mdl-frag and LuNA.
if exists('b:current_syntax')
  finish
endif

syntax include @faCpp syntax/cpp.vim
unlet! b:current_syntax

" Where two items begin at one place, the later holds. So directives and markers override this.
syntax match fragComment /#\w\+/
runtime syntax/common/mdl_frag.vim
syntax match fragType /\v#(in|out)>/

syntax keyword fragKeyword as cf else for if in let out while
syntax keyword fragType df int name real string value
syntax keyword fragType sub import nextgroup=fragDefined skipwhite
syntax match fragDefined /\h\w*/ contained
syntax match fragType /\v<C\+\+(\s*head>)?/

" These may also be the user's names, so their neighbours decide.
syntax match fragKeyword /\v<use\ze\s*"/
syntax match fragType /\v<(param|tunable|const|export|instances|place)\ze\s+((if|for|out|by|on)>)@![A-Za-z_$]/
syntax match fragType /\v<(accumulator|monotonic|state|table)\ze\s+((if|for|out|by|on)>)@![A-Za-z_$]/
syntax match fragKeyword /\v<require>\ze\s*(\w|[-!($])/
syntax match fragKeyword /\v((\w|[)\]])\s)@2<=(on|by|from|to)\ze\s+((if|for)>)@!(-?(\w|[($])|\{)/
syntax match fragKeyword /\v(\<\<)@2<=(rush|static|static_for|unrolling)>|<(CUDA|NOCPU)\ze\s*[,;]/
syntax match fragType /\v<(double|float|u?int(8|16|32|64))\ze\[\w+\]\s*\w/

syntax region faRecommendations start=/@\s*{/ end=/}/
      \ contains=faRecommendation,fragNumber,fragBuiltIn,fragMacro,fragString,fragComment,fragType
syntax keyword faRecommendation contained priority request request_preliminary wait run_ahead check_early
syntax keyword faRecommendation contained locator_cyclic nfparam delete drop req_count

" The terminator ends a block even inside a C++ comment.
syntax region faCppBlock matchgroup=faCppDelimiter start=/\${{/ end=/\$}}/ keepend contains=@faCpp
syntax region faCppBlock matchgroup=faCppDelimiter start=/\${<\z([^}]\{1,64}\)}/ end=/\z1/ keepend contains=@faCpp

highlight default link faRecommendation Keyword
highlight default link faCppDelimiter PreProc

let b:current_syntax = 'fa'
