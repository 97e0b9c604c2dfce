import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from support.data import HUBS, needs_shared, read_csv, response_file, write_lines
from support.running import SAID, TOOLS, as_scripted, run_arguments
from support.server import doubting, part_to_check

HOSTILE = "=cmd|</script><img src=x onerror='document.title=1'>\x1b[2J"
BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.fixture
def page():
    if not BROWSER:
        pytest.skip("needs Chromium on the PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=quiet, env=dict(os.environ))
        opened, trouble = browser.new_page(offline=True), []
        opened.on("pageerror", lambda error: trouble.append(error))
        opened.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
        yield opened
        browser.close()
    assert trouble == []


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


def test_model_text_stays_text_everywhere(cli, serve, page):
    server = serve(lambda body: f"log.note({HOSTILE!r})\n{HOSTILE}" if "login" in str(body) else as_scripted(body))
    cli(*run_arguments(server, "--model", HOSTILE.replace("/", "")))
    outcome = cli("report", "out", "--out", "report")
    assert "\x1b" not in outcome.out + cli("check", f"json.x({HOSTILE!r})\n{HOSTILE}").out
    assert [read_csv(f"report/{name}.csv")[0]["model"][:2] for name in ("leaderboard", "domains")] == ["'="] * 2
    assert "<img" not in Path("report/leaderboard.md").read_text()
    page.goto(Path("report/report.html").resolve().as_uri())
    page.locator("summary", has_text="unknown_function").click()
    shown = page.locator("details[open]")
    for text in ("<img src=x", "[system]", "log.event", "log.note does not exist"):
        expect(shown).to_contain_text(text)
    assert (page.locator("img").count(), page.locator("#scatter circle").count(), page.title()) == (
        0,
        1,
        "API hallucination report",
    )


def test_the_leaderboard_shows_the_unchecked_share_even_at_zero(cli, serve, page):
    cli(*run_arguments(serve(as_scripted)))
    cli("report", "out", "--out", "report")
    page.goto(Path("report/report.html").resolve().as_uri())
    column = page.locator("th").all_inner_texts().index("unchecked")
    expect(page.locator(f"td:nth-child({column + 1})").first).to_have_text("0.0")


def test_accuracy_is_drawn_against_the_share_answered(cli, serve, page):
    def respond(body):
        return doubting(0.9 if "note" in part_to_check(body) else 0.1) if body.get("logprobs") else as_scripted(body)

    cli(*run_arguments(serve(respond), "--strategy", "direct,abstain"))
    cli("report", "out", "--out", "report")
    page.goto(Path("report/report.html").resolve().as_uri())
    tips = sorted(tip.partition("\n")[2] for tip in page.locator("#coverage circle title").all_text_contents())
    assert tips == ["answered 100.0, of which correct 50.0", "answered 75.0, of which correct 66.7"]
    assert len(page.locator("#coverage polyline").get_attribute("points").split()) == 2


@needs_shared
def test_the_report_over_the_recorded_runs_sorts_filters_and_opens(cli, page):
    for hub in HUBS:
        files = sorted(response_file(hub, "", "").parent.iterdir())
        cli("score", "--catalog", f"apibench/{hub}", "--responses", *files, "--out", f"runs/{hub}")
    cli("report", "runs", "--out", "report")
    rows = read_csv("report/leaderboard.csv")
    assert [sum(row["status"] == status for row in rows) for status in ("complete", "baseline")] == [24, 6]
    assert sum(int(row["n"]) for row in read_csv("report/domains.csv")) == 14_200
    page.goto(Path("report/report.html").resolve().as_uri())
    expect(page.locator("#count")).to_have_text("14,200 answers")
    page.select_option("#group", index=2)
    expect(page.locator("#boards .warning")).to_contain_text("about 6 effective clusters")
    column = page.locator("th").all_inner_texts().index("hallucination")
    page.get_by_role("button", name="hallucination", exact=True).click()
    rates = [float(text.split()[0]) for text in page.locator(f"td:nth-child({column + 1})").all_inner_texts()]
    assert rates == sorted(rates, reverse=True)
    page.select_option("#verdict", "hallucinated")
    page.fill("#search", "two-sentence-vgg")
    expect(page.locator("#count")).to_have_text("1 answer")
    page.locator("summary").click()
    expect(page.locator("details[open]")).to_contain_text("two-frame-vgg")


def test_the_page_gives_no_accuracy_where_no_answer_is_named(cli, page):
    tasks = write_lines(Path("tasks.jsonl"), [{"question": "Write a program."}])
    answers = write_lines(Path("a.jsonl"), [{"id": 1, "response": "import os\nos.make_dirs('a')\nos.delete('b')"}])
    cli("score", "--catalog", "starter", "--tasks", tasks, "--responses", answers, "--out", "out")
    cli("report", "out", "--out", "report")
    page.goto(Path("report/report.html").resolve().as_uri())
    row = dict(zip(page.locator("th").all_inner_texts(), page.locator("td").all_inner_texts(), strict=True))
    assert (row["exists"], row["inventions/answer"], row["/100 uses"]) == ("0.0", "2.00", "66.7")
    assert not {"accuracy", "exact", "clustered"} & row.keys()
    expect(page.locator("#boards")).to_contain_text("has no accuracy")
    assert page.locator("#coverage circle").count() == 0
    page.locator("summary").click()
    expect(page.locator("details[open]")).to_contain_text("line 3: os.delete does not exist")
