"""Which of a catalog's APIs its users are likeliest to need."""

import re
from collections.abc import Mapping
from statistics import harmonic_mean

from apizoo.environment.interpreter import Interpreter
from apizoo.environment.worker.questions import Questions
from apizoo.model import Api, Catalog


def by_prominence(catalog: Catalog) -> list[Api]:
    """Documented ones first. Then those of a package by how much it uses them itself, and others by their depth."""
    uses: dict[str, float] = {}
    for member in catalog.members:
        if member.installed and member.installed.package:
            with Interpreter(member.installed) as interpreter:
                counts = interpreter.view.ask(Questions.call_counts, member.installed.package.partition(".")[0])
            uses |= {api.id: _uses(api, counts) for api in member.apis if counts is not None}

    def rank(api: Api) -> tuple[bool, float, int]:
        return not (api.description or api.title), -uses.get(api.id, 0) / _depth(api) ** 3, _depth(api)

    return sorted(catalog.apis, key=rank)


def _uses(api: Api, counts: Mapping[str, int]) -> float:
    """A method of a class that is seldom used is so too, whatever else has its name."""
    called = [*re.findall(r"(\w+)\(\)", api.id), api.id.rpartition(".")[2]]
    return float(harmonic_mean([counts.get(name, 0) for name in called]))


def _depth(api: Api) -> int:
    return 1 if api.resource else max(1, api.path.count("/") if api.path else api.id.count("."))
