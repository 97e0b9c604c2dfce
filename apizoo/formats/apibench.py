"""APIBench: rows of a model hub, with their questions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from apizoo.errors import InputError
from apizoo.formats.hub_loaders import learn_loaders
from apizoo.io.records import FileRecord, read_records
from apizoo.kinds.hubs import HubRules, is_placeholder, read_hub_calls
from apizoo.kinds.row_mending import mend_call
from apizoo.model import Api, Catalog, Hub, Note, Resource, SourceRow, Task
from apizoo.reading.expressions import Call
from apizoo.reading.uses import Command

_Identity = tuple[Resource, ...]

_INSTRUCTION = re.compile(r"#*\s*Instruction:(.*?)(?:#*\s*Output:|\Z)", re.DOTALL)


@dataclass
class _HubRow:
    number: int
    fields: dict[str, Any]
    call: str  # repaired
    calls: list[Call | Command]
    identity: _Identity = ()

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value.strip() if isinstance(value, str) else _flatten(value)


def read_apibench(
    blank: Catalog, api_file: Path, eval_file: Path | None = None, question_file: Path | None = None
) -> Catalog:
    """Fill `blank`, which holds the hub's rules. Without `question_file`, eval rows give the questions."""
    parsed: dict[str, tuple[str, list[Call | Command]]] = {}
    rows = [_row(number, record, record.fields, parsed) for number, record in enumerate(read_records(api_file), 1)]
    records = list(read_records(eval_file)) if eval_file else []
    references = [_row(n, record, record.fields.get("api_data"), parsed) for n, record in enumerate(records, 1)]
    examples = {row.text("example_code") for row in rows}
    rules = learn_loaders(blank, [calls for _, calls in parsed.values()], examples)
    identities: dict[tuple[str, str], _Identity] = {}
    for row in [*rows, *references]:
        written = row.call, row.text("api_name")
        row.identity = identities[written] = identities.get(written) or _identity(row, rules)
    notes = [*_row_notes(rows)]
    groups: dict[_Identity, list[_HubRow]] = defaultdict(list)
    for row in rows:
        if row.calls:
            groups[row.identity].append(row)
    owners = _reference_owners(references, groups)
    variants: dict[_Identity, list[_HubRow]] = defaultdict(list)
    for reference, owner in zip(references, owners, strict=True):
        variants[owner].append(reference)
    ids = _unique_ids(groups)
    apis = [_api(ids[key], key, group, variants[key], rules) for key, group in groups.items()]
    for key, group in groups.items():
        notes += [Note("merged", str(row.number), f"the same API as {ids[key]}") for row in group[1:]]
    tasks = []
    for number, question in _questions(records, question_file):
        reference = references[number - 1]
        call, domain = reference.text("api_call"), reference.text("domain")
        tasks.append(Task(str(number), question, (call,), api=ids.get(owners[number - 1], ""), domain=domain))
    known = blank.known or _loader_modules(rules.hub)
    return replace(blank, apis=tuple(apis), tasks=tuple(tasks), known=known, hub=rules.hub, notes=tuple(notes))


def _loader_modules(hub: Hub) -> dict[str, tuple[str, ...]]:
    """A user's own hub has the namespaces that its loaders are in."""
    names = [callee.rpartition(".") for callee in (*(loader.callee for loader in hub.loaders), *hub.wrappers)]
    return {module: tuple(name for owner, _, name in names if owner == module) for module, _, _ in names if module}


def _row(number: int, record: FileRecord, fields: Any, parsed: dict[str, tuple[str, list[Call | Command]]]) -> _HubRow:
    if not isinstance(fields, dict) or not isinstance(written := fields.get("api_call"), str):
        raise record.error("not an APIBench row: it needs 'api_call', and in an eval file 'api_data'")
    if written not in parsed:
        repaired = mend_call(written)
        parsed[written] = repaired, read_hub_calls(repaired)
    return _HubRow(number, fields, *parsed[written])


def _row_notes(rows: list[_HubRow]) -> Iterator[Note]:
    for row in rows:
        if not row.calls:
            yield Note("skipped", str(row.number), f"no call can be read in {row.text('api_call')!r}")
        elif row.call != row.text("api_call"):
            yield Note("repaired", str(row.number), f"{row.text('api_call')} is read as {row.call}")


def _identity(row: _HubRow, rules: HubRules) -> _Identity:
    """What the row loads, then its own name where that is another id. Rows that agree are one API."""
    loads = [load for call in row.calls if (load := rules.load(call)) and load.whole]
    resources = [load.resource for load in sorted(loads, key=lambda load: load.by_helper)] or [()]
    if rules.is_full_id(name := row.text("api_name")):
        resources.append(rules.normalise(name))
    return tuple(dict.fromkeys(resources))


