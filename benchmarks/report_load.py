"""How long a report takes, in headless Chromium, until its answers are listed.

python -m benchmarks.report_load REPORT_HTML
"""

import shutil
import statistics
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright


def main() -> None:
    times = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        for _ in range(5):
            page, started = browser.new_page(offline=True), time.perf_counter()
            page.goto(Path(sys.argv[1]).resolve().as_uri())
            page.wait_for_selector("details")
            times.append(time.perf_counter() - started)
            page.close()
    print(f"median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    main()
