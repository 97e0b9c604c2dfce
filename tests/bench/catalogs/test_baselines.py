import pytest

from bench.catalogs.baselines import baselines
from support.data import judge_for, needs_shared


@pytest.mark.slow
@needs_shared
@pytest.mark.parametrize("name", ["apibench/torchhub", "starter"])
def test_baselines_are_what_the_judge_gives(name):
    judge = judge_for(name)
    tasks = judge.catalog.tasks

    def accuracy(answer):
        return sum(judge.judge(answer, task).verdict == "correct" for task in tasks) / len(tasks)

    found = baselines(judge, tasks)
    assert found["constant"]["accuracy"] == accuracy(found["constant"]["answer"])
    if judge.catalog.kind == "hub":
        every = [accuracy(api.call) for api in judge.catalog.apis]
        assert found["constant"]["accuracy"] == max(every) == pytest.approx(158 / 186)
        assert found["random"]["accuracy"] == pytest.approx(sum(every) / len(every))
