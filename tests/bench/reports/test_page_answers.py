"""An open answer, and the address that leads to it."""

import json
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect

import bench
from support.data import ROOT, read_lines
from support.environments import toy_environment
from support.reports import score_answers

# For each remark, the number of the line above it and that line's marked faults.
MARKS = """(answer) => [...answer.querySelectorAll(".remark")].map((remark) => {
  let line = remark;
  while (!line.matches(".line")) line = line.previousElementSibling;
  return [line.dataset.number, ...[...line.querySelectorAll("mark.fault")].map((mark) => mark.textContent)];
})"""


def opened(page, number):
    page.locator(".answer > summary").nth(number).click()
    return page.locator(".answer").nth(number).locator("dl")


def test_a_fault_is_marked_where_it_is_written(visit):
    marks = {
        "import os\nos.make_dirs('a')\nos.delete('b')": [["2", "make_dirs"], ["3", "delete"]],
        "import os\r\nos.makedirs(\r\n    'exists_ok',\r\n    exists_ok=True,\r\n)": [["4", "exists_ok"]],
        "import os\noptions = {'deep': 1}\nos.makedirs('a', **options)\nprint('deep')": [["2", "deep"]],
        "import os as system\nname = '😀😀'; system.path.glue(name)": [["2", "glue"]],
        "<think>os.remove_all?</think>\n```python\nimport os\nos.remove_all('a')\n```": [["4", "remove_all"]],
        "curl 'https://library.example/api/v2/books?q=a&sort=weight'": [["1", "weight"]],
    }
    score_answers([(None, answer) for answer in marks], "out", f"starter+{ROOT / 'docs/example/library.yaml'}")
    bench.report("out", "report")
    page = visit()
    assert {answer: opened(page, number).evaluate(MARKS) for number, answer in enumerate(marks)} == marks
    assert "os.makedirs" in opened(page, 0).locator(".remark").first.inner_text()
    assert "exist_ok=False" in opened(page, 1).locator(".remark").inner_text().replace(" ", "")


def test_a_logged_call_is_marked_too(example, visit):
    page = visit(example("log"))
    assert opened(page, 0).evaluate(MARKS) == [["1", "get_rain"], ["2", "get_rain"]]
    assert opened(page, 1).evaluate(MARKS) == [["1", "get_weather", "town"]] * 2  # it also lacks a city
    assert opened(page, 3).evaluate(MARKS) == [["1", "k"]]
    expect(opened(page, 9)).to_contain_text("no role that is understood")


def test_a_repair_shows_each_round_with_its_findings_and_the_reference(example, visit):
    [folder] = example("grid").glob("runs/small*oracle_repair")
    samples = read_lines(folder / "samples.jsonl")
    row, sample = max(enumerate(samples, 1), key=lambda each: len(each[1]["rounds"]) if each[1]["reference"] else 0)
    page = visit(example("grid"), urlencode({"answer": f"{row} of tools: small, oracle, repair"}))
    expect(page.locator("dt:text-is('Reference') + dd")).to_have_text(sample["reference_call"])
    assert len(sample["rounds"]) == 3
    for shown, stored in zip(page.locator(".round").all(), sample["rounds"], strict=True):
        assert shown.locator(".line").all_text_contents() == stored["response"].split("\n")
        assert shown.locator("pre").all_text_contents() == [*filter(None, [stored["feedback"]])]
        faults = [each for each in stored["findings"] if each["status"] in ("invented", "misused")]
        assert all(each["explanation"] in shown.locator(".code").inner_text() for each in faults)
        assert shown.locator(".verdict").inner_text() == f"{stored['verdict']} {stored['reason']}"


def test_an_answer_with_no_findings_still_has_its_nearest_names_and_rounds(example, visit):
    page = visit(example("first format"), urlencode({"invented": "studio.queue"}))
    answer = opened(page, 0)
    expect(answer.locator("dt:text-is('Nearest real') + dd")).to_have_text("audio.trim, log.event, audio_trim")
    expect(answer.locator(".round")).to_have_count(3)


