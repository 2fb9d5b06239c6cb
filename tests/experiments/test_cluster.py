import importlib
import os
import signal
import sys

import pandas as pd
import pytest

import grammarkit as gk

distributed = pytest.importorskip("distributed")

WORDS = gk.parse("<w> ::= <l> | <l><w>\n<l> ::= a | b | c")
SMALL = {"population_size": 20, "generations": 5, "runs": 12}


def test_a_cluster_that_loses_a_worker_gives_the_same_runs(tmp_path, monkeypatch):
    on_loopback = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )  # fmt: skip
    with on_loopback as cluster, distributed.Client(cluster) as client:
        # Written only now, and in a folder that the workers know nothing of.
        (tmp_path / "own_target.py").write_text("def hits(word): return word.count('ab')")
        (tmp_path / "own_problem.py").write_text(
            "import own_target\ndef score(word): return len(word) / 9 - own_target.hits(word)"
        )
        monkeypatch.syspath_prepend(tmp_path)
        score = importlib.import_module("own_problem").score
        victim = min(client.run(os.getpid).values())

        def kill_midway(done, total):
            if done == 2:
                os.kill(victim, signal.SIGKILL)

        address = cluster.scheduler_address
        there = gk.compare([WORDS], fitness=score, scheduler=address, progress=kill_midway, **SMALL)
        assert victim not in client.run(os.getpid).values()
    here = gk.compare([WORDS], fitness=score, n_jobs=1, **SMALL)
    del sys.modules["own_problem"], sys.modules["own_target"]
    columns = ["seed", "fitness", "best", "history", "failure"]
    pd.testing.assert_frame_equal(there[columns], here[columns])
