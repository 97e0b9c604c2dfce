"""Descriptions as plain text."""

import html
import re
from typing import Any

_TAG = re.compile(r"</?(?:p|br|a|b|i|em|strong|code|pre|ul|ol|li|span|div|table|tr|td|th|h\d)\b[^<>]{0,500}>", re.I)


def plain_text(value: Any) -> str:
    """One line, without HTML tags. Postman wraps a description in an object."""
    text = value.get("content") if isinstance(value, dict) else value
    if text is None:
        return ""
    text = str(text)
    return " ".join((html.unescape(_TAG.sub(" ", text)) if "<" in text else text).split())


def in_words(name: str) -> str:
    """`getPetById` and `get_pet_by_id` are both "get pet by id"."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+", name)).lower()
