"""Model-written answers whose verdicts were decided from the rules, before any judge saw them."""

import pytest

from apizoo import Task
from support.data import FIXTURES, ROOT, SHARED, judge_for, needs_shared, read_lines


def misses(cases, folder):
    for case in cases:
        parts = (part if part == "starter" else str(folder / part) for part in case["catalog"].split("+"))
        task = Task("", "", tuple(case["accept"]), tuple(case.get("free", ()))) if "accept" in case else None
        judgement = judge_for("+".join(parts)).judge(case["response"], task, case.get("tool_calls", ()))
        wanted = {name: case[name] for name in ("verdict", "reason", "exists") if name in case}
        if wanted != {name: getattr(judgement, name) for name in wanted}:
            yield case["shows"], judgement.reason
        for finding in case.get("findings", ()):
            if finding not in [{name: getattr(each, name) for name in finding} for each in judgement.findings]:
                yield case["shows"], finding


@pytest.mark.parametrize("file", sorted((FIXTURES / "cases").glob("*.jsonl")), ids=lambda file: file.stem)
def test_our_own_cases(file):
    assert list(misses(read_lines(file), ROOT)) == []


@needs_shared
@pytest.mark.parametrize("kind", ["reading", "http", "tools"])
def test_the_shared_cases(kind):
    assert list(misses(read_lines(SHARED / f"cases/{kind}.jsonl"), SHARED)) == []
