"""Learning a hub's further loaders from its rows: every callee that the catalog uses is real."""

import re
from collections.abc import Iterable
from dataclasses import replace

from apizoo.kinds.hubs import HubRules
from apizoo.model import Catalog, Hub, Loader
from apizoo.reading.expressions import Call
from apizoo.reading.uses import Command


def learn_loaders(blank: Catalog, base_calls: list[list[Call | Command]], examples: Iterable[str]) -> HubRules:
    hub = blank.hub or Hub()
    declared = HubRules(hub, blank.known, blank.aliases)
    classes = {*hub.classes}
    if hub.class_loader:
        text = "\n".join(examples).replace("\\n", "\n")
        classes.update(re.findall(rf"\b(\w++)\.{hub.class_loader.callee}\(", text))
    candidates: dict[str, list[Loader]] = {}
    uses: dict[str, list[Call]] = {}
    wrappers, entry_points = {*hub.wrappers}, {*hub.entry_points}
    for calls in base_calls:
        for call in calls:
            if isinstance(call, Command):
                candidates.setdefault(call.words[0], []).append(Loader(call.words[0]))
            elif owner := declared.loading_class(call):
                classes.add(owner)
            elif loader := declared.loader(call):
                entry_points.update(_entry_point(call, loader, declared))
            elif loader := _loader_with_resource(call, hub):
                candidates.setdefault(loader.callee, []).append(loader)
                uses.setdefault(loader.callee, []).append(call)
            elif any(call.nested()):
                wrappers.add(call.name)
            elif call is calls[0]:
                candidates.setdefault(call.name, []).append(Loader(call.name))
    learned = [_merge(loaders) for _, loaders in sorted(candidates.items())]
    if not hub.loaders:  # a user's own hub, of which only the rows tell
        learned = [_widened(loader, uses.get(loader.callee, [])) for loader in learned]
    hub = replace(
        hub,
        loaders=(*hub.loaders, *learned),
        classes=tuple(sorted(classes)),
        wrappers=tuple(sorted(wrappers)),
        entry_points=tuple(sorted(entry_points)),
    )
    return HubRules(hub, blank.known, blank.aliases)


def _entry_point(call: Call, loader: Loader, rules: HubRules) -> list[tuple[str, ...]]:
    """In `load('repo', 'entry', model='m')`, the entry point takes the model's place."""
    leading = [arg for arg in call.args[: len(loader.resource)] if isinstance(arg, str)]
    displaced = len(leading) == len(loader.resource) > 1 and loader.resource[-1] in call.keywords
    return [rules.normalise(*leading)] if displaced else []


def _loader_with_resource(call: Call, hub: Hub) -> Loader | None:
    positions = [index for index, arg in enumerate(call.args) if isinstance(arg, str)]
    keywords = [name for name, value in call.keywords.items() if isinstance(value, str)]
    if preferred := [name for name in keywords if name in hub.resource_keywords]:
        name, position = preferred[0], len(call.args)
    elif positions:
        position = next((index for index in positions if "/" in str(call.args[index])), positions[0])
        name = "resource"
    elif keywords:
        name, position = keywords[0], 0
    else:
        return None
    return Loader(call.name, (*(f"argument_{index + 1}" for index in range(position)), name), (name,))


def _merge(loaders: list[Loader]) -> Loader:
    """Of the forms that rows use, prefer one that has a resource, and then one that gives it a keyword."""
    return max(loaders, key=lambda each: (bool(each.resource), each.resource != ("resource",), each.parameters))


def _widened(loader: Loader, calls: list[Call]) -> Loader:
    """Where one string does not tell the rows apart, the resource is the leading strings that do."""
    if not calls:
        return loader
    spelled_out = min(calls, key=lambda call: len(call.args))
    names = (*(f"argument_{index + 1}" for index in range(len(spelled_out.args))), *spelled_out.keywords)
    rows = [dict(zip(names, call.args, strict=False)) | call.keywords for call in calls]
    texts = [name for name in names if all(isinstance(row.get(name), str) for row in rows)]
    counts = [len({tuple(row[name] for name in texts[:size]) for row in rows}) for size in range(1, len(texts) + 1)]
    return Loader(loader.callee, names, tuple(texts[: counts.index(max(counts)) + 1])) if texts else loader
