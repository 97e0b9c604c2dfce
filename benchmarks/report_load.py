"""How long a report takes in headless Chromium: until its answers are listed, and until a linked answer is open.

python -m benchmarks.report_load [REPORT_HTML] [--picture PNG]

With no file, it first scores APIBench's 24 recorded files, from GORILLA_DIR.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Browser, sync_playwright

import bench
from benchmarks.processes import recorded_answers

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
_OFFLINE = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic")
_MISLABELLED = "response_huggingface_Gorilla_RT_0_shot"
_NOTE = "Looks like an oracle run under the wrong name: the paper has 0% accuracy here."


@contextmanager
def chromium() -> Iterator[Browser]:
    """Its sandbox cannot start as root."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=[*_OFFLINE, "--disable-gpu"], chromium_sandbox=os.geteuid() != 0
        )


def recorded_report(folder: Path) -> Path:
    """The page over the recorded runs, which are written in `folder`."""
    for hub in ("torchhub", "huggingface", "tensorflowhub"):
        bench.score(f"apibench/{hub}", recorded_answers(hub), out=folder / hub)
    bench.rejudge(folder / "huggingface" / _MISLABELLED, note=_NOTE)
    return bench.report([folder], folder / "report").folder / "report.html"


def time_until(browser: Browser, address: str, selector: str) -> str:
    times = []
    for _ in range(5):
        page, started = browser.new_page(offline=True), time.perf_counter()
        page.goto(address)
        page.wait_for_function("selector => document.querySelector(selector)", arg=selector)
        times.append(time.perf_counter() - started)
        page.close()
    return f"median {statistics.median(times):.2f} s, slowest {max(times):.2f} s"


def take_picture(browser: Browser, address: str, path: Path) -> None:
    """Of the first group, down to the end of what goes wrong."""
    page = browser.new_page(offline=True, viewport={"width": 1400, "height": 900})
    page.goto(address)
    page.select_option("#group", index=1)
    bottom = page.evaluate("document.getElementById('mistakes-section').getBoundingClientRect().bottom")
    page.screenshot(path=path, full_page=True, clip={"x": 0, "y": 0, "width": 1400, "height": bottom + 12})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", nargs="?", type=Path)
    parser.add_argument("--picture", type=Path, help="also save a screenshot")
    options = parser.parse_args()
    if not CHROMIUM:
        sys.exit("put Chromium on the PATH")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        address = (options.report or recorded_report(Path(folder))).resolve().as_uri()
        page = browser.new_page(offline=True)
        page.goto(address)
        linked = f"{address}#{urlencode({'answer': page.locator('.answer').first.get_attribute('data-answer')})}"
        page.close()
        print(f"answers listed: {time_until(browser, address, '.answer')}")
        print(f"a linked answer open: {time_until(browser, linked, '.answer[open]')}")
        if options.picture:
            take_picture(browser, address, options.picture)


if __name__ == "__main__":
    main()
