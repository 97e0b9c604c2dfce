"""Checking calls against a model hub, where the resource identifies an API."""

import sys
from collections import defaultdict
from functools import cached_property

from apizoo.kinds.entries import HubEntry, entry_of
from apizoo.kinds.hubs import HubRules, Load, is_placeholder, read_hub_calls
from apizoo.kinds.row_mending import mend_call
from apizoo.model import Catalog, Hub, Resource
from apizoo.reading.expressions import Call, Expression
from apizoo.reading.tools.call import ToolCall
from apizoo.reading.uses import Command, Import, Part, Use, written_as
from apizoo.reading.values import show_call
from bench.judge.check.language import is_builtin, is_own
from bench.judge.check.result import Checked, Depth, Fault, absent, faulty, guarded, is_guarded
from bench.judge.check.tools import as_call
from bench.judge.nearest import NameIndex
from bench.judge.reasons import Reason

_TAKES_A_RESULT = "it is a loader, and is given what another call loads"


class HubChecker:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._hub = hub = catalog.hub or Hub()
        self.rules = HubRules(hub, catalog.known, catalog.aliases)
        self._own: dict[Resource, list[HubEntry]] = defaultdict(list)
        self._documented: dict[Resource, list[HubEntry]] = defaultdict(list)
        for entry in sorted(map(entry_of, catalog.apis), key=lambda entry: entry.id):
            if isinstance(entry, HubEntry):
                self._own[entry.resource].append(entry)
                for resource in entry.documented:
                    self._documented[resource].append(entry)
        self._own.pop((), None)
        self._first_parts = {resource[0] for resource in [*self._own, *self._documented]}
        self._known = {module: set(members) for module, members in catalog.known.items()}
        self._own_callees = self.rules.classes | {name for name in self.rules.loaders if name[0].isupper()}
        self._options = {resource[0].partition(" ")[2] for resource in self._own if " -" in resource[0]}
        self._resources = NameIndex(entry.id.partition(" (")[0] for entries in self._own.values() for entry in entries)
        method = hub.class_loader.callee if hub.class_loader else ""
        self._callees = NameIndex([*self.rules.loaders, *(f"{name}.{method}" for name in hub.classes if method)])
        self._loader_names = tuple(loader.callee for loader in hub.loaders if loader.variant)

    def check(self, part: Part) -> list[Checked | None]:
        uses = part.uses
        calls = [_as_call(use) for use in uses]
        loads = [self.rules.load(call) if call else None for call in calls]
        results = [self._check(*each) for each in zip(uses, calls, loads, strict=True)]
        if len(uses) == 1 or not any(loads):
            return results
        has_model = any(each and each.loaded for each, load in zip(results, loads, strict=True) if not _is_helper(load))
        for index, (call, load, result) in enumerate(zip(calls, loads, results, strict=True)):
            if has_model and _is_helper(load) and result:
                results[index] = _beside_a_model(result)
            elif has_model and result and result.reason == Reason.MISSING_ARGUMENT and _takes_a_result(call):
                results[index] = Checked(result.use, "real", Reason.EXISTS, result.name, _TAKES_A_RESULT, Depth.NAME)
            elif not has_model and isinstance(call, Call) and self._is_handed_a_resource(call):
                # No real loader has the model, so whatever is handed it instead is taken for one.
                results[index] = self._no_loader(uses[index], call)
        return results

    def knows(self, callee: Expression) -> bool:
        call = Call(callee, written=callee.path)
        in_namespace = any(self._place(callee))
        return in_namespace or bool(self.rules.loader(call) or self.rules.loading_class(call))

    def nearest(self, name: str) -> tuple[str, ...]:
        return self._callees.nearest(name)

    def _check(self, use: Use, call: Call | Command | None, load: Load | None) -> Checked | None:
        if load:
            entries = (self._own.get(load.resource) or self._documented.get(load.resource)) if load.whole else None
            if not entries:
                return faulty(use, [self._resource_fault(load)], Depth.TARGET)
            explanation = f"{entries[0].id} is in the catalog"
            return Checked(use, "real", Reason.EXISTS, entries[0].id, explanation, Depth.TARGET, loaded=entries)
        if isinstance(call, Command):  # the catalog's own options, given to another program
            program, *options = call.words
            is_renamed = " ".join(options) in self._options
            return absent(use, program, f"{program} is not a loader of this hub", ()) if is_renamed else None
        if call:
            return self._no_loader(use, call) if self._imitates_a_loader(call) else None
        target = use.target if isinstance(use, Import) else use
        return self._check_read(use, target) if isinstance(target, Expression) else None

    def _resource_fault(self, load: Load) -> Fault:
        call, resource = load.call, load.resource
        blank = [is_placeholder(part) for part in resource] if load.named else []
        loader = self.rules.loader(call) if isinstance(call, Call) else None
        invents_first = bool(resource) and resource[0] not in self._first_parts and not any(blank[:1])
        if invents_first or (load.whole and len(resource) >= len(loader.resource if loader else ()) and not any(blank)):
            name = ":".join(resource)
            explanation = f"the catalog has no resource {name}"
            suggestions, part = self._resources.nearest(name), resource[0 if invents_first else -1]
            return Fault(Reason.UNKNOWN_RESOURCE, name, explanation, name, suggestions, value=part)
        name = self.rules.full_name(call.callee) if isinstance(call, Call) else call.words[0]
        given = blank.index(True) if any(blank) else len(blank)
        path = loader.resource[given : given + 1] if loader else ()
        return Fault(Reason.MISSING_ARGUMENT, name, "the loader is not told which resource to load", path=path)

    def _check_read(self, use: Use, target: Expression) -> Checked | None:
        name = self.rules.full_name(target)
        module, member = self._place(target)
        if name in self._known or (name == f"{module}.{member}" and self._has_member(module, member)):
            return Checked(use, "real", Reason.EXISTS, name, f"{name} exists", Depth.NAME)
        # Only a hub's classes are listed in full: a name in lower case may be a submodule's.
        if not (self._hub.classes and member[:1].isupper()) or self._has_member(module, member) or is_own(target):
            return None
        name = f"{module}.{member}"
        if is_guarded(target):
            return guarded(use, name)
        suggestions = self._member_indexes[module].nearest(member)
        return absent(use, name, f"{name} does not exist", tuple(f"{module}.{each}" for each in suggestions))

    def _place(self, expression: Expression) -> tuple[str, str]:
        """The known module that it is reached through and the member of that, or empty names."""
        if expression.chained or expression.root.origin not in ("import", "unbound"):
            return "", ""
        name = self.rules.full_name(expression)
        for module in self._known:
            if name.startswith(f"{module}."):
                return module, name[len(module) + 1 :].partition(".")[0]
        return "", ""

    def _has_member(self, module: str, member: str) -> bool:
        return member in self._known.get(module, ()) or member in self._own_callees

    def _imitates_a_loader(self, call: Call) -> bool:
        """As a made-up class's `from_pretrained`, a made-up member of a known module, or a renamed base call does."""
        if not self.rules.is_library_call(call) or is_own(call):
            return False
        module, member = self._place(call.callee)
        extends_a_name = any(name in call.written for name in self._loader_names) and self._is_handed_a_resource(call)
        is_made_up_member = bool(module) and not self._has_member(module, member)
        return bool(self.rules.loading_class(call)) or is_made_up_member or extends_a_name or self._is_renamed(call)

    def _no_loader(self, use: Use, call: Call) -> Checked:
        name = self.rules.full_name(call.callee)
        if is_guarded(call):
            return guarded(use, name)
        return absent(use, name, f"{name} is not a loader of this hub", self.nearest(call.name))

    def _is_handed_a_resource(self, call: Call) -> bool:
        if not self.rules.is_library_call(call) or self.rules.loader(call) or _is_pythons_own(call):
            return False
        values = [*call.args[:1], *map(call.keywords.get, self._hub.resource_keywords)]
        return any(isinstance(value, str) and self.rules.normalise(value) in self._own for value in values)

    def _is_renamed(self, call: Call) -> bool:
        """Whether it is a base call that wraps a loader, under a callee that the catalog does not use."""
        inner = next(call.nested(), None)
        wrappers = self._wrappers.get(inner.name) if inner and not _is_pythons_own(call) else None
        callees = wrappers.get(arguments_text(call)) if wrappers else None
        return bool(callees and call.name.rpartition(".")[2] not in callees)

    @cached_property
    def _wrappers(self) -> dict[str, dict[str, set[str]]]:
        """The last names of the base calls that take another call's result, by that call and by their arguments."""
        sources = {api.call for api in self._catalog.apis}
        sources.update(source for task in self._catalog.tasks for source in task.accept[:1])
        sources.update(row.call for api in self._catalog.apis for row in api.rows)
        wrappers: dict[str, dict[str, set[str]]] = {}
        for source in sources:
            for call in read_hub_calls(mend_call(source)) if source.count("(") > 1 else ():
                if isinstance(call, Call) and (inner := next(call.nested(), None)):
                    by_arguments = wrappers.setdefault(inner.name, {})
                    by_arguments.setdefault(arguments_text(call), set()).add(call.name.rpartition(".")[2])
        return wrappers

    @cached_property
    def _member_indexes(self) -> dict[str, NameIndex]:
        return {module: NameIndex([*members, *self._hub.classes]) for module, members in self._known.items()}


def arguments_text(call: Call) -> str:
    return show_call("", call.args, call.keywords)


def _as_call(use: Use) -> Call | Command | None:
    source = written_as(use)
    if isinstance(source, ToolCall):
        return as_call(source) if source.name and source.arguments is not None else None
    return source if isinstance(source, Call | Command) else None


def _takes_a_result(call: Call | Command | None) -> bool:
    return isinstance(call, Call) and any(call.nested())


def _is_helper(load: Load | None) -> bool:
    return load is not None and load.by_helper


def _beside_a_model(helper: Checked) -> Checked:
    """A tokenizer or a processor counts only where it stands alone."""
    if helper.loaded:
        return Checked(helper.use, "real", Reason.EXISTS, helper.name, helper.explanation, Depth.TARGET)
    explanation = f"{helper.name} is a helper's, and the catalog lists only models"
    return Checked(helper.use, "unchecked", Reason.OFF_CATALOG, helper.name, explanation, Depth.NAME)


def _is_pythons_own(call: Call) -> bool:
    return is_builtin(call) or call.root.path in sys.stdlib_module_names
