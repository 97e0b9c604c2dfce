"""What programs and scripts can rely on, described as JSON, and what in a later description would break them."""

import argparse
import contextlib
import dataclasses
import inspect
from collections.abc import Collection
from functools import cached_property
from importlib import import_module
from unittest import mock

from bench.cli.app import main

PACKAGES = ("bench", "bench.models", "apizoo", "retrievers")
REQUIRED = "<required>"


def describe_exports():
    modules = map(import_module, PACKAGES)
    return {f"{each.__name__}.{name}": describe(getattr(each, name)) for each in modules for name in each.__all__}


def describe(value):
    """A class, a function or a constant. `items` are what it offers, of which none may go."""
    if inspect.isclass(value):
        return _describe_class(value)
    if isinstance(value, Collection):
        return {"items": sorted(value)}
    return {"parameters": _parameters(value)} if inspect.isroutine(value) else {}


def _describe_class(cls):
    ours = [base for base in cls.__mro__ if base.__module__ not in ("builtins", "typing")]
    names = {name for base in ours for name in [*vars(base), *inspect.get_annotations(base)]}
    members = {name: _describe_member(cls, name) for name in sorted(names) if not name.startswith("_")}
    described = {"members": members}
    if getattr(cls, "_is_protocol", False):
        return described | {"protocol": True}
    if issubclass(cls, Exception):
        described["items"] = sorted(base.__name__ for base in cls.__mro__)  # what catches it
    if dataclasses.is_dataclass(cls):
        described["fields"] = [field.name for field in dataclasses.fields(cls)]
        described["frozen"] = cls.__dataclass_params__.frozen
    if any("__init__" in vars(base) or "__new__" in vars(base) for base in ours):
        described["parameters"] = _parameters(cls)
    return described


def _describe_member(cls, name):
    """A field and a property read alike, so neither has more to describe."""
    member = inspect.getattr_static(cls, name, None)
    is_method = inspect.isroutine(member) and not isinstance(member, cached_property)
    return {"parameters": _parameters(getattr(cls, name))} if is_method else {}


def _parameters(function):
    """Each as its name, kind and default."""
    fields = dataclasses.fields(function) if dataclasses.is_dataclass(function) else ()
    made = {field.name: field.default_factory() for field in fields if callable(field.default_factory)}
    described = []
    for each in inspect.signature(function).parameters.values():
        default = made.get(each.name, each.default)
        shown = REQUIRED if default is each.empty else getattr(default, "__qualname__", repr(default))
        described.append([each.name, each.kind.name.lower(), "" if each.kind.name.startswith("VAR") else shown])
    return described


def describe_commands():
    """Every command and subcommand, with its flags, and its positional arguments as parameters."""
    with (
        mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit) as parse,
        mock.patch("sys.argv", ["bench", "--help"]),
        mock.patch("gc.set_threshold"),
        contextlib.suppress(SystemExit),
    ):
        main()
    return dict(_commands("bench", parse.call_args.args[0]))


def _commands(name, parser):
    flags, positionals = {}, []
    for action in parser._actions:
        default = REQUIRED if action.required else repr(action.default)
        takes = {None: "one", 1: "one", 0: "none", "?": "one", "+": "many", "*": "many"}.get(action.nargs)
        if isinstance(action, argparse._SubParsersAction):
            for word, own in action.choices.items():
                yield from _commands(f"{name} {word}", own)
        elif not action.option_strings:
            positionals.append([action.dest, takes, default])
        elif action.dest != "help":
            repeats = ["repeats"] if isinstance(action, argparse._AppendAction) else []
            uses = ["one", "many"] if takes == "many" else [takes]
            flags |= {flag: {"default": default, "items": uses + repeats} for flag in action.option_strings}
    yield name, {"parameters": positionals, "flags": flags}


def breaks(old, new, place=""):
    """What a caller of `old` could trip over in `new`. Both map names to descriptions."""
    for name, was in old.items():
        where = f"{place} {name}".strip()
        if name not in new:
            yield f"{where} is gone"
            continue
        now = new[name]
        yield from (f"{where} lost {item}" for item in was.get("items", ()) if item not in now.get("items", ()))
        yield from (f"{where} lost the field {f}" for f in was.get("fields", ()) if f not in now.get("fields", ()))
        if was.get("frozen") != now.get("frozen") and "frozen" in was:
            yield f"{where} changed whether it is frozen"
        if was.get("default", REQUIRED) not in (REQUIRED, now.get("default")):
            yield f"{where} has the default {now.get('default')}, not {was['default']}"
        if ("parameters" in was) != ("parameters" in now) and "members" not in was:
            yield f"{where} changed whether it is called"
        else:
            yield from _parameter_breaks(was.get("parameters", []), now.get("parameters", []), where)
        for part in ("members", "flags"):
            yield from breaks(was.get(part, {}), now.get(part, {}), where)
            for added in now.get(part, {}).keys() - was.get(part, {}).keys():
                # Users implement protocols, so one more member is one more demand.
                if was.get("protocol") or now[part][added].get("default") == REQUIRED:
                    yield f"{where} now requires {added}"


def _parameter_breaks(old, new, where):
    was, now = ({name: (kind, default) for name, kind, default in each} for each in (old, new))
    for name, (kind, default) in was.items():
        if name not in now:
            yield f"{where} lost the parameter {name}"
        elif now[name][0] != kind or default not in (REQUIRED, now[name][1]):
            yield f"{where} has {name} as {now[name]}, not {was[name]}"
    yield from (f"{where} now requires {name}" for name in now if name not in was and now[name][1] == REQUIRED)
    before, after = (
        [name for name, kind, _ in each if kind not in ("keyword_only", "var_keyword")] for each in (old, new)
    )
    if after[: len(before)] != before:
        yield f"{where} takes {after} by position, not {before}"
