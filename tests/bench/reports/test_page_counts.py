"""Each figure of the page, and the answers that it leads to, against a count of `samples.jsonl` that is made here."""

import json
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from playwright.sync_api import expect

import bench
from support.data import read_csv, read_lines
from support.reports import score_answers

pytestmark = pytest.mark.slow

FIGURES = Path(__file__).with_name("figures.js").read_text()
VERDICTS = ("correct", "inaccurate", "hallucinated", "unchecked")
RANKED_BY_REASON = {
    "unknown_function": "Invented names",
    **dict.fromkeys(("unknown_argument", "unknown_value"), "Invented arguments and values"),
    **dict.fromkeys(("wrong_argument", "missing_argument"), "Wrong or missing arguments"),
}


def stored_runs(folder):
    """Each run's samples by its name on the page. A sample gains its `address` there."""
    runs = {}
    for path in sorted(folder.rglob("samples.jsonl")):
        settings = json.loads(path.with_name("manifest.json").read_text())["settings"]
        parts = [settings["model"].removeprefix("lab/"), *{settings["retriever"]} - {"unknown"}]
        name = ", ".join([*parts, settings["strategy"]] if settings["model"].startswith("lab/") else parts)
        runs[name] = [
            {"model": settings["model"], "catalog": settings["catalog"], **sample, "address": (name, row)}
            for row, sample in enumerate(read_lines(path), 1)
        ]
    return runs


def shown_figures(page, selector):
    figures = {}
    for each in page.evaluate(FIGURES, selector):
        assert each["said"].split()[0] == str(len(each["listed"])), each
        listed = [(address.rpartition(": ")[2], int(address.split()[0])) for address in each["listed"]]
        assert tuple(each["place"]) not in figures
        figures[*each["place"]] = each["text"], sorted(listed)
    return figures


def where(samples, **fields):
    return [each for each in samples if all(each.get(name) == value for name, value in fields.items())]


def judged(samples):
    return [each for each in samples if each["verdict"]]


def outcome(sample):
    """Its verdict, with the unchecked apart from the inaccurate."""
    return "unchecked" if sample["verdict"] == "inaccurate" and sample.get("unchecked") else sample["verdict"]


def with_outcome(samples, *outcomes):
    return [each for each in samples if outcome(each) in outcomes]


def figure(text, samples):
    return str(text), sorted({each["address"] for each in samples})


def count(samples):
    return figure(len({each["address"] for each in samples}), samples)


def rate(samples, among):
    return figure(f"{100 * (len(samples) / len(among)):.1f}", samples)


def uses(samples):
    """The first finding of each use, as a copy of its sample with the finding's fields."""
    found = {(each["address"], it["use"]): each | it for each in samples for it in each["findings"][::-1]}
    return [each for each in found.values() if each["reason"] not in ("builtin", "own")]


def leaderboard_row(samples):
    done = judged(samples)
    named, unnamed = [each for each in done if not each.get("open_ended")], where(done, open_ended=True)
    hallucinated = where(done, verdict="hallucinated")
    row = {
        "n": count(done),
        "hallucination": rate(hallucinated, done),
        "no call": rate(where(done, reason="no_call"), done),
        "syntax": rate(where(done, reason="syntax_error"), done),
        "unchecked": rate(where(done, unchecked=True), done),
        "wrong": rate(with_outcome(done, "inaccurate", "hallucinated"), done),
        "cut off": rate(where(done, finish_reason="length"), done),
        "stale": count(where(done, stale=True)),
        "prompts cut": count(where(done, prompt_cut=True)),
        "errors": count([each for each in samples if each["error"]]),
        "turns with no call": count(where(samples, verdict=None, error=None)),
    }
    if named:
        correct = where(named, verdict="correct")
        tasks, passed = ({each["task_id"] for each in some} for some in (named, correct))
        row["accuracy"], row["exact"] = rate(correct, named), rate(where(named, reason="exact"), named)
        row["recall"] = rate(where(named, retrieved_reference=True), named)
        row["pass@k"] = figure(f"{100 * len(passed) / len(tasks):.1f}", correct)
        spared = {each["task_id"] for each in done if each not in hallucinated}
        always = [each for each in done if each["task_id"] not in spared]
        share = 1 - len(spared) / len({each["task_id"] for each in done})
        row["always hallucinated"] = figure(f"{100 * share:.1f}", always)
    if unnamed:
        checked = [each for each in uses(done) if each["status"] != "unchecked"]
        inventions = where(checked, status="invented")
        row["exists"] = rate(where(unnamed, verdict="correct"), unnamed)
        row["inventions per answer"] = figure(f"{len(inventions) / len(done):.2f}", inventions)
        row["per 100 uses"] = rate(inventions, checked)
    return row


