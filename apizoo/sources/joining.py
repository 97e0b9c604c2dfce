"""Several catalogs as one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from apizoo.model import Api, Catalog


def joined(catalogs: Sequence[Catalog]) -> Catalog:
    """Of APIs with one id, the first is shown. Where task ids clash, all of them start with their catalog's name."""
    parts = tuple(part for catalog in catalogs for part in catalog.members)
    apis: dict[str, Api] = {}
    for api in (api for catalog in catalogs for api in catalog.apis):
        apis.setdefault(api.id, api)
    tasks = [task for catalog in catalogs for task in catalog.tasks]
    if len({task.id for task in tasks}) < len(tasks):
        names = Counter(catalog.name for catalog in catalogs)
        prefixes = [each.name if names[each.name] == 1 else f"{each.name}{n}" for n, each in enumerate(catalogs, 1)]
        pairs = zip(prefixes, catalogs, strict=True)
        tasks = [replace(task, id=f"{prefix}:{task.id}") for prefix, catalog in pairs for task in catalog.tasks]
    return Catalog(
        name="+".join(catalog.name for catalog in catalogs),
        kind="http" if all(part.kind == "http" for part in parts) else "signatures",
        library=" and ".join(dict.fromkeys(part.library for part in parts)),
        apis=tuple(apis.values()),
        tasks=tuple(tasks),
        closed=all(part.closed for part in parts),
        provenance=" ".join(dict.fromkeys(filter(None, (part.provenance for part in parts)))),
        notes=tuple(note for catalog in catalogs for note in catalog.notes),
        parts=tuple(replace(part, tasks=part.tasks if part.hub else (), notes=()) for part in parts),
    )
