" A first colouring. The server's semantic tokens refine it.
if exists("b:current_syntax")
  finish
endif

syntax iskeyword @,48-57,_,192-255

syntax match loreKeyword /\v^%(props|use|read|event|classify|htn|types|objects|task|action|method|plan)>-@!/
syntax match loreKeyword /\v^\s+\zs%(requires|achieves|effects|subtasks|task|objects|during|pass)>-@!/
syntax match loreGood /^+/
syntax match loreBad /^-/
syntax match loreUnlabelled /^?/
syntax match loreClass /\v\@\k+%(-\k+)*/
syntax match loreHole /\v%(^)@<!\?\??\k+%(-\k+)*/
syntax match loreNumber /\v[*=]@1<=\d+%(\.\d+)?>/
syntax match loreOperator /\v-@1<!<%(%(WX|[XNFG])+|[URW])>%(-\k)@!|\<?-\>|[!&|~¬∧∨→↔]/ contained
" The letter of a past operator is a name too, unless an operand follows.
let s:operand = '\s*%([URW]>-@!|\k+%(-\k+)*\s*\=)@!%(\k|["(!?~¬[])'
execute 'syntax match loreOperator /\v-@1<!<%([YZOH]%(\([^()]*,)@!|[ST]\(@!)>%(-\k)@!'
      \ .. '%(' .. s:operand .. ')@=%(\s+[ST]>' .. s:operand .. ')@!/ contained'
syntax match loreBound /\v\[[^][()#]*\]/ contained contains=loreHole
syntax match loreDuration /\v%(\s|\})@1<=%(\d+%(\.\d+)?[a-zµμ]+)+>/
syntax match loreAttribute /\v<\k+%(-\k+)*\ze\s*\=/
syntax keyword loreConstant true false last contained
syntax region loreString start=/"/ skip=/\\./ end=/"\|$/ oneline
syntax match loreComment /#.*/ contains=@Spell

syntax region loreFormula matchgroup=loreKeyword start=/\v^%(spec|learn|mine|pattern)>/
      \ matchgroup=NONE end=/\v\n\ze[^ \t#]/
      \ contains=loreOperator,loreBound,loreAttribute,loreConstant,loreHole,loreClass,loreNumber,loreString,loreComment
syntax sync minlines=50

highlight default link loreKeyword Keyword
highlight default link loreGood Added
highlight default link loreBad Removed
highlight default link loreUnlabelled Changed
highlight default link loreClass Type
highlight default link loreHole Identifier
highlight default link loreNumber Number
highlight default link loreBound Number
highlight default link loreDuration Number
highlight default link loreAttribute Label
highlight default link loreOperator Operator
highlight default link loreConstant Boolean
highlight default link loreString String
highlight default link loreComment Comment

let b:current_syntax = "lore"
