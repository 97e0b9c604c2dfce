"""The type of an attribute, and of what a call returns: as declared, else as the source or the docstring shows."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from .annotations import as_value, evaluate
from .bodies import Body
from .classes import Member, ancestry, as_instance, declared_member
from .compiled import setters
from .docstrings import documented_attribute, documented_result
from .importing import ImportFailedError, import_module
from .libraries import Library, library_of
from .objects import (
    MISSING,
    attribute,
    class_of,
    in_class,
    innermost_function,
    instance_of,
    is_a,
    joined,
    load,
    named_class,
    package_of,
    subclasses,
    type_of,
    wrapped_functions,
)
from .overloads import declarations, matches, returned
from .sources import (
    FUNCTION_NODES,
    FunctionNode,
    Source,
    find,
    find_qualified,
    function_definition,
    source_of,
)
from .types import ANYTHING, NONE, UNKNOWN, Arguments, Type, Types, method, shallow, union, without_none

_CALLING_WRAPPERS = ("function", "_lru_cache_wrapper", "_ArrayFunctionDispatcher", "_AvailableIfDescriptor")
_BOUND = (MethodType, BuiltinFunctionType)
_DEEPEST = 3  # functions read, one within another


def family(owner: Type) -> list[type]:
    """The subclasses that it may be an instance of, as far as its own library has loaded them."""
    cls = class_of(owner) if owner.kind == "instance" else None
    packages = frozenset([owner.package, package_of(cls), *library_of(owner.package).subclassed_in])
    return subclasses(cls, packages) if cls and owner.package not in ("builtins", "typing", "collections") else []


@cache
def member(owner: Type, name: str, depth: int = 0) -> Types | None:
    """None if it is not to be seen. That it is absent is for `absence` to say."""
    return find_member(owner, name, depth)


def find_member(owner: Type, name: str, depth: int = 0) -> Types | None:
    cls = class_of(owner)
    if cls is None or owner.kind == "method":
        return None
    if owner.kind == "object" and issubclass(cls, ModuleType):
        return _of_module(owner, name)
    if named := named_class(owner):
        return library_of(owner.package).member(owner, name) or _of_class(owner, named, name)
    if (found := _of_instance(owner, cls, name, depth)) is not None:
        return found
    children = (instance_of(each)[0] for each in family(owner) if _defines(each, name))
    return union(member(each, name, depth) or ANYTHING for each in children) or None


def _defines(cls: type, name: str) -> bool:
    """Whether it has the name from itself, or from a base that is not of the family."""
    return name in vars(cls) or (len(cls.__bases__) > 1 and in_class(cls, name) is not MISSING)


def _of_module(owner: Type, name: str) -> Types | None:
    module, path = load(owner.path), joined(owner.path, name)
    value = attribute(module, name)
    if value is MISSING:
        submodule = f"{module.__name__}.{name}"
        return (Type("object", submodule),) if hasattr(module, "__path__") and import_module(submodule) else None
    if library_of(owner.package).is_removed(value):
        return None
    is_proxy = in_class(type(value), "__getattr__") is not MISSING and not is_a(value, (ModuleType, type))
    if (value is None or is_proxy) and (source := source_of(module.__name__)) and (found := find(source, name)):
        for node in found.nodes:
            if isinstance(node, ast.AnnAssign):
                return as_value(evaluate(node.annotation, found.source), found.source, {})
    return type_of(value, path)


def _of_class(owner: Type, cls: type, name: str) -> Types | None:
    value = in_class(cls, name)
    if is_method(value):
        return (method(owner, name),)
    if value is not MISSING:
        is_descriptor = in_class(type(value), "__get__") is not MISSING and not is_a(value, type)
        return ANYTHING if is_descriptor else type_of(value, joined(owner.path, name))
    return None if in_class(type(cls), name) is MISSING else ANYTHING


def is_method(value: Any) -> bool:
    if is_a(value, (classmethod, staticmethod)):
        return callable(value.__func__)
    if value is MISSING or is_a(value, type) or in_class(type(value), "__get__") is MISSING or _getter(value):
        return False
    function = innermost_function(value)
    return callable(value) or bool(function and function.__code__.co_argcount > 1)


def _getter(value: Any) -> Any:
    if callable(value):
        return None
    return next(filter(callable, (getattr(value, name, None) for name in ("fget", "func"))), None)


def _of_instance(owner: Type, cls: type, name: str, depth: int) -> Types | None:
    if (declared := library_for(owner).member(owner, name)) is not None:
        return declared
    value = in_class(cls, name)
    is_descriptor = value is not MISSING and in_class(type(value), "__get__") is not MISSING
    if owner.kind == "object" and not is_descriptor and (held := attribute(load(owner.path), name)) is not MISSING:
        return type_of(held, joined(owner.path, name))
    if is_method(value):
        return (method(owner, name),)
    found = declared_member(owner, name)
    if found and (types := _declared_attribute(found, value)) is not None:
        return _narrowed(types, owner)
    if is_descriptor:
        getter = _getter(value)
        return _undeclared_result(getter, owner, Arguments(), depth) if getter else ANYTHING
    if is_a(value, type):
        return union([type_of(value, joined(owner.path, name)), ANYTHING])
    assigned = union(_assigned(owner, cls, name, depth))
    assigned = assigned and without_none(assigned)
    documented = next(filter(None, (documented_attribute(base, name) for base in cls.__mro__[:1])), None)
    if assigned and UNKNOWN not in assigned:
        # It may be set from outside as well, and a list or a number often only holds a place.
        return union(
            [assigned, ANYTHING if value is not MISSING or any(t.package == "builtins" for t in assigned) else ()]
        )
    return documented or (ANYTHING if assigned or value is not MISSING else None)


def _declared_attribute(found: Member, value: Any) -> Types | None:
    node = found.nodes[0]
    if isinstance(node, ast.AnnAssign):
        types = as_value(evaluate(node.annotation, found.source), found.source, found.bindings)
        # What is annotated as a descriptor gives something else when it is read.
        return (
            ANYTHING if any(in_class(class_of(each) or object, "__get__") is not MISSING for each in types) else types
        )
    if isinstance(node, FUNCTION_NODES) and node.returns and value is not MISSING:
        return as_value(evaluate(node.returns, found.source), found.source, found.bindings)
    return None


def _assigned(owner: Type, cls: type, name: str, depth: int) -> Iterator[Types]:
    """What each method of the class that sets `self.name` may set it to."""
    for base in cls.__mro__[:-1]:
        for function in setters(base).get(name, ()):
            read = body_of(function, owner, depth) if depth < _DEEPEST else None
            yield read[1].assigned(f"{read[1].receiver_name}.{name}") or ANYTHING if read else ANYTHING


def _body(source: Source, node: FunctionNode, receiver: Type | None, depth: int) -> Body:
    return Body(source, node, receiver, partial(_member_or_unknown, depth=depth + 1), partial(result, depth=depth + 1))


def body_of(function: FunctionType, receiver: Type | None, depth: int = 0) -> tuple[FunctionNode, Body] | None:
    found = function_definition(function)
    return found and (found[1], _body(*found, receiver, depth))


def _member_or_unknown(owner: Type, name: str, depth: int) -> Types:
    with suppress(ImportFailedError):
        return member(owner, name, depth) or ANYTHING
    return ANYTHING


def library_for(value: Type) -> Library:
    """Of its own package, or else of the nearest base that has any: a GeoDataFrame is indexed as a DataFrame is."""
    cls = class_of(value.receiver if value.kind == "method" else value) or object
    packages = [value.package, *(() if value.kind == "object" else map(package_of, cls.__mro__))]
    return next((library for library in map(library_of, packages) if library.packages), library_of(""))


def function_of(callee: Type) -> Any:
    """The real function, class or other callable, as it is stored."""
    if callee.kind != "method":
        return load(callee.path) if callee.kind == "object" else MISSING
    return in_class(named_class(callee.receiver) or class_of(callee.receiver) or object, callee.detail)


def bound_to(callee: Type) -> Type | None:
    """What a method gets as its first argument without being given it."""
    if callee.kind != "method" or is_a(function := function_of(callee), staticmethod):
        return None
    is_class_method = is_a(function, classmethod) or type(function).__name__ == "classmethod_descriptor"
    return callee.receiver if is_class_method or not named_class(callee.receiver) else None


def as_function(callee: Type) -> Type:
    """For a callable object, its `__call__`; for a bound method that a module exports, that method."""
    value = function_of(callee)
    if callee.kind == "method" or is_a(value, type) or hasattr(type(value), "__get__") or is_a(value, _BOUND):
        return callee
    is_wrapper = callee.kind == "object" and innermost_function(value) is not None
    return callee if is_wrapper or not class_of(callee) else method(callee, "__call__")


def declaration(callee: Type) -> Member | None:
    if callee.kind == "method":
        found, function = declared_member(callee.receiver, callee.detail), innermost_function(function_of(callee))
        is_alias = found and function and not declarations(found)  # as after `with_options = copy`
        return declared_member(callee.receiver, function.__name__) if is_alias and function else found
    value, (module, _, name) = function_of(callee), callee.path.partition(":")
    if is_a(value, type):
        return declared_member(callee, "__init__") or declared_member(callee, "__new__")
    function = innermost_function(value)
    places = [(module, name), (getattr(value, "__module__", None), getattr(value, "__qualname__", None))]
    places += [(function.__globals__.get("__name__"), function.__qualname__)] if function else []
    for place in places:
        found = find_qualified(*place) if all(isinstance(part, str) for part in place) else None
        if found and any(isinstance(node, FUNCTION_NODES) for node in found.nodes):
            return Member(found.source, [*found.nodes], {})
    holder = getattr(value, "__self__", None)
    if holder is not None and not is_a(holder, ModuleType):
        return declared_member(instance_of(type(holder), "exact")[0], value.__name__)
    return None


def first_argument(callee: Type) -> Type | None:
    """What its declaration's first parameter stands for, where that is not given in the call."""
    value = function_of(callee)
    if callee.kind == "method" or is_a(value, type):
        return bound_to(callee) if callee.kind == "method" else as_instance(callee)
    holder = getattr(value, "__self__", None)
    return None if holder is None or is_a(holder, ModuleType) else instance_of(type(holder), "exact")[0]


