"""A raw log of two interleaved kinds of story, mined with no flags, and a new log with leaks.

python -m benchmarks.stories [--stories 300] [--seeds 10]

Sessions log in, query and log out. Leases are granted, renewed and released. A leak is a story that
lacks its last line, and a false alarm is any other story that breaks a saved rule.
"""

from __future__ import annotations

import argparse
import random
import tempfile
import warnings
from datetime import datetime, timedelta
from pathlib import Path

import tracelore
from benchmarks.measure import print_table

START = datetime(2026, 3, 2, 9)


def _session(rng: random.Random, name: str) -> list[str]:
    lines = [f"login accepted session={name} from 10.0.{rng.randrange(9)}.{rng.randrange(250)}"]
    for _ in range(rng.choice([0, 1, 1, 2, 3, 5])):
        lines.append(f"query started session={name}")
        lines += [f"cache miss session={name}"] * (rng.random() < 0.2)
        lines.append(f"query finished session={name} rows={rng.randrange(500)}")
    return [*lines, f"logout session={name}"]


def _lease(rng: random.Random, name: str) -> list[str]:
    renewals = [f"lease {name} renewed for {rng.randrange(10, 90)} s"] * rng.randrange(4)
    return [f"lease {name} granted", *renewals, f"lease {name} released"]


def write_log(path: Path, seed: int, stories: int, leaks: int = 0) -> set[str]:
    """Returns the names of the stories that leak. None is near the end, where it would be cut."""
    rng, lines = random.Random(seed), []
    leaking, leaked = rng.sample(range(stories * 8 // 10), leaks), set()
    for number in range(stories):
        for story in (_session, _lease):
            name, time = f"{rng.getrandbits(32):08x}", 2 * number + 2 * rng.random()
            told = story(rng, name)
            if number in leaking:
                leaked.add(name)
                told.pop()
            lines += [(time := time + rng.uniform(0.05, 4), line) for line in told]
        lines.append((2.0 * number, f"pool holds {rng.randrange(40)} connections"))
    stamped = (
        f"{START + timedelta(seconds=t):%F %T.%f} INFO {line}\n" for t, line in sorted(lines)
    )
    path.write_text("".join(stamped))
    return leaked


def trial(folder: Path, seed: int, stories: int) -> list[object]:
    old, new, rules = (folder / name for name in ("old.log", "new.log", "rules.lore"))
    write_log(old, 2 * seed, stories)
    leaked = write_log(new, 2 * seed + 1, stories, leaks=5)
    tracelore.save(mined := tracelore.mine(old), rules)
    checked = tracelore.check(new, rules)
    failures = [failure for each in checked.specs for failure in each.violations]
    stopped = {value for failure in failures for value in failure.key.values() or ["the log"]}
    keys = " ".join(",".join(part.per) for part in mined.parts if part.per)
    caught, alarms = len(stopped & leaked), len(stopped - leaked)
    return [
        seed,
        keys,
        len(checked.specs),
        f"{caught} of {len(leaked)}",
        f"{alarms} of {2 * stories - len(leaked)}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stories", type=int, default=300, help="of each kind")
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        rows = (trial(Path(folder), seed, arguments.stories) for seed in range(arguments.seeds))
        print_table(["seed", "keys", "rules", "leaks caught", "false alarms"], rows)


if __name__ == "__main__":
    main()
