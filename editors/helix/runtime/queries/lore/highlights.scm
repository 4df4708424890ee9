; Copy the runtime folder into Helix's configuration folder.
; The grammar is Janet's, so a word is coloured by its spelling, wherever it stands.

(comment) @comment
(str_lit) @string
(num_lit) @constant.numeric

((sym_lit) @keyword
 (#any-of? @keyword
  "props" "use" "as" "read" "event" "spec" "learn" "mine" "classify" "pattern" "htn"
  "types" "objects" "task" "plan" "during" "pass" "action" "method"
  "requires" "achieves" "effects" "subtasks"))

((sym_lit) @keyword.operator
 (#match? @keyword.operator "^(!?((WX|[XNFG])+|[URWYZOHST])|<?->|&|!)$"))

((sym_lit) @constant.numeric
 (#match? @constant.numeric "^([<>]=?)?[0-9]"))

((num_lit) . (sym_lit) @constant.numeric
 (#match? @constant.numeric "^([num]?s|[mhdw])([0-9].*)?$"))

((sym_lit) @label (#match? @label ":$"))
((sym_lit) @attribute (#match? @attribute "^[A-Za-z_][^=]*="))
((sym_lit) @variable.parameter (#match? @variable.parameter "^[?]+[^?]"))
((sym_lit) @type (#match? @type "^@"))
((sym_lit) @diff.plus (#eq? @diff.plus "+"))
((sym_lit) @diff.minus (#eq? @diff.minus "-"))
((sym_lit) @diff.delta (#eq? @diff.delta "?"))
