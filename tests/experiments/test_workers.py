import os
import warnings
from functools import partial

from grammarkit.errors import Notice
from grammarkit.experiments.workers import Failure, Job, attempt, run_locally


def test_a_job_that_raises_or_kills_its_process_costs_no_others():
    def work(number, offset):
        if number == 3:
            os._exit(1)
        return {"value": offset + 1 / (number - 5)}

    done = list(run_locally([Job(partial(work, number), 10) for number in range(9)], 2))
    assert sorted(number for number, _ in done) == list(range(9))
    done = dict(done)
    assert "process died" in done.pop(3).message
    assert "ZeroDivisionError" in done.pop(5).message
    assert done == {n: {"value": 10 + 1 / (n - 5), "notes": []} for n in done}


def test_notices_come_back_once_with_the_result():
    def work(_):
        for _ in range(2):
            warnings.warn("mind this", Notice, stacklevel=1)
        return {}

    assert attempt(0, Job(work, None)) == (0, {"notes": ["mind this"]})


def test_a_job_that_exits_is_a_failure():
    def work(_):
        raise SystemExit(3)

    assert isinstance(attempt(0, Job(work, None))[1], Failure)
