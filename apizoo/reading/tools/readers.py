"""Readers for what follows a format's opening marker. Each takes the text and the marker's end."""

from apizoo.reading.excerpt import Span
from apizoo.reading.text.markers import regex
from apizoo.reading.text.quoting import Quotes, preceded_by
from apizoo.reading.tools import elements, gemma, tagged
from apizoo.reading.tools.call import Found, PythonCalls, ToolCall, Written
from apizoo.reading.tools.objects import read_objects
from apizoo.reading.tools.values import bracket_end, check_nesting, json_object

NAME = r"\w[\w./-]{0,200}+"
_SPACE = r"(?:\s|\\n)*+(?:```\w*+\s*+)?"
_SEPARATOR = (
    r"\[CALL_ID\][\w-]*+|\[ARGS\]|<\uff5ctool\u2581sep\uff5c>|<\|tool_call_argument_begin\|>"
    rf"|<tool_sep{tagged.SUFFIX}>|```(?:json)?|<\|plamo:(?:end_tool_name|begin_tool_arguments):plamo\|>"
    r"|<\|plamo:constrain\|>json|<\|plamo:msg\|>"
)
_HEAD = (
    r"(?:function<\uff5ctool\u2581sep\uff5c>(?=\w|\Z))?+(?:functions\.(?=[\w./-]++:\d))?"
    rf"(?P<name>{NAME})(?::\d++)?(?P<separators>(?:\s*+(?:{_SEPARATOR}))*+)\s*+"
)
_PYTHON_END = r"<\|(?:python_\w++|eo[mt]_id|tool_call_(?:start|end)|call|end|start)\|>|</?(?:function_calls|tool_call)>"
_CHANNEL = r"(?:analysis|commentary|final)"
_HARMONY_HEADER = rf"(?:\s*+(?:<\|channel\|>|<\|constrain\|>|{_CHANNEL}|json|code))*+\s*+(?:<\|message\|>)?\s*+"


def read_body(text: str, position: int) -> Found:
    """What most markers hold: objects, a name and then its arguments, or Python."""
    start = _skip(_SPACE, text, position)
    if regex(r"\[?\s*+\{").match(text, start):
        return read_objects(text, start)
    if empty := regex(r"\[\s*+\]").match(text, start):
        return [], empty.end()
    if regex(rf"\[?\s*+{NAME}\(").match(text, start):
        return read_python(text, start)
    head = regex(_HEAD).match(text, start)
    if not head or head.end("name") == len(text):
        return _broken(position, head.end() if head else position)
    if text.startswith("{", head.end()):
        return _json_call(head["name"], head.start("name"), text, head.end())
    if head["name"] == "function" and not head["separators"]:  # DeepSeek's word for the kind of call
        return _broken(position, head.end("name"))
    if not head["separators"] and not regex(r"\s*+<|:\d|[ \t]*+\n\s*+\Z|\[[A-Z]").match(text, head.end("name")):
        return _broken(position, head.end("name"))
    arguments, end = tagged.read_arguments(tagged.GLM, text, head.end())
    if regex(r"<\|tool_call_end\|>|<\uff5ctool\u2581call\u2581end\uff5c>").match(text, head.end()):
        arguments = {}
    return [ToolCall(head["name"], arguments, Span(head.start("name"), end))], end


def read_run(text: str, position: int) -> Found:
    """Names, each with its JSON, and nothing between them."""
    calls: list[Written] = []
    while head := regex(rf'\s*+({NAME})(?=\{{\s*+["}}])').match(text, position):
        found, position = _json_call(head[1], head.start(1), text, head.end())
        calls += found
    return calls, position


def read_keyed(text: str, position: int) -> Found:
    calls, end = read_objects(text, _skip(_SPACE, text, position), keyed=True)
    return (calls, end) if calls else read_body(text, position)


def read_python(text: str, position: int) -> Found:
    """Python up to the next marker outside its strings. Llama puts JSON after the same marker."""
    start = _skip(r"\s*+", text, position)
    if regex(r"\[?\s*+\{").match(text, start):
        return read_objects(text, start)
    quotes, end = Quotes(text, start), len(text)
    for marker in regex(_PYTHON_END).finditer(text, start):
        quote = quotes.around(marker.start())
        if not quote or quote.kind != "string":
            end = marker.start()
            break
    code = text[start:end].rstrip()
    return ([PythonCalls(Span(start, start + len(code)))], end) if code else _broken(position, end)


def read_element(tags: tagged.Tags, text: str, position: int, *, namespace: str = "") -> Found:
    """A name that ends its opening tag, and then tagged arguments, elements or JSON."""
    head = regex(rf"""\s?["']?({NAME})(?:(?:["'][^<>\n]{{0,200}}+)?(>|<\|sep\|>)|(?=["'{{(\s]))""").match(
        text, position
    )
    if not head:
        return _broken(position, position)
    start = _skip(_SPACE, text, head.end())
    if head[2] and text.startswith("{", start):
        return _json_call(head[1], head.start(1), text, start)
    if not head[2]:
        arguments, end = None, head.end()
    elif namespace or (tags is tagged.INVOKE and regex(elements.ELEMENT).match(text, start)):
        parser = elements.ElementParser(text, head.end(), namespace)
        arguments, end = parser.arguments(), parser.position
    else:
        arguments, end = tagged.read_arguments(tags, text, head.end())
    return [ToolCall(head[1], arguments, Span(head.start(1), end))], end


def read_gemma(text: str, position: int, *, stripped: bool = False) -> Found:
    head = regex(r"(\w[\w.:-]{0,200}+)(?=[\s{(<])").match(text, position)
    if not head:
        return _broken(position, position)
    parser = gemma.GemmaParser(text, head.end(), stripped=stripped)
    return [ToolCall(head[1], parser.arguments(), Span(position, parser.position))], parser.position


def read_harmony(text: str, position: int) -> Found:
    """A recipient, the rest of its message's header, and the message."""
    head = regex(rf"(functions\.)?+({NAME})").match(text, position)
    if not head or head.end() == len(text):
        return _broken(position, head.end() if head else position)
    name, start = head[2], _skip(_HARMONY_HEADER, text, head.end())
    if not head[1] and (
        name in ("self", "user", "assistant", "all", "developer", "commentary") or text.startswith("<atem:", start)
    ):
        return [], start
    if "<|" not in text[head.end() : start]:
        # Without the special tokens, the words after the name are joined to it.
        if text.startswith("{", head.end()):
            name = regex(r"(?<=[^\W_])json\Z").sub("", name)
        if not preceded_by(rf"{_CHANNEL} to=\Z", text, position):
            name = regex(rf"(?<=[^\W_]){_CHANNEL}\Z").sub("", name)
    if text.startswith("{", start):
        return _json_call(name, head.start(2), text, start)
    if name == "python" and not head[1]:
        return read_python(text, start)
    return [ToolCall(name, {} if text.startswith("<|call|>", start) else None, Span(head.start(2), start))], start


def _json_call(name: str, name_start: int, text: str, opening: int) -> Found:
    end = bracket_end(text, opening, len(text))
    arguments = None if text.startswith("}", end) else json_object(text[opening:end])
    check_nesting(arguments)
    return [ToolCall(name, arguments, Span(name_start, end))], end


def _broken(marker_end: int, end: int) -> Found:
    return [ToolCall(None, None, Span(max(0, marker_end - 1), end))], end


def _skip(pattern: str, text: str, position: int) -> int:
    match = regex(pattern).match(text, position)
    return match.end() if match else position
