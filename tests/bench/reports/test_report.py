import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

import bench
from benchmarks.report_load import recorded_report
from support.data import FIXTURES, SHARED, needs_shared, read_csv, read_lines, write_json, write_lines
from support.reports import NOTE, score_answers
from support.running import SAID, TOOLS, as_scripted, run_arguments
from support.server import doubting, part_to_check

pytestmark = pytest.mark.slow

HOSTILE = "=cmd|</script><img src=x onerror='document.title=1'>\x1b[2J"


def test_compare_pairs_tasks_by_id(cli):
    right = [*list(SAID.values())[:2], "book-flight('OSL', 'LIS')", "log.event('login')"]
    for name, texts in {"a": SAID.values(), "b": ["no", *right[1:]]}.items():
        write_lines(
            Path(f"{name}.jsonl"),
            [{"task_id": n, "response": text} for n, text in enumerate(texts, 1)][:: 1 if name == "a" else -1],
        )
    cli("score", *TOOLS, "--responses", "a.jsonl", "b.jsonl", "--out", "out")
    result = cli("compare", "out/a", "out/b", "--json").json
    assert (result["difference"], result["p_value"], result["gained"], result["lost"]) == (0.25, 1, ["3", "4"], ["1"])
    assert "+25.0 points" in cli("compare", "out/a", "out/b").out
    assert "name one of its subfolders" in cli("compare", "out", "out/b").err


def test_model_text_stays_text_everywhere(cli, serve, visit):
    server = serve(lambda body: f"log.note({HOSTILE!r})\n{HOSTILE}" if "login" in str(body) else as_scripted(body))
    cli(*run_arguments(server, "--model", HOSTILE.replace("/", ""), "--note", HOSTILE))
    outcome = cli("report", "out", "--out", "report")
    assert "\x1b" not in outcome.out + cli("check", f"json.x({HOSTILE!r})\n{HOSTILE}").out
    firsts = [read_csv(f"report/{name}.csv")[0] for name in ("leaderboard", "domains", "mistakes")]
    assert {row[name][:2] for row in firsts for name in ("model", "note")} == {"'="}
    assert "<img" not in Path("report/leaderboard.md").read_text()
    page = visit()
    page.locator("[data-key=invented] a").click()
    page.locator("summary", has_text="unknown_function").click()
    for text in ("<img src=x", "[system]", "log.event", "log.note does not exist"):
        expect(page.locator(".answer[open]")).to_contain_text(text)
    assert "\x1b" not in page.text_content("main")
    assert (page.locator("img").count(), page.title()) == (0, "API hallucination report")
    assert board_row(page)["unchecked"] == "0.0"
    assert page.locator("svg").count() == 0  # one point says nothing


def test_accuracy_is_drawn_against_the_share_answered(cli, serve, visit):
    def respond(body):
        return doubting(0.9 if "note" in part_to_check(body) else 0.1) if body.get("logprobs") else as_scripted(body)

    cli(*run_arguments(serve(respond), "--strategy", "direct,abstain"))
    cli("report", "out", "--out", "report")
    page = visit()
    rows = [row.split("\t") for row in page.locator("#coverage tbody tr").all_inner_texts()]
    assert rows == [["1 m, bm25, abstain", "25.0", "66.7"], ["2 m, bm25, direct", "0.0", "50.0"]]
    assert len(page.locator("#coverage polyline").get_attribute("points").split()) == 2


@needs_shared
def test_the_report_over_the_recorded_runs_sorts_filters_and_opens(visit):
    recorded_report(Path())
    rows = read_csv("report/leaderboard.csv")
    assert [sum(row["status"] == status for row in rows) for status in ("complete", "baseline")] == [24, 6]
    assert [(row["catalog"], row["retriever"], row["rank"]) for row in rows if row["note"]] == [
        ("apibench/huggingface", "0_shot", "1")
    ]
    assert sum(int(row["n"]) for row in read_csv("report/domains.csv")) == 14_200
    page = visit()
    expect(page.locator("#count")).to_have_text("14,200 answers")
    assert "wrong name" in board_row(page)["model"]
    spellings = {"tf.keras.Sequential", "tensorflow.keras.Sequential"}
    inventing = [
        {each["name"] for each in sample["findings"] if each["status"] == "invented"} & spellings
        for path in Path().glob("*hub/*/samples.jsonl")
        for sample in read_lines(path)
    ]
    assert set().union(*inventing) == spellings
    commonest = page.locator("[data-key=invented] tbody tr").first.inner_text().split()
    assert commonest == ["tensorflow.keras.Sequential", str(sum(map(bool, inventing)))]
    assert "model" not in {row["library"] for row in read_csv("report/mistakes.csv")}
    page.select_option("#group", index=2)
    expect(page.locator("#boards .warning")).to_contain_text("about 6 effective clusters")
    page.get_by_role("button", name="hallucination", exact=True).click()
    rates = [*map(float, page.locator("[data-figure=hallucination]").all_inner_texts())]
    assert (len(rates), rates) == (8, sorted(rates, reverse=True))
    page.select_option("#verdict", "hallucinated")
    page.fill("#search", "two-sentence-vgg")
    expect(page.locator("#count")).to_have_text("1 answer")
    page.locator("summary").click()
    expect(page.locator(".answer[open]")).to_contain_text("two-frame-vgg")


