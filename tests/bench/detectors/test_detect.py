import json
import random
import sys
from pathlib import Path

import pytest

from bench.cli.highlight import say_highlighted
from bench.detectors.settings import COMBINED_MODELS
from bench.detectors.weights import SHIPPED, load_weights
from bench.detectors.wording import absent_share
from bench.models.embedders import DEFAULT_EMBEDDER
from bench.stats.discrimination import best_threshold, discrimination
from support.data import SHARED, needs_shared, read_lines, write_json, write_lines
from support.running import as_scripted, run_arguments
from support.server import doubting, part_to_check
from support.texts import BRIDGE, FAITHFUL, PLANTED

pytestmark = pytest.mark.usefixtures("classifier")

ROW = {"id": "a", "response": FAITHFUL, "source": BRIDGE}


def labelled(count=24):
    return [
        {
            "id": number,
            "task": "qa" if number < count // 2 else "summary",
            "source_id": number // 2,
            "source": f"{BRIDGE} It has {number + 30} lamps.",
            "response": f"Tolls ended in 2004. It has {number + 30 + 500 * (number % 2)} lamps.",
            "hallucinated": bool(number % 2),
        }
        for number in range(count)
    ]


def nli(cli, rows, *more):
    return cli(
        "detect", "--input", write_lines(Path("in.jsonl"), rows), "--detector", "nli", "--out", "out.jsonl", *more
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_the_figures_agree_with_scikit_learn(seed):
    from sklearn.metrics import balanced_accuracy_score, roc_auc_score

    generator = random.Random(seed)
    labels = [generator.random() < 0.3 for _ in range(80)]
    scores = [round(generator.random() + 0.3 * label, 1) for label in labels]  # with ties

    def balanced(threshold):
        return balanced_accuracy_score(labels, [score > threshold for score in scores])

    figures = discrimination(scores, labels, 0.5, range(80))
    assert (figures["auroc"], figures["balanced_accuracy"]) == pytest.approx(
        (roc_auc_score(labels, scores), balanced(0.5))
    )
    assert figures["auroc_low"] < figures["auroc"] < figures["auroc_high"]
    assert balanced(best_threshold(scores, labels)) == pytest.approx(max(map(balanced, scores)))
    copied = discrimination(scores * 4, labels * 4, 0.5, [*range(80)] * 4)
    assert copied == pytest.approx(figures)  # more answers to the same sources narrow nothing


@needs_shared
@pytest.mark.slow
def test_the_word_overlap_baseline_is_the_published_one():
    from sklearn.metrics import roc_auc_score

    rows = read_lines(SHARED / "ragtruth/ragtruth.jsonl")
    for task, expected in (("qa", 0.747), ("summary", 0.684)):
        own = [row for row in rows if row["task"] == task]
        scores = [absent_share(row["response"], row["source"]) for row in own]
        assert roc_auc_score([row["hallucinated"] for row in own], scores) == pytest.approx(expected, abs=0.005)


@pytest.mark.slow
def test_labels_give_a_table_by_task_beside_the_baselines(cli):
    result = nli(cli, labelled(), "--json").json
    assert (result["n"], result["flagged"], result["auroc"], result["balanced_accuracy"]) == pytest.approx(
        (24, 12, 1, 1)
    )
    assert [(row["group"], row["scorer"], round(row["auroc"], 6)) for row in result["evaluation"]][:4] == [
        ("qa", "nli", 1),
        ("qa", "baseline: length", 0.5),
        ("qa", "baseline: word overlap", 1),
        ("summary", "nli", 1),
    ]
    assert "1.000 (1.00-1.00)" in nli(cli, labelled()).out
    assert [row["id"] for row in read_lines("out.jsonl")] == [*range(24)]


@pytest.mark.slow
def test_halves_part_whole_sources_and_a_limit_holds_for_each_group(cli):
    nli(cli, labelled(), "--half", "odd")
    assert [row["id"] for row in read_lines("out.jsonl")] == [n for n in range(24) if n // 2 % 2]
    nli(cli, labelled(), "--limit", 5)
    assert sorted(row["id"] < 12 for row in read_lines("out.jsonl")) == [False] * 5 + [True] * 5


def test_labels_from_a_sheet_join_by_id_and_one_class_gives_no_figure(cli):
    rows = [ROW, ROW | {"id": "b", "response": PLANTED}]
    Path("labels.csv").write_text("```csv\nID;Hallucinated\nb;TRUE\na;0\n```\n")
    assert nli(cli, rows, "--labels", "labels.csv", "--json").json["auroc"] == 1
    assert "no figures" in nli(cli, [row | {"label": 1} for row in rows]).out


def test_a_run_s_verdicts_are_its_labels(cli, serve):
    server = serve(as_scripted)
    cli(*run_arguments(server))
    [invented] = [row["response"] for row in read_lines("out/samples.jsonl") if row["verdict"] == "hallucinated"]
    server.respond = lambda body: doubting(0.9 if part_to_check(body) == invented else 0.1)
    arguments = ("detect", "--input", "out", "--detector", "self-check", "--model", "m", "--base-url", server.url)
    result = cli(*arguments, "--json").json
    assert (result["n"], result["auroc"], result["evaluation"][0]["hallucinated"]) == (4, 1, 1)
    assert "written over" in cli(*arguments, "--out", "out/samples.jsonl").err


def test_an_interrupted_job_goes_on_and_repeats_nothing(cli, classifier, monkeypatch):
    classify = classifier.classify

    def interrupted(pairs):
        for result in classify(pairs):
            yield result
            if len(classifier.pairs) == 40:
                raise KeyboardInterrupt

    monkeypatch.setattr(classifier, "classify", interrupted)
    stopped = nli(cli, labelled(40))
    assert stopped.status == 1
    assert "resumes from here" in stopped.err
    with Path("out.jsonl.journal").open("a") as journal:
        journal.write('{"key": "torn')
    assert nli(cli, labelled(40)).status == 0
    assert len(classifier.pairs) == len(set(classifier.pairs)) == 80


@pytest.mark.parametrize(
    ("rows", "more", "cause"),
    [
        ([ROW, {"id": "b", "response": "It is."}], (), "line 2: the row has no 'source'"),
        ([ROW, ROW], (), "line 2: the id 'a' is also on line 1"),
        ([{"id": "a", "answer": "x"}], (), "line 1: the row has no 'response'"),
        ([{"response": "x"}], (), "line 1: the row has no 'id'"),
        ([ROW | {"response": ["x"]}], (), "line 1: 'response' must be text"),
        ([ROW | {"hallucinated": "perhaps"}], (), "line 1: a label must be"),
        ([ROW], ("--out", "in.jsonl"), "written over"),
        ([ROW], ("--detector", "oracle"), "unknown detector"),
        ([ROW], ("--threshold", "2"), "from 0 to 1"),
        ([ROW], ("--by", "model"), "no row has the field 'model'"),
        ([ROW], ("--document", "none.pdf"), "none.pdf: cannot be read"),
        ([ROW], ("--search-provider", "searxng"), "give --search-url"),
    ],
)
def test_bad_input_is_named_before_any_work(cli, classifier, rows, more, cause):
    outcome = nli(cli, rows, *more)
    assert outcome.status == 2
    assert cause in outcome.err
    assert classifier.pairs == []
    assert read_lines("in.jsonl") == rows


def test_an_answer_cannot_write_to_the_terminal(cli, capsys, monkeypatch):
    assert "\x1b" not in nli(cli, [ROW | {"id": "\x1b[2J", "response": "Wolves \x1b[31m guard \ud800 it."}]).out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    say_highlighted([("fine", False), ("bad\x1b[0m", True)])
    assert capsys.readouterr().out == "fine \x1b[1;4;31mbad\\x1b[0m\x1b[0m\n"


@pytest.mark.slow
@pytest.mark.parametrize("with_spans", [False, True])
def test_weights_fitted_on_one_half_serve_the_other(cli, with_spans):
    rows = [row | {"spans": [{"start": 28, "end": 31}] * (with_spans and row["hallucinated"])} for row in labelled()]
    given = ("--input", write_lines(Path("in.jsonl"), rows))
    fitted = cli("fit", *given, "--half", "even", "--nli-model", "one", "--out", "w.json", "--json").json
    assert fitted["answers"] == 12
    assert fitted["classifiers"] == ["one"]
    assert fitted["coefficients"]["support_1"] < 0
    result = cli("detect", *given, "--half", "odd", "--weights", "w.json", "--out", "out.jsonl", "--json").json
    assert result["balanced_accuracy"] == pytest.approx(1)
    assert not any(row["chunks"][0]["flagged"] for row in read_lines("out.jsonl"))


def test_fitting_needs_both_labels(cli):
    outcome = cli("fit", "--input", write_lines(Path("in.jsonl"), labelled()[::2]), "--out", "w.json")
    assert outcome.status == 2
    assert "at least 5 of each" in outcome.err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "format version 1"),
        ({"intercept": "high"}, "intercept"),
        ({"coefficients": {"luck": 1}}, "no signal 'luck'"),
        ({"embedder": "other"}, "fitted with the embedder 'other'"),
    ],
)
def test_weights_that_do_not_fit(cli, change, cause):
    write_json(Path("w.json"), json.loads(SHIPPED.read_text()) | change)
    outcome = cli("detect", "--input", write_lines(Path("in.jsonl"), [ROW]), "--weights", "w.json")
    assert outcome.status == 2
    assert cause in outcome.err


def test_the_shipped_weights_say_how_they_were_fitted():
    weights = load_weights(None, DEFAULT_EMBEDDER)
    assert weights.classifiers == COMBINED_MODELS
    assert " --half even " in weights.command