def log_tables(samples):
    expected, calls = {}, uses(samples)
    by_model = {model: where(samples, model=model) for model in {each["model"] for each in samples}}
    for model, turns in (by_model | {"(all)": samples}).items():
        row = {"turns with a call": count(judged(turns)), "no call": count(where(turns, verdict=None, error=None))}
        row["unreadable"] = count([each for each in turns if each["error"]])
        if judged(turns):
            row |= {name: leaderboard_row(turns)[name] for name in ("exists", "hallucination", "unchecked")}
        expected |= {("chats: turns by model", model, name): each for name, each in row.items()}
        expected |= call_row("calls by model", model, uses(turns))
    by_tool = defaultdict(list)
    for call in calls:
        by_tool["(no such tool)" if call["reason"] == "unknown_function" else call["api"] or call["name"]].append(call)
    for tool, its_calls in by_tool.items():
        expected |= call_row("calls by tool", tool, its_calls)
    return expected


def library_tables(runs):
    expected = {}
    for run, samples in runs.items():
        asked = [each for each in judged(samples) if each["reference"]]
        hallucinated = where(asked, verdict="hallucinated")
        row = {"accuracy": where(asked, verdict="correct"), "hallucination": hallucinated}
        row |= {"stale": where(hallucinated, stale=True), "invented": where(hallucinated, stale=False)}
        expected |= {(f"{run}: by library", "tools", column): rate(each, asked) for column, each in row.items()}
        expected[f"{run}: by library", "tools", "n"] = count(asked)
    return expected


def call_row(title, name, calls):
    statuses = ("real", "misused", "invented", "unchecked") if calls else ()
    row = {"calls": figure(len(calls), calls)} | {each: rate(where(calls, status=each), calls) for each in statuses}
    return {(f"chats: {title}", name, column): each for column, each in row.items()}


def faults(sample):
    """Each as its name, its reason and whether it is stale."""
    found = [each for each in sample.get("findings", ()) if each["status"] in ("invented", "misused")]
    if found:
        return {(each["name"], each["reason"], each.get("stale", False)) for each in found}
    return {(".".join(filter(None, (sample["api"], sample["invented"]))), sample["reason"], sample["stale"])}


def rankings(samples):
    wrong = with_outcome(samples, "inaccurate", "hallucinated")
    behind = defaultdict(list, {("", "total", "0"): wrong, ("", "total", "1"): judged(samples)})
    for sample in where(samples, unchecked=True):
        for finding in sample["findings"]:
            behind[f"Not checked: {finding['reason'].replace('_', ' ')}", finding["name"], "answers"].append(sample)
    for sample in wrong:
        behind["Reasons", sample["reason"], "answers"].append(sample)
        if api := sample["reference"] or sample["api"]:
            behind["APIs", api, "wrong"].append(sample)
            if asked := where(judged(samples), reference=api):
                behind["APIs", api, "asked"] = asked
        for name, reason, stale in faults(sample):
            if reason == "wrong_api":
                behind["One API taken for another", f"{api} → {name}", "answers"].append(sample)
            elif reason in RANKED_BY_REASON:
                for column in ["answers", *(["stale"] if stale else [])]:
                    behind[RANKED_BY_REASON[reason], name, column].append(sample)
            library = (name if reason in RANKED_BY_REASON else api or "").partition(".")[0]
            if library in ("audio", "log"):
                applies = {"wrong": True, "hallucinated": reason.startswith("unknown"), "stale": stale}
                for column in filter(applies.get, applies):
                    behind["Libraries", library, column].append(sample)
    return {place: count(each) for place, each in behind.items()}


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("grid", "accuracy|exact|exists|pass@k|always hallucinated|recall|stale|errors|cut off|no call|syntax"),
        ("log", "exists|unchecked|errors|turns with no call|inventions per answer"),
        ("first format", "accuracy|exact|stale|no call|syntax"),
    ],
)
def test_the_leaderboard(example, visit, name, columns):
    runs = stored_runs(example(name))
    shown = shown_figures(visit(example(name)), "#boards")
    rows = {(run, column): each for run, samples in runs.items() for column, each in leaderboard_row(samples).items()}
    board = {place[1:]: each for place, each in shown.items() if not place[0]}
    assert board == {place: rows[place] for place in board}
    assert {(run, column) for run in runs for column in ("n", "hallucination")} <= board.keys()
    assert {column for (_, column), (_, listed) in board.items() if listed} >= {*columns.split("|")}
    tables = {place: each for place, each in shown.items() if place[0]}
    assert tables == (log_tables(*runs.values()) if name == "log" else library_tables(runs) if name == "grid" else {})


