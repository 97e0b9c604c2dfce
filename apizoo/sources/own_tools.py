"""The tools that tasks bring with them, as catalogs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from apizoo.formats.tools import read_tools
from apizoo.model import Api, Catalog, Task

_LIBRARY = "the tools"


def tools_catalog(tools: Iterable[dict[str, Any]]) -> Catalog:
    return replace(read_tools([*tools], Path("tools")), library=_LIBRARY)


def pooled_tools(tasks: Iterable[Task]) -> dict[str, dict[str, Any]]:
    """Of the tools that share a name, the first."""
    pool: dict[str, dict[str, Any]] = {}
    for tool in (tool for task in tasks for tool in task.tools or ()):
        pool.setdefault(tool["name"], tool)
    return pool


def pooled_apis(tasks: Sequence[Task]) -> tuple[Api, ...]:
    """One for each name, which a retriever finds by the description of any tool of that name."""
    descriptions: dict[str, dict[str, None]] = {}
    for tool in (tool for task in tasks for tool in task.tools or ()):
        descriptions.setdefault(tool["name"], {})[tool["description"].strip()] = None
    apis = tools_catalog(pooled_tools(tasks).values()).apis
    return tuple(_with_descriptions(api, [*descriptions[api.id]]) for api in apis)


def _with_descriptions(api: Api, descriptions: list[str]) -> Api:
    if len(descriptions) < 2:
        return api
    return replace(
        api, wordings=tuple(f"{api.id}. {each}" for each in descriptions), details=" ".join(descriptions[1:])
    )


def pooled_catalog(name: str, tasks: Sequence[Task], provenance: str = "") -> Catalog:
    return Catalog(name, "signatures", _LIBRARY, pooled_apis(tasks), tuple(tasks), closed=True, provenance=provenance)