def _reference_owners(references: list[_HubRow], groups: dict[_Identity, list[_HubRow]]) -> list[_Identity]:
    """The API of each eval row. Some differ from their catalog row, which their name then finds."""
    by_name = {(row.text("api_name"), row.text("description")): key for key in groups for row in groups[key]}
    return [
        row.identity
        if row.identity in groups
        else by_name.get((row.text("api_name"), row.text("description")), row.identity)
        for row in references
    ]


def _unique_ids(groups: dict[_Identity, list[_HubRow]]) -> dict[_Identity, str]:
    """Names for APIs, in the letter case of their rows. Of those that share a resource, one has it alone."""
    ids = {}
    for key, group in groups.items():
        text = min(f"{row.call} {row.text('api_name')}" for row in group)
        names = [":".join(_as_spelled(part, text) for part in resource) for resource in key]
        first = names[0] or min(row.call for row in group)
        ids[key] = f"{first} ({', '.join(names[1:])})" if len(names) > 1 else first
    return ids


def _as_spelled(part: str, text: str) -> str:
    start = text.lower().find(part)
    return part if part in text or start < 0 else text[start : start + len(part)]


def _api(api_id: str, key: _Identity, rows: list[_HubRow], variants: list[_HubRow], rules: HubRules) -> Api:
    domains = _by_frequency(rows, "domain")
    typical = [row for row in rows if row.text("domain") == domains[0]]
    documented = {*key[1:], *(resource for row in variants for resource in row.identity)}
    for name, text in {(row.text("api_name"), _documentation(row)) for row in rows}:
        documented.update(_documented(name, text, rules))
    searched = ("functionality", "framework", "api_name", "api_arguments", "performance", "description")
    details = [text for name in searched for text in _by_frequency(rows, name)[:3]]
    example = _by_frequency(typical, "example_code")[0]
    wordings = {". ".join(map(row.text, ("domain", "functionality", "description"))) for row in rows}
    return Api(
        id=api_id,
        call=mend_call(_by_frequency(typical, "api_call")[0]) if rows[1:] else rows[0].call,
        description=_by_frequency(typical, "description")[0],
        domains=tuple(filter(None, domains)),
        title=_by_frequency(typical, "functionality")[0],
        wordings=tuple(sorted(wordings)) if len(wordings) > 1 else (),
        details="\n".join([*details, example]),
        resource=key[0],
        documented=tuple(sorted(documented - {key[0], ()})),
        rows=tuple(SourceRow(row.number, row.text("api_call"), row.text("domain")) for row in rows),
    )


def _documentation(row: _HubRow) -> str:
    arguments = row.fields.get("api_arguments")
    if isinstance(arguments, dict):
        arguments = [f"{name}={_flatten(value)}" for name, value in arguments.items()]
    return "\n".join([row.call, _flatten(arguments), row.text("example_code")]).replace("\\n", "\n")


def _documented(name: str, text: str, rules: HubRules) -> list[Resource]:
    """Patterns serve where example code has lost its quotes; otherwise the code is read as an answer is."""
    if not rules.hub.documented_patterns:
        loads = map(rules.load, read_hub_calls(text, running_text=False))
        return [load.resource for load in loads if load and load.whole]
    found = {match for pattern in rules.hub.documented_patterns for match in re.findall(pattern, text)}
    if name and "(" not in name:
        found.add(name)
    return [rules.normalise(resource) for resource in found if not is_placeholder(resource)]


def _by_frequency(rows: list[_HubRow], name: str) -> list[str]:
    """A field's texts. Ties go by the text, so that the order of rows changes nothing."""
    if len(rows) == 1:
        return [rows[0].text(name)]
    counts = Counter(row.text(name) for row in rows)
    return sorted(counts, key=lambda text: (-counts[text], text))


def _flatten(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, dict):
        return "\n".join([f"{name} {_flatten(item)}" for name, item in value.items()])
    if isinstance(value, list):
        return "\n".join(map(_flatten, value))
    return "" if value is None else str(value)


def _questions(eval_records: list[FileRecord], question_file: Path | None) -> Iterator[tuple[int, str]]:
    """Each question with the number of its eval row. Question files skip ids, so position will not do."""
    if question_file is None:
        for number, record in enumerate(eval_records, 1):
            instruction = _INSTRUCTION.search(str(record.fields.get("code", "")))
            yield number, instruction.group(1).strip() if instruction else ""
        return
    for record in read_records(question_file):
        question_id = record.identifier("question_id") or ""
        if not question_id.isdecimal() or not 1 <= int(question_id) <= len(eval_records):
            raise InputError(f"question_id '{question_id}' has no eval row", question_file, record.line)
        yield int(question_id), str(record.fields.get("text", "")).replace("\\n", "\n").strip()
