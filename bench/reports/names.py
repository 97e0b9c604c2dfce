"""Names that tell runs apart."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from bench.reports.rows import SETTINGS
from bench.reports.tables import Row, printable

_SPEAK_FOR_THEMSELVES = ("retriever", "strategy", "language", "sampling")


def group_name(row: Row) -> str:
    """Of the runs that are ranked together."""
    return printable(f"{row['catalog']} [{row['signature']}]")


def short_name(model: str, models: Iterable[str]) -> str:
    """Without its owner, unless another model would then have the same name."""
    short = model.rpartition("/")[2]
    return short if short and len({other for other in models if other.rpartition("/")[2] == short}) == 1 else model


def label_columns(runs: Sequence[Row]) -> list[str]:
    """The columns that describe a group's runs: those that always do, and those that tell them apart."""
    variants = [name for name in ("language", "docs") if any(row[name] for row in runs)]
    by_server = ["sampling"] if any("server" in (row["sampling"] or "") for row in runs) else []
    return [*dict.fromkeys(["model", "retriever", *variants, *_differing(runs), *by_server])]


def run_names(runs: Sequence[Row], folders: Sequence[Path]) -> list[str]:
    """Each is unique in its group. Runs with the same settings are told apart by their folders."""
    groups = defaultdict(list)
    for row in runs:
        groups[group_name(row)].append(row)
    names = [printable(_name(row, groups[group_name(row)])) for row in runs]
    namesakes = defaultdict(list)
    for number, row in enumerate(runs):
        namesakes[group_name(row), names[number]].append(number)
    for numbers in (each for each in namesakes.values() if len(each) > 1):
        for number, place in zip(numbers, _where_they_differ([folders[each] for each in numbers]), strict=True):
            names[number] += f" ({printable(place)})"
    return names


def _where_they_differ(folders: Sequence[Path]) -> list[str]:
    """Each path, without the start and the end that they all share."""
    paths = [folder.resolve().parts for folder in folders]
    for end in (0, -1):
        while all(paths) and len({parts[end] for parts in paths}) == 1:
            paths = [parts[:-1] if end else parts[1:] for parts in paths]
    return ["/".join(parts) or "." for parts in paths]


def _name(row: Row, peers: Sequence[Row]) -> str:
    settings = [name for name in ("retriever", *_differing(peers)) if row[name] not in (None, "", "unknown")]
    values = {name: row[name] if isinstance(row[name], str) else json.dumps(row[name]) for name in settings}
    parts = [value if name in _SPEAK_FOR_THEMSELVES else f"{name} {value}" for name, value in values.items()]
    return ", ".join([short_name(row["model"], (each["model"] for each in peers)), *parts])


def _differing(runs: Sequence[Row]) -> list[str]:
    names = ("strategy", *SETTINGS, "sampling")
    return [name for name in names if len({str(row[name]) for row in runs if row[name] is not None}) > 1]
