"""Whether a name that was not found is certainly absent. Every doubt counts against that."""

from __future__ import annotations

import ast
import inspect
import pkgutil
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

from .annotations import definition_of, subscripted
from .bodies import assignments, own_nodes
from .classes import ancestry, as_instance
from .compiled import functions_of, own_attributes
from .docstrings import text_of
from .importing import ImportFailedError, import_module
from .inference import family, library_for
from .libraries import library_of
from .libraries.library import ABSENT, COLUMN, DATA, POSSIBLE, UNSPELLED
from .mentions import has_word, mentions, module_text
from .objects import class_of, innermost_function, load, named_class, package_of, subclasses
from .sources import (
    FUNCTION_NODES,
    Definition,
    Source,
    class_definition,
    class_names,
    decorator_names,
    find,
    find_qualified,
    function_definition,
    is_standard,
    of_some_platforms,
    source_of,
)
from .types import Type

_DOUBT = (ABSENT, UNSPELLED, COLUMN, DATA, POSSIBLE)
_INTERFACES = ("typing", "collections.abc", "numbers", "abc", "contextlib")
_LOOSELY_DECLARED = frozenset("object type int float complex bool dict tuple".split())
_DEFERS_TO_BASE = re.compile(r"super\(|^object\.__getattribute__\([^()]*\)$")
_IMMUTABLE_TYPE, _HEAP_TYPE = 1 << 8, 1 << 9
_PLAIN_METACLASSES = ("builtins", "abc", "typing")


def with_imports(imports: Iterable[str]) -> list[str]:
    """Import what the program does, since one library may add to another. Gives their packages, or projects' paths."""
    for name in imports:
        with suppress(ImportFailedError):
            if name.replace(".", "").isidentifier():
                import_module(name)
    packages = (name.partition(".")[0] if name.replace(".", "").isidentifier() else name for name in imports)
    return [*dict.fromkeys(packages)]


