"""Measuring whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float


def measure(command: Sequence[str | Path], folder: Path | None = None) -> Cost:
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{output.read()[-2000:]}")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, peak)


def bench(*arguments: str | Path) -> list[str | Path]:
    return [sys.executable, "-m", "bench", *arguments]


def gorilla_folder() -> Path:
    if "GORILLA_DIR" not in os.environ:
        sys.exit("set GORILLA_DIR to a copy of Gorilla's repository")
    return Path(os.environ["GORILLA_DIR"]).resolve()


def recorded_answers(hub: str) -> list[Path]:
    return sorted((gorilla_folder() / "gorilla/eval/eval-data/responses" / hub).glob("response_*_Gorilla_*.jsonl"))
