"""Counting on a real Dask cluster, started here on loopback."""

import random
import threading

import pytest

from tests.mining.helpers import log_of, mine
from tracelore.deadline import Deadline
from tracelore.mining.counts import cluster
from tracelore.mining.miner import Miner
from tracelore.mining.options import MineOptions
from tracelore.traces.loading import load
from tracelore.traces.options import ReadOptions
from tracelore.views.json.mine import mine_json
from tracelore_grammar.source import InputError

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")


def write_shards(folder):
    """Each case's events alternate between two files."""
    rng = random.Random(0)
    shards = [["case,event,time"], ["case,event,time"]]
    for case in range(1500):
        for step, event in enumerate(["open", *rng.choices("abcd", k=9), "close"]):
            shards[step % 2].append(f"c{case},{event},{step}")
    for number, rows in enumerate(shards):
        (folder / f"shard{number}.csv").write_text("\n".join(rows))
    return load(str(folder), ReadOptions(join_files=True))


def local_cluster(folder, **settings):
    return distributed.LocalCluster(
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        local_directory=str(folder),
        **settings,
    )


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_cluster_with_no_worker_left_is_not_awaited(tmp_path, monkeypatch, interrupted):
    deadline, count = Deadline(), cluster.Cluster.count
    with local_cluster(tmp_path, n_workers=1, processes=False, protocol="tcp://") as local:

        def count_with_no_worker(self, *arguments):
            local.sync(local.workers[0].close)
            if interrupted:
                threading.Timer(0.3, deadline.cancel).start()
            else:
                monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
            return count(self, *arguments)

        monkeypatch.setattr(cluster.Cluster, "count", count_with_no_worker)
        miner = Miner(log_of("a b"), MineOptions(scheduler=local.scheduler_address))
        if interrupted:
            assert not miner.mine(deadline).complete
        else:
            with pytest.raises(InputError, match="last worker has gone"):
                miner.mine(deadline)


def test_a_cluster_that_loses_a_worker_gives_the_result_of_one_process(tmp_path, monkeypatch):
    log = write_shards(tmp_path)
    settings = {"pattern": ("response", "precedence"), "confidence": 0.6}
    expected = mine_json(mine(log, *settings["pattern"], confidence=0.6))
    assert (expected["traces"], expected["events"]) == (1500, 16500)
    with local_cluster(tmp_path, n_workers=2) as local:
        rounds, count = [], cluster.Cluster.count

        def count_and_kill(self, *arguments):
            rounds.append(arguments)
            if len(rounds) == 4:
                holder = max(local.scheduler.workers.values(), key=lambda worker: worker.nbytes)
                assert holder.has_what
                psutil.Process(local.workers[holder.name].pid).kill()
            return count(self, *arguments)

        monkeypatch.setattr(cluster.Cluster, "count", count_and_kill)
        result = Miner(log, MineOptions(scheduler=local.scheduler_address, **settings)).mine()
    assert len(rounds) > 4
    assert mine_json(result) == expected
