"""No verdict changes unnoticed. Where a change is meant, raise JUDGE_VERSION and run `python tests/refreeze.py`."""

import pytest

from bench.judge import JUDGE_VERSION
from support.data import needs_shared
from support.frozen_verdicts import CORPUS, RECORDED, REFREEZE, AnswerSet, changes, refreeze

each_set = pytest.mark.parametrize(
    "answers", [pytest.param(CORPUS, id="corpus"), pytest.param(RECORDED, id="recorded", marks=needs_shared)]
)
BEFORE = {("a", "outcome"): "c:exact", ("b", "outcome"): "i:no_call"}
AFTER = BEFORE | {("b", "outcome"): "i:syntax_error"}


@pytest.mark.slow
@each_set
def test_verdicts_are_the_frozen_ones(answers):
    frozen, now = answers.read()[1], answers.judge()
    if changed := changes(frozen, now):
        advice = f"If that is meant, raise JUDGE_VERSION and run `{REFREEZE}`."
        pytest.fail("\n".join(["Verdicts changed:", *changed, advice]), pytrace=False)
    assert now.keys() == frozen.keys(), f"answers were added or removed: run `{REFREEZE}`"


@each_set
def test_verdicts_were_frozen_under_this_version(answers):
    assert answers.read()[0] == JUDGE_VERSION, f"run `{REFREEZE}`"


def test_every_recorded_answer_is_frozen():
    assert len(RECORDED.read()[1]) == 14_200


def test_the_corpus_shows_every_reason():
    # `abstained` comes from a strategy, not from the judge.
    reasons = """
        c:exact c:equivalent c:exists h:unknown_function h:unknown_resource h:unknown_argument h:unknown_value
        i:wrong_api i:wrong_argument i:missing_argument i:too_many_calls i:off_catalog i:no_call i:syntax_error
    """
    assert set(reasons.split()) <= set(CORPUS.read()[1].values())


@pytest.fixture
def frozen_before(tmp_path, monkeypatch):
    """Makes a set that was frozen as BEFORE under version 2, and is now judged as given."""
    monkeypatch.setattr("support.frozen_verdicts.FROZEN", tmp_path)

    def make(name, now):
        answers = AnswerSet(name, lambda: now)
        answers.write(2, BEFORE)
        return answers

    return make


@pytest.mark.parametrize(("now", "version"), [(AFTER, 2), (BEFORE, 1)])
def test_refreezing_writes_nothing_unless_the_version_was_raised(frozen_before, now, version):
    answer_sets = [frozen_before("grown", BEFORE | {("c", "outcome"): "c:exists"}), frozen_before("other", now)]
    with pytest.raises(SystemExit, match="must be raised"):
        refreeze(answer_sets, version)
    assert [answers.read() for answers in answer_sets] == [(2, BEFORE)] * 2


def test_refreezing_under_a_raised_version_counts_the_changes(frozen_before, capsys):
    answers = frozen_before("changed", AFTER)
    refreeze([answers], 3)
    assert answers.read() == (3, AFTER)
    assert "1  i:no_call → i:syntax_error  (b)" in capsys.readouterr().out


def test_new_answers_need_no_new_version(frozen_before):
    grown = BEFORE | {("c", "outcome"): "c:exists"}
    answers = frozen_before("grown", grown)
    refreeze([answers], 2)
    assert answers.read() == (2, grown)