@pytest.mark.parametrize(("name", "tables"), [("grid", 8), ("log", 6), ("first format", 7)])
def test_what_goes_wrong_in_all_runs_in_each_model_and_in_a_run(example, visit, name, tables):
    runs, page = stored_runs(example(name)), visit(example(name))
    samples = [each for run in runs.values() for each in run]
    assert page.locator(".ranking").count() == tables
    run = [*runs][-1]
    scopes = {"all these runs": samples, page.locator("#scope option", has_text=f": {run}").text_content(): runs[run]}
    scopes |= {f"model {each['model']}": where(samples, model=each["model"]) for each in samples}
    for scope, inside in scopes.items():
        page.select_option("#scope", label=scope)
        assert shown_figures(page, "#mistakes-section") == rankings(inside), scope
        for ranking in page.locator(".ranking").all():
            counts = [*map(int, ranking.locator("td:nth-child(2)").all_inner_texts())]
            assert counts == sorted(counts, reverse=True)


@pytest.mark.parametrize("name", ["grid", "log", "first format"])
def test_the_charts(example, visit, name):
    expected = {}
    for run, samples in stored_runs(example(name)).items():
        for verdict in VERDICTS:
            some = with_outcome(samples, verdict)
            expected["Verdicts", run, verdict] = rate(some, judged(samples))
            expected |= {("Verdicts", run, f"{verdict} bar"): count(some)} if some else {}
        if name == "grid":
            for column in ["hallucination"] if "none" in run else ["hallucination", "recall"]:
                expected["Hallucination against retriever recall", run, column] = leaderboard_row(samples)[column]
    assert shown_figures(visit(example(name)), "#charts-section") == expected


@pytest.mark.parametrize("name", ["grid", "log", "first format"])
def test_mistakes_csv(example, name):
    counts, stale = Counter(), Counter()
    for sample in (each for run in stored_runs(example(name)).values() for each in judged(run)):
        for fault, reason, was_real in faults(sample) if outcome(sample) in ("inaccurate", "hallucinated") else ():
            key = sample["catalog"], sample["model"], sample["reference"] or sample["api"] or "", fault, reason
            counts[key] += 1
            stale[key] += was_real
    rows = read_csv(example(name) / "report/mistakes.csv")
    assert [*rows[0]][:6] == ["catalog", "model", "api", "name", "reason", "count"]
    assert [([*row.values()][:5], int(row["count"]), int(row["stale"])) for row in rows] == [
        ([*key], counts[key], stale[key]) for key in sorted(counts, key=lambda key: (-counts[key], key))
    ]


