"""SARIF 2.1.0, for code scanning services and editors."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bench.scanning.formats.wording import from_working_folder, level, message, summary
from bench.scanning.results import FileFinding, Totals
from bench.version import __version__

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_INVENTED = "Use the real name, which may be among the nearest ones that the message lists."
_MISUSED = "Compare the call with the signature that the message shows."
_SILENCE = "If the code is right, silence its line with the comment `# bench: ignore`."
# For each reason, what is wrong and what to do.
_RULES = {
    "unknown_function": ("No such function, method, attribute or operation", _INVENTED),
    "unknown_argument": ("No such parameter or field", _INVENTED),
    "unknown_value": ("Not one of a closed set of values", _INVENTED),
    "unknown_resource": ("The catalog has no such model", _INVENTED),
    "unknown_package": ("No such package was published", "Do not install it: anyone may publish under that name."),
    "missing_argument": ("A required argument is not given", _MISUSED),
    "wrong_argument": ("An argument does not fit the signature", _MISUSED),
    "deprecated": ("Its library says that it will be removed", "Use the replacement that the message names."),
    "syntax_error": ("Code that does not parse was not checked", "Mend the statement, so that it can be checked."),
}
_HASHED_CHARACTERS = 100


def sarif_log(faults: Sequence[FileFinding], totals: Totals) -> dict[str, Any]:
    rules = [*map(_rule, sorted({found.rule for found in faults}))]
    unread = [
        {"level": "error", "message": _message([cause]), "locations": [_location(file, {"startLine": line})]}
        for file, line, cause in totals.unread
    ]
    notifications = [*unread, {"level": "note", "message": _message([*summary(totals)])}]
    line_starts = lru_cache(maxsize=1)(_line_starts)
    run = {
        "tool": {"driver": {"name": "api-hallucination-bench", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": totals.is_complete, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(found, line_starts(found.file)) for found in faults],
        "properties": totals.as_json(),
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(reason: str) -> dict[str, Any]:
    fault, advice = _RULES.get(reason, (reason.replace("_", " ").capitalize(), _INVENTED))
    return {
        "id": reason,
        "shortDescription": {"text": fault},
        "fullDescription": {"text": f"{fault}, according to the installed libraries or the catalog that was given."},
        "help": {"text": f"{advice} {_SILENCE}"},
    }


def _result(found: FileFinding, line_starts: list[str]) -> dict[str, Any]:
    finding = found.finding
    region: dict[str, int | None] = {"startLine": finding.line, "startColumn": finding.column}
    region |= {"endLine": finding.end_line, "endColumn": finding.end_column}
    return {
        "ruleId": found.rule,
        "level": level(found),
        "message": _message(message(found)),
        "locations": [_location(found.file, region)],
        "partialFingerprints": {"primaryLocationLineHash": _line_hash(line_starts[: finding.line])},
        "properties": {"name": finding.name, "suggestions": finding.suggestions, "signature": finding.signature},
    }


def _line_starts(file: str) -> list[str]:
    """For each line, the text from there on that GitHub knows an alert by. It has no blanks."""
    text = ""
    with suppress(OSError):
        text = Path(file).read_text("utf-8", "replace")
    text = re.sub("[ \t]", "", text) + "\uffff"
    return [text[line.start() : line.start() + _HASHED_CHARACTERS] for line in re.finditer("(?m)^", text)]


def _line_hash(line_starts: list[str]) -> str:
    """Of the last of these, as GitHub's upload action has it, so that the alerts that it sent keep their history."""
    units, total = line_starts[-1].ljust(_HASHED_CHARACTERS, "\0").encode("utf-16-be"), 0
    for place in range(0, 2 * _HASHED_CHARACTERS, 2):
        total = (37 * total + int.from_bytes(units[place : place + 2])) % 2**64
    return f"{total:x}:{line_starts.count(line_starts[-1])}"


def _message(lines: Sequence[str]) -> dict[str, str]:
    # Single braces mark placeholders, and `[text](target)` a link.
    return {"text": "\n".join(lines).replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _location(file: str, region: dict[str, int | None]) -> dict[str, Any]:
    path = from_working_folder(file)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    known = {name: value for name, value in region.items() if value}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **({"region": known} if known else {})}}
