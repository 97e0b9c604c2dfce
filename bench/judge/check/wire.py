"""From the text of a URL or a form to the values that it stands for, under OpenAPI's styles."""

import json
import re
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

from apizoo.model import Shape
from apizoo.reading.expressions import HOLE, OPAQUE, Call, Name, Value, dotted
from apizoo.reading.values import is_known
from bench.judge.check.spellings import unquoted

_NUMBER = re.compile(r"-?\d{1,30}(?P<fraction>(?:\.\d{1,30})?(?:[eE][-+]?\d{1,2})?)")
_BRACKETED = re.compile(r"([^\[\]]+)((?:\[[^\[\]]*\]){1,20})")
_INDEX = re.compile(rf"\d{{1,6}}|{HOLE}")
_DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t", "unknown": ",|"}


class DeclaredValue:
    """What a value may be under any of these schemas, whose references are resolved."""

    def __init__(self, *schemas: dict[str, Any]) -> None:
        found, pending = {}, [*schemas]
        while pending:
            if id(part := pending.pop()) not in found:
                found[id(part)] = part
                pending += [each for key in ("allOf", "anyOf", "oneOf") for each in part.get(key, ())]
                pending += [part[key] for key in ("then", "else") if key in part]
        self._parts = [*found.values()]

    @classmethod
    def of(cls, shape: Shape | None) -> "DeclaredValue":
        return cls(_schema(shape))

    @cached_property
    def types(self) -> set[str]:
        implied = {"properties": "object", "items": "array"}
        return {name for part in self._parts for name in part.get("type") or map(implied.get, part) if name} - {"null"}

    @property
    def choices(self) -> list[Any]:
        return [choice for part in self._parts for choice in part.get("enum", ())]

    @property
    def names(self) -> set[str]:
        return {name for part in self._parts for name in part.get("properties", ())}

    @cached_property
    def item(self) -> "DeclaredValue":
        return DeclaredValue(
            *(each for part in self._parts for each in (part.get("items", {}), *part.get("prefixItems", ())))
        )

    def field(self, name: str) -> "DeclaredValue":
        own = [part["properties"][name] for part in self._parts if name in part.get("properties", ())]
        return DeclaredValue(*own or (part.get("additionalProperties", {}) for part in self._parts))


def _schema(shape: Shape | None) -> dict[str, Any]:
    if shape is None:
        return {}
    fields = {field.name: _schema(field.shape) for field in shape.fields}
    keywords = {"type": shape.types, "enum": shape.choices, "items": _schema(shape.items), "properties": fields}
    return {key: value for key, value in keywords.items() if value}


class Bracketed(dict[str, Value]):
    """The fields or items that keys such as `filter[port]` and `ids[0]` spell."""


def nested(fields: dict[str, Value], declared: Collection[str]) -> dict[str, Value]:
    """`filter[port]` is a field of `filter`, unless a name with those brackets is declared; and the other way round."""
    flat = {_without_indexes(name): name for name in declared if "[" in name}
    flat_roots = {name.partition("[")[0] for name in flat} - {*declared}
    result: dict[str, Value] = {}
    pending = [*fields.items()][::-1]
    while pending:
        name, value = pending.pop()
        key = _BRACKETED.fullmatch(name)
        root = key[1] if key else name
        if name in declared:
            result[name] = value
        elif same := flat.get(_without_indexes(name)) or flat.get(f"{name}[]"):
            result[same] = [*_listed(result[same]), *_listed(value)] if same in result else value
        elif isinstance(value, dict) and value and any(each.startswith(f"{name}[") for each in flat.values()):
            pending += [(f"{name}[{inner}]", item) for inner, item in value.items()][::-1]
        elif key and root not in flat_roots:
            _insert(result, [root, *key[2][1:-1].split("][")], value)
        else:
            result[name] = value
    return result


def _without_indexes(name: str) -> str:
    return re.sub(rf"\[(?:{_INDEX.pattern})\]", "[]", name)


def _listed(value: Value) -> list[Value]:
    return value if isinstance(value, list) else [value]


def _insert(owner: dict[str, Value], steps: list[str], value: Value) -> None:
    step, *rest = steps
    if rest == [""] and not is_known(value):  # a variable may hold all the items
        owner[step] = value
    elif not step:
        for index, item in enumerate(_listed(value)):
            _insert(owner, [str(index), *(later or "0" for later in rest)], item)  # a repeated key has one value each
    elif not rest:
        owner[step] = value
    else:
        if not isinstance(inner := owner.get(step), Bracketed):
            inner = owner[step] = Bracketed()
        _insert(inner, rest, value)