def test_rates_and_intervals_have_the_digits_of_the_other_reports(example, visit):
    folder = example("grid")
    lines = [line.split(" | ") for line in (folder / "report/leaderboard.md").read_text().splitlines() if "|" in line]
    written = [line[lines[0].index(name)] for line in lines[2:14] for name in ("accuracy", "hallucination")]
    page = visit(folder)
    cells = map(str.split, page.locator("tr:not(.baseline) td.rate").all_inner_texts())
    assert [f"{number} ({ends.replace(chr(0x2013), '-')})" for number, ends in cells] == written
    numbers = [(n / 8, places) for n in range(-30, 120) for places in (0, 1, 2)] + [(0.15, 1), (0.35, 1), (2.675, 2)]
    rounded = page.evaluate("numbers => numbers.map((each) => Number(fixed(...each)))", numbers)
    assert rounded == [round(*each) for each in numbers]


def test_the_figures_that_are_no_links(example, visit):
    cells = "rows => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"
    header, *rows = visit(example("grid")).locator(".board tr").evaluate_all(cells)
    shown = [dict(zip(header, row, strict=True)) for row in rows[:12]]
    expected = [
        [2, *(sum(each[name] or 0 for each in judged(samples)) for name in ("prompt_tokens", "completion_tokens"))]
        for samples in stored_runs(example("grid")).values()
    ]
    assert sorted([int(row[name]) for name in ("k", "tokens in", "tokens out")] for row in shown) == sorted(expected)


def test_an_api_s_mistakes_where_it_was_asked_for_stand_apart_from_the_rest(visit):
    asked = [("audio_trim('a')", answer) for answer in ("audio_trim('a')", "audio_trim('b')")]
    score_answers([*asked, *[(None, "audio_trim()")] * 3], "out")
    bench.report("out", "report")
    shown = shown_figures(visit(), "[data-key=api]")
    assert {place[2]: (text, [row for _, row in listed]) for place, (text, listed) in shown.items()} == {
        "wrong": ("4", [2, 3, 4, 5]),
        "asked": ("2", [1, 2]),
        "of those, wrong": ("1", [2]),
    }


def test_a_name_that_is_in_no_run_s_top_twenty_is_the_commonest(visit):
    for run in range(4):
        names = [f"log.own_{run}_{number}" for number in range(20)] * 3 + ["log.shared"] * 2
        results = score_answers([(None, f"{name}()") for name in names], f"runs/{run}")
        assert "log.shared" not in results.summaries[0]["most_invented"]
    bench.report("runs", "report")
    page = visit()
    page.select_option("#run", index=1)
    first = page.locator("[data-key=invented] tbody tr").first
    assert first.locator("td").all_inner_texts() == ["log.shared", "8"]
    first.locator("a").click()
    expect(page.locator("#count")).to_have_text("8 answers")


@pytest.mark.parametrize("limit", [20, 150])
def test_past_its_limit_the_page_keeps_mistakes_first_and_says_what_it_left_out(example, visit, monkeypatch, limit):
    monkeypatch.setattr("bench.reports.answers.MAX_ANSWERS", limit)
    bench.report(example("grid") / "runs", "report")
    samples = [each for run in stored_runs(example("grid")).values() for each in run]
    page, whole = visit(), visit(example("grid"), tab=1)
    for part in ("#boards", "#mistakes-section", "#charts-section"):
        assert page.inner_text(part) == whole.inner_text(part)
    expect(page.locator("#count")).to_contain_text("192 answers")
    expect(page.locator("#left-out")).to_contain_text(f"at most {limit} answers")
    for verdict in ("hallucinated", "inaccurate", "unchecked", None, "correct"):
        total = len(with_outcome(samples, verdict))
        left_out, limit = max(0, total - limit), max(0, limit - total)
        page.select_option("#verdict", verdict or "error")
        expect(page.locator("#count")).to_have_text(f"{total} answers")
        assert page.evaluate("listed.length") == total - left_out
        said = page.inner_text("#left-out")
        assert f"not listed: {left_out} {verdict or 'error'}." in said if left_out else not said


def test_below_its_limit_the_page_drops_nothing_of_a_run_that_is_larger_than_the_rest(visit, monkeypatch):
    monkeypatch.setattr("bench.reports.answers.MAX_ANSWERS", 33)
    for run, size in enumerate((30, 1, 1, 1)):
        score_answers([(None, "log.event()")] * size, f"runs/{run}")
    bench.report("runs", "report")
    page = visit()
    assert (page.locator(".answer").count(), page.inner_text("#left-out")) == (33, "")
