"""Judging a logged turn against its row's tools, or else against a catalog."""

import gc
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from apizoo import Catalog, InputError, Task
from apizoo.formats.logs import Offered, UnreadableError, read_offered
from apizoo.formats.tools import read_tools
from apizoo.reading.answer import Answer, NativeCalls
from apizoo.reading.limits import TooComplexError
from apizoo.reading.tools import find_written
from bench.judge import Finding, Judge, Judgement
from bench.judge.reasons import Reason
from bench.judge.rules.strict import StrictRules
from bench.runs.logs.turns import LoggedAnswer
from bench.runs.scorer import NoVerdictError, Scorer
from bench.secrets import masked
from bench.store.format import Sample

NO_CATALOG = Catalog("logged tools", "signatures", "", (), closed=True)

_ONLY_CALLS = re.compile(r"\[?\s*[\w.-]+\(.*\)\s*\]?", re.DOTALL)
# A judge holds its tools and remembers the calls that it saw, so all are dropped once they have been given this much.
_KEPT_BYTES = 8 * 2**20
_BYTES_A_TURN = 1024


@dataclass(frozen=True)
class _LoggedTask(Task):
    logged_tools: bytes = b"null"


class _Tools(NamedTuple):
    judge: Judge | None
    offered: Offered


class TurnScorer(Scorer):
    """A turn is an answer to a task that names none. It has no verdict if it cannot be read, or has no call."""

    def __init__(self, catalog: Catalog = NO_CATALOG, older: Catalog | None = None) -> None:
        super().__init__(StrictRules, catalog, older)
        self._kept: dict[bytes, _Tools] = {}
        self._kept_bytes = 0

    def sample_of(self, file: str, model: str, turn: LoggedAnswer) -> Sample:
        """`model` stands for a turn that names none."""
        logged = turn.tools.logged if turn.tools else b"null"
        task = _LoggedTask(masked(turn.id), turn.question, (), open_ended=True, logged_tools=logged)
        sample = self.sample(task, turn.response, turn.calls, turn.error, finish_reason=turn.finish_reason)
        sample["model"], sample["line"], sample["conversation"] = turn.model or model, turn.line, turn.conversation
        if sample["error"] and not turn.error:
            sample["error"] = f"{file}, line {turn.line}: {sample['error']}"
        if turn.tools:
            sample["tools_hash"] = turn.tools.hash
            if turn.tools.is_new:
                sample["tools"] = json.loads(logged)
        return masked(sample, turn.keys) if turn.keys else sample

    def _judgement(self, task: Task, response: str | None, tool_calls: NativeCalls) -> Judgement | None:
        assert isinstance(task, _LoggedTask)
        try:
            tools = self._tools(task.logged_tools)
            return _judge_calls(tool_calls, tools) if tool_calls else _judge_text(response or "", tools)
        except UnreadableError as error:
            raise NoVerdictError(error) from None
        except InputError as error:
            raise NoVerdictError(error.cause) from None
        except RecursionError:
            raise NoVerdictError("the row nests too deeply") from None

    def _tools(self, logged: bytes) -> _Tools:
        of_catalog = None if self.catalog is NO_CATALOG else self.judge
        if logged == b"null" or (logged in (b"[]", b"{}", b'""') and of_catalog):
            return _Tools(of_catalog, Offered())
        self._kept_bytes += _BYTES_A_TURN
        if self._kept_bytes > _KEPT_BYTES:
            self._kept, self._kept_bytes = {}, 0
            gc.collect()  # judges hold cycles, which the command line seldom looks for
        if logged not in self._kept:
            offered = read_offered(json.loads(logged))
            self._add_schemas(offered)
            self._kept[logged] = _Tools(Judge(read_tools(offered.functions, Path(NO_CATALOG.name))), offered)
            self._kept_bytes += len(logged)
        return self._kept[logged]

    def _add_schemas(self, offered: Offered) -> None:
        """The catalog may have the schema of a tool that the row only names."""
        known = self.catalog.by_id
        for name in sorted(offered.without_schema & known.keys()):
            if known[name].schema is not None:
                offered.without_schema.remove(name)
                offered.functions.append({"name": name, "parameters": known[name].schema})


def _judge_calls(calls: NativeCalls, tools: _Tools) -> Judgement:
    """Calls to tools without a schema are `unchecked`, and the others decide."""
    unchecked, judged = [], {}
    for number, call in enumerate(calls, 1):
        name = call["name"]
        if call.get("is_built_in") or _has_no_schema(name, tools):
            explanation = f"the log has no schema for {name or ''}"
            finding = Finding("unchecked", Reason.OFF_CATALOG.value, name or "", 1, 1, (), explanation)
            unchecked.append(_of_call(finding, number))
            continue
        if "namespace" in call and f"{call['namespace']}.{name}" in _judge_of(tools).catalog.by_id:
            name = f"{call['namespace']}.{name}"
        judged[number] = {"name": name, "arguments": call["arguments"]}
    if not judged:
        return _unchecked(unchecked)
    judgement = _judge_of(tools).judge(None, None, [*judged.values()])
    if not unchecked:
        return judgement
    numbers = [*judged]
    findings = [_of_call(each, numbers[each.line - 1]) for each in judgement.findings]
    return replace(judgement, findings=tuple(sorted([*findings, *unchecked], key=lambda each: each.line)))


def _of_call(finding: Finding, number: int) -> Finding:
    return replace(finding, line=number, end_line=number, end_column=1, use=number - 1)


def _judge_text(text: str, tools: _Tools) -> Judgement | None:
    """None where there is no call. Code that an assistant shows its user is no call to a tool that it lacks."""
    if tools.judge is None and not _is_tool_call(text):
        return None
    judge = _judge_of(tools)
    judgement = judge.judge(text)
    if judgement.reason == Reason.NO_CALL:
        return None
    names_a_tool = any(each.api or each.name in judge.catalog.by_id for each in judgement.findings)
    return judgement if not judge.catalog.is_tool_list or names_a_tool or _is_tool_call(text) else None


def _is_tool_call(text: str) -> bool:
    """Whether it has a call in a model family's format, or is nothing but calls."""
    try:
        said = Answer.of(text).text
        return bool(find_written(said) or _ONLY_CALLS.fullmatch(said.strip()))
    except TooComplexError as error:
        raise UnreadableError(f"the text was not read: {error}") from None


def _has_no_schema(name: str | None, tools: _Tools) -> bool:
    offered = tools.offered
    if name is None or not (offered.is_open or name in offered.without_schema):
        return False
    return name not in _judge_of(tools).catalog.by_id


def _judge_of(tools: _Tools) -> Judge:
    if tools.judge is None:
        raise UnreadableError("the turn makes a call, and the row has no tools; give them with --catalog")
    return tools.judge


def _unchecked(findings: list[Finding]) -> Judgement:
    """As for any answer of which nothing could be checked."""
    reason, explanation = findings[0].reason, findings[0].explanation
    return Judgement(
        "inaccurate", reason, explanation, findings=tuple(findings), has_checked_call=False, unchecked=True
    )
