"""From loosely written entries, as APIZoo files and sheets hold them, to a catalog."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl

from apizoo.formats.merging import combined, merged
from apizoo.formats.written_calls import Link, read_chain
from apizoo.kinds.entries import read_id
from apizoo.kinds.functions import keyword_arguments, own_call
from apizoo.kinds.routes import OPEN_BODY, PATH_PARAMETER, route_api, route_key, template_path
from apizoo.model import Api, Catalog, Note, Parameter, Task
from apizoo.reading.expressions import Member, links
from apizoo.reading.http import HTTP_METHODS

_REQUEST = re.compile(
    rf"(?:(?P<method>{'|'.join(HTTP_METHODS)})\s+|(?=/|https?://))(?P<server>https?://[^/\s]+)?(?P<target>.*)",
    re.I | re.S,
)
# Google's client ends every chain with this call, and its methods take these whether or not a row says so.
_FINISHER = "execute"
_FINISHED_CHAIN_PARAMETERS = tuple(Parameter(name, "keyword_only") for name in ("body", "media_body", "fields"))


@dataclass
class WrittenApi:
    row: str
    call: str
    description: str = ""
    title: str = ""
    domain: str = ""
    parameters: list[Parameter] = field(default_factory=list)  # described apart from the call
    questions: list[str] = field(default_factory=list)


class CatalogBuilder:
    def __init__(self, *, signatures: bool, imports: dict[str, str] | None = None) -> None:
        """With `signatures`, a call shows what is required and what the defaults are; otherwise it is an example."""
        self._signatures = signatures
        self._imports = imports or {}
        self._apis: dict[str, Api] = {}
        self._servers: list[str] = []
        self._finished: set[str] = set()
        self._questions: list[tuple[str, str]] = []
        self.notes: list[Note] = []

    def add(self, entry: WrittenApi) -> None:
        if request := _REQUEST.match(entry.call.strip()):
            key, api = self._route(entry, request)
        elif links := read_chain(entry.call):
            api = self._chain(entry, links)
            key = api.id
        else:
            self.notes.append(Note("skipped", entry.row, f"{entry.call[:200]!r} names no single function or path"))
            return
        domains = (entry.domain,) if entry.domain else ()
        api = replace(api, description=entry.description, title=entry.title, domains=domains)
        earlier = self._apis.get(key)
        if earlier and (earlier.description or earlier.title or not api.description):
            self.notes.append(Note("merged", entry.row, f"the same API as {earlier.id}"))
            api = merged(earlier, api)
        self._apis[key] = api
        self._questions += [(key, question) for question in entry.questions]

    def build(self, name: str, library: str) -> Catalog:
        asked = dict.fromkeys(self._questions)
        tasks = [
            Task(str(number), question, (self._apis[key].call,), ("*",))
            for number, (key, question) in enumerate(asked, 1)
        ]
        functions = [api.id for api in self._apis.values() if not api.method]
        known = _members([*functions, *(f"{name}().{_FINISHER}" for name in self._finished)])
        return Catalog(
            name,
            "signatures" if functions else "http",
            library if functions else f"{library}, over HTTP with requests",
            tuple(self._apis.values()),
            tuple(tasks),
            known=known,
            aliases={alias: module for alias, module in self._imports.items() if module in known},
            receivers=tuple(root for root in known if "." not in root and "(" not in root),
            servers=tuple(dict.fromkeys(self._servers)),
            notes=tuple(self.notes),
        )

    def _route(self, entry: WrittenApi, request: re.Match[str]) -> tuple[str, Api]:
        method, server = (request["method"] or "GET").upper(), request["server"] or ""
        if not request["method"]:
            self.notes.append(Note("repaired", entry.row, f"{entry.call} has no method, and is read as GET"))
        path, _, query = request["target"].strip().partition("?")
        path = template_path(path)
        in_query = [name for name, _ in parse_qsl(query, keep_blank_values=True)]
        described = {each.name: each for each in [*(Parameter(name) for name in in_query), *entry.parameters]}
        in_path = PATH_PARAMETER.findall(path)
        parameters = [
            replace(
                each, location="path" if name in in_path else "query" if name in in_query else each.location or "any"
            )
            for name, each in described.items()
        ]
        # APIZoo's rows seldom describe a body, so one may hold anything; a sheet that lists none is no surer.
        lists_fields = self._signatures and any(each.location in ("any", "body") for each in parameters)
        if method in ("POST", "PUT", "PATCH") and not lists_fields:
            parameters.append(OPEN_BODY)
        self._servers += [server] if server else []
        return route_key(method, path), route_api(method, path, parameters, server)

    def _chain(self, entry: WrittenApi, links: list[Link]) -> Api:
        is_finished = len(links) > 1 and links[-1] == Link(_FINISHER, ())
        *steps, last = links[:-1] if is_finished else links
        name = shown = ""
        for step in steps:
            name = f"{name}().{step.name}" if name else self._imported(step.name)
            shown = self._show(f"{shown}.{step.name}" if shown else name, step.parameters or ())
            if step.parameters:  # so that its arguments are checked too
                self._apis.setdefault(name, Api(name, shown, parameters=self._as_declared(step.parameters)))
        name = f"{name}().{last.name}" if name else self._imported(last.name)
        callee = f"{shown}.{last.name}" if shown else name
        if last.parameters is None and steps:
            return Api(name, callee, is_attribute=True)
        parameters = combined(self._as_declared(last.parameters or ()), entry.parameters)
        written = {each.name for each in last.parameters or ()}
        call = self._show(callee, [each for each in parameters if each.required or each.name in written])
        if is_finished:
            self._finished.add(name)
            parameters = combined(parameters, _FINISHED_CHAIN_PARAMETERS)
            call += f".{_FINISHER}()"
        if call.replace(" ", "") != entry.call.replace(" ", "") and not self._signatures:
            self.notes.append(Note("repaired", entry.row, f"{entry.call[:200]} is read as {call[:200]}"))
        return Api(name, call, parameters=parameters)

    def _as_declared(self, parameters: tuple[Parameter, ...]) -> tuple[Parameter, ...]:
        return parameters if self._signatures else tuple(Parameter(each.name, each.kind) for each in parameters)

    def _show(self, callee: str, parameters: Iterable[Parameter]) -> str:
        if self._signatures:
            return own_call(callee, list(parameters))
        names = [each.name for each in parameters if not each.kind.startswith("var")]
        return f"{callee}({', '.join(keyword_arguments(names))})"

    def _imported(self, name: str) -> str:
        root, dot, rest = name.partition(".")
        return self._imports.get(root, root) + dot + rest


def _members(names: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """What each link of these chains leads on to."""
    members = defaultdict(set)
    for name in names:
        for link in links(read_id(name)):
            if isinstance(link, Member):
                members[link.owner.path].add(link.name)
    return {owner: tuple(sorted(found)) for owner, found in sorted(members.items())}
