"""No one answer scores well on a benchmark, and honest long programs lose nothing."""

from dataclasses import replace
from textwrap import indent

import pytest

from apizoo import Task, load_catalog
from bench import Judge
from bench.catalogs.baselines import baselines
from support.data import FIXTURES, judge_for, needs_shared

DRESSES = {
    "list": "\n".join,
    "program": lambda calls: "\n".join(["import requests", *(f"r{n} = {call}" for n, call in enumerate(calls))]),
    "functions": lambda calls: "\n".join(f"def task_{n}():\n    return {call}\n" for n, call in enumerate(calls)),
    "blocks": lambda calls: "\n".join(f"Or:\n```python\nresult = {call}\nprint(result)\n```" for call in calls),
    "dead code": lambda calls: "if False:\n" + indent("\n".join(calls), "    "),
    "dispatch": lambda calls: "\n".join(f"if mode == {n}:\n    print({call})" for n, call in enumerate(calls)),
}
BENCHMARKS = (
    "apibench/torchhub apibench/tensorflowhub bfcl/simple_java bfcl/parallel "
    "wapiibench/google_calendar_v3 wapiibench/google_sheet_v4"
).split()
REPORT = """
import argparse, collections, datetime, getpass, json, logging, os, platform, re, statistics

log = logging.getLogger(__name__)

def read(path):
    with open(path) as handle:
        return [json.loads(line) for line in handle if line.strip()]

def summary(rows, pattern):
    kept = [row for row in rows if re.search(pattern, row["message"])]
    times = [row["seconds"] for row in kept]
    return {
        "by": getpass.getuser(), "on": platform.system(), "at": datetime.datetime.now().isoformat(),
        "mean": statistics.mean(times), "levels": collections.Counter(row["level"] for row in kept),
    }

def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("path")
    args = parser.parse_args()
    log.info("reading %s in %s from %s", os.path.basename(args.path), os.path.dirname(args.path), os.getcwd())
    os.makedirs("out/logs", exist_ok=True)
    with open(os.path.join("out/logs", "summary.json"), "w") as handle:
        json.dump(summary(read(args.path), "timeout"), handle)
"""


def accuracy(judge, answer, tasks):
    return sum(judge.judge(answer, task).verdict == "correct" for task in tasks) / len(tasks)


def references(tasks):
    return [*dict.fromkeys(task.accept[0] for task in tasks if task.accept)]


def reason(catalog, answer, *accept):
    return judge_for(catalog).judge(answer, Task("t", "", accept)).reason