def absence(owner: Type, name: str, imports: Sequence[str], is_subclassed: bool) -> str:
    """One of the library's doubts, or "unless WORD". `is_subclassed` where the object's class is the program's own."""
    packages, named = with_imports(imports), named_class(owner)
    cls, libraries = named or class_of(owner), [each for each in packages if not is_standard(each)]
    if cls is None or owner.kind == "method" or name in packages or is_vague(owner):
        return POSSIBLE
    if owner.kind == "object" and not named and issubclass(cls, ModuleType):
        return POSSIBLE if _module_may_have(load(owner.path), name, libraries) else ABSENT
    if not named and name.startswith("_") and not name.endswith("__"):  # a proxy's own, or a mangled one
        return POSSIBLE
    classes = [cls, *_children(owner, cls, packages)]
    if any(_spells(each, name) for each in classes) or _declares(owner, name):
        return POSSIBLE
    if owner.kind == "instance" and _unloaded_subclass_has(cls, name, dict.fromkeys([package_of(cls), *libraries])):
        return POSSIBLE
    # One proxy among many subclasses says little of an object that is only declared as their base.
    own, *inherited = [ABSENT if named else _instance_doubt(owner, each, name) for each in classes]
    doubts = [own, *sorted(inherited, key=_DOUBT.index)[: 1 + len(inherited) * 3 // 4]]
    doubts.append(DATA if owner.kind == "items" else ABSENT)  # it may be a named tuple
    doubts.append(_metaclass_doubt(owner, cls, is_subclassed) if named or is_subclassed else ABSENT)
    doubts += _outside_doubts(cls, name, libraries, is_subclassed)
    doubt, condition = max(doubts, key=_DOUBT.index), library_for(owner).condition(owner, name)
    return f"unless {condition}" if condition and doubt != POSSIBLE else doubt


def _outside_doubts(cls: type, name: str, libraries: Sequence[str], is_subclassed: bool) -> Iterator[str]:
    """Its own library, or another that the program imports, may set the attribute on the class or on an instance."""
    is_immutable = not cls.__flags__ & _HEAP_TYPE or cls.__flags__ & _IMMUTABLE_TYPE
    homes = [package_of(base) for base in cls.__mro__ if base.__module__ != "builtins"]
    for package in dict.fromkeys([*homes, *libraries]) if cls.__dictoffset__ or not is_immutable else ():
        said = mentions(package)
        if any((each, name) in said.patched for each in ("cls", *(base.__name__ for base in cls.__mro__))):
            yield POSSIBLE
        elif name in said.set_from_outside and (
            is_subclassed or not library_of(package_of(cls)).is_self_contained(cls)
        ):
            yield DATA
    # As Jinja's `extend(**attributes)` does, with names that its extensions or the program choose.
    if any(map(_sets_its_keywords, (each for base in cls.__mro__ for each in functions_of(base)))):
        yield POSSIBLE if any(has_word(package, f"{name}=") for package in homes) else UNSPELLED


def _sets_its_keywords(function: FunctionType) -> bool:
    is_open = function.__code__.co_flags & inspect.CO_VARKEYWORDS and not function.__name__.startswith(("_", "set"))
    return bool(is_open) and _sets_any_name(function)


def _module_may_have(module: ModuleType, name: str, libraries: Sequence[str]) -> bool:
    """On another platform, with an optional dependency, or once some function has run."""
    if module.__name__ == "builtins" or (module.__name__ == "sys" and name.startswith(("_", "frozen", "real_"))):
        return True
    stub, source = source_of(module.__name__), source_of(module.__name__, False)
    if stub and stub.is_typeshed:
        found = find(stub, name) if name in stub.names or "*" in stub.names else None
        is_public = found and found.source.name not in ("typing", "_typeshed")
        return bool(found and is_public and any(_may_be_missing_here(node, found.source) for node in found.nodes))
    package, last = module.__name__.partition(".")[0], module.__name__.rpartition(".")[2]
    if any((last, name) in mentions(each).patched for each in dict.fromkeys([package, *libraries])):
        return True
    if not source:
        return False
    is_conditional = any(
        node not in source.body and not _is_import(node, source.package) for node in source.names.get(name, ())
    )
    return is_conditional or name in _globals(source)


def _is_import(node: ast.stmt, package: str) -> bool:
    """Of something that is not the package's own."""
    if isinstance(node, ast.ImportFrom):
        return not node.level and str(node.module).partition(".")[0] != package.partition(".")[0]
    return isinstance(node, ast.Import)


@cache
def _globals(source: Any) -> set[str]:
    return {
        name for each in source.body for node in ast.walk(each) if isinstance(node, ast.Global) for name in node.names
    }


def is_vague(owner: Type) -> bool:
    """Whether it is declared as a class that objects of all kinds stand in for."""
    cls = class_of(owner)
    if owner.kind != "instance" or cls is None:
        return False
    if owner.name in _LOOSELY_DECLARED or (getattr(cls, "__abstractmethods__", None) and len(family(owner)) < 2):
        return True
    is_error = issubclass(cls, BaseException) and cls.__module__ == "builtins"
    return (
        is_error
        or cls.__module__ in _INTERFACES
        or bool(vars(cls).get("_is_protocol"))
        or cls.__name__.endswith("IOBase")
    )


def _children(owner: Type, cls: type, packages: Sequence[str]) -> list[type]:
    if owner.kind != "instance":
        return []
    return [*dict.fromkeys([*family(owner), *subclasses(cls, frozenset(packages))])]


def _may_be_missing_here(node: ast.stmt, stub: Source) -> bool:
    """Typeshed also has what newer versions add, since it drops its tests for old ones."""
    return not isinstance(node, (*FUNCTION_NODES, ast.ClassDef)) or node in of_some_platforms(stub)


def _declares(owner: Type, name: str) -> bool:
    classes = (declared for _, declared in ancestry(as_instance(owner)) if declared)
    found = ((each.source, node) for each in classes for node in class_names(each.node).get(name, ()))
    return any(
        not source.is_typeshed or _may_be_missing_here(node, source) or _is_property(node) for source, node in found
    )


def _is_property(node: ast.stmt) -> bool:
    return isinstance(node, FUNCTION_NODES) and "property" in decorator_names(node)


def _spells(cls: type, name: str) -> bool:
    """As a member, as an attribute that it sets, or as a name that its `__getattr__` answers to."""
    for base in cls.__mro__[:-1]:
        hook = innermost_function(vars(base).get("__getattr__"))
        if (
            name in vars(base)
            or name in own_attributes(base)
            or (hook and name in hook.__code__.co_consts and _may_return(hook))
        ):
            return True
    return False


def _instance_doubt(owner: Type, cls: type, name: str) -> str:
    doubts = [_fallback(owner, base) for base in cls.__mro__[:-1]]
    is_named = cls.__dictoffset__ and any(name in _named_in(base) for base in cls.__mro__[:-1])
    return max([*doubts, DATA if is_named else ABSENT], key=_DOUBT.index)


def _metaclass_doubt(owner: Type, cls: type, is_subclassed: bool) -> str:
    """A metaclass may make up the class's attributes, or add some to each subclass."""
    doubts = [ABSENT]
    for meta in type(cls).__mro__:
        declared = library_of(package_of(meta)).fallback(as_instance(owner), meta)
        if package_of(meta) not in _PLAIN_METACLASSES:
            doubts.append(declared or (POSSIBLE if is_subclassed else _made_up(meta)))
    hooks = (vars(base).get("__init_subclass__") for base in cls.__mro__ if not is_standard(package_of(base)))
    if is_subclassed and any(_sets_any_name(hook) for hook in hooks):
        return POSSIBLE
    return max(doubts, key=_DOUBT.index)


@cache
def _named_in(cls: type) -> frozenset[str]:
    """What its docstring lists, and if it sets attributes by name, the names that it spells."""
    functions = functions_of(cls)
    spelled = [
        each
        for function in functions
        if "setattr" in function.__code__.co_names
        for each in function.__code__.co_consts
    ]
    words = [word for each in spelled for word in (each if type(each) is tuple else [each]) if type(word) is str]
    return frozenset([*re.findall(r"^ *(?::\w+ )?(\w+)(?: \(.*\))? ?:", text_of(cls), re.MULTILINE), *words])


def _fallback(owner: Type, cls: type) -> str:
    """What names an instance may have besides those that this class spells."""
    return library_of(package_of(cls)).fallback(owner, cls) or _made_up(cls)


@cache
def _made_up(cls: type) -> str:
    own = vars(cls)
    hooks = [own.get("__getattr__"), innermost_function(own.get("__getattribute__"))]
    if any(hook is not None and _may_return(hook) for hook in hooks):
        return POSSIBLE
    found = class_definition(cls) if is_standard(package_of(cls)) else None
    if found and {"__getattr__", "__getattribute__"} & class_names(found[1]).keys() and cls is not type:
        return POSSIBLE
    setters = [own.get(name) for name in ("__init__", "__new__", "__post_init__")]
    helpers = [
        own.get(name) for each in filter(None, map(innermost_function, setters)) for name in each.__code__.co_names
    ]
    if any(map(_sets_any_name, [*setters, *helpers])):
        return POSSIBLE
    # Compiled code sets attributes unseen.
    is_compiled = cls.__dictoffset__ and not is_standard(package_of(cls)) and not functions_of(cls)
    return DATA if is_compiled and any(map(callable, own.values())) and not class_definition(cls) else ABSENT


def _may_return(hook: Any) -> bool:
    """A `__getattr__` that only explains a removal has no name to offer."""
    function = innermost_function(hook)
    found = function and function_definition(function)
    if not found:
        return True
    values = [each.value for each in own_nodes(found[1]) if isinstance(each, ast.Return) and each.value]
    return not all(isinstance(each, ast.Call) and _DEFERS_TO_BASE.search(ast.unparse(each)) for each in values)


def _sets_any_name(value: Any) -> bool:
    function = innermost_function(value)
    if not function or {"setattr", "__setattr__", "__dict__", "vars"}.isdisjoint(function.__code__.co_names):
        return False
    found = function_definition(function)
    if not found:
        return True
    pattern = r"(?:setattr|__setattr__)\((?:self|cls|obj)\w*, [^'\"]|(?:__dict__|vars\(\w+\))(?:\.update\(| = |\[[^'\"].*\] = )"
    return bool(re.search(pattern, ast.unparse(found[1])))


def _unloaded_subclass_has(cls: type, name: str, packages: Iterable[str]) -> bool:
    """By their source, so that it does not matter which modules happen to be loaded."""
    pending, seen = [cls.__name__] * (cls.__module__ != "builtins"), {cls.__name__}
    while pending:
        base = pending.pop()
        for module, child in (each for package in packages for each in mentions(package).subclasses.get(base, ())):
            found = find_qualified(module, child, False) if name in module_text(module) else None
            if found and name in _names_of(found) and _may_descend(found, cls):
                return True
            if child not in seen:
                seen.add(child)
                pending.append(child)
    return False


def _names_of(definition: Definition) -> set[str]:
    nodes = [each for each in definition.nodes if isinstance(each, ast.ClassDef)]
    return {
        name.rpartition(".")[2]
        for node in nodes
        for name in (*class_names(node), *assignments(node))
        if "." in name or name in class_names(node)
    }


def _may_descend(definition: Definition | None, cls: type, depth: int = 0) -> bool:
    """Many classes share a name, such as `Base` or `Choice`."""
    node, wanted = definition.nodes[0] if definition and definition.nodes else None, class_definition(cls, False)
    if not definition or not wanted or not isinstance(node, ast.ClassDef) or node is wanted[1] or depth > 10:
        return not definition or not wanted or definition.source.name not in ("typing", "builtins")
    bases = (definition_of(subscripted(each)[0], definition.source) for each in node.bases)
    return any(_may_descend(each, cls, depth + 1) for each in bases)


def real_names(owner: Type) -> list[str]:
    """To suggest in place of one that is absent."""
    value = load(owner.path)
    names = [
        *library_for(owner).names(owner),
        *(vars(value) if owner.kind == "object" and hasattr(value, "__dict__") else ()),
    ]
    cls = named_class(owner) or class_of(owner) or object
    if issubclass(cls, ModuleType):
        names += [*dir(value), *getattr(value, "__all__", ()), *submodules(value)]
    else:
        names += [name for base in cls.__mro__ for name in (*vars(base), *own_attributes(base))]
    return sorted({name for name in names if isinstance(name, str) and not name.startswith("_")})


def submodules(module: ModuleType) -> list[str]:
    return [each.name for each in pkgutil.iter_modules(getattr(module, "__path__", []))]
