"""A CSV or Excel sheet of APIs: one row for each API, or one for each parameter."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from apizoo.formats.entries import CatalogBuilder, Entry
from apizoo.formats.written_calls import in_python, read_parameters, shape_of
from apizoo.io.records import Record, read_records
from apizoo.model import Catalog, Location, Note, Parameter, Shape
from apizoo.reading.python.program import read_value
from apizoo.reading.values import is_known

_CALL = ("signature", "api_call", "call", "usage", "syntax", "function_signature")
_PATH = ("path", "endpoint", "url", "route", "uri")
_NAME = ("function", "function_name", "api", "api_name", "tool", "tool_name", "callee", "operation", "name")
_METHOD = ("method", "http_method", "verb", "method_name")
_DESCRIPTION = ("description", "summary", "functionality", "purpose", "documentation", "doc", "docs", "notes")
_PARAMETERS = ("parameters", "params", "arguments", "args", "api_arguments", "required_parameters", "inputs")
_OPTIONAL = ("optional_parameters", "optional_params", "optional_arguments")
_PARAMETER = ("parameter", "param", "argument", "parameter_name", "param_name", "argument_name", "field")
_QUESTION = ("question", "questions", "example_question", "task")
_DOMAIN = ("domain", "category", "group", "tag", "section")
_LOCATIONS: dict[str, Location] = {"path": "path", "query": "query", "body": "body", "header": "header"}
_YES = ("yes", "y", "true", "1", "1.0", "x", "required", "mandatory", "ja", "oui", "wahr", "vrai", "✓")
_NO = ("", "no", "n", "false", "0", "0.0", "-", "optional", "nein", "non", "falsch", "faux")
_NOTHING = ("", "-", "\u2013", "\u2014", "n/a", "none", "(none)")


def read_api_sheet(path: Path) -> Catalog:
    builder = CatalogBuilder(signatures=True)
    entries: list[Entry] = []
    for record in read_records(
        path, (*_NAME[::-1], *_CALL, *_PATH, *_METHOD, *_DESCRIPTION, *_PARAMETERS, *_PARAMETER)
    ):
        call, parameter = _call(record), _parameter(record)
        # Merged cells leave the name blank below its first row.
        continues = bool(parameter and entries and call in ("", entries[-1].call))
        if not call and not continues:
            builder.notes.append(Note("skipped", f"line {record.line}", "the row names no function or path"))
            continue
        if not continues:
            about = _text(record, *_DESCRIPTION)
            title = _text(record, *_NAME) if _text(record, *_PATH) else ""
            entries.append(Entry(f"line {record.line}", call, about, title, _text(record, *_DOMAIN), _listed(record)))
        entries[-1].parameters += [parameter] if parameter else []
        entries[-1].questions += [line.strip() for line in _text(record, *_QUESTION).splitlines() if line.strip()]
    for entry in entries:
        builder.add(entry)
    return builder.build(path.stem, f"the {path.stem} API")


def _text(record: Record, *names: str) -> str:
    value = record.first(*names)
    text = "" if value is None else str(value).strip()
    return text.translate(str.maketrans("\u2018\u2019\u201c\u201d\u00a0", "''\"\" "))


def _call(record: Record) -> str:
    call, path, method = _text(record, *_CALL), _text(record, *_PATH), _text(record, *_METHOD)
    name, module = _text(record, *_NAME), _text(record, "module", "namespace", "package")
    if path or call.startswith("/"):
        return f"{method} {path or call}".strip()
    if call and not call.startswith("("):
        return call
    return ".".join(filter(None, [module if name or method else "", name or method])) + call


def _listed(record: Record) -> list[Parameter]:
    def read(*names: str) -> tuple[Parameter, ...]:
        text = _text(record, *names)
        return (
            ()
            if text.lower() in _NOTHING
            else read_parameters(re.sub(r"""('[^']*'|"[^"]*")|[;\n|]""", lambda m: m.group(1) or ",", text))
        )

    listed = [*read(*_PARAMETERS), *(replace(each, required=False) for each in read(*_OPTIONAL))]
    if not record.first(*_PARAMETER) and (required := {each.name for each in read("required")}):
        listed = [replace(each, required=each.name in required) for each in listed]
    return listed


def _parameter(record: Record) -> Parameter | None:
    name = _text(record, *_PARAMETER)
    if name.lower() in _NOTHING:
        return None
    shape = shape_of(_text(record, "type", "data_type", "parameter_type"))
    choices = [
        each.strip() for each in re.split(r"[,;|\n]", _text(record, "choices", "enum", "allowed_values", "values"))
    ]
    if any(choices):
        shape = Shape(shape.types if shape else (), tuple(_value(each, shape) for each in choices if each))
    default, required = _text(record, "default", "default_value"), _text(record, "required", "mandatory").lower()
    if required not in (*_YES, *_NO):
        raise record.error(f"'required' must be yes or no, not '{required}'")
    return Parameter(
        name,
        required=required in _YES if {"required", "mandatory"} & record.fields.keys() else not default,
        default=repr(_value(default, shape)) if default else None,
        shape=shape,
        description=_text(record, "parameter_description", "argument_description"),
        location=_LOCATIONS.get(_text(record, "in", "location").lower(), ""),
    )


def _value(text: str, shape: Shape | None) -> Any:
    types = shape.types if shape else ()
    if "string" in types:
        return text.strip("'\"")
    if "number" in types and re.fullmatch(r"-?\d+,(?!\d{3}$)\d+", text):  # a decimal comma
        text = text.replace(",", ".")
    value = read_value(in_python(text))
    return value if is_known(value) and isinstance(value, str | int | float | list | None) else text
