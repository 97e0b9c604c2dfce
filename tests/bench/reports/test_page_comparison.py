"""The page's paired tests, against those of `compare`."""

import random
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import bench
from bench.stats.paired import mcnemar, sign_flip
from support.data import read_lines
from support.reports import NOTE, score_answers

RIGHT, WRONG, INVENTED = "log.event('login')", "audio_trim('login')", "log.note('login')"


def shown_tests(page):
    rows = [row.split("\t") for row in page.locator("#tests tbody tr").all_inner_texts()]
    return {title: (real == "yes", float(change), float(p), int(tasks)) for title, real, change, p, *_, tasks in rows}


def expected_tests(result):
    tests = {
        "accuracy": ("difference", "p_value", result["n"] - result["open_ended"]),
        "accuracy, on other APIs": ("difference", "p_value_clustered", result["n"] - result["open_ended"]),
        "exists": ("exists_difference", "exists_p_value", result["open_ended"]),
        "hallucination": ("hallucination_difference", "hallucination_p_value", result["n"]),
    }
    return {
        title: (result[p] < 0.05, round(100 * result[change], 1), pytest.approx(result[p], rel=0.006), tasks)
        for title, (change, p, tasks) in tests.items()
        if tasks
    }


def flipped(page, key):
    for more in page.locator(f"#{key} button").all():
        more.click()
    return page.locator(f"#{key} .question small").all_inner_texts()


@pytest.mark.parametrize("second", ["small, oracle, direct", "small, none, repair"])
def test_runs_of_several_samples(example, visit, second):
    names = "large, oracle, direct", second
    folders = [next(example("grid").glob("runs/{}*{}_{}".format(*name.split(", ")))) for name in names]
    result, page = bench.compare(*folders), visit(example("grid"))
    for menu, name in zip(("#first", "#second"), names, strict=True):
        page.select_option(menu, f"tools: {name}")
    assert shown_tests(page) == expected_tests(result)
    assert (flipped(page, "gained"), flipped(page, "lost")) == (result["gained"], result["lost"])
    said = page.inner_text("#comparison")
    assert NOTE in said
    assert "66 pairs" in said
    assert ("Left out: 1 task" in said) == bool(result["unpaired"])
    correct, _, total = (link := page.locator("#lost tbody a").nth(1)).inner_text().split()
    link.click()
    samples = [each for each in read_lines(folders[1] / "samples.jsonl") if each["task_id"] == result["lost"][0]]
    verdicts = page.locator(".answer .verdict b").all_inner_texts()
    assert verdicts == [each["verdict"] for each in samples]
    assert (int(correct), int(total)) == (verdicts.count("correct"), len(verdicts))


def test_a_difference_that_overlapping_intervals_hide(visit):
    answers = {"a": [RIGHT] * 20 + [INVENTED] * 10 + [WRONG] * 10, "b": [RIGHT] * 29 + [WRONG] * 10 + [INVENTED]}
    a, b = (score_answers([(RIGHT, each) for each in answers[run]], f"runs/{run}").summaries[0] for run in answers)
    bench.report("runs", "report")
    page = visit(address=urlencode({"first": "tools: m (a)"}))
    assert a["accuracy_high"] > b["accuracy_low"]
    assert shown_tests(page) == expected_tests(bench.compare("runs/a", "runs/b"))
    assert shown_tests(page)["accuracy"][0]
    assert flipped(page, "invents-less") == [*map(str, range(21, 31))]
    assert flipped(page, "invents-more") == ["40"]
    page.locator("#tests a").nth(1).click()
    expect(page.locator("#count")).to_have_text("29 answers")


def test_a_run_of_another_group_can_be_compared_and_its_answers_listed(visit):
    for run, answers in {"a": [RIGHT, WRONG], "b": [WRONG]}.items():
        score_answers([(RIGHT, each) for each in answers], f"runs/{run}")
    bench.report("runs", "report")
    page = visit()
    for group in (1, 2):
        page.select_option("#group", index=group)
        page.select_option("#first", index=1)
        page.locator("#comparison .columns a").nth(1).click()
        expect(page.locator("#count")).to_have_text("1 answer")


def test_other_tasks_under_one_id_are_not_paired(visit):
    for run, call in {"a": RIGHT, "b": WRONG}.items():
        score_answers([(call, RIGHT)], f"runs/{run}")
    bench.report("runs", "report")
    expect(visit().locator("#comparison")).to_contain_text("different tasks under the id 1")


def test_p_values_are_those_of_the_library(example, visit):
    page, generator = visit(example("log")), random.Random(0)
    flips = [(0, 0), (0, 9), (40, 61), (700, 640), (3, 900)]
    exact = page.evaluate("flips => flips.map((each) => mcnemar(...each))", flips)
    assert exact == pytest.approx([mcnemar(*each) for each in flips], rel=1e-9, abs=0)
    for size in (0, 7, 24):
        differences = [generator.choice((-2, -0.5, 0, 1 / 3, 1, 3)) for _ in range(size)]
        assert page.evaluate("signFlip", differences) == sign_flip(differences)
