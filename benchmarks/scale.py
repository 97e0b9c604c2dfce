"""How time and memory grow: with the catalog, the number of answers, an answer's length, and a run's tasks."""

import filecmp
import gc
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from apizoo import load_catalog
from bench import Judge
from benchmarks.processes import Cost, bench, measure, recorded_answers
from benchmarks.slot_server import slot_server

WORDS = "read write list close open sync merge split user order invoice ticket file team event report".split()
FILLERS = [
    "x = json.dumps(data)\n",
    "foo(",
    "'\\",
    "a, ",
    "<<<code>>>: ",
    "```",
    "x = = f(1)\n",
    '{"name": ',
    "word ",
    "#",
    "\\n",
    "GET /a ",
]


def write_lines(path: Path, rows: Iterable[Any]) -> Path:
    with path.open("w") as stream:
        stream.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def name(number: int) -> str:
    return f"{WORDS[number % 16]}_{WORDS[number // 16 % 16]}_{number}"


def tools(path: Path, count: int) -> Path:
    schema = {
        "properties": {"key": {"type": "string"}, "limit": {"type": "integer", "default": 5}},
        "required": ["key"],
    }
    return write_lines(
        path,
        (
            {"name": f"api.{name(n)}", "description": name(n).replace("_", " "), "parameters": schema}
            for n in range(count)
        ),
    )


def hub(path: Path, count: int) -> Path:
    return write_lines(path, ({"domain": WORDS[n % 8], "api_call": f"zoo.get('team/{name(n)}')"} for n in range(count)))


def catalog_size(folder: Path) -> None:
    for write, call in ((tools, "api.{}('k')"), (hub, "zoo.get('team/{}')")):
        times = []
        for size in (1000, 100_000):
            judge = Judge(load_catalog(write(folder / "catalog.jsonl", size)))
            judge.judge(call.format("builds_the_index"))
            answers = [call.format(name(n * 7919 % size) + ("" if n % 4 else f"x{n}")) + f" # {n}" for n in range(4000)]
            started = time.process_time()
            for answer in answers:
                judge.judge(answer)
            times.append((time.process_time() - started) / len(answers) * 1e6)
        print(f"{write.__name__}, a quarter invented: {times[0]:.0f} us at 1,000 APIs, {times[1]:.0f} at 100,000")


def large_catalog(folder: Path) -> None:
    cost = measure(bench("check", "--catalog", tools(folder / "large.jsonl", 100_000), "api.made_up(1)"))
    print(f"100,000 tools, loaded and indexed: {cost.wall:.1f} s, {cost.megabytes:.0f} MB")


def answer_length(folder: Path) -> None:
    judge = Judge(load_catalog("starter"))

    def seconds(filler: str, size: int) -> float:
        gc.collect()  # or an earlier step's leavings are timed here
        text, started = (filler * size)[:size], time.process_time()
        judge.judge(text)
        return time.process_time() - started

    times = [(seconds(filler, 190_000), seconds(filler, 19_000), filler) for filler in FILLERS]
    print("the slowest filler, {2!r}: {1:.3f} s at 19,000 characters, {0:.3f} s at 190,000".format(*max(times)))


def many_answers(folder: Path) -> None:
    """As samples of a benchmark's tasks, and with a task for each. One process reads the tasks before any judging."""
    catalog = load_catalog("apibench/huggingface")
    recorded = [json.loads(line) for file in recorded_answers("huggingface") for line in file.read_text().splitlines()]
    by_id = {task.id: task for task in catalog.tasks}
    rows = [recorded[number % len(recorded)] for number in range(142_000)]
    samples = write_lines(
        folder / "samples.jsonl",
        (
            {"task_id": row["question_id"], "sample": n // len(by_id) + 1, "response": row["text"]}
            for n, row in enumerate(rows)
        ),
    )
    asked = (by_id[str(row["question_id"])] for row in rows)
    tasks = write_lines(
        folder / "tasks.jsonl",
        ({"id": n, "accept": t.accept, "api": t.api, "domain": t.domain} for n, t in enumerate(asked)),
    )
    answers = write_lines(
        folder / "answers.jsonl", ({"task_id": n, "response": row["text"]} for n, row in enumerate(rows))
    )
    command = bench("score", "--catalog", catalog.name, "--responses")
    print(f"142,000 answers to {len(by_id)} tasks:")
    on_one_core_and_two([*command, samples], folder / "samples")
    print("142,000 answers to as many tasks:")
    on_one_core_and_two([*command, answers, "--tasks", tasks], folder / "tasks")


def on_one_core_and_two(command: Sequence[str | Path], folder: Path) -> None:
    one, two = (on_cores(cores, [*command, "--out", folder / f"on_{cores}"]) for cores in (1, 2))
    for cores, cost in (("one core", one), ("two cores", two)):
        print(f"on {cores}: {cost.wall:.1f} s, {cost.cpu:.1f} CPU s, {cost.megabytes:.0f} MB")
    is_same = filecmp.cmp(folder / "on_1/samples.jsonl", folder / "on_2/samples.jsonl", shallow=False)
    print(
        f"two cores take {two.wall / one.wall:.2f} of the time; the samples {'are the same' if is_same else 'DIFFER'}"
    )


def on_cores(count: int, command: Sequence[str | Path]) -> Cost:
    """Only on Linux. A child keeps to the cores of its parent."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:count])
    try:
        return measure(command)
    finally:
        os.sched_setaffinity(0, cores)


def many_tasks(folder: Path) -> None:
    base = load_catalog("starter").tasks
    rows = (
        {"id": n, "question": f"{base[n % len(base)].question} ({n})", "accept": base[n % len(base)].accept}
        for n in range(100_000)
    )
    with slot_server(slots=128, seconds=0) as url:
        tasks = write_lines(folder / "many.jsonl", rows)
        cost = measure(
            bench("run", "--tasks", tasks, "--retriever", "bm25", "--base-url", url, "--out", folder / "run")
        )
    print(f"a run of 100,000 tasks: {cost.wall:.0f} s, {cost.megabytes:.0f} MB")


def main() -> None:
    # Those that measure memory go first: a child's peak starts from its parent's.
    steps = {step.__name__: step for step in (large_catalog, many_tasks, many_answers, catalog_size, answer_length)}
    with tempfile.TemporaryDirectory() as folder:
        for chosen in sys.argv[1:] or steps:
            steps[chosen](Path(folder))


if __name__ == "__main__":
    main()
