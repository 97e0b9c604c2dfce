"""A log's turns as answers: from its file, or from the samples of a run that scored it."""

import json
import shlex
from collections.abc import Collection, Iterator
from hashlib import sha256
from tempfile import TemporaryFile
from typing import Any, NamedTuple

import orjson

from apizoo import InputError
from apizoo.conversation import Conversation, MessageCall
from apizoo.formats.logs import Log
from bench.secrets import keys_shown_by
from bench.store.folder import RunFolder

_LONGEST_QUESTION = 500


class Tools(NamedTuple):
    """Those that a turn was offered."""

    hash: str
    logged: bytes  # as JSON; null where the row has no list
    is_new: bool  # no earlier turn had them, so this one's sample keeps them


class LoggedAnswer(NamedTuple):
    id: str
    question: str
    response: str | None
    calls: list[dict[str, Any]]
    finish_reason: str | None
    model: str | None
    line: int
    conversation: int
    error: str | None  # why the turn could not be read, with its file and line
    tools: Tools | None = None  # None only with an error
    keys: Collection[str] = ()  # those of its conversation, which it may repeat under any name


def logged_answers(log: Log) -> Iterator[LoggedAnswer]:
    seen: set[str] = set()
    last = Tools("", b"", False)
    conversation, keys = None, set[str]()
    for turn in log.turns():
        error, tools, calls = turn.error, None, [*map(_stored_call, turn.calls)]
        try:
            if turn.conversation is not conversation:
                conversation, keys = turn.conversation, _keys_of(turn.conversation)
            if not error:
                logged = _as_bytes(turn.tools)
                if logged != last.logged:  # else many turns hold one copy
                    last = Tools(sha256(logged).hexdigest()[:16], logged, False)
                tools = last._replace(is_new=last.hash not in seen)
                seen.add(last.hash)
        except RecursionError:
            error = "the row nests too deeply"
        question, text = turn.question[:_LONGEST_QUESTION], turn.text or None
        error = error and f"{log.path}, line {turn.line}: {error}"
        origin = turn.model, turn.line, turn.conversation_number
        yield LoggedAnswer(turn.id, question, text, calls, turn.finish_reason, *origin, error, tools, keys)


def stored_answers(run: RunFolder, file: str) -> Iterator[LoggedAnswer]:
    """The lists of tools wait on disk, since there may be as many as there are turns."""
    places: dict[str, tuple[int, int]] = {}
    with TemporaryFile() as spool:
        for sample in run.samples():
            tools, error = None, sample["error"]
            if "tools" in sample:
                places[sample["tools_hash"]] = spool.seek(0, 2), spool.write(_as_bytes(sample["tools"]))
            if place := places.get(sample.get("tools_hash", "")):
                spool.seek(place[0])
                tools, error = Tools(sample["tools_hash"], spool.read(place[1]), "tools" in sample), None
            elif not error:
                cause = f"does not keep the tools of its log; run `score --logs {shlex.quote(file)}` again"
                raise InputError(cause, run.path)
            reply = sample["response"], sample["tool_calls"], sample["finish_reason"]
            origin = sample.get("model"), sample.get("line", 0), sample.get("conversation", 0)
            yield LoggedAnswer(sample["task_id"], sample["question"], *reply, *origin, error, tools)


def _keys_of(conversation: Conversation) -> set[str]:
    said = [
        [message.texts, [call.arguments for call in message.calls], [result.content for result in message.results]]
        for message in conversation.messages
    ]
    return keys_shown_by(said)


def _stored_call(call: MessageCall) -> dict[str, Any]:
    stored = {"name": call.name, "arguments": call.arguments}
    if call.namespace:
        stored["namespace"] = call.namespace
    if call.is_built_in:
        stored["is_built_in"] = True
    return stored


def _as_bytes(value: Any) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:  # a lone surrogate, or a huge number
        return json.dumps(value).encode()
