from functools import cache
from pathlib import Path

import pytest

import bench
from benchmarks.report_load import CHROMIUM, chromium
from support.reports import write_first_format, write_grid, write_log

WRITERS = {"grid": write_grid, "log": write_log, "first format": write_first_format}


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
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium on the PATH")
    with chromium() as opened:
        yield opened


@pytest.fixture
def visit(browser):
    """Opens the page of a folder's `report`. A script's error, or any request, fails the test."""
    trouble = []

    def open_page(folder=".", address="", width=1400, theme="light"):
        page = browser.new_page(offline=True, viewport={"width": width, "height": 900}, color_scheme=theme)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
        page.goto(f"{Path(folder, 'report/report.html').resolve().as_uri()}#{address}")
        page.wait_for_selector("main[aria-busy=false]")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert trouble == []
