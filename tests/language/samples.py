"""A file that uses every statement, and names that are hard to write."""

EVERYTHING = """\
# A door, and a van.
props locked, open, alarm, at(car, 3), "Send Fine"

+ morning: {locked} {} {open} {locked}    # named
+ {locked}*3 {open, alarm} at(car, 3) "Send Fine"*2
- break_in: {locked} {locked, open}
    {open}                                # continued
? today:    locked open
@night late: {locked} {alarm}

spec safe: G(open -> !locked)
spec @night F alarm
learn
learn guard: G(??assume -> ??guarantee) max-size=8
pattern prompt: G(?a -> X ?b) activation="F ?a"
mine G(?a -> F ?b) confidence=0.95
mine response
classify

types truck, package: locatable
types locatable, place
objects home: place

task get-to(?t: truck, ?to: place):
  requires !at(?t, ?to)
  achieves at(?t, ?to)

plan monday:
  objects t1: truck
  objects depot, shop: place
  {at(t1, depot), road(depot, shop)}
  get-to(t1, shop):
    # on the way
    during get-to(t1, depot):
      pass
    drive(t1, depot, shop)
    {at(t1, shop), !at(t1, depot), ...}

action drive(?t: truck, ?from: place, ?to: place):
  requires at(?t, ?from), road(?from, ?to), ?from != ?to
  effects at(?t, ?to), !at(?t, ?from)

method get-to-m0(?t: truck, ?from: place, ?to: place):
  task get-to(?t, ?to)
  subtasks drive(?t, ?from, ?to)
"""

AWKWARD_NAMES = [
    *["F", "GF", "WX", "U", "true", "last", "plan", "learn", "as", "task", "X[!]", "F(a)"],
    *["pick-up", "a-", "-a", "a->b", "a-1", "007", "1st", "", " ", "a b", "#", "?a", "...", "a*3"],
    *['say "hi"', "back\\slash", "line\nbreak", "\u2028", "\x1b[2J", "“curly”", "{a}", "a,b"],
    *["on(a, b)", "on(a,b)", "on()", 'on("a b", 3)', '"a b"(c)', "plan(x)", "a=b", "a:", "@c"],
    *["température", "温度", "हिन्दी", "😀", "a\u200db", "a·b", "¬"],
]
