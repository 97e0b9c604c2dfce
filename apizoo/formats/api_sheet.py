"""A CSV or Excel sheet of APIs: one row for each API, or one for each parameter."""

import re
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from apizoo.formats.entries import CatalogBuilder, WrittenApi
from apizoo.formats.sheet_values import NO, YES, AmbiguousError, read_choices, read_default, with_decimal_points
from apizoo.formats.written_calls import read_parameters, shape_of
from apizoo.io.files import warn_once
from apizoo.io.records import FileRecord, read_records
from apizoo.model import Catalog, Location, Note, Parameter, Shape
from apizoo.reading.http import HTTP_METHODS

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
_NO_NAME = "the row names no function or path"
_NOTHING = ("", "-", "\u2013", "\u2014", "n/a", "none", "(none)")


def read_api_sheet(path: Path) -> Catalog:
    builder = CatalogBuilder(signatures=True)
    entries: list[WrittenApi] = []
    by_call: dict[str, WrittenApi] = {}
    call_above = path_above = ""
    for record in read_records(
        path, (*_NAME[::-1], *_CALL, *_PATH, *_METHOD, *_DESCRIPTION, *_PARAMETERS, *_PARAMETER)
    ):
        try:
            call, parameter, listed = _call(record, path_above), _parameter(record), _listed(record)
        except AmbiguousError as error:
            raise record.error(str(error)) from None
        # Merged cells leave the name blank below its first row.
        if not (call := call or (call_above if parameter else "")):
            builder.notes.append(Note("skipped", f"line {record.line}", _NO_NAME))
            continue
        call_above, path_above = call, _text(record, *_PATH) or path_above
        has_a_row_a_parameter = not listed and not record.fields.keys().isdisjoint(_PARAMETER)
        if call not in by_call or not (parameter or has_a_row_a_parameter):
            by_call[call] = WrittenApi(f"line {record.line}", call, parameters=listed)
            entries.append(by_call[call])
        _add_row(by_call[call], record, parameter)
    for entry in entries:
        builder.add(entry)
    if skipped := [note for note in builder.notes if note.action == "skipped" and note.detail != _NO_NAME]:
        # A call to what such a row meant would count as invented.
        warn_once(f"{len(skipped)} row(s) are not read, as {skipped[0].row}: {skipped[0].detail}", path)
    return builder.build(path.stem, f"the {path.stem} API")


def _add_row(entry: WrittenApi, record: FileRecord, parameter: Parameter | None) -> None:
    entry.description = entry.description or _text(record, *_DESCRIPTION)
    entry.title = entry.title or (_text(record, *_NAME) if _text(record, *_PATH) else "")
    entry.domain = entry.domain or _text(record, *_DOMAIN)
    entry.parameters += [parameter] if parameter else []
    entry.questions += [line.strip() for line in _text(record, *_QUESTION).splitlines() if line.strip()]


def _text(record: FileRecord, *names: str) -> str:
    value = record.first(*names)
    text = "" if value is None else str(value).strip().replace("\r\n", "\n")
    return text.translate(str.maketrans("\u2018\u2019\u201c\u201d\u00a0", "''\"\" "))


def _keyword(record: FileRecord, *names: str) -> str:
    """A cell that holds one of a few words, however it was typed."""
    return normalize("NFKC", _text(record, *names)).rstrip(".").lower()


def _call(record: FileRecord, path_above: str) -> str:
    call, path, method = _text(record, *_CALL), _text(record, *_PATH), _text(record, *_METHOD)
    name, module = _text(record, *_NAME), _text(record, "module", "namespace", "package")
    verb = _keyword(record, *_METHOD).upper()
    if not (path or call) and verb in HTTP_METHODS:  # one merged cell for a path's methods
        path = path_above
    if path or call.startswith("/"):
        return f"{verb} {path or call}".strip()
    call = with_decimal_points(call)
    if call and not call.startswith("("):
        return call
    return ".".join(filter(None, [module if name or method else "", name or method])) + call


def _listed(record: FileRecord) -> list[Parameter]:
    def read(*names: str) -> tuple[Parameter, ...]:
        text = with_decimal_points(_text(record, *names))
        return (
            ()
            if text.lower() in _NOTHING
            else read_parameters(re.sub(r"""('[^']*'|"[^"]*")|[;\n|]""", lambda m: m.group(1) or ",", text))
        )

    listed = [*read(*_PARAMETERS), *(replace(each, required=False) for each in read(*_OPTIONAL))]
    if not record.first(*_PARAMETER) and (required := {each.name for each in read("required")}):
        listed = [replace(each, required=each.name in required) for each in listed]
    return listed


def _parameter(record: FileRecord) -> Parameter | None:
    name = _text(record, *_PARAMETER)
    if name.lower() in _NOTHING:
        return None
    shape = shape_of(_keyword(record, "type", "data_type", "parameter_type"))
    if choices := read_choices(_text(record, "choices", "enum", "allowed_values", "values"), shape):
        shape = Shape(shape.types if shape else (), choices)
    default = read_default(_text(record, "default", "default_value"), shape)
    required = _keyword(record, "required", "mandatory")
    if required not in (*YES, *NO):
        raise record.error(f"'required' must be yes or no, not '{required}'")
    return Parameter(
        name,
        required=required in YES if {"required", "mandatory"} & record.fields.keys() else not default,
        default=default,
        shape=shape,
        description=_text(record, "parameter_description", "argument_description"),
        location=_LOCATIONS.get(_keyword(record, "in", "location"), ""),
    )
