"""Reading what a call loads from a model hub, by the rules that the catalog holds as data."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from apizoo.model import Hub, Loader, Resource
from apizoo.reading.code import read_code
from apizoo.reading.expressions import Call, Expression, Value
from apizoo.reading.uses import Command, written_as

_PLACEHOLDER_WORDS = re.compile(
    r"(?:[\W_]|path|to|your|my|the|a|of|for|here|goes|insert|replace|with|some|example|desired|chosen|selected"
    r"|appropriate|suitable|specific|pre|trained|saved|local|fine|tuned|model|module|name|identifier|id|url|uri"
    r"|link|handle|checkpoint|directory|dir|folder|file|repository|repo|owner|user|organization|org|or|hub"
    r"|placeholder|version|tfhub|tf|tensorflow)*",
    re.IGNORECASE,
)
_PLACEHOLDER_MARK = re.compile(
    r"<[^<>]+>|\{[^{}]+\}|\.\.\.|^\W*path[/_]to[/_](?:your|my|the)\b|^\W*path/to/|^your[-_ ]|^\$", re.I
)


def is_placeholder(text: str) -> bool:
    """Whether `text` asks the reader to fill in a name, as `'<model_url>'` and `'path/to/model'` do."""
    return bool(_PLACEHOLDER_MARK.search(text) or (len(text) < 80 and _PLACEHOLDER_WORDS.fullmatch(text)))


def read_hub_calls(source: str, *, running_text: bool = True) -> list[Call | Command]:
    """The calls and commands of a catalog's row, or of its example."""
    uses = map(written_as, read_code(source, running_text=running_text).uses)
    return [use for use in uses if isinstance(use, Command) or (isinstance(use, Call) and not use.tentative)]


@dataclass(slots=True)
class Load:
    call: Call | Command
    resource: Resource  # its leading parts, as far as the call spells them out
    whole: bool  # no part is left to an unbound name or to another call
    by_helper: bool = False
    named: bool = True  # False where the callee itself, with its variant, stands for the resource


class HubRules:
    def __init__(self, hub: Hub, namespaces: Collection[str], aliases: dict[str, str]) -> None:
        self.hub = hub
        self.loaders = {loader.callee: loader for loader in hub.loaders}
        self.classes = set(hub.classes)
        self.entry_points = set(hub.entry_points)
        self._namespaces = namespaces
        self._aliases = aliases
        self._name_rules = [(re.compile(rule.pattern), rule.replacement) for rule in hub.name_rules]
        self._is_helper = re.compile(hub.helper_classes or "(?!)").search
        self._named_loader = lru_cache(maxsize=4096)(self._find_named_loader)
        self.normalise = lru_cache(maxsize=4096)(self._normalise)
        self.is_full_id = re.compile(hub.id_pattern or "(?!)").fullmatch

    def full_name(self, callee: Expression) -> str:
        """With the hub's customary imports resolved."""
        root = callee.root
        if root.origin != "unbound":
            return callee.path
        for module in root.star_modules:
            if f"{module}.{callee.path}" in self.loaders:
                return f"{module}.{callee.path}"
        return self._aliases.get(root.path, root.path) + callee.path.removeprefix(root.path)

    def is_library_call(self, call: Call) -> bool:
        """Whether it calls a module's or a class's member, and not an object's or the answer's own."""
        return not call.callee.chained and call.root.origin in ("unbound", "import")

    def loading_class(self, call: Call) -> str | None:
        """The class that the callee's loading method is taken from, real or not."""
        method = self.hub.class_loader
        owner, _, name = call.name.rpartition(".")
        if method and owner and name == method.callee and self.is_library_call(call):
            return owner.rpartition(".")[2]
        return None

    def loader(self, call: Call) -> Loader | None:
        if not self.is_library_call(call):
            return None
        loader = self._named_loader(self.full_name(call.callee), call.written)
        return loader or (self.hub.class_loader if self.loading_class(call) in self.classes else None)

    def _find_named_loader(self, name: str, written: str) -> Loader | None:
        """The catalog may know a callee with or without its module."""
        parts = name.split(".")
        names = [name, written]
        in_namespace = parts[0] in self._namespaces
        for start in range(1, len(parts)):
            # `json.load` is not the catalog's `load`, but `ultralytics.YOLO` is its `YOLO`, and so
            # is a name as particular as `hf_hub_download`.
            if in_namespace or parts[start][:1].isupper() or ("_" in parts[start] and parts[0].islower()):
                names.append(".".join(parts[start:]))
            if parts[start][:1].isupper():
                break
        return next((self.loaders[each] for each in names if each in self.loaders), None)

    def load(self, call: Call | Command) -> Load | None:
        """What `call` loads, or None if its callee is no loader."""
        if isinstance(call, Command):
            is_loader = call.words[0] in self.loaders
            return Load(call, (" ".join(call.words),), whole=True, named=False) if is_loader else None
        loader = self.loader(call)
        if loader is None:
            return None
        given = dict(zip(loader.parameters, call.args, strict=False)) | call.keywords
        parts = self._parts(call, loader, given)
        if not parts and (loader.variant or not loader.resource):
            variant = given.get(loader.variant)
            if loader.variant and not isinstance(variant, str):
                return Load(call, (), whole=False)
            identity = f"{loader.callee}({variant!r})" if loader.variant else f"{loader.callee}()"
            return Load(call, (identity,), whole=not call.unpacks, named=False)
        spelled = []
        for part in parts:
            if not isinstance(part, str):
                break
            spelled.append(part)
        by_helper = loader is self.hub.class_loader and bool(self._is_helper(call.name.rpartition(".")[0]))
        return Load(call, self.normalise(*spelled), 0 < len(spelled) == len(parts), by_helper)

    def _parts(self, call: Call, loader: Loader, given: dict[str, Value]) -> list[Value]:
        parts = [given.get(name) for name in loader.resource]
        if len(parts) <= 1 and not any(part is not None for part in parts):
            parts = [call.keywords[name] for name in self.hub.resource_keywords if name in call.keywords][:1]
        if not parts and not loader.resource:
            parts = [arg for arg in call.args[:1] if isinstance(arg, str) and self.is_full_id(arg)]
        while parts and parts[-1] is None:
            parts.pop()
        size = len(loader.resource)
        leading = [arg for arg in call.args[:size] if isinstance(arg, str)]
        if size > 1 and len(leading) == size:
            if self.normalise(*leading) not in self.entry_points:
                return list(leading) if self.entry_points else parts
            if len(call.args) > size and loader.resource[-1] not in call.keywords:
                parts[-1] = call.args[size]
        return parts

    def _normalise(self, *parts: str) -> Resource:
        if not parts:
            return ()
        first = parts[0].strip()
        for pattern, replacement in self._name_rules:
            first = pattern.sub(replacement, first)
        return (first.lower() if self.hub.ignore_case else first, *parts[1:])
