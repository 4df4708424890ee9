"""The peers' side of `benchmarks.automata`. It runs in their own Python, with no Tracelore.

Reads a JSON list of cases from standard input, and prints a JSON list of answers.
"""

import json
import re
import sys
import time


def with_ltlf2dfa(cases):
    from ltlf2dfa.parser.ltlf import LTLfParser
    from ltlf2dfa.parser.ppltl import PPLTLParser

    future, past = LTLfParser(), PPLTLParser()
    for case in cases:
        formula = (past if case["spot"] is None else future)(case["ltlf2dfa"])
        started = time.perf_counter()
        # MONA's own text is the peer's fastest output: DOT would add a pass through SymPy.
        output = formula.to_dfa(mona_dfa_out=True)
        seconds = time.perf_counter() - started
        yield {"seconds": seconds, **read_mona(output or "", case["traces"])}


def read_mona(output, traces):
    if not (free := re.search(r"free variables:(.*)", output)):
        return {}
    names = free[1].lower().split()
    accepting = re.search(r"Accepting states:(.*)", output)[1].split()
    edges = re.findall(r"State (\d+): ([01X]*) -> state (\d+)", output)

    def successors(state):
        return {target for source, _, target in edges if source == state}

    def step(state, letter):
        bits = ["1" if name in letter else "0" for name in names]
        for source, guard, target in edges:
            if source == state and all(g in ("X", b) for g, b in zip(guard, bits, strict=True)):
                return target
        raise ValueError(f"MONA's state {state} has no edge for {letter}")

    # MONA reads one letter that belongs to no trace.
    [start] = successors("0")
    reached = list(successors(start))
    for state in reached:
        reached += successors(state) - set(reached)
    verdicts = []
    for trace in traces:
        state = start
        for letter in trace:
            state = step(state, letter)
        verdicts.append(state in accepting)
    return {"states": len(reached), "verdicts": verdicts}


def with_spot(cases):
    import spot

    for case in cases:
        formula = spot.formula(case["spot"])
        started = time.perf_counter()
        theirs = spot.minimize_mtdfa(spot.ltlf_to_mtdfa(formula))
        seconds = time.perf_counter() - started
        ours = spot.twadfa_to_mtdfa(spot.automaton(case["hoa"] + "\n"))
        yield {"seconds": seconds, "equivalent": spot.product_xor(ours, theirs).is_empty()}


if __name__ == "__main__":
    peer = {"ltlf2dfa": with_ltlf2dfa, "spot": with_spot}[sys.argv[1]]
    json.dump(list(peer(json.load(sys.stdin))), sys.stdout)
