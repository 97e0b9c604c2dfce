from functools import cache
from itertools import count
from pathlib import Path

import pytest
from playwright.sync_api import Locator, Page

import bench
from benchmarks.report_load import CHROMIUM, chromium
from support.reports import write_first_format, write_grid, write_log

WRITERS = {"grid": write_grid, "log": write_log, "first format": write_first_format}
VISITS = count()
ON_AN_ELEMENT = ("click", "fill", "press", "select_option")
ACTIONS = {Page: (*ON_AN_ELEMENT, "goto", "reload", "go_back"), Locator: (*ON_AN_ELEMENT, "press_sequentially")}
# Going back from a report's first address leaves the report.
IS_DRAWN = """() => {
  const main = document.querySelector("main");
  return !main || (main.ariaBusy === "false" && main.dataset.address === location.hash);
}"""


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """Gives a folder with the `runs` of one of WRITERS, and their `report`."""

    @cache
    def folder_of(name):
        WRITERS[name](folder := tmp_path_factory.mktemp("example"))
        bench.report(folder / "runs", folder / "report")
        return folder

    return folder_of


@pytest.fixture(scope="module")
def trouble():
    return []


@pytest.fixture(scope="module")
def tabs(trouble):
    """Gives a tab by its number. Tests share them, since a new one costs more than most tests."""
    if not CHROMIUM:
        pytest.skip("needs Chromium on the PATH")

    @cache
    def tab(_number):
        page = browser.new_page(offline=True)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
        return page

    with chromium() as browser:
        yield tab


def then_waiting(action):
    def act(subject, *arguments, **options):
        result = action(subject, *arguments, **options)
        page = subject if isinstance(subject, Page) else subject.page
        page.wait_for_function(IS_DRAWN)
        return result

    return act


@pytest.fixture
def visit(tabs, trouble, monkeypatch):
    """Opens the page of a folder's `report`. A script's error, or any request, fails the test.

    Each action returns only once the page has drawn its result, so that a test may read the page at once.
    """
    for kind, names in ACTIONS.items():
        for name in names:
            monkeypatch.setattr(kind, name, then_waiting(getattr(kind, name)))

    def open_page(folder=".", address="", width=1400, tab=0):
        page = tabs(tab)
        page.set_viewport_size({"width": width, "height": 900})
        # A new query makes it load afresh.
        page.goto(f"{Path(folder, 'report/report.html').resolve().as_uri()}?{next(VISITS)}#{address}")
        return page

    trouble.clear()
    yield open_page
    assert trouble == []
