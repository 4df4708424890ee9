"""A result of every kind, in which each name that a user can choose tries to be markup."""

import json
from dataclasses import replace

import tracelore as tl

NASTY = "</title></style><img src=x onerror='window.hacked=1'>\"&amp;\u202e\x1b"
AS_TEXT = "<img src=x onerror='window.hacked=1'>"
KINDS = (
    *("log", "learn", "noisy", "inseparable", "mine", "separate"),
    *("check", "classify", "explain", "compare", "htn"),
)

ASK, REPLY = f"ask{NASTY}", f"reply{NASTY}"
RULE = f"G({json.dumps(ASK)} -> F {json.dumps(REPLY)})"


def named(traces, **changes):
    return [
        replace(tl.Trace.of(states), name=f"{NASTY}{number}", **changes)
        for number, states in enumerate(traces)
    ]


GOOD = named([[ASK, *["idle"] * (n % 3), REPLY] for n in range(30)] + [["idle"]] * 30)
BAD = named([[ASK], [REPLY, ASK], [ASK, "idle"]] * 4)
CLASSES = [replace(t, class_name=f"{n}{NASTY}") for n, ts in enumerate([GOOD, BAD]) for t in ts]


def plans():
    task, action, atom, thing, plan = (json.dumps(f"{letter}{NASTY}") for letter in "tapox")
    lines = [
        f"task {task}(?x):\n  achieves {atom}(?x)",
        f"plan {plan}:\n  objects {thing}\n  {{}}",
        f"  during {task}({thing}):\n    {action}({thing})\n  {{{atom}({thing})}}\n",
    ]
    return "\n".join(lines)


def result_of(kind, folder):
    match kind:
        case "log":
            return tl.load([{"case": NASTY, "event": ASK, NASTY: NASTY}])
        case "learn":
            return tl.learn(GOOD, BAD, top=2)
        case "noisy":
            return tl.learn(GOOD + BAD[:1], BAD, noise=0.02)
        case "inseparable":
            return tl.learn(GOOD, GOOD[:1])
        case "mine":
            return tl.mine(GOOD + BAD[:1], pattern="response", confidence=0.1)
        case "separate":
            return tl.mine(GOOD, BAD)
        case "check":
            spec = tl.Spec(tl.parse_formula(RULE), name=NASTY)
            return tl.check([*GOOD, *BAD], spec, negative=GOOD[:1])
        case "classify":
            wrong = replace(CLASSES[0], class_name=CLASSES[-1].class_name)
            return tl.classify(CLASSES, [wrong, *BAD])
        case "explain":
            return tl.explain(RULE)
        case "compare":
            return tl.compare(RULE, f"F {json.dumps(REPLY)}")
    (folder / "plans.lore").write_text(plans())
    return tl.learn_htn(folder / "plans.lore")
