import ctypes
import random
import shutil
import sys
import threading
from types import SimpleNamespace

import pytest

from tests.learning.brute_force import random_problem
from tracelore import compiled, deadline
from tracelore.compiled import Compiled
from tracelore.deadline import Deadline
from tracelore.learning.learner import Learner
from tracelore.learning.options import LearnOptions
from tracelore.learning.search import plain, sieve


def fresh(folder):
    """A function that has a cache of its own, as a new process would find it."""
    made = Compiled(lambda: lambda number: 3 * number, "int64(int64)")
    vars(made)["_cache_file"] = folder / "kernel"
    return made


def test_each_form_of_the_cache_serves_unless_it_is_damaged(tmp_path):
    assert fresh(tmp_path).load()(5) == 15
    files = sorted(tmp_path.iterdir(), reverse=True)
    assert len(files) == 1 + bool(sys.platform == "linux" and shutil.which("ld"))
    for file in files:
        assert fresh(tmp_path).if_worth(0.1)(7) == 21
        damaged = file.read_bytes()[:-20]
        file.unlink()
        file.write_bytes(damaged)
    assert fresh(tmp_path).if_worth(0.1) is None


def test_code_for_another_processor_is_kept_apart(monkeypatch):
    files = {Compiled(None, "int64()")._cache_file}
    for name, value in ("NUMBA_CPU_NAME", "some-other"), ("NUMBA_CPU_FEATURES", "+some,-other"):
        monkeypatch.setenv(name, value)
        files.add(Compiled(None, "int64()")._cache_file)
    assert len(files) == 3


def test_the_first_run_gets_as_far_as_later_ones(monkeypatch):
    """On a made-up clock, each call on numpy takes 0.2 s, and compiling lasts for 20 calls."""
    log = random_problem(random.Random(8), "abc", traces=60, lengths=(5, 9), nodes=(14, 18))
    options = LearnOptions(timeout=1, max_size=9)
    later = Learner(log, LearnOptions(max_size=9, timeout=600)).learn()
    address = ctypes.cast(sieve.KERNEL.load(), ctypes.c_void_p).value
    calls, started, may_finish, on_numpy = [], threading.Event(), threading.Event(), plain.sift
    clock = SimpleNamespace(monotonic=lambda: len(calls) / 5, perf_counter=lambda: len(calls) / 5)

    def slow_compile():
        started.set()
        may_finish.wait(60)
        return address

    def slow_sift(request):
        if kernel._compiler:
            started.wait()
        calls.append(request)
        if len(calls) == 20:
            may_finish.set()
            kernel.load()
        return on_numpy(request)

    kernel = Compiled(None, sieve.KERNEL._signature)
    vars(kernel).update(_from_library=None, _from_object=None, _compile=slow_compile)
    monkeypatch.setattr(sieve, "KERNEL", kernel)
    monkeypatch.setattr(plain, "sift", slow_sift)
    counted = type(deadline.CLOCK)()
    for module in compiled, deadline:
        monkeypatch.setattr(module, "time", clock)
        monkeypatch.setattr(module, "CLOCK", counted)
    first = Learner(log, options).learn()
    may_finish.set()
    assert len(calls) == 20
    assert (first.formula, first.outcome) == (later.formula, later.outcome)
    assert first.seconds > options.timeout
    afterwards = Deadline(1)
    calls.extend([None] * 6)
    assert afterwards.passed()
    assert afterwards.spent() == pytest.approx(afterwards.elapsed())
