"""Yes and no as people write them in specs and schemas, where YAML 1.2 and JSON read them as text."""

from typing import Any

_WORDS = dict.fromkeys(("true", "yes", "y", "on", "1"), True) | dict.fromkeys(("false", "no", "n", "off", "0"), False)
_FLAGS = frozenset(
    """required optional nullable x-nullable readOnly explode allowReserved allowEmptyValue x-multi-segment uniqueItems
    additionalProperties unevaluatedProperties""".split()
)
_DATA = ("default", "enum", "const", "example", "examples")


def mend_flags(node: Any) -> None:
    """Make `required: no`, `nullable: "true"` and the like booleans, at any depth."""
    pending, seen = [node], set()
    while pending:
        node = pending.pop()
        if not isinstance(node, dict | list) or id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, list):
            pending += node
            continue
        for key in _FLAGS & node.keys():
            if isinstance(node[key], str):
                node[key] = _WORDS.get(node[key].strip().lower(), node[key])
        for key, value in node.items():
            if key == "properties" and isinstance(value, dict):  # its keys are names, and no keywords
                pending += value.values()
            elif key not in _DATA:
                pending.append(value)
