"""Catalogs and hub rules that come with the package, or that it knows how to download."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from apizoo.built_cache import build_once
from apizoo.formats.tasks import read_tasks
from apizoo.io.download import gorilla_file
from apizoo.model import Api, Catalog, Hub, Loader, NameRule, Parameter, Shape

DATA = Path(__file__).with_name("catalogs")
HUBS = ("torchhub", "huggingface", "tensorflowhub")


@cache
def _data(name: str) -> Any:
    return json.loads((DATA / name).read_bytes())


def shipped_names() -> list[str]:
    return ["starter", *(f"apibench/{hub}" for hub in HUBS), *(f"apizoo/{name}" for name in _data("apizoo.json"))]


def load_shipped(name: str) -> Catalog:
    if name == "starter":
        return _starter()
    if name.startswith("apizoo/"):
        from apizoo.formats.detect import read_catalog_file

        [(path, sha256)] = _data("apizoo.json")[name.removeprefix("apizoo/")].items()
        provenance = "APIZoo, from Gorilla's contributors, Apache-2.0"
        return replace(read_catalog_file(gorilla_file(path, sha256)), name=name, provenance=provenance)
    hub = name.removeprefix("apibench/")
    files = [gorilla_file(path, sha256) for path, sha256 in _data(f"hubs/{hub}.json")["files"].items()]
    return build_once(hub, files, lambda: _build_hub(hub, files))


def _build_hub(hub: str, files: list[Path]) -> Catalog:
    from apizoo.formats.apibench import read_apibench

    return read_apibench(blank_hub(hub), *files)


def _starter() -> Catalog:
    """In the stored format, but trusted, and so read without pydantic."""
    data = _tuples(_data("starter/catalog.json"))
    known = {name: tuple(members.split()) for name, members in _data("starter/standard_library.json").items()}
    apis = (Api(**api | {"parameters": tuple(map(_parameter, api.get("parameters", ())))}) for api in data["apis"])
    facts = {name: data[name] for name in ("name", "kind", "library", "aliases", "provenance")}
    return Catalog(**facts, apis=tuple(apis), tasks=read_tasks(DATA / "starter/tasks.jsonl"), known=known)


def _parameter(fields: dict[str, Any]) -> Parameter:
    return replace(Parameter(**fields), shape=Shape(**fields["shape"]) if "shape" in fields else None)


def hub_marks(name: str) -> list[str]:
    """Texts by which a user's own rows are known to be of this hub."""
    return list(_data(f"hubs/{name}.json")["marks"])


def blank_hub(name: str) -> Catalog:
    """A hub's rules, with no API yet. Read without pydantic, whose import `check` has no time for."""
    data = _data(f"hubs/{name}.json")
    rules = _tuples(data["hub"])
    known = _tuples(data["known"])
    if "exports" in data:
        exports = _data(f"hubs/{data['exports']}")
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


def _tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tuples(item) for key, item in value.items()}
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
