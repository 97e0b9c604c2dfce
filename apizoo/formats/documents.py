"""A file's content as data: JSON, JSON Lines, or YAML."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from apizoo.errors import InputError
from apizoo.formats.loose_json import repair_json
from apizoo.io.files import json_error, read_text
from apizoo.model import Note

_JSON_LINES = re.compile(r"\s*\{[^\n]*\}[ \t]*\n\s*\ufeff?\{")
_YAML_KEY = re.compile(
    r"""^(?:- +)?['"]?(?:openapi|swagger|tools|functions|name|type|api_call)['"]? *:""", re.MULTILINE
)


@dataclass
class Document:
    content: Any
    repairs: list[Note] = field(default_factory=list)


def read_document(path: Path) -> Document | None:
    """None for a text that is neither JSON nor a catalog's YAML, and so may be a sheet."""
    text = read_text(path)
    suffix = path.suffix.lower()
    if _JSON_LINES.match(text):
        from apizoo.io.records import read_records

        return Document([record.fields for record in read_records(path)])
    if text.lstrip()[0] in "[{" and suffix not in (".yaml", ".yml", ".csv"):
        return _read_json(text, path)
    if suffix in (".yaml", ".yml") or (suffix not in (".csv", ".tsv") and _YAML_KEY.search(text)):
        from apizoo.formats.safe_yaml import parse_yaml

        return Document(parse_yaml(text, path))
    return _read_json(text, path) if suffix in (".json", ".jsonl") else None


def _read_json(text: str, path: Path) -> Document:
    try:
        return Document(json.loads(text))
    except (ValueError, RecursionError) as error:
        failure = json_error(error, path)
    repaired, repairs = repair_json(text)
    try:
        return Document(json.loads(repaired), [Note("repaired", f"line {line}", what) for line, what in repairs])
    except (ValueError, RecursionError) as error:
        raise (json_error(error, path) if repairs else failure) from None


def not_a_catalog(path: Path) -> InputError:
    formats = "OpenAPI, Postman, a list of tools, APIZoo, APIBench, a sheet of APIs, or a stored catalog"
    return InputError(f"not a catalog: expected {formats}", path)
