" What .fa and .mdl files share: comments, strings, numbers, the preprocessor, and the built-in names of expressions.

syntax case match
syntax match fragNumber /\v<\d+(\.\d+)?([eE][-+]?\d+)?/
syntax match fragBuiltIn /\v(\w\.|\]\.)@2<!<(print|append|sum|product|min|max|abs|size|at|format)\ze\s*\(/
syntax match fragBuiltIn /\v(\w\.|\]\.)@2<!<(sqrt|pow|exp|log|a?sin|a?cos|a?tan|atan2|sinh|cosh|tanh|floor|ceil)\ze\s*\(/
syntax keyword fragBuiltIn pi ranks workers cache_bytes

syntax match fragDirective /\v#(define|#const|undef|ifdef|ifndef)>/ nextgroup=fragMacroName skipwhite
syntax match fragDirective /\v#(include|else|endif)>/
syntax match fragMacroName /\w\+/ contained
syntax match fragMacro /\$\h\w*/

syntax match fragBadEscape /\\./ contained
syntax match fragEscape /\\[abfnrtv\\"'?]/ contained
syntax region fragString start=/"/ skip=/\\\_./ end=/"/ end=/$/ contains=fragEscape,fragBadEscape

syntax keyword fragTodo TODO FIXME contained
syntax region fragComment start=+//+ end=/\v\\@1<!(\\\\)*$/ contains=fragTodo,@Spell
syntax region fragComment start=+/\*+ end=+\*/+ contains=fragTodo,@Spell
syntax match fragComment /`\%(\w\|[^\x01-\x7F]\)*/
syntax match fragComment +\%^#!/.*+

" A comment or a C++ block may have begun any number of lines above.
syntax sync fromstart

highlight default link fragKeyword Statement
highlight default link fragType Type
highlight default link fragBuiltIn Special
highlight default link fragDefined Function
highlight default link fragNumber Number
highlight default link fragDirective PreProc
highlight default link fragMacroName Macro
highlight default link fragMacro Macro
highlight default link fragString String
highlight default link fragEscape SpecialChar
highlight default link fragBadEscape Error
highlight default link fragComment Comment
highlight default link fragTodo Todo
