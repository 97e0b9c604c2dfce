from functools import cache
from itertools import count
from pathlib import Path

import pytest

import bench
from benchmarks.report_load import CHROMIUM, chromium
from support.reports import write_first_format, write_grid, write_log

WRITERS = {"grid": write_grid, "log": write_log, "first format": write_first_format}
VISITS = count()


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


@pytest.fixture
def visit(tabs, trouble):
    """Opens the page of a folder's `report`. A script's error, or any request, fails the test."""

    def open_page(folder=".", address="", width=1400, tab=0):
        page = tabs(tab)
        page.set_viewport_size({"width": width, "height": 900})
        # A new query makes it load afresh.
        page.goto(f"{Path(folder, 'report/report.html').resolve().as_uri()}?{next(VISITS)}#{address}")
        page.wait_for_selector("main[aria-busy=false]")
        return page

    trouble.clear()
    yield open_page
    assert trouble == []