class TextReader:
    """A URL or a form carries only text, so `5` and `'5'` are one value: the one of the declared type."""

    def __init__(self, style: str = "", *, takes_json: bool = False) -> None:
        """With `takes_json`, an array or an object may be written as JSON, as a form's parts are."""
        self._style, self._takes_json = style, takes_json or style == "unknown"
        self.unknown: list[str] = []  # bracketed names on a value that has no fields

    def read(self, name: str, value: Value, declared: DeclaredValue) -> Value:
        if isinstance(value, Bracketed):
            return self._bracketed(name, value, declared)
        may_be_json = self._style == "json" or (self._takes_json and declared.types & {"array", "object"})
        if may_be_json and (parsed := from_json(value, takes_scalars=self._style == "json")) is not value:
            return parsed
        if self._style == "json":
            return value
        if isinstance(value, dict):
            return {key: self.read(f"{name}[{key}]", item, declared.field(str(key))) for key, item in value.items()}
        if isinstance(value, list):
            is_repeated_once = len(value) == 1 and declared.types and "array" not in declared.types
            items = [self.read(name, item, declared if is_repeated_once else declared.item) for item in value]
            return items[0] if is_repeated_once else items
        if not isinstance(value, str | int | float):
            return value
        text = _as_text(value)
        scalar = _scalar(text, declared)
        if not declared.types or _is_scalar_of(scalar, declared):
            return scalar
        pieces = re.split(f"[{re.escape(_DELIMITERS.get(self._style, ','))}]", text)
        if "array" in declared.types:
            return [_scalar(piece, declared.item) for piece in pieces]
        if "object" in declared.types and self._style == "unknown":
            return Name("object", "variable")
        if "object" in declared.types and (pairs := _pairs(pieces)):
            return {key: _scalar(item, declared.field(key)) for key, item in pairs}
        return scalar

    def _bracketed(self, name: str, value: Bracketed, declared: DeclaredValue) -> Value:
        types, are_items = declared.types, all(map(_INDEX.fullmatch, value))
        if are_items and ("array" in types or "object" not in types):
            keys = sorted(value, key=lambda key: (len(key), key))
            if types and "array" not in types:
                return self.read(name, [value[key] for key in keys], declared)
            return [self.read(f"{name}[{key}]", value[key], declared.item) for key in keys]
        if types == {"array"} and {*value} <= declared.item.names:  # an item's real fields, without an index
            return {key: self.read(f"{name}[{key}]", item, declared.item.field(key)) for key, item in value.items()}
        if types and "object" not in types:
            self.unknown += [f"{name}[{key}]" for key in value if not _INDEX.fullmatch(key)]
            return Name(name, "variable")
        return {
            OPAQUE if HOLE in key else key: self.read(f"{name}[{key}]", item, declared.field(key))
            for key, item in value.items()
        }


def _as_text(value: str | int | float) -> str:
    if isinstance(value, int) and value.bit_length() > 1000:  # str refuses far larger ones
        return hex(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _scalar(text: str, declared: DeclaredValue) -> Value:
    types = declared.types
    for choice in declared.choices:
        if isinstance(choice, str | int | float) and text == _as_text(choice):
            return unquoted(choice, Shape(tuple(types)))
    if text.lower() in ("true", "false") and ("boolean" in types or "string" not in types):
        return text.lower() == "true"
    if text in ("0", "1") and types == {"boolean"}:
        return text == "1"
    if (number := _NUMBER.fullmatch(text)) and ("string" not in types or types & {"integer", "number"}):
        return float(text) if number["fraction"] else int(text)
    return text


def _is_scalar_of(value: Value, declared: DeclaredValue) -> bool:
    """Where a value may be one or many, whether it is one."""
    if isinstance(value, str):
        return "string" in declared.types and (value in declared.choices or not declared.choices)
    return bool(declared.types & ({"boolean"} if isinstance(value, bool) else {"integer", "number"}))


def _pairs(pieces: list[str]) -> Iterable[tuple[str, str]]:
    """An object is written `a=1,b=2`, or `a,1,b,2`."""
    if all("=" in piece for piece in pieces):
        return [piece.partition("=")[::2] for piece in pieces]
    return [] if len(pieces) % 2 else [*zip(pieces[::2], pieces[1::2], strict=True)]


def without_prefix(text: str, name: str, style: str, *, is_scalar: bool) -> str | None:
    """A path's value as the default style writes it: `.1.2` and `;id=1;id=2` are `1,2`. None without its mark."""
    if style == "label":
        return None if not text.startswith(".") else text[1:] if is_scalar else text[1:].replace(".", ",")
    if style == "matrix":
        if not text.startswith(f";{name}=" if is_scalar else ";"):
            return None
        return ",".join(piece.removeprefix(f"{name}=") for piece in text[1:].split(";"))
    return text


def is_json_text(value: Value) -> bool:
    """Whether it is a call that writes its first argument as JSON."""
    return isinstance(value, Call) and value.name.endswith(("dumps", "stringify")) and bool(value.args)


def as_json_text(value: Value) -> Call:
    return Call(dotted("json.dumps"), (value,))


def from_json(value: Value, *, takes_scalars: bool = False) -> Value:
    """What JSON text holds. Any other value is returned as it is."""
    if isinstance(value, Call) and is_json_text(value):
        return value.args[0]
    if isinstance(value, str) and (takes_scalars or value.lstrip()[:1] in ("[", "{")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value
