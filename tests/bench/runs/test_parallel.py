"""Judging on several cores."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import bench
from bench.runs.parallel import in_order
from benchmarks.logs import row as logged_row
from support.data import FIXTURES, write_lines

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="only there are processes forked")]

ANSWERS = ["audio.trim('a.wav', 5)", "audio.cut('\u00fc\ud800')", "", "audio.trim(x=10 ** 30)", "```go\nf()\n```"]


@pytest.fixture(autouse=True)
def _few_are_many(monkeypatch):
    monkeypatch.setattr("bench.runs.parallel.FEWEST_ITEMS", 20)
    monkeypatch.setattr("bench.runs.parallel._CHUNK", 7)


def process_ids(chunk):
    return [(each, os.getpid()) for each in chunk]


def test_only_a_large_input_starts_processes_and_each_closes_and_ends():
    assert {pid for _, pid in in_order(process_ids, range(19), 2, lambda: None)} == {os.getpid()}
    results = [*in_order(process_ids, range(200), 2, lambda: Path(f"{os.getpid()}.closed").touch())]
    assert [item for item, _ in results] == [*range(200)]
    closed = {int(path.stem) for path in Path().glob("*.closed")}
    assert {pid for _, pid in results} <= closed
    assert len(closed - {os.getpid()}) == 2
    assert not any(map(psutil.pid_exists, closed))


def test_an_endless_input_is_read_only_a_little_ahead():
    items = iter(range(10**9))
    results = in_order(process_ids, items, 2, lambda: None)
    next(results)
    results.close()
    assert next(items) < 100


def test_a_process_that_is_killed_gives_an_error():
    with pytest.raises(OSError, match="was killed"):
        [*in_order(lambda chunk: os._exit(1), range(50), 2, lambda: None)]


def test_no_process_outlives_a_command_that_is_killed():
    program = """
import itertools, time, bench.runs.parallel as parallel
for _ in parallel.in_order(lambda chunk: chunk, itertools.count(), 2, lambda: None):
    print(flush=True)
    time.sleep(600)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as command:
        command.stdout.readline()
        children = psutil.Process(command.pid).children()
        command.send_signal(signal.SIGKILL)
        assert len(children) == 2
        assert command.stdout.read() == b""  # it ends only once no process holds it open


def written(monkeypatch, cores, command):
    monkeypatch.setattr("bench.runs.writing.usable_cores", lambda: cores)
    out = Path(f"on_{cores}")
    command(out)
    files = (path for path in out.rglob("*.*") if path.name != "manifest.json")
    return {path.relative_to(out): path.read_bytes() for path in files}


@pytest.mark.parametrize("source", ["responses", "logs", "environment"])
def test_the_output_is_the_same_on_any_number_of_cores(monkeypatch, source):
    tasks = write_lines(Path("tasks.jsonl"), [{"id": n, "question": f"{n}?"} for n in range(30)])
    texts = ["import os\nos.getcwd()", "import json\njson.lod(1)"] if source == "environment" else ANSWERS
    files = [
        write_lines(Path(f"{name}.jsonl"), [{"id": n, "response": texts[(n + k) % len(texts)]} for n in range(30)])
        for k, name in enumerate("ab")
    ]
    log = write_lines(Path("log.jsonl"), map(logged_row, range(60)))
    catalog = f"env:{sys.executable}" if source == "environment" else FIXTURES / "tools.json"

    def score(out):
        if source == "logs":
            bench.score(logs=[log], out=out / "scored")
        else:
            bench.score(catalog, files, tasks=tasks, out=out / "scored")
        bench.rejudge(out / "scored", out=out / "again")

    on_three = written(monkeypatch, 3, score)
    assert on_three == written(monkeypatch, 1, score)
    assert all(json.loads(text)["hallucinated"] for path, text in on_three.items() if path.name == "summary.json")


def test_bad_input_after_many_answers_leaves_nothing(monkeypatch):
    monkeypatch.setattr("bench.runs.writing.usable_cores", lambda: 2)
    tasks = write_lines(Path("tasks.jsonl"), [{"id": n, "question": "?"} for n in range(99)])
    answers = write_lines(Path("a.jsonl"), [{"id": n, "response": ANSWERS[0]} for n in range(100)])
    before = psutil.Process().children()
    with pytest.raises(bench.InputError, match="line 100: unknown id"):
        bench.score(FIXTURES / "tools.json", answers, tasks=tasks, out="out")
    assert [path.name for path in Path("out").iterdir()] == [".lock"]
    assert {*psutil.Process().children()} <= {*before}