@cache
def result(callee: Type, arguments: Arguments, depth: int = 0) -> Types:
    if class_of(callee) is None:
        return ANYTHING
    general = partial(_general_result, as_function(callee), arguments, depth)
    return shallow(library_for(callee).result(callee, arguments, general)) or ANYTHING


def _general_result(callee: Type, arguments: Arguments, depth: int) -> Types:
    if cls := named_class(callee):
        return _constructed(callee, cls, arguments, depth)
    found, receiver = declaration(callee), first_argument(callee)
    if found and any(node.returns for node in declarations(found)):
        types = union(map(returned, matches(found, receiver, arguments))) or ANYTHING
        return _narrowed(types, receiver) if receiver else types
    types = _undeclared_result(function_of(callee), receiver, arguments, depth)
    is_overridden = (
        receiver and callee.kind == "method" and any(callee.detail in vars(each) for each in family(receiver))
    )
    return union([types, ANYTHING]) if is_overridden and types != (receiver,) else types


def _narrowed(types: Types, receiver: Type) -> Types:
    """A method that is declared to give a base of its own class may well give that class."""
    own, cls = as_instance(receiver), class_of(as_instance(receiver)) or object
    is_base = [each.kind == "instance" and (class_of(each) or object) in cls.__mro__[1:-1] for each in types]
    return union([types, (own,)]) if any(is_base) and own.kind != "object" else types


