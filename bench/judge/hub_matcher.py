"""Matching calls against a model hub, where the resource identifies an API."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain

from apizoo.calls.call import Call, is_builtin, show_call
from apizoo.calls.commands import find_shell_commands
from apizoo.calls.dialect import Command, Dialect
from apizoo.calls.hub import HubRules, Load, is_placeholder
from apizoo.calls.reading import read_calls
from apizoo.calls.repair import repair_call
from apizoo.model import Api, Catalog, Hub, Resource, Task, domain_key
from bench.judge.nearest import NameIndex
from bench.judge.verdict import Finding


class HubMatcher:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._hub = catalog.hub or Hub()
        self._rules = HubRules(self._hub, catalog.known, catalog.aliases)
        self._own: dict[Resource, list[Api]] = defaultdict(list)
        self._documented: dict[Resource, list[Api]] = defaultdict(list)
        for api in sorted(catalog.apis, key=lambda api: api.id):
            self._own[api.resource].append(api)
            for resource in api.documented:
                self._documented[resource].append(api)
        self._own.pop((), None)
        self._first_parts = {resource[0] for resource in [*self._own, *self._documented]}
        self._known = {module: set(members) for module, members in catalog.known.items()}
        self._commands = {resource[0].partition(" ")[2] for resource in self._own if " -" in resource[0]}
        self._resources = NameIndex(api.id.partition(" (")[0] for apis in self._own.values() for api in apis)
        self._callees = NameIndex(chain(self._rules.loaders, self._class_loaders()))
        self._loader_names = tuple(loader.callee for loader in self._hub.loaders if loader.variant)
        self._reference_calls = cache(self._read_reference)
        self._load = lru_cache(maxsize=1024)(self._rules.load)  # the extractor hands out the same calls again
        self._accepted = cache(self._find_accepted)
        self.dialect = Dialect(self._knows, find_commands=self._find_commands if self._commands else None)

    def decide(self, calls: Sequence[Call], task: Task | None) -> Finding | None:
        findings: list[Finding] = []
        helpers: list[Load] = []
        for call in calls:
            load = self._load(call)
            if load and load.by_helper:
                helpers.append(load)
            elif finding := self._judge(call, load, task):
                if finding.invented is not None:
                    return finding
                findings.append(finding)
        if (helpers or findings) and not any(finding.api for finding in findings):
            # No real loader has the model, so whatever is handed it instead poses as one.
            findings += [self._no_loader(call) for call in calls if self._is_handed_a_resource(call)]
            findings += filter(None, (self._judge(load.call, load, task) for load in helpers))
        invented = (finding for finding in findings if finding.invented is not None)
        loaded = (finding for finding in findings if finding.api)
        return next(invented, None) or next(loaded, None) or next(iter(findings), None)

    def nearest(self, call: Call) -> tuple[str, ...]:
        return self._callees.nearest(call.callee)

    def reference(self, task: Task) -> str | None:
        if task.api:
            return task.api if task.api in self._catalog.by_id else None
        apis = self._accepted(task.accept[0])
        return apis[0].id if apis else None

    def rewrites(self, call: Call) -> list[tuple[str, str]]:
        loader, load = self._rules.loader(call), self._rules.load(call)
        if not loader or not load or call.origin == "command":
            return []
        named = dict(zip(loader.parameters, call.args, strict=False))
        if named.keys() & call.keywords.keys():
            named = {}
        keywords = dict(sorted((named | call.keywords).items()))
        steps = [("name and sort arguments", show_call(self._rules.full_name(call), call.args[len(named) :], keywords))]
        return [*steps, ("normalise the resource", ":".join(load.resource))] if load.resource else steps

    def _judge(self, call: Call, load: Load | None, task: Task | None) -> Finding | None:
        apis = self._entries(load) if load and load.whole else []
        if not apis and task and call.written in task.accept[0] and self._repeats_reference(call, task):
            return Finding("exact", "it repeats the reference call", call, self.reference(task))
        if load is None:
            return self._invented_callee(call)
        return self._served(call, apis, task) if apis else self._unmatched(load)

    def _entries(self, load: Load) -> list[Api]:
        return self._own.get(load.resource) or self._documented.get(load.resource, [])

    def _served(self, call: Call, apis: list[Api], task: Task | None) -> Finding:
        if task is None:
            return Finding("exists", f"{apis[0].id} is in the catalog", call, apis[0].id)
        reference = self.reference(task)
        if reference and (any(api.id == reference for api in apis) or self._is_reference_resource(apis, task)):
            return Finding("exact", "it loads the reference API", call, reference)
        if any(apis is self._accepted(source) for source in task.accept[1:]):
            return Finding("equivalent", "it loads an API that the task accepts", call, apis[0].id)
        wanted = domain_key(task.domain)
        for api in apis:
            if wanted and wanted in map(domain_key, api.domains):
                return Finding("equivalent", f"{api.id} is of the task's domain, {task.domain}", call, api.id)
        wish = f"one for {task.domain}" if wanted else reference
        return Finding("wrong_api", f"{apis[0].id} is real, but the task needs {wish}", call, apis[0].id)

    def _is_reference_resource(self, apis: list[Api], task: Task) -> bool:
        """A reference may load another resource than its API's own. Its text is searched first, to spare parsing."""
        names = [resource[-1] for api in apis for resource in (api.resource, *api.documented) if resource]
        reference = task.accept[0].lower()
        return any(name.lower() in reference for name in names) and apis is self._accepted(task.accept[0])

    def _unmatched(self, load: Load) -> Finding:
        call, resource = load.call, load.resource
        spelled = [] if not load.named else resource
        blank = [is_placeholder(part) for part in spelled]
        parts = len((self._rules.loader(call) or self._hub.loaders[0]).resource)
        invents_first = bool(resource) and resource[0] not in self._first_parts and not any(blank[:1])
        if invents_first or (load.whole and len(resource) >= parts and not any(blank)):
            name = ":".join(resource)
            explanation = f"the catalog has no resource {name}"
            return Finding("unknown_resource", explanation, call, None, name, self._resources.nearest(name))
        return Finding("missing_argument", "the loader is not told which resource to load", call)

    def _invented_callee(self, call: Call) -> Finding | None:
        """A callee that is no loader invents if it poses as one, or as a member of the hub's modules."""
        if "(" in call.callee or not self._rules.spellings(call):
            return None
        name = self._rules.full_name(call)
        poses = self._rules.loading_class(call) or self._renames_a_base_call(call) or self._extends_a_loaders_name(call)
        return self._no_loader(call) if poses or self._unknown_member(name) else None

    def _no_loader(self, call: Call) -> Finding:
        name = self._rules.full_name(call)
        return Finding("unknown_function", f"{name} is not a loader of this hub", call, None, name, self.nearest(call))

    def _extends_a_loaders_name(self, call: Call) -> bool:
        """As `pipeline_v2('task', model='real/id')` does."""
        return any(name in call.written for name in self._loader_names) and self._is_handed_a_resource(call)

    def _is_handed_a_resource(self, call: Call) -> bool:
        if self._rules.loader(call) or not self._rules.spellings(call) or _is_pythons_own(call):
            return False
        values = [*call.args[:1], *map(call.keywords.get, self._hub.resource_keywords)]
        return any(isinstance(value, str) and self._rules.normalise(value) in self._own for value in values)

    def _unknown_member(self, name: str) -> bool:
        for module, members in self._known.items():
            if name.startswith(module + "."):
                member = name[len(module) + 1 :].partition(".")[0]
                return member not in members and member not in self._rules.classes
        return False

    def _renames_a_base_call(self, call: Call) -> bool:
        """Whether it is a base call that wraps a loader, under a callee that the catalog does not use."""
        if not any(call.nested()) or _is_pythons_own(call):
            return False
        callees = self._wrapping_callees.get(_arguments(call))
        return bool(callees and call.callee.rpartition(".")[2] not in callees)

    @cached_property
    def _wrapping_callees(self) -> dict[str, set[str]]:
        """The last names of the base calls that take another call's result, by their arguments."""
        sources = {api.call for api in self._catalog.apis} | {task.accept[0] for task in self._catalog.tasks}
        sources.update(row.call for api in self._catalog.apis for row in api.rows)
        callees = defaultdict(set)
        for source in sources:
            for call in self._reference_calls(source) if source.count("(") > 1 else ():
                callees[_arguments(call)].add(call.callee.rpartition(".")[2])
        return dict(callees)

    def _repeats_reference(self, call: Call, task: Task) -> bool:
        same_callee = (each for each in self._reference_calls(task.accept[0]) if each.written == call.written)
        return any(_arguments(each) == _arguments(call) for each in same_callee)

    def _find_accepted(self, source: str) -> list[Api]:
        loads = filter(None, map(self._rules.load, self._reference_calls(source)))
        return next(filter(None, (self._entries(load) for load in loads if load.whole)), [])

    def _read_reference(self, source: str) -> list[Call]:
        return read_calls(repair_call(source), self.dialect, running_text=True).calls

    def _class_loaders(self) -> Iterator[str]:
        method = self._hub.class_loader
        return (f"{name}.{method.callee}" for name in self._hub.classes) if method else iter(())

    def _knows(self, callee: str) -> bool:
        call = Call(callee, written=callee)
        name = self._rules.full_name(call)
        in_namespace = any(name.startswith(module + ".") for module in self._known)
        return in_namespace or bool(self._rules.loader(call) or self._rules.loading_class(call))

    def _find_commands(self, text: str) -> Iterator[Command]:
        """The catalog's own programs, or their arguments under another name; not `pip install --upgrade`."""
        for command in find_shell_commands(text):
            if command.words[0] in self._rules.loaders or " ".join(command.words[1:]) in self._commands:
                yield command


def _is_pythons_own(call: Call) -> bool:
    return is_builtin(call) or call.callee.partition(".")[0] in sys.stdlib_module_names


def _arguments(call: Call) -> str:
    return show_call("", call.args, call.keywords)
