import random
import threading
from types import SimpleNamespace

from tests.learning.brute_force import random_problem
from tracelore import compiled, deadline
from tracelore.compiled import Compiled
from tracelore.deadline import Deadline
from tracelore.learning.learner import Learner
from tracelore.learning.options import LearnOptions
from tracelore.learning.search import plain, sieve


def test_a_damaged_cache_is_ignored(monkeypatch, tmp_path):
    (damaged := tmp_path / "kernel").write_bytes(b"not machine code" * 10)
    monkeypatch.setattr(Compiled, "_cache_file", lambda self: damaged)
    assert Compiled(lambda: None, "int64(int64)")._cached_code is None


def test_code_for_another_processor_is_kept_apart(monkeypatch):
    files = {sieve.KERNEL._cache_file()}
    for name, value in ("NUMBA_CPU_NAME", "some-other"), ("NUMBA_CPU_FEATURES", "+some,-other"):
        monkeypatch.setenv(name, value)
        files.add(sieve.KERNEL._cache_file())
    assert len(files) == 3


def test_the_first_run_gets_as_far_as_later_ones(monkeypatch):
    """On a made-up clock, each call on numpy takes 0.2 s, and compiling lasts for 20 calls."""
    log = random_problem(random.Random(8), "abc", traces=60, lengths=(5, 9), nodes=(14, 18))
    options = LearnOptions(timeout=1, max_size=9)
    later = Learner(log, LearnOptions(max_size=9, timeout=600)).learn()
    sieve.KERNEL.load()
    code = sieve.KERNEL._cached_code or sieve.KERNEL._cache_file().read_bytes()[8:]
    calls, started, may_finish, on_numpy = [], threading.Event(), threading.Event(), plain.sift
    clock = SimpleNamespace(monotonic=lambda: len(calls) / 5, perf_counter=lambda: len(calls) / 5)

    def slow_compile():
        started.set()
        may_finish.wait(60)
        return code

    def slow_sift(request):
        if fresh._compiler:
            started.wait()
        calls.append(request)
        if len(calls) == 20:
            may_finish.set()
            fresh.load()
        return on_numpy(request)

    fresh = Compiled(None, sieve.KERNEL._signature)
    vars(fresh).update(_cached_code=None, _compile=slow_compile)
    monkeypatch.setattr(sieve, "KERNEL", fresh)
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