def _undeclared_result(value: Any, receiver: Type | None, arguments: Arguments, depth: int) -> Types:
    function = innermost_function(value)
    # An object that wraps a function, as a dispatcher does, may call another in its place.
    is_run = all(type(layer).__name__ in _CALLING_WRAPPERS for layer in wrapped_functions(value))
    read = body_of(function, receiver, depth) if function and is_run and depth < _DEEPEST else None
    types = read[1].returned() if read else ANYTHING
    if UNKNOWN not in types and types != (NONE,):
        return types
    documented = documented_result(function or value, (as_instance(receiver),) if receiver else ())
    # What takes a table or a tensor in place of an array often gives one back.
    given = arguments.positional[0] if arguments.positional and documented[0].name == "numpy.ndarray" else ()
    in_kind = tuple(each for each in given if each.package not in ("builtins", "numpy", ""))
    return union([documented, tuple(each for each in types if each not in (UNKNOWN, NONE)), in_kind])


def _constructed(callee: Type, cls: type, arguments: Arguments, depth: int) -> Types:
    if cls in (type, super, object):
        return ANYTHING
    maker = innermost_function(in_class(cls, "__new__")) if package_of(type(cls)) != "enum" else None
    made: Types = (Type("instance" if _is_compiled_factory(cls) else "exact", callee.path, _solved(callee, arguments)),)
    if maker and maker.__code__.co_filename.endswith(".py"):
        read = body_of(maker, callee, depth) if depth < _DEEPEST else None
        others = read[1].returned() if read else ANYTHING
        if UNKNOWN in others and "return" in getattr(maker, "__annotations__", ()):
            given = arguments._replace(positional=((callee,), *arguments.positional))
            others = _general_result(method(callee, "__new__"), given, depth)
        made = union(
            [made, tuple(each._replace(args=made[0].args) if each.path == callee.path else each for each in others)]
        )
    is_intercepted = innermost_function(in_class(type(cls), "__call__")) is not None and package_of(type(cls)) != "enum"
    return union([made, ANYTHING]) if is_intercepted else made


def _is_compiled_factory(cls: type) -> bool:
    return "cython" in type(getattr(in_class(cls, "__new__"), "__func__", None)).__name__


def _solved(callee: Type, arguments: Arguments) -> tuple[Types, ...]:
    """The type arguments of a generic class, from those of the call that makes it."""
    found = (
        declaration(callee)
        if (arguments.positional and hasattr(load(callee.path), "__class_getitem__")) or callee.package == "builtins"
        else None
    )
    if not found:
        return ()
    own = ancestry(as_instance(callee))[0][1]
    names = [*own.args] if own and any(node in own.node.body for node in found.nodes) else []
    unbound = found._replace(bindings={})
    solutions = [match.bindings for match in matches(unbound, as_instance(callee), arguments)] if names else []
    return tuple(union(each.get(name, ANYTHING) for each in solutions) or ANYTHING for name in names)
