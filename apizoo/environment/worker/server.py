"""Answering questions, one line of JSON each."""

from __future__ import annotations

import gc
import json
import os
import sys
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from . import absence, importing, inference, keywords, operations, signatures, sources, versions
from .docstrings import summary
from .importing import ImportFailedError
from .objects import innermost_function, is_a, load
from .types import Type, Types, read_arguments, read_type, read_types


def _module(name: str) -> Any:
    """Its type, or why there is none."""
    if importing.import_module(name) is not None:
        return (Type("object", name),)
    parent = name.rpartition(".")[0]
    return "not_installed" if not parent or _is_shared(parent) else "absent"


def _is_shared(name: str) -> bool:
    """Whether it is a namespace package, whose parts are installed one by one."""
    module = importing.import_module(name)
    if module is None:
        return True
    return hasattr(module, "__path__") and (not getattr(module, "__file__", None) or "extend_path" in vars(module))


def _member_with(owner: Type, name: str, imports: list[str]) -> Any:
    """Once the program's imports have run, which may add it."""
    absence.with_imports(imports)
    return inference.find_member(owner, name)


def _suggested(owner: Type, name: str) -> Any:
    """Its type, unless that would take an import, which a hint is not worth."""
    value = load(owner.path)
    return None if is_a(value, ModuleType) and name in absence.submodules(value) else inference.member(owner, name)


def _signatures(callee: Type) -> Any:
    if not callable(inference.function_of(inference.as_function(callee))) and callee.kind != "method":
        return None
    return {"ids": signatures.ids(callee), "options": [*map(signatures.parameters, signatures.overriding(callee))]}


def _summary(callee: Type) -> str:
    value = inference.function_of(callee)
    return summary(value if is_a(value, type) else innermost_function(value) or value)


def _value(callee: Type, parameter: str, value: str) -> Any:
    """The real choices, if `value` is certainly none of them."""
    options = [signatures.choices(each, parameter) for each in signatures.overriding(callee)]
    # Some libraries take any letter case, or the start of a name.
    is_absent = all(each and not any(str(one).lower().startswith(value.lower()) for one in each) for each in options)
    return options[0] if is_absent and not signatures.is_spelled(callee, value) else None


def _listing(package: str) -> Any:
    from .listing import Listing

    return Listing(package, lambda count: _send({"listed": count})).read()


def _same(value: Any) -> Any:
    return value


def _optional_types(rows: Any) -> Types | None:
    return None if rows is None else read_types(rows)


# Each question's function, and how its first arguments are read.
_QUESTIONS: dict[str, tuple[Callable[..., Any], tuple[Callable[[Any], Any], ...]]] = {
    "versions": (versions.describe, ()),
    "version": (versions.of_package, ()),
    "is_installed": (lambda name: bool(sources.locations(name.partition(".")[0])), ()),
    "module": (_module, ()),
    "is_shared": (_is_shared, ()),
    "suggested": (_suggested, (read_type,)),
    "has_choices": (lambda callee, parameter: bool(signatures.choices(callee, parameter)), (read_type,)),
    "instance": (operations.instance_named, (read_type, lambda rows: tuple(map(read_types, rows)))),
    "data": (lambda owner: inference.library_for(owner).data(owner), (read_type,)),
    "member": (inference.member, (read_type,)),
    "member_with": (_member_with, (read_type,)),
    "absence": (absence.absence, (read_type,)),
    "names": (absence.real_names, (read_type,)),
    "signatures": (_signatures, (read_type,)),
    "summary": (_summary, (read_type,)),
    "keyword": (keywords.keyword, (read_type,)),
    "value": (_value, (read_type,)),
    "result": (inference.result, (read_type, read_arguments)),
    "item": (operations.item, (read_type, read_types)),
    "element": (operations.element, (read_type,)),
    "entered": (operations.entered, (read_type,)),
    "awaited": (operations.awaited, (read_type,)),
    "operation": (operations.operation, (_same, read_types, _optional_types)),
    "callback": (operations.callback, (read_type, read_arguments)),
    "listing": (_listing, ()),
}

_requests, _replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")


def _send(message: dict[str, Any]) -> None:
    _replies.write(json.dumps(message).encode() + b"\n")
    _replies.flush()


def _answer(question: str, *given: Any) -> dict[str, Any]:
    function, readers = _QUESTIONS[question]
    try:
        answer = function(*(read(each) for read, each in zip(readers, given)), *given[len(readers) :])
    except ImportFailedError as error:
        return {"failed": str(error)}
    except BaseException:  # a library's objects can do anything when they are looked at
        return {"error": traceback.format_exc()}
    return {"answer": answer, "keep": not versions.has_loaded_unversioned()}


def serve() -> None:
    # What a library prints or reads must not touch the two channels.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)
    settings = json.loads(_requests.readline())
    sys.path[:] = settings["search_path"] or [each for each in sys.path if each]
    sys.argv[:] = [""]
    warnings.simplefilter("ignore")
    gc.set_threshold(200_000, 50, 50)
    sources.typeshed = Path(settings["typeshed"])
    importing.failures.update(settings["failures"])
    importing.announce = lambda name: _send({"importing": name})
    importing.protect(frozenset(settings["judged_files"]))
    for line in _requests:
        _send(_answer(*json.loads(line)))
    os._exit(0)  # libraries' threads and exit handlers are not waited for
