"""Measuring whole processes."""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_SET_CHILD_SUBREAPER = 36
_SAMPLE_SECONDS = 0.05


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


def measure_family(
    command: Sequence[str | Path], folder: Path, statuses: Collection[int], variables: Mapping[str, str]
) -> tuple[Cost, str]:
    """The cost of a command with every process that it starts, and its output. Their memory is added together.

    The caller must have no other child process.
    """
    import psutil  # type: ignore[import-untyped]

    if sys.platform == "linux":  # a worker that outlives the command becomes our child, and is counted
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    started, cpu, peak = time.perf_counter(), 0.0, 0.0
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=errors, env={**os.environ, **variables})
        while family := psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in family) / 2**20)
            pid, status, usage = os.wait4(-1, os.WNOHANG)
            if not pid:
                time.sleep(_SAMPLE_SECONDS)
                continue
            cpu += usage.ru_utime + usage.ru_stime
            if pid == process.pid:
                process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            errors.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()[-2000:]}")
        output.seek(0)
        return Cost(cpu, time.perf_counter() - started, peak), output.read()


def bench(*arguments: str | Path) -> list[str | Path]:
    return [sys.executable, "-m", "bench", *arguments]


def gorilla_folder() -> Path:
    if "GORILLA_DIR" not in os.environ:
        sys.exit("set GORILLA_DIR to a copy of Gorilla's repository")
    return Path(os.environ["GORILLA_DIR"]).resolve()


def recorded_answers(hub: str) -> list[Path]:
    return sorted((gorilla_folder() / "gorilla/eval/eval-data/responses" / hub).glob("response_*_Gorilla_*.jsonl"))
