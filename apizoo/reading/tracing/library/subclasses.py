"""What a program's own class inherits from one of Python's HTTP clients."""

from apizoo.reading.evaluation import tree
from apizoo.reading.evaluation.objects import (
    ABSENT,
    UNKNOWN,
    Arguments,
    Closure,
    Method,
    Object,
    Record,
    UnknownValue,
    is_a,
    lineage,
)
from apizoo.reading.tracing.calls import Caller
from apizoo.reading.tracing.library import clients
from apizoo.reading.tracing.library.client_table import CLASSES, VERBS

_CLIENT = "<client>"


def inherits(owner: Object, name: object) -> bool:
    record = is_a(owner, "instance", "super")
    return record is not None and name in (*VERBS, "request", tree.CONSTRUCTOR) and bool(_client_class(record))


def call_inherited(name: str, caller: Caller, owner: Object, arguments: Arguments) -> Object:
    assert isinstance(owner, Record)
    instance, construct = owner.entries.get("<self>", owner), clients.FUNCTIONS[_client_class(owner)]
    if not isinstance(instance, Record):
        return UNKNOWN
    if name == tree.CONSTRUCTOR:
        instance.set(_CLIENT, construct(caller, ABSENT, arguments))
        return ABSENT
    # Each verb goes through `request`, which is what such a class overrides.
    if name in VERBS and (own := _own_request(instance)):
        given = Arguments([name.upper(), *arguments.positional[:1]], arguments.keywords, len(arguments.positional) != 1)
        return caller.call(Method(instance, own), given)
    client = instance.entries.get(_CLIENT) or construct(caller, ABSENT, Arguments())
    send = clients.METHODS.get((client.kind, name)) if isinstance(client, Record) else None
    return send(caller, client, arguments) if send else UNKNOWN


def _client_class(owner: Record) -> str:
    return next((each.path for each in lineage(owner) if isinstance(each, UnknownValue) and each.path in CLASSES), "")


def _own_request(instance: Record) -> Closure | None:
    members = (each.entries.get("request") for each in lineage(instance) if isinstance(each, Record))
    return next((each for each in members if isinstance(each, Closure)), None)
