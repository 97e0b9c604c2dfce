from pathlib import Path
from urllib.parse import urlencode

import pytest

LAYOUT = Path(__file__).with_name("layout.js").read_text()
PAIR = {"first": "tools: large, oracle, direct", "second": "tools: small, none, repair"}
VIEWS = {"grid": PAIR | {"invented": "log.note"}, "log": {}, "first format": {"verdict": "hallucinated"}}


@pytest.mark.parametrize("name", VIEWS)
def test_text_is_readable_at_both_widths_and_in_both_themes(example, visit, name):
    page = visit(example(name), urlencode(VIEWS[name]))
    for summary in (*page.locator("#boards summary").all(), page.locator(".answer > summary").first):
        summary.click()
    assert page.locator(".answer[open]").count() == 1
    for width in (390, 1400):
        page.set_viewport_size({"width": width, "height": 900})
        for theme in ("light", "dark"):
            page.emulate_media(color_scheme=theme)
            found = page.evaluate(LAYOUT)
            assert found["faults"] == [], (width, theme)
            assert found["checked"] > 100, (width, theme)


@pytest.mark.parametrize("name", VIEWS)
def test_a_narrow_screen_keeps_names_rates_and_questions_in_sight(example, visit, name):
    page = visit(example(name), width=390)
    merit = "exists" if name == "log" else "accuracy"
    for selector in ("td.name .narrow", f"[data-figure={merit}]", "[data-figure=hallucination]", ".answer .question"):
        boxes = page.locator(selector).evaluate_all("all => all.map((each) => each.getBoundingClientRect().toJSON())")
        assert boxes
        assert all(0 <= box["left"] < box["right"] <= 378 for box in boxes), selector


def test_a_point_has_its_model_s_colour_and_a_number_that_a_table_names(example, visit):
    page = visit(example("grid"))
    points = page.locator("#scatter circle").evaluate_all(
        "all => all.map((each) => [each.textContent, getComputedStyle(each).fill])"
    )
    assert len({(name.partition(",")[0], colour) for name, colour in points}) == len({*dict(points).values()}) == 2
    numbers = page.locator("#scatter .label").all_text_contents()
    named = [f"{number} {name}" for number, (name, _) in zip(numbers, points, strict=True)]
    assert page.locator("#scatter td.text").all_inner_texts() == named