def test_prompts_give_way_when_the_page_grows_too_large(example, visit, monkeypatch):
    monkeypatch.setattr("bench.reports.answers._ROOM_FOR_PROMPTS", 1)
    bench.report(example("first format") / "runs/format_1_repair", "report")
    page = visit()
    prompts = [opened(page, number).locator(".folded pre").text_content() for number in (0, 1)]
    assert (prompts[0][:8], prompts[1]) == ("[system]", "[in samples.jsonl]")


def test_a_link_a_reload_and_back_keep_the_filters_and_the_open_answer(example, visit):
    def state(page):
        fields = [page.input_value(each) for each in ("#scope", "#verdict", "#run", "#search")]
        rows = page.locator(".answer").evaluate_all("rows => rows.map((row) => [row.dataset.answer, row.open])")
        return json.dumps([fields, rows, page.inner_text("#filters"), page.inner_text("#boards")])

    page = visit(example("grid"))
    steps = [
        lambda: page.get_by_role("button", name="Next").click(),
        lambda: page.locator(".answer > summary").last.click(),
        lambda: page.get_by_role("button", name="hallucination", exact=True).click(),
        lambda: page.select_option("#scope", label="model lab/small"),
        lambda: page.locator("[data-key=api] a").first.click(),
        lambda: page.select_option("#verdict", "inaccurate"),
        lambda: page.locator("#search").press_sequentially("wrong"),
        lambda: page.locator(".answer > summary").first.click(),
    ]
    states = [state(page)]
    for step in steps:
        step()
        states.append(state(page))
    assert len({*states}) == len(states)
    assert state(visit(example("grid"), page.url.partition("#")[2], tab=1)) == states[-1]
    page.reload()
    assert state(page) == states[-1]
    for expected in reversed(states[:-1]):
        page.go_back()
        assert state(page) == expected


def test_focus_follows_the_keyboard(example, visit):
    page = visit(example("grid"))
    link = page.locator("[data-key=invented] a").first
    link.press("Enter")
    expect(page.locator("#answers-section h2")).to_be_focused()
    for _ in range(6):  # the search, two menus, the filter and Clear all come first
        page.keyboard.press("Tab")
    page.locator(":focus").press("Enter")
    expect(page.locator(".answer[open] > summary")).to_be_focused()
    expect(page.locator(":focus")).to_have_css("outline-style", "solid")
    page.go_back()
    page.go_back()
    expect(link).to_be_focused()
    sort = page.get_by_role("button", name="accuracy")
    sort.press("Enter")
    expect(sort).to_be_focused()
    page.get_by_role("button", name="Next").press("Enter")
    expect(page.locator(".answer > summary").first).to_be_focused()


def test_an_address_that_names_nothing_lists_nothing(example, visit):
    page = visit(example("log"), "invented=none&sort=constructor&page=-3&first=x&in=y&show=z&answer=%")
    expect(page.locator("#count")).to_have_text("0 answers")
    page.get_by_role("button", name="Clear all").click()
    expect(page.locator("#count")).to_have_text("10 answers, 3 with no verdict")


def test_stale_and_deprecated_names_are_marked_with_their_replacements(visit):
    new = """
        import warnings

        def boil(water): ...

        def heat(water):
            warnings.warn("heat is deprecated since 2.0; use boil instead", DeprecationWarning)
    """
    old = "def boil(water): ...\ndef heat(water): ...\ndef warm(water): ..."
    now, then = (toy_environment(Path(name), {"kettle.py": text}) for name, text in (("now", new), ("then", old)))
    answers = [
        ("import kettle\nkettle.boil(1)", f"import kettle\n{call}")
        for call in ("kettle.heat(1)", "kettle.warm(1)\nkettle.stew(1)")
    ]
    score_answers(answers, "out", f"env:{now}", older=f"env:{then}")
    bench.report("out", "report")
    page = visit()
    rows = {key: page.locator(f"[data-key={key}] tbody tr").all_inner_texts() for key in ("invented", "deprecated")}
    assert rows == {"invented": ["kettle.stew\t1\t0", "kettle.warm\t1\t1"], "deprecated": ["kettle.heat\t1"]}
    assert opened(page, 1).locator(".remark > b").all_inner_texts() == ["stale", "invented"]
    remark = opened(page, 0).locator(".remark")
    assert (remark.locator("b").inner_text(), remark.locator("code").inner_text()) == ("deprecated", "boil")
