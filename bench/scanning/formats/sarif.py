"""SARIF 2.1.0, for code scanning services and editors."""

import json
import os
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from bench.scanning.formats.wording import from_working_folder, level, message, one_line, summary
from bench.scanning.results import FileFinding, Totals
from bench.version import __version__

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_RULES = {
    "unknown_function": "No such function, method, attribute or operation",
    "unknown_argument": "No such parameter or field",
    "unknown_value": "Not one of a closed set of values",
    "unknown_resource": "The catalog has no such model",
    "unknown_package": "No such package was published",
    "missing_argument": "A required argument is not given",
    "wrong_argument": "An argument does not fit the signature",
    "syntax_error": "Code that does not parse was not checked",
}


def sarif_lines(faults: Sequence[FileFinding], totals: Totals) -> Iterator[str]:
    reasons = sorted({found.finding.reason for found in faults})
    rules = [{"id": reason, "shortDescription": {"text": _RULES.get(reason, reason)}} for reason in reasons]
    unread = [
        {"level": "error", "message": _message([one_line(cause)]), "locations": [_location(file, line)]}
        for file, line, cause in totals.unread
    ]
    notifications = [*unread, {"level": "note", "message": _message([*summary(totals)])}]
    run = {
        "tool": {"driver": {"name": "api-hallucination-bench", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not unread, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": [*map(_result, faults)],
        "properties": totals.as_json(),
    }
    yield json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _result(found: FileFinding) -> dict[str, Any]:
    finding = found.finding
    return {
        "ruleId": finding.reason,
        "level": level(found),
        "message": _message(message(found)),
        "locations": [_location(found.file, finding.line, finding.column)],
        "properties": {"name": finding.name, "suggestions": finding.suggestions, "signature": finding.signature},
    }


def _message(lines: Sequence[str]) -> dict[str, str]:
    # Single braces mark placeholders, and `[text](target)` a link.
    return {"text": "\n".join(lines).replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _location(file: str, line: int | None, column: int | None = None) -> dict[str, Any]:
    path = from_working_folder(file)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    region = {name: value for name, value in (("startLine", line), ("startColumn", column)) if value}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **({"region": region} if region else {})}}