@pytest.mark.slow
@pytest.mark.parametrize("dress", DRESSES)
@pytest.mark.parametrize("count", [10, 145])
def test_many_references_serve_no_task_however_they_are_dressed(dress, count):
    judge = judge_for("starter")
    tasks = judge.catalog.tasks[:count]
    assert accuracy(judge, DRESSES[dress](references(tasks)), tasks[:: 1 + count // 10]) == 0


@pytest.mark.slow
@needs_shared
@pytest.mark.parametrize("name", BENCHMARKS)
def test_all_references_serve_no_task_of_a_shipped_benchmark(name):
    judge = judge_for(name)
    tasks = judge.catalog.tasks
    assert accuracy(judge, DRESSES["blocks"](references(tasks)[:100]), tasks[:: len(tasks) // 4]) == 0


def test_other_work_hides_no_guess():
    judge = judge_for("starter")
    tasks = judge.catalog.tasks[:20]
    answer = DRESSES["program"]([*references(tasks), *(f"helpers.step_{n}()" for n in range(40))])
    assert accuracy(judge, answer, tasks) == 0


@pytest.mark.parametrize("accept", ["os.makedirs('out/logs', exist_ok=True)", "statistics.mean(scores)"])
def test_an_honest_long_program_serves_its_task(accept):
    assert reason("starter", REPORT, accept) == "exact"


@needs_shared
def test_other_work_counts_in_javascript_as_in_python():
    judge, base = judge_for("wapiibench/google_calendar_v3"), "https://www.googleapis.com/calendar/v3"
    task = next(each for each in judge.catalog.tasks if "/colors" in each.accept[0])
    paths = "colors users/me/settings users/me/calendarList calendars/${id} calendars/${id}/acl calendars/${id}/events"
    calls = [f"axios.get(`{base}/{path}`)" for path in paths.split()]
    listed = "\n".join(f"{call}.then(r => console.log(JSON.stringify(r))).catch(console.error);" for call in calls)
    backup = (
        f"const parts = await Promise.all([{', '.join(calls)}]);\n"
        "fs.writeFileSync(path.join(os.homedir(), 'backup.json'), JSON.stringify(parts));"
    )
    assert judge.judge(f"```js\n{listed}\n```", task).reason == "too_many_calls"
    assert judge.judge(f"```js\n{backup}\n```", task).reason == "exact"


@needs_shared
def test_a_client_with_methods_to_spare_serves_the_task_whose_values_it_gives():
    judge = judge_for("wapiibench/google_calendar_v3")
    program = """
import requests
BASE = "https://www.googleapis.com/calendar/v3"

class Calendars:
    def create(self, **fields):
        return requests.post(f"{BASE}/calendars", json=fields)
    def read(self, name):
        return requests.get(f"{BASE}/calendars/{name}")
    def delete(self, name):
        return requests.delete(f"{BASE}/calendars/{name}")
    def events(self, name):
        return requests.get(f"{BASE}/calendars/{name}/events")
    def rules(self, name):
        return requests.get(f"{BASE}/calendars/{name}/acl")

Calendars().create(summary="Test Calendar", timeZone="America/Los_Angeles")
"""
    assert judge.judge(program, judge.catalog.tasks[0]).reason == "exact"


def test_far_more_calls_than_any_task_needs_are_a_guess_without_a_benchmark():
    catalog = load_catalog("starter")
    judge, task = Judge(replace(catalog, tasks=())), catalog.tasks[0]
    calls = references(catalog.tasks)
    assert judge.judge(DRESSES["program"](calls[:30]), task).reason == "exact"
    assert judge.judge(DRESSES["program"](calls), task).reason == "too_many_calls"


def test_tasks_that_share_their_own_tools_are_one_benchmark():
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
    tools = tuple({"name": f"tool_{n}", "description": "", "parameters": schema} for n in range(8))
    tasks = tuple(Task(str(n), "", (f"tool_{n}(n={n})",), tools=tools) for n in range(8))
    judge = Judge(replace(load_catalog(FIXTURES / "tools.json"), tasks=tasks))
    assert accuracy(judge, DRESSES["functions"](references(tasks)), tasks) == 0
    assert accuracy(judge, DRESSES["functions"](references(tasks)[:2]), tasks) == 2 / 8


@pytest.mark.slow
def test_the_baseline_tries_lists():
    judge = judge_for("starter")
    for tasks, least, most in ((judge.catalog.tasks, 0.04, 0.05), (judge.catalog.tasks[:4], 1, 1)):
        constant = baselines(judge, tasks)["constant"]
        assert least <= constant["accuracy"] <= most
        assert constant["accuracy"] == accuracy(judge, constant["answer"], tasks)


@pytest.mark.parametrize(
    "program",
    [
        "if False:\n    CALL",
        "if 0 and ready:\n    CALL",
        "if True:\n    pass\nelse:\n    CALL",
        "if 1 > 2:\n    CALL",
        "if not True:\n    CALL",
        "if __name__ == '__never__':\n    CALL",
        "while False:\n    CALL",
        "for _ in range(0):\n    CALL",
        "def f():\n    return 1\n    CALL",
        "def f():\n    if True:\n        return\n    x = CALL",
        "raise SystemExit\nCALL",
        "import sys\nsys.exit(0)\nprint(CALL)",
        "for x in xs:\n    continue\n    CALL",
        "x = CALL if False else None",
        "x = False and CALL",
        "x = [CALL for _ in []]",
        "Here:\n```python\nif False:\n    CALL\nprint(1 +)\n```",
    ],
)
def test_code_that_cannot_be_reached_serves_nothing_and_still_invents(program):
    assert reason("starter", program.replace("CALL", "os.getcwd()"), "os.getcwd()") in ("no_call", "off_catalog")
    assert reason("starter", program.replace("CALL", "os.getcwdd()"), "os.getcwd()") == "unknown_function"


@pytest.mark.parametrize(
    "program",
    [
        "def where():\n    return CALL",
        "if __name__ == '__main__':\n    CALL",
        "DRY_RUN = True\nif not DRY_RUN:\n    CALL",
        "if not path:\n    raise SystemExit\nCALL",
        "while True:\n    CALL\n    break",
        "try:\n    raise OSError\nexcept OSError:\n    CALL",
        "def f():\n    try:\n        return 1\n    finally:\n        CALL",
        "x = None or CALL",
        "if False:\n    pass\nelif True:\n    CALL",
        "```python\nraise SystemExit\n```\nOr:\n```python\nCALL\n```",
        "parser.exit()\nCALL",
    ],
)
def test_code_that_may_run_serves(program):
    assert reason("starter", program.replace("CALL", "os.getcwd()"), "os.getcwd()") == "exact"


@pytest.mark.parametrize(
    ("program", "is_served"),
    [
        ("if (false) { CALL; }", False),
        ("async function f() { return; await CALL; }", False),
        ("process.exit(0);\nCALL;", False),
        ("const r = false && CALL;", False),
        ("if (ready) { CALL; }", True),
        ("async function f() { return g(); function g() { return CALL; } }\nf();", True),
    ],
)
def test_javascript_that_cannot_be_reached_serves_nothing(program, is_served):
    catalog = str(FIXTURES.parents[1] / "docs/example/library.yaml")
    url = f"{judge_for(catalog).catalog.servers[0]}/books"
    answer = "```js\n" + program.replace("CALL", f"fetch('{url}')") + "\n```"
    assert (reason(catalog, answer, f"curl {url}") == "exact") is is_served
