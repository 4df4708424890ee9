"""Waveforms written by hand, and a small design as a Python model."""

from random import Random


def vcd(cycles, widths=None, *, clock="clk", scope="tb", wires=()):
    """Each cycle is a dict of the values just before its rising edge. None is unknown.

    As in a simulation, the next values are written at the very instant of the edge.
    """
    widths = dict.fromkeys(cycles[0], 1) | (widths or {})
    codes = {name: f"s{number}" for number, name in enumerate(widths)}
    lines = ["$timescale 1ns $end", f"$scope module {scope} $end", f"$var reg 1 ! {clock} $end"]
    for name, width in widths.items():
        lines.append(f"$var {'wire' if name in wires else 'reg'} {width} {codes[name]} {name} $end")
    lines += ["$upscope $end", "$enddefinitions $end", "#0", "0!"]
    for number, cycle in enumerate(cycles):
        for name, value in cycle.items():
            bits = "x" if value is None else f"{value:b}"
            lines.append(f"b{bits} {codes[name]}" if widths[name] > 1 else bits + codes[name])
        lines += [f"#{10 * number + 2}", "0!", f"#{10 * number + 5}", "1!"]
    return "\n".join(lines) + "\n"


def queue(seed, length=1500, bug=None):
    """The ports of a queue of four places."""
    rng, held, valid, dout, cycles = Random(seed), [], 0, 0, []
    for cycle in range(length):
        rst = int(cycle < 2 or rng.random() < 0.01)
        push, pop, din = rng.getrandbits(1), rng.getrandbits(1), rng.getrandbits(8)
        full, empty = int(len(held) == 4), int(not held)
        outputs = {"full": full, "empty": empty, "valid": valid, "count": len(held), "dout": dout}
        cycles.append({"rst": rst, "push": push, "pop": pop, "din": din} | outputs)
        valid = int(pop and (not empty or (bug == "early valid" and push)))
        if pop and not empty:
            dout = held.pop(0)
        elif bug == "drifting data" and pop:
            dout = din
        if push and (not full or (bug == "overfull" and pop)):
            held.append(din)
        if rst:
            held, valid, dout = [], 0, 0
    return cycles


def queue_vcd(path, seed, **settings):
    widths, outputs = {"din": 8, "dout": 8, "count": 3}, ["full", "empty", "valid", "count", "dout"]
    path.write_text(vcd(queue(seed, **settings), widths, wires=outputs))
    return path
