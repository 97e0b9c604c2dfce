"""From a logged turn to its sample."""

import gc
import json
import re
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, cast

import orjson

from apizoo import InputError
from apizoo.formats.logs import LoggedCall, Offered, Turn, UnreadableError, read_offered
from apizoo.formats.tools import read_tools
from apizoo.reading.answer import Answer
from apizoo.reading.cut_off import RAN_OUT, ran_out
from apizoo.reading.limits import TooComplexError
from apizoo.reading.tools import find_written
from bench.judge import Finding, Judge, Judgement
from bench.judge.expectation import is_tool_list
from bench.judge.reasons import Reason
from bench.runs.outcomes import stored_outcome
from bench.store.format import Sample

_LONGEST_QUESTION = 500
_ONLY_CALLS = re.compile(r"\[?\s*[\w.-]+\(.*\)\s*\]?", re.DOTALL)
# A judge holds its tools and remembers the calls that it saw, so all are dropped once they have been given this much.
_KEPT_BYTES = 8 * 2**20
_BYTES_A_TURN = 1024


class _Tools(NamedTuple):
    judge: Judge | None
    offered: Offered


class TurnJudge:
    """Judges each turn against its row's tools, or else with the judge of a catalog."""

    def __init__(self, path: Path, of_catalog: Judge | None) -> None:
        self.hash = sha256()  # of what was asked: the ids, the questions and the tools
        self._path = path
        self._of_catalog = of_catalog
        self._kept: dict[bytes, _Tools] = {}
        self._kept_bytes = 0

    def sample(self, turn: Turn) -> Sample:
        """A turn has no verdict if it cannot be read, or has no call."""
        text, question = "\n".join(turn.texts), turn.question[:_LONGEST_QUESTION]
        judgement, error = None, turn.error
        if not turn.calls and ran_out(text, (), turn.finish_reason):
            error = error or RAN_OUT
        try:
            key = _as_bytes(turn.tools)
            self.hash.update(_as_bytes([turn.id, question]) + key)
            judgement = None if error else self._judge(text, turn, key)
        except UnreadableError as fault:
            error = str(fault)
        except InputError as fault:
            error = fault.cause
        except RecursionError:
            error = "the row nests too deeply"
        sample = {
            "task_id": turn.id,
            "response": text or None,
            "tool_calls": [_native(call) for call in turn.calls],
            "error": error and f"{self._path}, line {turn.line}: {error}",
            **stored_outcome(judgement),
            "reason": judgement.reason if judgement else None if error else Reason.NO_CALL.value,
            "question": question,
            "reference": "",
            "domain": "",
            "open_ended": True,
            "sample": 1,
            "prompt": None,
            "retrieved": None,
            "prompt_tokens": None,
            "completion_tokens": None,
            "finish_reason": turn.finish_reason,
            "model": turn.model,
            "line": turn.line,
        }
        return cast(Sample, sample)

    def _judge(self, text: str, turn: Turn, key: bytes) -> Judgement | None:
        tools = self._tools(turn.tools, key)
        return _judge_calls(turn.calls, tools) if turn.calls else _judge_text(text, tools)

    def _tools(self, logged: Any, key: bytes) -> _Tools:
        if logged is None or (not logged and self._of_catalog):
            return _Tools(self._of_catalog, Offered())
        self._kept_bytes += _BYTES_A_TURN
        if self._kept_bytes > _KEPT_BYTES:
            self._kept, self._kept_bytes = {}, 0
            gc.collect()  # judges hold cycles, which the command line seldom looks for
        if key not in self._kept:
            offered = read_offered(logged)
            self._add_schemas(offered)
            self._kept[key] = _Tools(Judge(read_tools(offered.functions, self._path)), offered)
            self._kept_bytes += len(key)
        return self._kept[key]

    def _add_schemas(self, offered: Offered) -> None:
        """The catalog may have the schema of a tool that the row only names."""
        known = self._of_catalog.catalog.by_id if self._of_catalog else {}
        for name in sorted(offered.without_schema & known.keys()):
            if known[name].schema is not None:
                offered.without_schema.remove(name)
                offered.functions.append({"name": name, "parameters": known[name].schema})


def _judge_calls(calls: list[LoggedCall], tools: _Tools) -> Judgement:
    """Calls to tools without a schema are `unchecked`, and the others decide."""
    unchecked, judged = [], {}
    for number, call in enumerate(calls, 1):
        if call.is_built_in or _has_no_schema(call.name, tools):
            name = call.name or ""
            explanation = f"the log has no schema for {name}"
            unchecked.append(
                _of_call(Finding("unchecked", Reason.OFF_CATALOG.value, name, 1, 1, (), explanation), number)
            )
        else:
            full_name = f"{call.namespace}.{call.name}"
            is_known = call.namespace and full_name in _judge_of(tools).catalog.by_id
            judged[number] = _native(call._replace(name=full_name) if is_known else call)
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
    return judgement if not is_tool_list(judge.catalog) or names_a_tool or _is_tool_call(text) else None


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


def _native(call: LoggedCall) -> dict[str, Any]:
    return {"name": call.name, "arguments": call.arguments}


def _as_bytes(value: Any) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:  # a lone surrogate, or a huge number
        return json.dumps(value).encode()
