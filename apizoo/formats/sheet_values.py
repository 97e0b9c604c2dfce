"""Defaults and choices as people write them in a sheet's cells."""

import re
from typing import Any

from apizoo.formats.written_calls import in_python
from apizoo.model import Shape
from apizoo.reading.python.program import read_value
from apizoo.reading.tokens import STRING
from apizoo.reading.values import is_known

YES = ("yes", "y", "true", "1", "1.0", "x", "required", "mandatory", "ja", "oui", "wahr", "vrai", "✓")
NO = ("", "no", "n", "false", "0", "0.0", "-", "optional", "nein", "non", "falsch", "faux")

_BLANK = ("", "-", "\u2013", "\u2014", "n/a")
_DECIMAL_COMMA = re.compile(r"[-+]?(?:\d*|[1-9]\d{0,2}(?:[. \u202f]\d{3})+),\d+(?:[eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:[, '\u202f]\d{3})+(?:\.\d+)?")
_THOUSANDS_POINTS = re.compile(r"[-+]?[1-9]\d{0,2}(?:\.\d{3})+")
_DEFAULT_WITH_COMMA = re.compile(rf"{STRING}|(?P<lead>(?P<whole>\bint\w*\s*)?=\s*)(?P<number>-?\d[\d.]*(?:,\d[\d.]*)+)")


class AmbiguousError(Exception):
    """A cell can be read in two ways."""


def read_default(text: str, shape: Shape | None) -> str | None:
    """As Python writes it. None if there is none."""
    types = shape.types if shape else ()
    is_blank = text.lower() in _BLANK and not (text == "-" and "string" in types)
    return None if is_blank else repr(_value(text, types))


def read_choices(text: str, shape: Shape | None) -> tuple[Any, ...]:
    types = shape.types if shape else ()
    if text.lower() in _BLANK:
        return ()
    if text.startswith("[") and text.endswith("]"):
        if isinstance(listed := read_value(text), list) and all(map(is_known, listed)):
            return tuple(listed)
        text = text[1:-1]
    separator = r"[,;|\n]"
    if "string" not in types and re.search(r"[;|\n]|, ", text):
        separator = r"[;|\n]|(?<!\d),|,(?!\d)"  # so a comma between digits is a number's own
    elif "number" in types and _DECIMAL_COMMA.fullmatch(text):
        raise AmbiguousError(f"the choices '{text}' may be one number or two; use a decimal point, or ';' between two")
    return tuple(_value(each.strip(), types) for each in re.split(separator, text) if each.strip())


def with_decimal_points(parameters: str) -> str:
    """`fee = 0,5` as `fee = 0.5`. No parameter's name starts with a digit, so that comma parts nothing."""

    def mended(match: re.Match[str]) -> str:
        if not match["number"]:
            return match[0]
        return match["lead"] + _plain_number(match["number"], is_whole=bool(match["whole"]))

    return _DEFAULT_WITH_COMMA.sub(mended, parameters)


def _value(text: str, types: tuple[str, ...]) -> Any:
    if "string" in types:
        return text.strip("'\"")
    if "boolean" in types and text.lower() in (*YES, *NO):
        return text.lower() in YES
    if "number" in types or "integer" in types:
        text = _plain_number(text.replace("\u2212", "-"), is_whole="integer" in types)
    elif not types and _DECIMAL_COMMA.fullmatch(text):
        raise AmbiguousError(f"'{text}' may be a number or text; give its 'type', or use a decimal point")
    value = read_value(in_python(text))
    return value if is_known(value) and isinstance(value, str | int | float | list | None) else text


def _plain_number(text: str, *, is_whole: bool) -> str:
    """With a decimal point, and nothing between thousands. Other text stays as it is."""
    if is_whole and _THOUSANDS_POINTS.fullmatch(text):
        return text.replace(".", "")
    as_decimal = _DECIMAL_COMMA.fullmatch(text) and re.sub(r"[. \u202f]", "", text).replace(",", ".")
    as_grouped = _THOUSANDS.fullmatch(text) and re.sub(r"[, '\u202f]", "", text)
    if as_decimal and as_grouped and not is_whole:
        raise AmbiguousError(f"'{text}' may be {as_decimal} or {as_grouped}; write the one that is meant")
    return as_grouped or as_decimal or text
