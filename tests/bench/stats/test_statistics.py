from collections import Counter

import numpy as np
import pytest
from scipy import stats

from bench.stats.intervals import FEW_CLUSTERS, clustered, effective_clusters, wilson
from bench.stats.paired import mcnemar, sign_flip
from support.data import judge_for, needs_shared

pytestmark = pytest.mark.slow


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


def test_the_bootstrap_agrees_with_scipy():
    generator = np.random.default_rng(1)
    sizes = generator.integers(1, 9, 300)
    counts = generator.binomial(sizes, generator.beta(0.3, 0.5, 300))
    expected = stats.bootstrap(
        (counts, sizes),
        lambda a, b, axis: a.sum(axis) / b.sum(axis),
        paired=True,
        method="percentile",
        random_state=generator,
    )
    [interval] = clustered([counts.tolist()], sizes.tolist())
    assert interval == pytest.approx(expected.confidence_interval, abs=0.008)


@needs_shared
def test_tensorflow_hub_has_few_effective_clusters():
    sizes = Counter(task.api for task in judge_for("apibench/tensorflowhub").catalog.tasks)
    assert 5 < effective_clusters(list(sizes.values())) < 7 < FEW_CLUSTERS
