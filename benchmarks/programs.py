"""How many missing names `scan`, ty and pyrefly catch in programs that were labelled by running them.

    python -m benchmarks.programs programs.jsonl --python ENV/bin/python --stubs STUBS/bin/python --peers FOLDER

The programs are written to a temporary folder, and never run.
"""

import argparse
import ast
import json
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from apizoo import InputError
from apizoo.io.records import read_records
from bench.cli.output import say, show_table, warn
from benchmarks.processes import Cost, bench, measure_family

KINDS = ("natural", "planted", "runs")
_ROOT = Path(__file__).parents[1]


class Peer(NamedTuple):
    arguments: str  # the interpreter follows them
    no_such_name: str  # the rules that say so: a catch on the labelled line, and a false alarm in a program that runs
    hints: str  # vaguer rules, which can be a catch and are never a false alarm


PEERS = {
    "ty": Peer(
        "check . --output-format sarif --python",
        "missing-attribute missing-module-member import-not-found unknown-argument",
        "no-matching-overload not-callable missing-union-attribute",
    ),
    # With no configuration, pyrefly takes a preset that reports few missing names.
    "pyrefly": Peer(
        "check . --output-format sarif --preset default --python-interpreter-path",
        "missing-attribute missing-import missing-module-attribute unexpected-keyword",
        "no-matching-overload not-callable",
    ),
}


class Alarm(NamedTuple):
    line: int
    text: str
    name: str | None = None  # a peer's alarm counts whatever it names
    is_claim: bool = True  # it says that a name does not exist


Alarms = Mapping[str, Sequence[Alarm]]  # by file name


@dataclass
class Program:
    id: str
    code: str
    kind: str
    line: int = 0
    name: str = ""

    @cached_property
    def statement(self) -> range:
        """The lines of the statement that it died in; of an `if`, a loop and the like, those before the body."""
        lines = range(self.line, self.line + 1)
        for node in ast.walk(ast.parse(self.code, "<answer>")):  # inner statements come later
            if isinstance(node, ast.stmt):
                body = getattr(node, "body", None)
                own = range(node.lineno, body[0].lineno if body else (node.end_lineno or node.lineno) + 1)
                lines = own if self.line in own else lines
        return lines

    def is_flagged(self, alarms: Iterable[Alarm]) -> bool:
        """Whether its missing name is caught or, if it runs, a false alarm is raised."""
        if self.kind == "runs":
            return any(alarm.is_claim for alarm in alarms)
        named = (each for each in alarms if each.name is None or f".{each.name}".endswith(f".{self.name}"))
        return any(alarm.line in self.statement for alarm in named)


def read_programs(path: Path) -> dict[str, Program]:
    """By the name of the file that each is written to."""
    programs = {}
    for number, record in enumerate(read_records(path), 1):
        row = record.fields
        try:
            if row["label"] == "runs":
                program = Program(row["id"], row["program"], "runs")
            else:
                kind = "planted" if row["id"].endswith("-changed") else "natural"
                program = Program(row["id"], row["program"], kind, row["line"], row["name"])
        except KeyError as error:
            raise InputError(f"row {number} has no {error}", path) from None
        programs[f"program_{number}.py"] = program
    return programs


def run_ours(python: str, folder: Path, home: Path) -> tuple[Cost, Alarms]:
    variables = {"BENCH_HOME": str(home), "PYTHONPATH": str(_ROOT)}
    cost, output = measure_family(bench("scan", ".", "--python", python, "--json"), folder, (0, 1, 3), variables)
    result, alarms = json.loads(output), defaultdict(list)
    for each in result["findings"]:
        if each["status"] == "invented":
            alarms[each["file"]].append(Alarm(each["line"], each["explanation"], each["name"]))
    for each in result["unread"]:
        warn(f"scan did not read {each['file']}: {each['cause']}")
    return cost, alarms


