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

from . import callables, importing, inference, mentions, naming, notices, operations, sources, versions
from .absence import absence
from .choices import has_choices, refusal
from .docstrings import summary
from .keywords import keyword
from .listing import Listing
from .objects import MISSING, class_of, in_class, is_a, load
from .signatures import parameters
from .types import Type, read_arguments, read_type, read_types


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
    importing.import_all(imports)
    return inference.find_member(owner, name)


def _is_of_a_subclass(owner: Type, name: str) -> bool:
    has_it = in_class(class_of(owner) or object, name) is not MISSING
    return (
        not has_it
        and inference.member(owner._replace(kind="exact"), name) is None
        and inference.member(owner, name) is not None
    )


def _suggested(owner: Type, name: str) -> Any:
    """Its type, unless that would take an import, which a hint is not worth."""
    value = load(owner.path)
    return None if is_a(value, ModuleType) and name in naming.submodules(value) else inference.member(owner, name)


def _signatures(callee: Type) -> Any:
    if callee.kind != "method" and not callable(callables.function_of(callables.as_function(callee))):
        return None
    return {"ids": naming.ids(callee), "options": [*map(parameters, callables.overriding(callee))]}


# Each question's function, and how its first arguments are read from JSON.
_QUESTIONS: dict[str, tuple[Callable[..., Any], tuple[Callable[[Any], Any], ...]]] = {
    "versions": (versions.describe, ()),
    "version": (versions.of_package, ()),
    "is_installed": (lambda name: bool(sources.locations(name.partition(".")[0])), ()),
    "listing": (lambda package: Listing(package, lambda count: _send({"listed": count})).read(), ()),
    "call_counts": (mentions.call_counts, ()),
    "module": (_module, ()),
    "is_shared": (_is_shared, ()),
    "member": (inference.member, (read_type,)),
    "member_with": (_member_with, (read_type,)),
    "is_of_a_subclass": (_is_of_a_subclass, (read_type,)),
    "absence": (absence, (read_type,)),
    "names": (naming.advertised_names, (read_type,)),
    "suggested": (_suggested, (read_type,)),
    "data": (lambda owner: callables.library_for(owner).data(owner), (read_type,)),
    "when_read": (inference.when_read, (read_types,)),
    "signatures": (_signatures, (read_type,)),
    "summary": (lambda callee: summary(callables.function_of(callee)), (read_type,)),
    "keyword": (keyword, (read_type,)),
    "has_choices": (has_choices, (read_type,)),
    "refusal": (refusal, (read_type,)),
    "has": (notices.has, ()),
    "attributes": (notices.attributes, ()),
    "deprecations": (notices.deprecations, ()),
    "deprecation": (notices.deprecation, ()),
    "removal": (notices.removal, ()),
    "result": (inference.result, (read_type, read_arguments)),
    "callback": (operations.callback, (read_type, read_arguments)),
    "instance": (operations.instance_named, (read_type, lambda rows: tuple(map(read_types, rows)))),
    "item": (operations.item, (read_type, read_types)),
    "element": (operations.element, (read_type,)),
    "entered": (operations.entered, (read_type,)),
    "awaited": (operations.awaited, (read_type,)),
    "operation": (operations.operation, (str, read_types, read_types)),
}

_requests, _replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")


def _send(message: dict[str, Any]) -> None:
    _replies.write(json.dumps(message).encode() + b"\n")
    _replies.flush()


def _answer(question: str, *given: Any) -> dict[str, Any]:
    function, readers = _QUESTIONS[question]
    try:
        answer = function(*(read(each) for read, each in zip(readers, given)), *given[len(readers) :])
    except importing.ImportFailedError as error:
        return {"failed": str(error)}
    except BaseException:  # a library's objects can do anything when they are looked at
        return {"error": traceback.format_exc()}
    return {"answer": answer, "keep": not versions.has_loaded_unversioned()}


def serve() -> None:
    # What a library prints or reads must not touch the two channels.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)
    if hasattr(os, "register_at_fork"):  # a library's child process must neither answer nor keep the channels open
        os.register_at_fork(after_in_child=lambda: [os.dup2(nowhere, each.fileno()) for each in (_requests, _replies)])
    settings = json.loads(_requests.readline())
    sys.path[:] = settings["search_path"] or [each for each in sys.path if each]
    sys.argv[:] = [""]
    warnings.simplefilter("ignore")
    gc.set_threshold(200_000, 50, 50)  # what is imported and parsed lives to the end
    sources.typeshed = Path(settings["typeshed"])
    importing.failures.update(settings["failures"])
    importing.announce = lambda name: _send({"importing": name})
    importing.protect(frozenset(settings["judged_files"]))
    for line in _requests:
        _send(_answer(*json.loads(line)))
    os._exit(0)  # libraries' threads and exit handlers are not waited for
