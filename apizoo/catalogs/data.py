"""The data files that come with the package, and the rules of the three known hubs among them."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from apizoo.model import Catalog, Hub, Loader, NameRule

DATA = Path(__file__).parent
HUBS = ("torchhub", "huggingface", "tensorflowhub")


@cache
def read_data(name: str) -> Any:
    return json.loads((DATA / name).read_bytes())


def hub_marks(name: str) -> list[str]:
    """Texts by which a user's own rows are known to be of this hub."""
    return list(read_data(f"hubs/{name}.json")["marks"])


def blank_hub(name: str) -> Catalog:
    """A hub's rules, with no API yet. Read without pydantic, whose import `check` has no time for."""
    data = read_data(f"hubs/{name}.json")
    rules = with_tuples(data["hub"])
    known = with_tuples(data["known"])
    if "exports" in data:
        exports = read_data(f"hubs/{data['exports']}")
        rules["classes"] = tuple(exports["classes"].split())
        known |= {module: tuple(names.split()) for module, names in exports["modules"].items()}
    rules["loaders"] = tuple(Loader(**loader) for loader in rules["loaders"])
    rules["name_rules"] = tuple(NameRule(**rule) for rule in rules["name_rules"])
    if "class_loader" in rules:
        rules["class_loader"] = Loader(**rules["class_loader"])
    return Catalog(
        name=f"apibench/{name}",
        kind="hub",
        library=data["library"],
        apis=(),
        closed=True,
        known=known,
        aliases=data["aliases"],
        hub=Hub(**rules),
        provenance="APIBench, from Gorilla (Patil et al., 2023), Apache-2.0",
    )


def with_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: with_tuples(item) for key, item in value.items()}
    return tuple(map(with_tuples, value)) if isinstance(value, list) else value