def run_peer(program: str, peer: Peer, python: str, folder: Path) -> tuple[Cost, Alarms]:
    cost, output = measure_family([program, *peer.arguments.split(), python], folder, (0, 1), {"PYTHONPATH": ""})
    alarms = defaultdict(list)
    for result in json.loads(output)["runs"][0]["results"]:
        rule, text, place = result["ruleId"], result["message"]["text"], result["locations"][0]["physicalLocation"]
        if rule in f"{peer.no_such_name} {peer.hints}".split():
            # That a value may be None is another complaint, filed under the same rule.
            is_claim = rule in peer.no_such_name.split() and "`NoneType`" not in text and "`None`" not in text
            file = place["artifactLocation"]["uri"].rpartition("/")[2]
            alarms[file].append(Alarm(place["region"]["startLine"], text, is_claim=is_claim))
    return cost, alarms


def table_row(label: str, cost: Cost, alarms: Alarms, programs: Mapping[str, Program]) -> list[str]:
    rates = []
    for kind in KINDS:
        flags = [each.is_flagged(alarms.get(file, ())) for file, each in programs.items() if each.kind == kind]
        rates.append(f"{100 * sum(flags) / len(flags):.1f} ({sum(flags)})" if flags else "")
    return [label, *rates, f"{cost.cpu:.1f}", f"{cost.megabytes:.0f}"]


def mistakes(alarms: Alarms, programs: Mapping[str, Program]) -> Iterator[str]:
    for file, program in programs.items():
        raised, lines = alarms.get(file, ()), program.code.split("\n")
        if program.kind == "runs":
            for alarm in raised:
                yield f"false alarm {program.id}:{alarm.line}: {alarm.text} | {lines[alarm.line - 1].strip()}"
        elif not program.is_flagged(raised):
            yield f"{program.kind} miss {program.id}:{program.line}: {program.name} | {lines[program.line - 1].strip()}"


def peer_rows(options: argparse.Namespace, folder: Path, programs: Mapping[str, Program]) -> Iterator[list[str]]:
    for name, peer in PEERS.items():
        if not (program := shutil.which(name, path=options.peers)):
            warn(f"{name} is left out: it is not in {options.peers or 'PATH'}")
            continue
        version = measure_family([program, "--version"], folder, (0,), {})[1].split()[1]
        for suffix, python in (("", options.python), (", stubs", options.stubs)):
            if python:
                yield table_row(f"{name} {version}{suffix}", *run_peer(program, peer, python, folder), programs)


def _absolute(path: str) -> str:
    return str(Path(path).absolute())  # not resolved: a virtual environment's interpreter is a link out of it


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", type=Path, help="rows with id, program, label and, if missing, name and line")
    parser.add_argument("--python", type=_absolute, required=True, help="has the libraries that they were run with")
    parser.add_argument("--stubs", type=_absolute, help="has those libraries and their stub packages, for the peers")
    parser.add_argument("--peers", type=_absolute, help="the folder that holds ty and pyrefly, if not on PATH")
    parser.add_argument("--mistakes", action="store_true", help="also list our misses and false alarms")
    options = parser.parse_args()
    try:
        programs = read_programs(options.programs)
    except InputError as error:
        sys.exit(f"error: {error}")
    with tempfile.TemporaryDirectory() as temporary:
        (folder := Path(temporary, "programs")).mkdir()
        for file, program in programs.items():
            (folder / file).write_text(program.code, "utf-8")
        rows = []
        for cache in ("cold", "warm"):
            cost, alarms = run_ours(options.python, folder, Path(temporary, "home"))
            rows.append(table_row(f"scan, {cache}", cost, alarms, programs))
        rows += peer_rows(options, folder, programs)
    for line in mistakes(alarms, programs) if options.mistakes else ():
        say(line)
    natural, planted, runs = (sum(each.kind == kind for each in programs.values()) for kind in KINDS)
    rates = [f"natural, % of {natural:,}", f"planted, % of {planted:,}", f"false alarms, % of {runs:,}"]
    show_table(["", *rates, "CPU s", "peak MB"], rows)


if __name__ == "__main__":
    main()
