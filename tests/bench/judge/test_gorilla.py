from collections import Counter, defaultdict
from functools import cache

import pytest

from apizoo import InputError
from bench.judge.rules.gorilla import GorillaRules
from support.data import HUBS, SHARED, judge_for, needs_shared, read_csv, recorded


@cache
def verdicts_by_file():
    judges = {hub: GorillaRules(judge_for(f"apibench/{hub}")) for hub in HUBS}
    by_file = defaultdict(list)
    for row in read_csv(SHARED / "expected/gorilla_verdicts.csv"):
        by_file[row["hub"], row["model"], row["retriever"]].append(
            (judges[row["hub"]].judge(*recorded(row)).verdict, row["verdict"])
        )
    return by_file


@pytest.mark.slow
@needs_shared
def test_it_agrees_with_gorillas_scripts():
    agreed = {file: [ours == theirs for ours, theirs in pairs] for file, pairs in verdicts_by_file().items()}
    assert len(agreed) == 24
    assert min(sum(each) / len(each) for each in agreed.values()) >= 0.98
    assert sum(map(sum, agreed.values())) >= 0.99 * 14_200


@pytest.mark.slow
@needs_shared
@pytest.mark.parametrize(
    "run", [("Gorilla_FT", "0_shot"), *(("Gorilla_RT", r) for r in ("bm25", "gpt_index", "oracle"))]
)
def test_it_gives_the_papers_tensorflow_hub_rows(run):
    file = ("tensorflowhub", *run)
    [paper] = [row for row in read_csv(SHARED / "expected/gorilla_totals.csv") if tuple(row.values())[:3] == file]
    counts = Counter(ours for ours, _ in verdicts_by_file()[file])
    assert 100 * counts["correct"] / 685 == pytest.approx(float(paper["paper_accuracy_pct"]), abs=0.5)
    assert 100 * counts["hallucinated"] / 685 == pytest.approx(float(paper["paper_hallucination_pct"]), abs=0.5)


@needs_shared
def test_it_keeps_the_substring_fault():
    strict = judge_for("apibench/torchhub")
    task = strict.catalog.tasks[0]
    answer = "api_call: " + task.accept[0].replace("slow_r50", "slow_r50-fake")
    assert GorillaRules(strict).judge(answer, task).verdict == "correct"
    assert strict.judge(answer, task).verdict == "hallucinated"


def test_it_refuses_other_catalogs():
    with pytest.raises(InputError, match="only APIBench"):
        GorillaRules(judge_for("starter"))
