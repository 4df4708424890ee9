"""Mining waveforms beside HARM, and a million cycles of 50 signals."""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import TRACELORE, median_run, print_table, run_process

FLAGS, BUSES = 40, 10
_MASTER = "--clk wb_clk --vcd-ss sim1::p::core::master_interface --min-frank 0.9"
_SOBEL = "--clk sobel_tb::clk --max-ass 1000 --sample-by-con --find-min-subset"
# A name, the waveform, HARM's hints, its options, and ours.
EXAMPLES = [
    ("fsm", "fsmSVT/fsm.vcd", "fsm.xml", "--clk clk --vcd-r 1 --vcd-ss tbench_top", ""),
    *(
        (name, f"bl_master/{name}.vcd", "bl_masterConfig.xml", _MASTER, "--scope master_interface")
        for name in ("bl_master1h", "bl_master1k")
    ),
    ("sobel", "sobel/sobel1k.vcd", "sobelConf.xml", _SOBEL, ""),
]


def write_long_run(path: Path, cycles: int) -> None:
    """Half of the signals are random inputs, and the rest are gates, registers and counters."""
    rng = np.random.default_rng(0)
    columns = {
        f"in{n}": (rng.random(cycles) < rng.uniform(0.1, 0.6)) * 1 for n in range(FLAGS // 2)
    }
    for n in range(FLAGS // 2):
        a, b, c = (list(columns.values())[i] for i in rng.choice(len(columns), 3, replace=False))
        columns[f"out{n}"] = np.roll(a & (1 - b) | c if n % 3 else a & b, n % 2)
    widths = dict.fromkeys(columns, 1)
    for n in range(BUSES // 2):
        enable, widths[f"data{n}"], widths[f"bus{n}"] = columns[f"out{n}"], 16, 16 if n % 2 else 8
        data = columns[f"data{n}"] = rng.integers(0, 1 << 16, cycles)
        latest = data[np.maximum.accumulate(np.arange(cycles) * enable)]
        columns[f"bus{n}"] = np.roll(latest if n % 2 else np.cumsum(enable) % 256, 1)
    with path.open("w") as file:
        file.write("$timescale 1ns $end\n$scope module top $end\n$var wire 1 ! clk $end\n")
        codes = {name: chr(35 + n) for n, name in enumerate(columns)}
        file.writelines(f"$var wire {widths[name]} {codes[name]} {name} $end\n" for name in columns)
        file.write("$upscope $end\n$enddefinitions $end\n")
        rows = np.array(list(columns.values())).T[3:]
        forms = [
            f"{{}}{codes[n]}\n" if widths[n] == 1 else f"b{{:b}} {codes[n]}\n" for n in columns
        ]
        before = [-1] * len(forms)
        for cycle, row in enumerate(map(np.ndarray.tolist, rows)):
            changes = (
                form.format(new)
                for form, new, old in zip(forms, row, before, strict=True)
                if new != old
            )
            file.write(f"#{10 * cycle}\n0!\n{''.join(changes)}#{10 * cycle + 5}\n1!\n")
            before = row


def harm_rows(harm: Path, examples: Path, repeats: int) -> Iterator[list[object]]:
    """HARM runs with the hints and options that its authors give for each example."""
    for name, waveform, hints, theirs, ours in EXAMPLES:
        vcd = examples / waveform
        faults = [vcd.parent / "faults"] * (name == "sobel")
        with tempfile.TemporaryDirectory() as folder:
            command = [harm, "--vcd", vcd, "--conf", vcd.parent / hints, *theirs.split()]
            peer = run_process(
                [*command, *["--fd"] * len(faults), *faults], cwd=folder, timeout=600
            )
        if peer.status:
            raise SystemExit(f"HARM failed on {name}: {peer.stderr or peer.stdout}")
        command = [*TRACELORE, "mine", vcd, "--json", *ours.split()]
        run = median_run([*command, *["--negative"] * len(faults), *faults], repeats=repeats)
        ratios = peer.seconds / run.seconds, peer.cpu_seconds / run.cpu_seconds
        yield [name, len(run.json["rules"]), run.seconds, peer.seconds, *ratios]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--harm", type=Path, help="HARM's program")
    parser.add_argument("--examples", type=Path, help="the examples folder of HARM's repository")
    parser.add_argument("--cycles", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    if bool(given.harm) != bool(given.examples):
        parser.error("give --harm and --examples together")
    if given.harm:
        header = ["design", "rules", "seconds", "HARM", "ratio", "ratio of processor time"]
        print_table(header, harm_rows(given.harm, given.examples.resolve(), given.repeats))
    with tempfile.TemporaryDirectory() as folder:
        write_long_run(path := Path(folder, "long.vcd"), given.cycles)
        run = median_run([*TRACELORE, "mine", path, "--json"], repeats=given.repeats)
    row = [given.cycles, len(run.json["rules"]), run.seconds, run.megabytes]
    print_table(["cycles of 50 signals", "rules", "seconds", "MB"], [row])


if __name__ == "__main__":
    main()