def test_the_page_gives_no_accuracy_where_no_answer_is_named(visit):
    score_answers([(None, "import os\nos.make_dirs('a')\nos.delete('b')")], "out", "starter")
    bench.report("out", "report")
    page = visit()
    row = board_row(page)
    assert (row["exists"], row["inventions per answer"], row["per 100 uses"]) == ("0.0", "2.00", "66.7")
    assert not {"accuracy", "exact", "clustered"} & row.keys()
    expect(page.locator("#boards")).to_contain_text("has no accuracy")


@pytest.mark.parametrize(("name", "tables"), [("grid", ["libraries"]), ("log", ["models", "tools"])])
def test_every_report_shows_a_note(cli, example, name, tables):
    assert NOTE in cli("report", example(name) / "runs", "--out", "report").out
    assert "restarted &lt;b&gt;twice" in Path("report/leaderboard.md").read_text()
    for table in ("leaderboard", "domains", "mistakes", *tables):
        assert NOTE in {row["note"] for row in read_csv(f"report/{table}.csv")}


def test_a_comparison_has_the_notes_of_its_runs(cli, example):
    [noted], [other] = (example("grid").glob(f"runs/{model}*oracle_direct") for model in ("large", "small"))
    assert bench.compare(other, noted)["notes"] == {str(noted): NOTE}
    assert NOTE in cli("compare", other, noted).err


def test_a_mixed_run_says_that_it_counts_samples(example):
    assert "over the 14 samples of tasks that name" in (example("grid") / "report/leaderboard.md").read_text()


@pytest.mark.parametrize(
    ("folders", "places"),
    [("monday/a monday/b tuesday/a", "monday/a monday/b tuesday/a"), ("a/hub/run b/hub/run", "a b"), ("a a/a", "a .")],
)
def test_runs_with_the_same_settings_are_named_by_their_folders(visit, folders, places):
    for folder in folders.split():
        score_answers([(None, "log.event()")], f"runs/{folder}")
    bench.report("runs", "report")
    names = visit().locator("td.name .wide").all_inner_texts()
    assert sorted(names) == sorted(f"m ({place})" for place in places.split())


def test_the_page_warns_of_samples_that_are_not_those_of_the_row(visit):
    score_answers([(None, "log.event()")] * 2, "out")
    write_lines(Path("out/samples.jsonl"), read_lines("out/samples.jsonl")[:1])
    bench.report("out", "report")
    expect(visit().locator("#boards .warning")).to_contain_text("does not hold the answers")


@needs_shared
def test_bfcl_s_categories_lead_to_their_answers_and_other_rules_count_once(visit):
    answers = read_lines(SHARED / "bfcl_answers/Llama-3.1-8B-Instruct.jsonl")
    chosen = write_lines(Path("m.jsonl"), [each for each in answers if each["id"].startswith("parallel_")][::4])
    for rules in ("strict", "bfcl"):
        bench.score("bfcl", chosen, rules=rules, out=f"runs/{rules}", note=rules)
    bench.report("runs", "report")
    samples, page = read_lines("runs/strict/samples.jsonl"), visit()
    wrong = [each for each in samples if each["verdict"] != "correct"]
    assert page.locator("#wrong a").all_inner_texts() == [str(len(wrong)), str(len(samples))]
    assert {row["note"] for row in read_csv("report/mistakes.csv")} == {"strict"}
    assert {row["note"] for row in read_csv("report/categories.csv")} == {"strict", "bfcl"}
    page.locator(".run-table tr", has_text="parallel_multiple").first.locator("a").nth(1).click()
    right = [each for each in samples if each["domain"] == "parallel_multiple" and each not in wrong]
    expect(page.locator("#count")).to_have_text(f"{len(right)} answers")


def board_row(page):
    titles, cells = (page.locator(".board").first.locator("tr").nth(row).locator("th, td") for row in (0, 1))
    return dict(zip(titles.all_inner_texts(), cells.all_inner_texts(), strict=True))


def test_a_library_s_row_has_no_links_if_its_answers_cannot_be_told(visit):
    score_answers(
        [("log.event('a')", "log.event('a')"), ("audio_trim('a')", "No.")], "out", older=FIXTURES / "tools.json"
    )
    summary = json.loads(Path("out/summary.json").read_text())
    row = {"n": 1, "correct": 0, "stale": 0, "invented": 0}
    write_json(Path("out/summary.json"), summary | {"libraries": {"log": row, "studio": row}})
    bench.report("out", "report")
    assert [row.locator("a").count() for row in visit().locator(".run-table tbody tr").all()] == [5, 0]
