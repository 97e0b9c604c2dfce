"""A callable's name, parameters and closed sets of values."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from .annotations import evaluate, subscripted, unquoted
from .classes import annotated_fields, as_instance, declared_member
from .inference import as_function, bound_to, declaration, family, first_argument, function_of, library_for
from .libraries.library import Parameter
from .objects import (
    MISSING,
    class_of,
    class_path,
    in_class,
    innermost_function,
    instance_of,
    is_a,
    named_class,
    public_path,
    wrapped_functions,
)
from .overloads import declarations
from .sources import FunctionNode, Source, is_standard, source_of, strings_in
from .types import NONE, Type, method

_KINDS = ("positional_only", "positional", "var_positional", "keyword_only", "var_keyword")
ANY_POSITION, ANY_KEYWORD = Parameter("args", "var_positional"), Parameter("kwargs", "var_keyword")


def ids(callee: Type) -> list[str]:
    """The name by which it is the same API however it is reached; for a method, then its names on each base."""
    if callee.kind not in ("method", "object"):
        callee = method(callee, "__call__")
    if callee.kind == "object":
        value = function_of(callee)
        public = Type(
            "object",
            class_path(value) if is_a(value, type) else public_path((innermost_function(value) and value) or value),
        )
        is_same_library = public.path and (public.package == callee.package or not is_standard(public.package))
        return [*dict.fromkeys([public.name if is_same_library else callee.name, callee.name])]
    receiver, function = callee.receiver, function_of(callee)
    cls = named_class(receiver) or class_of(receiver) or object
    on_class = is_a(function, (classmethod, staticmethod)) or type(function).__name__ == "classmethod_descriptor"
    bases = [class_path(base) for base in cls.__mro__[:-1] if in_class(base, callee.detail) is not MISSING]
    owners = [Type("object", path).name + ("" if on_class else "()") for path in bases if path]
    if receiver.kind == "object" and not named_class(receiver):
        owners.insert(0, receiver.name)
    elif isinstance(receiver.detail, str) and receiver.package in ("boto3", "botocore"):
        maker = "client" if receiver.package == "botocore" else "resource"
        owners = [f"boto3.{maker}({receiver.detail!r})"]
    return [f"{owner}.{callee.detail}" for owner in owners or [receiver.name]]


def overriding(callee: Type, children: list[type] | None = None) -> list[Type]:
    """The method, and those that may run in its place."""
    if callee.kind != "method":
        return [callee]
    own = [each for each in children or family(callee.receiver) if callee.detail in vars(each)]
    return [callee, *(method(instance_of(each, "exact")[0], callee.detail) for each in own if class_path(each))]


@cache
def parameters(callee: Type) -> list[Parameter]:
    """One that has no signature to read takes anything."""
    if (declared := library_for(callee).parameters(callee)) is not None:
        return declared
    callee = as_function(callee)
    found = _real_parameters(callee)
    if found is None or (is_open(found) and not innermost_function(implementation(callee))):
        return _stub_parameters(callee) or found or [ANY_POSITION, ANY_KEYWORD]
    if found and found[-1].kind == "var_keyword" and (fields := unpacked_fields(callee)) is not None:
        taken = {each.name for each in found}
        return [
            *found[:-1],
            *(Parameter(name, "keyword_only", each[2]) for name, each in fields.items() if name not in taken),
        ]
    return found


def is_open(found: list[Parameter]) -> bool:
    return any(each.kind == "var_keyword" for each in found)


def implementation(callee: Type) -> Any:
    """The function that gets the arguments."""
    value = function_of(callee)
    if not is_a(value, type):
        return value
    makers = (vars(base).get(name) for base in value.__mro__ for name in ("__new__", "__init__"))
    return next((each for each in makers if innermost_function(each)), MISSING)


def _real_parameters(callee: Type) -> list[Parameter] | None:
    value = function_of(callee)
    function = value.__func__ if is_a(value, (classmethod, staticmethod)) else value
    try:
        declared = [
            *inspect.signature(function if callable(function) else innermost_function(function)).parameters.values()
        ]  # type: ignore[arg-type]
    except (ValueError, TypeError):
        return None
    if bound_to(callee) and declared and declared[0].kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD:
        declared = declared[1:]
    found = [
        Parameter(
            each.name,
            _KINDS[each.kind],
            each.default is each.empty and not _KINDS[each.kind].startswith("var"),
            _written(each.default),
        )
        for each in declared
    ]
    # A decorator, a metaclass or a second constructor may add, drop or move arguments.
    is_direct = len(wrapped_functions(implementation(callee))) <= 1 and not _has_two_constructors(value)
    if is_direct and not (is_a(value, type) and hasattr(value, "__signature__")):
        return found
    loose = [
        each._replace(required=each.required and each.kind == "keyword_only" and not is_a(value, type))
        for each in found
    ]
    return loose if any(each.kind == "var_positional" for each in loose) else [*loose, ANY_POSITION]


def _has_two_constructors(value: Any) -> bool:
    if not is_a(value, type):
        return False
    hooks = [in_class(value, "__new__"), in_class(value, "__init__"), in_class(type(value), "__call__")]
    return sum(innermost_function(each) is not None for each in hooks) > 1


def _written(default: Any) -> str | None:
    if type(default) in (str, bytes, int, float, bool, tuple, list, dict, type(None)):
        with suppress(ValueError, SyntaxError):
            ast.literal_eval(text := repr(default))
            return text
    return None


def _stub_parameters(callee: Type) -> list[Parameter] | None:
    """All that any overload takes, and nothing required, since a stub may be stricter than the code."""
    found = declaration(callee)
    nodes = declarations(found) if found and found.source.is_stub else []
    if not nodes:
        return None
    skipped = int(first_argument(callee) is not None)
    options = sorted(
        ([*_declared(node)][skipped:] for node in nodes), key=lambda each: -sum(p.kind.startswith("pos") for p in each)
    )
    merged = {each.name: each for each in options[0] if not each.kind.startswith("var")}
    for each in (each for option in options for each in option if each.kind in ("positional", "keyword_only")):
        known = merged.setdefault(each.name, each._replace(kind="keyword_only"))
        merged[each.name] = known._replace(kind="positional") if known.kind == "positional_only" else known
    # Where the overloads' positions differ, none can be named.
    agree = all(
        a.name == b.name for option in options for a, b in zip(option, options[0]) if a.kind == b.kind == "positional"
    )
    named = [
        each if agree or each.kind != "positional" else each._replace(kind="keyword_only") for each in merged.values()
    ]
    return [*named, ANY_POSITION, *[ANY_KEYWORD] * any(map(is_open, options))]


def _declared(node: FunctionNode) -> Iterator[Parameter]:
    declared = node.args
    groups = (declared.posonlyargs, declared.args, [declared.vararg], declared.kwonlyargs, [declared.kwarg])
    in_order = [each.arg for each in [*declared.posonlyargs, *declared.args]]
    defaults = dict(zip(in_order[::-1], declared.defaults[::-1])) | dict(
        zip((each.arg for each in declared.kwonlyargs), declared.kw_defaults)
    )
    for kind, group in zip(_KINDS, groups):
        for each in filter(None, group):
            default = defaults.get(each.arg)
            is_plain = isinstance(default, ast.Constant) and default.value is not ...
            yield Parameter(each.arg, kind, False, ast.unparse(default) if default and is_plain else None)


@cache
def unpacked_fields(callee: Type) -> dict[str, tuple[ast.expr, Source, bool]] | None:
    """Of `**kwargs: Unpack[SomeTypedDict]`."""
    function = innermost_function(implementation(callee))
    if not function or "Unpack" not in str(_annotation_texts(function)):
        return None
    found, fields = declaration(callee), {}
    for node in declarations(found) if found else ():
        annotation = node.args.kwarg.annotation if node.args.kwarg else None
        head, inner = subscripted(unquoted(annotation)) if annotation else (None, [])
        own = (
            annotated_fields(unquoted(inner[0]), found.source)
            if found and head and ast.unparse(head).endswith("Unpack")
            else None
        )
        if own is None:
            return None
        fields.update({name: (annotation, source, required) for name, annotation, source, required in own})
    return fields if found else None


def _annotation_texts(function: Any) -> str:
    with suppress(Exception):  # from Python 3.14 on, reading them may fail
        return str(function.__annotations__)
    return "Unpack"


@cache
def choices(callee: Type, parameter: str) -> list[Any] | None:
    """The values of an annotation made of `Literal`s, `bool` and `None` alone."""
    if (declared := library_for(callee).choices(callee, parameter)) is not None:
        return declared
    values: list[Any] = []
    for annotation, source in _annotations(as_function(callee), parameter):
        for each in evaluate(annotation, source, False):
            if each.kind != "literal" and each.name != "bool":
                return None
            values += [None] if each == NONE else [each.detail] if each.kind == "literal" else [True, False]
    return [*dict.fromkeys(values)] if any(isinstance(each, str) for each in values) else None


def _annotations(callee: Type, parameter: str) -> Iterator[tuple[ast.expr | None, Source]]:
    if parameter in (fields := unpacked_fields(callee) or {}):
        yield fields[parameter][:2]
    elif found := declaration(callee):
        # Stubs of compiled code and of others' source list the usual values, not all.
        for node in found.nodes if not found.source.is_stub else ():
            declared = [*node.args.args, *node.args.posonlyargs, *node.args.kwonlyargs] if hasattr(node, "args") else []
            yield from ((each.annotation, found.source) for each in declared if each.arg == parameter)
    elif named_class(callee) and (field := declared_member(as_instance(callee), parameter)):
        yield getattr(field.nodes[0], "annotation", None), field.source


def is_spelled(callee: Type, value: str) -> bool:
    """Whether the code beside it knows a value that its annotation leaves out, perhaps in other letter case."""
    function = innermost_function(implementation(as_function(callee)))
    source = function and source_of(str(function.__globals__.get("__name__")), False)
    spelled = {each.lower() for node in source.body for each in strings_in(node)} if source else set()
    is_folded = function and not {"lower", "upper"}.isdisjoint(function.__code__.co_names)
    return (
        value in spelled
        or bool(is_folded and value.lower() in spelled)
        or bool(function and re.search(rf"['\"]{re.escape(value)}['\"]", function.__doc__ or ""))
    )
