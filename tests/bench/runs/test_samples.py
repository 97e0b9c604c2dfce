"""Several answers to each task."""

import random
from pathlib import Path

import pytest

from bench.runs.repeats import TaskCounts, repeat_figures
from bench.stats.intervals import by_task, wilson
from bench.stats.paired import holm
from support.data import read_csv, read_lines, write_lines
from support.running import SAID, TOOLS, as_scripted, run_arguments
from support.server import question_of


def by_seed(body):
    """The first task is right only with the first seed."""
    is_first = question_of(body) == next(iter(SAID))
    return "audio.cut('a.wav')" if is_first and body["seed"] else as_scripted(body)


def test_one_row_holds_all_samples_and_raising_asks_only_for_the_new(cli, serve):
    server = serve(by_seed)
    single = cli(*run_arguments(server, "--temperature", 1, "--json")).json
    summary = cli(*run_arguments(server, "--temperature", 1, "--samples", 3, "--json")).json
    assert sorted(body["seed"] for body in server.requests) == [0] * 4 + [1] * 4 + [2] * 4
    assert [each["sample"] for each in read_lines("out/samples.jsonl")] == [1, 2, 3] * 4
    assert (summary["tasks"], summary["n"], summary["samples"], summary["signature"]) == (4, 12, 3, single["signature"])
    assert (summary["accuracy"], summary["pass_at_k"], summary["always_hallucinated"]) == (4 / 12, 0.5, 0.25)
    assert read_csv("out/leaderboard.csv")[0]["pass_at_k"] == "0.5"
    assert cli("rejudge", "out", "--json").json["pass_at_k"] == 0.5
    fewer = cli(*run_arguments(server, "--temperature", 1, "--samples", 2))
    assert fewer.status == 2
    assert "may only be raised" in fewer.err
    assert len(read_lines("out/samples.jsonl")) == 12


def test_the_default_folder_does_not_depend_on_the_samples(cli, serve):
    arguments = run_arguments(serve(as_scripted), "--json")
    arguments = [each for each in arguments if each not in ("--out", "out")]
    assert cli(*arguments).json["out"] == cli(*arguments, "--samples", 2).json["out"]


@pytest.mark.slow
def test_repeating_the_same_answers_adds_no_certainty(cli, serve):
    right, wrong = serve(as_scripted), serve(lambda _: "No idea.")
    found = {}
    for n in (1, 20):
        summary = cli(*run_arguments(right, "--samples", n, "--json", out=f"right{n}")).json
        cli(*run_arguments(wrong, "--samples", n, out=f"wrong{n}"))
        found[n] = {name: value for name, value in summary.items() if name.endswith(("_low", "_high"))}
        found[n]["p"] = cli("compare", f"right{n}", f"wrong{n}", "--json").json["p_value"]
    assert found[20] == pytest.approx(found[1])


@pytest.mark.parametrize("alike", [0.1, 1, 20])
def test_the_interval_covers_the_rate_however_alike_a_tasks_samples_are(alike):
    generator, covered = random.Random(0), 0
    for _ in range(300):
        chances = [generator.betavariate(0.3 / alike, 0.7 / alike) for _ in range(40)]
        low, high = by_task([sum(generator.random() < chance for _ in range(8)) for chance in chances], [8] * 40)
        covered += low <= 0.3 <= high
    assert covered >= 0.92 * 300


def test_independent_samples_do_add_certainty():
    assert by_task([2] * 10, [4] * 10) == pytest.approx(wilson(20, 40))


def test_pass_at_k_is_for_the_fewest_samples_that_a_task_has():
    tasks = [TaskCounts(True, False, 2, [0, 0, 2]), TaskCounts(True, False, 4, [1, 3, 0])]
    assert repeat_figures(tasks) == {"samples": 2, "pass_at_k": 0.25, "always_hallucinated": 0.5}


def test_holms_correction():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_an_export_has_one_answer_for_each_task(cli, serve):
    cli(*run_arguments(serve(by_seed), "--samples", 2, "--export", "gorilla"))
    assert [each["text"] for each in read_lines(Path("out/responses_gorilla.jsonl"))] == [*SAID.values()]


def scored(cli, *more, numbers=(None, None), extra=()):
    """Only the second of the first task's answers is right, and both of the second task's are invented."""
    right, invented = next(iter(SAID.values())), "audio.cut('a.wav')"
    texts = [(1, invented), (2, invented), (1, right), (2, invented)]
    rows = [{"id": task, "response": text, "sample": numbers[place // 2]} for place, (task, text) in enumerate(texts)]
    file = write_lines(Path("a.jsonl"), [*rows, *extra])
    return cli("score", *TOOLS, "--responses", file, "--out", "out", "--json", *more)


@pytest.mark.parametrize(
    ("numbers", "flags", "stored"),
    [((1, 2), (), (1, 2)), ((0, 1), (), (0, 1)), ((2.0, "1"), (), (2, 1)), ((None, None), ("--samples", 2), (1, 2))],
)
def test_recorded_samples_are_scored(cli, caplog, numbers, flags, stored):
    outcome = scored(cli, *flags, "--export", "gorilla", numbers=numbers)
    for summary in (outcome.json, cli("rejudge", "out", "--json").json):
        figures = [summary[name] for name in ("n", "samples", "accuracy", "pass_at_k", "always_hallucinated")]
        assert figures == [4, 2, 0.25, 0.5, 0.5]
    assert (tuple(each["sample"] for each in read_lines("out/samples.jsonl")[::2]), caplog.text) == (stored, "")
    assert ("trim" in read_lines("out/responses_gorilla.jsonl")[0]["text"]) == (stored[1] < stored[0])


@pytest.mark.parametrize(
    ("numbers", "flags", "cause"),
    [
        ((None, None), (), "number them in 'sample', or give --samples"),
        ((1, 1), ("--samples", 2), "sample 1 of '1' is repeated; it is first on line 1"),
        ((1, 2), ("--samples", 1), "more answers than the 1 of --samples"),
    ],
)
def test_an_answer_that_is_there_twice_is_no_sample(cli, numbers, flags, cause):
    outcome = scored(cli, *flags, numbers=numbers)
    assert outcome.status == 2
    assert "line 3" in outcome.err
    assert cause in outcome.err


def test_a_task_with_fewer_samples_is_named(cli, caplog):
    outcome = scored(cli, "--samples", 2, extra=[{"id": 3, "response": ""}])
    assert outcome.json["samples"] == 1
    assert "'3' has 1 of 2 samples, so k is 1" in caplog.text
