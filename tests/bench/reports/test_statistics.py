from collections import Counter

import pytest
from scipy import stats

from bench.catalogs.baselines import baselines
from bench.leaderboard.statistics import FEW_CLUSTERS, clustered, effective_clusters, mcnemar, sign_flip, wilson
from bench.leaderboard.tables import write_csv
from support.data import judge_for, needs_shared, read_csv


@pytest.mark.parametrize(("successes", "trials"), [(0, 10), (3, 10), (10, 10), (500, 904)])
def test_wilson_agrees_with_scipy(successes, trials):
    assert wilson(successes, trials) == pytest.approx(stats.binomtest(successes, trials).proportion_ci(method="wilson"))


@pytest.mark.parametrize(("lost", "gained"), [(0, 5), (3, 12), (7, 7), (2400, 2600)])
def test_mcnemar_agrees_with_scipy(lost, gained):
    assert mcnemar(lost, gained) == pytest.approx(stats.binomtest(lost, lost + gained).pvalue)


def test_clusters_widen_an_interval_and_weaken_a_test():
    counts, sizes = [[20, 0] * 5], [20] * 10
    [(low, high)] = clustered(counts, sizes)
    assert clustered(counts, sizes) == [(low, high)]
    assert high - low > 3 * (wilson(100, 200)[1] - wilson(100, 200)[0])
    assert clustered([[0] * 10], sizes) == [wilson(0, 200)]
    assert (sign_flip([20]), sign_flip([]), mcnemar(0, 0)) == (1, 1, 1)
    assert sign_flip([1] * 20) < 0.001


@needs_shared
def test_tensorflow_hub_has_few_effective_clusters():
    sizes = Counter(task.api for task in judge_for("apibench/tensorflowhub").catalog.tasks)
    assert 5 < effective_clusters(list(sizes.values())) < 7 < FEW_CLUSTERS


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


def test_both_csv_writers_give_the_same_bytes_and_no_formula(tmp_path):
    rows = [
        {"a": text, "b": number}
        for text, number in [("=1+1", -0.5), (" @x", None), ('"q",\n\x1b', True), ("", 1e-9), ({"k": 1}, 3)]
    ]
    write_csv(rows, "ab", tmp_path / "pandas.csv")
    write_csv(rows, "ab", tmp_path / "light.csv", light=True)
    assert (tmp_path / "pandas.csv").read_bytes() == (tmp_path / "light.csv").read_bytes()
    assert [row["a"] for row in read_csv(tmp_path / "light.csv")][:3] == ["'=1+1", "' @x", '"q",\n\\x1b']
