"""Names of tools and parameters as servers and tokenizers allow them, and the way back to their own."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from bench.models.messages import Message, MessageToolCall
from bench.models.protocol import Reply, Request

_LONGEST = 64
_TOOL = re.compile(r"[A-Za-z0-9_-]{1,64}")
_PARAMETER = re.compile(r"[A-Za-z0-9_.-]{1,64}")  # Anthropic's rule
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"(\s*+:)?', re.S)
DATA_KEYWORDS = ("const", "default", "enum", "example", "examples")  # what a schema holds under these is no schema
_NAME = r"(?<![\w-])[\w-]++"
_ENDS_A_TOOL = re.compile(r"""\s*(?:[(\[{<>"'`]|:\d|json|$)""", re.M)
_STARTS_A_VALUE = re.compile(r"""(\w+)\\?["']?\s*[:=]\s*\\?["']\Z""")
_KEYS_OF_TOOLS = ("name", "function", "tool", "action")
_ENDS_A_KEY = re.compile(r"""\\?["']?\s*(?::|=(?!=))""")
_STARTS_A_KEY = re.compile(r"""(?:<param\w*(?:=| name=")|<arg_key>|\bkey=")\Z""")


def wire_name(name: str) -> str:
    """A tool name that servers allow. `image.resize` and `image_resize` stay distinct."""
    if re.fullmatch(r"[A-Za-z0-9_]{1,64}", name):
        return name
    dashed = name.replace(".", "-")
    if "-" not in name and _TOOL.fullmatch(dashed):
        return dashed
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[: _LONGEST - 10]
    return f"{readable}--{_hash(name, 8)}"


def wire_names(request: Request) -> dict[str, str]:
    """Each tool's name on the wire. A name that is allowed as it stands is kept."""
    names = [tool["function"]["name"] for tool in request.tools]
    taken = {wire_name(name) for name in names if "-" not in name}
    return {name: name if _TOOL.fullmatch(name) and name not in taken else wire_name(name) for name in names}


def with_short_call_ids(request: Request) -> Request:
    """Mistral's templates, tokenizer and service take only ids of nine letters or digits."""

    def short(call_id: str) -> str:
        return call_id if re.fullmatch(r"[A-Za-z0-9]{9}", call_id) else _hash(call_id, 9)

    def shortened(message: Any) -> Any:
        if message["role"] == "tool":
            return message | {"tool_call_id": short(message["tool_call_id"])}
        calls = [call | {"id": short(call["id"])} for call in message.get("tool_calls", ())]
        return message | {"tool_calls": calls} if calls else message

    return replace(request, messages=tuple(map(shortened, request.messages)))


class ToolNames:
    """For one request."""

    def __init__(self, request: Request, *, parameters: bool = True) -> None:
        self._request = request
        self._tools = wire_names(request)
        self._parameters = _wire_parameters(request) if parameters else {}
        self._own_tools = {wire: own for own, wire in self._tools.items() if wire != own}
        self._own_parameters = {wire: own for own, wire in self._parameters.items()}

    def sent(self) -> Request:
        """The request as the model sees it."""
        tools = (
            {"type": "function", "function": self._sent_function(tool["function"])} for tool in self._request.tools
        )
        return replace(self._request, tools=tuple(tools), messages=tuple(map(self._sent_turn, self._request.messages)))

    def restored(self, reply: Reply) -> Reply:
        """With the tools' own names, in native calls and in those that are written as text."""
        if not (self._own_tools or self._own_parameters):
            return reply
        calls = (
            {
                "name": self._own_tools.get(call["name"], call["name"]),
                "arguments": _with_keys(call["arguments"], self._own_parameters),
            }
            for call in reply.tool_calls
        )
        return replace(reply, text=reply.text and re.sub(_NAME, self._own_word, reply.text), tool_calls=tuple(calls))

    def _own_word(self, word: re.Match[str]) -> str:
        """A name is put back only where it is one: an argument's value stays as the model wrote it."""
        name, text, (start, end) = word[0], word.string, word.span()
        before = max(0, start - 80), start
        if name in self._own_parameters and (_ENDS_A_KEY.match(text, end) or _STARTS_A_KEY.search(text, *before)):
            return self._own_parameters[name]
        if name in self._own_tools and _ENDS_A_TOOL.match(text, end):
            value_of = _STARTS_A_VALUE.search(text, *before)
            if not value_of or value_of[1].lower().endswith(_KEYS_OF_TOOLS):
                return self._own_tools[name]
        return name

    def _sent_function(self, function: dict[str, Any]) -> dict[str, Any]:
        sent = function | {"name": self._tools[function["name"]]}
        if self._parameters and "parameters" in function:
            sent["parameters"] = _with_properties(function["parameters"], self._parameters)
        return sent

    def _sent_turn(self, message: Message) -> Message:
        if message["role"] != "assistant" or not message.get("tool_calls"):
            return message
        return {**message, "tool_calls": [*map(self._sent_call, message["tool_calls"])]}

    def _sent_call(self, call: MessageToolCall) -> MessageToolCall:
        own, arguments = call["function"]["name"], call["function"]["arguments"]
        name = self._tools.get(own) or (own if _TOOL.fullmatch(own) else wire_name(own))
        return {**call, "function": {"name": name, "arguments": _with_keys(arguments, self._parameters)}}


def _wire_parameters(request: Request) -> dict[str, str]:
    """Only those that need another name."""
    names = dict.fromkeys(name for tool in request.tools for name in _properties(tool["function"].get("parameters")))
    taken, wire = set(names), {}
    for name in (name for name in names if not _PARAMETER.fullmatch(name)):
        unaccented = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
        readable = re.sub(r"[^A-Za-z0-9_]+", "_", unaccented).strip("_")
        is_free = 0 < len(readable) <= _LONGEST and readable not in taken
        wire[name] = readable if is_free else f"{readable[: _LONGEST - 9]}_{_hash(name, 8)}"
        taken.add(wire[name])
    return wire


def _properties(schema: Any) -> Iterator[str]:
    if isinstance(schema, list):
        for each in schema:
            yield from _properties(each)
    elif isinstance(schema, dict):
        for keyword, value in schema.items():
            if keyword == "properties" and isinstance(value, dict):
                yield from value
                yield from _properties([*value.values()])
            elif keyword not in DATA_KEYWORDS:
                yield from _properties(value)


def _with_properties(schema: Any, names: Mapping[str, str]) -> Any:
    if isinstance(schema, list):
        return [_with_properties(each, names) for each in schema]
    if not isinstance(schema, dict):
        return schema
    renamed = dict(schema)
    for keyword, value in schema.items():
        if keyword == "properties" and isinstance(value, dict):
            renamed[keyword] = {names.get(name, name): _with_properties(each, names) for name, each in value.items()}
        elif keyword == "required" and isinstance(value, list):
            renamed[keyword] = [names.get(name, name) if isinstance(name, str) else name for name in value]
        elif keyword not in DATA_KEYWORDS:
            renamed[keyword] = _with_properties(value, names)
    return renamed


def _with_keys(arguments: Any, names: Mapping[str, str]) -> Any:
    """Text is not parsed and written again, which would mend or lose what the judge must see."""

    def renamed(string: re.Match[str]) -> str:
        try:
            name = names.get(json.loads(string[0].removesuffix(string[1]))) if string[1] else None
        except ValueError:
            name = None
        return json.dumps(name, ensure_ascii=False) + string[1] if name else string[0]

    if not names:
        return arguments
    if isinstance(arguments, str):
        return _JSON_STRING.sub(renamed, arguments)
    return json.loads(_JSON_STRING.sub(renamed, json.dumps(arguments)))


def _hash(text: str, length: int) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]
