import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from apizoo.reading.limits import TooComplexError
from apizoo.reading.tools import PythonCalls, Untyped, find_written, read_native

TYPED = {"port": "Oban", "seats": 2}
UNTYPED = {"port": Untyped("Oban"), "seats": Untyped("2")}
ARGS = '{"port": "Oban", "seats": 2}'
OBJECT = f'{{"name": "book", "arguments": {ARGS}}}'
LLAMA = f'{{"name": "book", "parameters": {ARGS}}}'
QWEN = "<function=book>\n<parameter=port>\nOban\n</parameter>\n<parameter=seats>\n2\n</parameter>\n</function>"
GLM = "<arg_key>port</arg_key>\n<arg_value>Oban</arg_value>\n<arg_key>seats</arg_key>\n<arg_value>2</arg_value>\n"
INVOKE = '<invoke name="book">\n<parameter name="port">Oban</parameter><parameter name="seats">2</parameter></invoke>'
ELEMENTS = '<invoke name="book">\n<port>Oban</port>\n<seats>2</seats>\n</invoke>'


def deepseek(text):
    return text.replace("|", "\uff5c").replace("~", "\u2581")


def prefixed(prefix, text):
    return text.replace("<", f"<{prefix}").replace(f"<{prefix}/", f"</{prefix}")


FORMATS = {
    "hermes": (f"<tool_call>\n{OBJECT}\n</tool_call>", TYPED),
    "hermes, fenced": (f"<tool_call>\n```json\n{OBJECT}\n```\n</tool_call>", TYPED),
    "hermes, unclosed": (f"<tool_call>{OBJECT}", TYPED),
    "qwen3-coder": (f"<tool_call>\n{QWEN}\n</tool_call>", UNTYPED),
    "qwen3-coder, unclosed": (QWEN.removesuffix("</function>"), UNTYPED),
    "seed": (f"<seed:tool_call>{QWEN}</seed:tool_call>", UNTYPED),
    "zaya": (f"<zyphra_tool_call>{QWEN}</zyphra_tool_call>", UNTYPED),
    "mistral array": (f"[TOOL_CALLS] [{OBJECT}]", TYPED),
    "mistral args": (f"[TOOL_CALLS]book[ARGS]{ARGS}", TYPED),
    "mistral id": (f"[TOOL_CALLS]book[CALL_ID]a1b2c3d4e[ARGS]{ARGS}", TYPED),
    "mistral name": (f"[TOOL_CALLS]book{ARGS}", TYPED),
    "mistral, stripped": (f"book{ARGS}", TYPED),
    "llama": (f"{LLAMA}; ", TYPED),
    "llama tag": (f"<|python_tag|>{LLAMA}<|eom_id|>", TYPED),
    "llama function": (f"<function=book>{ARGS}</function>", TYPED),
    "harmony": (f"<|channel|>commentary to=functions.book <|constrain|>json<|message|>{ARGS}<|call|>", TYPED),
    "harmony, recipient first": (f"<|start|>assistant to=functions.book<|channel|>analysis<|message|>{ARGS}", TYPED),
    "harmony, stripped": (f"assistantcommentary to=functions.book json{ARGS}", TYPED),
    "harmony, joined": (f"assistant to=functions.bookcommentary json{ARGS}", TYPED),
    "deepseek v3": (
        deepseek(f"<|tool~calls~begin|><|tool~call~begin|>function<|tool~sep|>book\n```json\n{ARGS}\n```"),
        TYPED,
    ),
    "deepseek v3.1": (deepseek(f"<|tool~call~begin|>book<|tool~sep|>{ARGS}<|tool~call~end|>"), TYPED),
    "deepseek v3.2": (
        prefixed(deepseek("|DSML|"), f"<function_calls>\n{INVOKE}</function_calls>")
        .replace('"port"', '"port" string="true"')
        .replace('"seats"', '"seats" string="false"'),
        TYPED,
    ),
    "glm 4.5": (f"<tool_call>book\n{GLM}</tool_call>", UNTYPED),
    "glm 4.7": (f"<tool_call>book{GLM}</tool_call>".replace("\n", ""), UNTYPED),
    "hunyuan 3": (f"<tool_calls><tool_call>book<tool_sep>\n{GLM}</tool_call></tool_calls>", UNTYPED),
    "k2 horizon": (prefixed("ifm|", f"<tool_calls><tool_call>book\n{GLM}</tool_call></tool_calls>"), UNTYPED),
    "kimi k2": (
        f"<|tool_calls_section_begin|><|tool_call_begin|>functions.book:0<|tool_call_argument_begin|>{ARGS}",
        TYPED,
    ),
    "kimi k2, stripped": (f"functions.book:0{ARGS}", TYPED),
    "kimi k3": (
        '<|open|>call tool="book" index="1"<|sep|><|open|>argument key="port" type="string"<|sep|>Oban'
        '<|close|>argument<|sep|><|open|>argument key="seats" type="number"<|sep|>2<|close|>argument<|sep|>'
        "<|close|>call<|sep|>",
        TYPED,
    ),
    "gemma 4": ('<|tool_call>call:book{port:<|"|>Oban<|"|>,seats:2}<tool_call|>', TYPED),
    "functiongemma": ("<start_function_call>call:book{port:<escape>Oban<escape>,seats:2}<end_function_call>", TYPED),
    "gemma, stripped": ("call:book{port:Oban,seats:2}", UNTYPED),
    "invoke": (f"<function_calls>\n{INVOKE}\n</function_calls>", UNTYPED),
    "minimax": (f"<minimax:tool_call>{INVOKE}</minimax:tool_call>", UNTYPED),
    "minimax m3": (f"<tool_call>\n{ELEMENTS}\n</tool_call>".replace("<", "]<]minimax[>[<"), UNTYPED),
    "minimax m3, stripped": (f"<tool_call>\n{ELEMENTS}\n</tool_call>", UNTYPED),
    "invoke, spaced": (INVOKE.replace("name=", "name = "), UNTYPED),
    "inkling": (f'<|content_invoke_tool_json|>{{"name": "book", "args": {ARGS}}}<|end_message|>', TYPED),
    "gigachat 3": (f"function call<|role_sep|>\n{OBJECT}", TYPED),
    "gemma, misspelt": ("<call>book{port:Oban,seats:2}", UNTYPED),
    "deepseek v3, stripped": (f"functionbook\n```json\n{ARGS}\n```", TYPED),
    "deepseek v4.1": (prefixed(deepseek("|DSML| "), f"<calls>\n{INVOKE}</calls>"), UNTYPED),
    "dots": (f"<dots_function_call>{INVOKE}</dots_function_call>", UNTYPED),
    "step": (deepseek("<|tool_call_begin|>function<|tool_sep|>") + prefixed("steptml:", INVOKE), UNTYPED),
    "minicpm": (INVOKE.replace("invoke", "function").replace("parameter", "param"), UNTYPED),
    "jamba": (f"<tool_calls>[{OBJECT}]</tool_calls>", TYPED),
    "longcat": (f"<longcat_tool_call>{OBJECT}</longcat_tool_call>", TYPED),
    "granite": (f"<|tool_call|>[{OBJECT}]", TYPED),
    "granite 20b": (f"<function_call> {OBJECT}", TYPED),
    "gigachat": (f"<|function_call|>{OBJECT}", TYPED),
    "phi": (f"functools[{OBJECT}]", TYPED),
    "cohere": (f'<|START_ACTION|>[{{"tool_call_id": "0", "tool_name": "book", "parameters": {ARGS}}}]', TYPED),
    "internlm": (f"<|action_start|><|plugin|>\n{LLAMA}<|action_end|>", TYPED),
    "apertus": (f'<|tools_prefix|>[{{"book": {ARGS}}}]<|tools_suffix|>', TYPED),
    "plamo": (
        "<|plamo:begin_tool_request:plamo|><|plamo:begin_tool_name:plamo|>book<|plamo:end_tool_name:plamo|>"
        f"<|plamo:begin_tool_arguments:plamo|><|plamo:constrain|>json<|plamo:msg|>{ARGS}",
        TYPED,
    ),
    "anthropic block": (f'[{{"type": "text"}}, {{"type": "tool_use", "name": "book", "input": {ARGS}}}]', TYPED),
    "gemini part": (f'{{"parts": [{{"functionCall": {{"name": "book", "args": {ARGS}}}}}]}}', TYPED),
    "openai message": (f'```json\n{{"tool_calls": [{{"id": "1", "function": {OBJECT}}}]}}\n```', TYPED),
    "bare": (f"I'll call it (now): {OBJECT}", TYPED),
    "bare, in backticks": (f"Call `{OBJECT}`.", TYPED),
    "bare, as Python": (OBJECT.replace('"', "'"), TYPED),
    "bare, from storage": (OBJECT.replace('"', '\\"').replace("{", "{\\n"), TYPED),
}


def read(text):
    return [(call.name, call.arguments) for call in find_written(text)]


@pytest.mark.parametrize(("text", "arguments"), FORMATS.values(), ids=FORMATS)
def test_each_format(text, arguments):
    assert read(text) == [("book", arguments)]
    assert text[slice(*find_written(text)[0].span)].startswith("book")
    assert read(f"{text}\n{text}") == [("book", arguments)] * 2


@pytest.mark.parametrize("text", [text for text, _ in FORMATS.values()], ids=FORMATS)
def test_a_call_cut_off_keeps_its_name(text):
    assert read(text[: text.index("Oban") + 2]) == [("book", None)]
    assert {name for end in range(len(text)) for name, _ in read(text[:end])} <= {"book", None}


@pytest.mark.parametrize("family", ["hermes", "qwen3-coder", "glm 4.5", "gemma 4", "invoke", "mistral args", "bare"])
@pytest.mark.parametrize(
    "value", ["<tool_call>x</tool_call>", "[TOOL_CALLS]g[ARGS]{}", "a </parameter> }", "<function=g>"]
)
def test_a_marker_in_a_value_is_text(family, value):
    text, arguments = FORMATS[family]
    expected = Untyped(value) if arguments is UNTYPED else value
    assert read(text.replace("Oban", value)) == [("book", arguments | {"port": expected})]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<tool_call>", [(None, None)]),
        ('{"name": "f", "arguments": {"properties": {"a": ', [("f", None)]),
        (f"<tool_call>\\n{OBJECT}\\n</tool_call>", [("book", TYPED)]),
        (f"Answer\n======\n{OBJECT}", [("book", TYPED)]),
        (f'{{"tool_calls": [{OBJECT}, {{"name": "g", "arguments": {{"a', [("book", TYPED), ("g", None)]),
        ("<tool_call>I am not sure</tool_call>", [(None, None)]),
        ('<tool_call>{"name": "bo', [(None, None)]),
        ('<tool_call>{"arguments": {"name": "Ann", ', [(None, None)]),
        ("[TOOL_CALLS]bo", [(None, None)]),
        ("<function=bo", [(None, None)]),
        ("[TOOL_CALLS]f[ARGS]", [("f", None)]),
        ("<tool_call>{'name': 'f', 'arguments': {}}</tool_call>", [("f", None)]),
        ('<tool_call>{"name": "f", "arguments": {}}}</tool_call>', [("f", None)]),
        ('<function=f>{"a": NaN}</function>', [("f", None)]),
        ('{"name": "f", "arguments": {"a": Oban}}', [("f", None)]),
        ("<|tool_call>call:f{a:Oban}<tool_call|>", [("f", None)]),
        ("<function=f>\n<parameter=a>\n1\n<parameter=b>\n2\n</parameter>\n</function>", [("f", None)]),
        (f'<tool_call>{{"name": "f", "arguments": {{</tool_call><tool_call>{OBJECT}', [("f", None), ("book", TYPED)]),
        (f"<function=f>\n<parameter=a>\n1\n</function>\n{QWEN}", [("f", None), ("book", UNTYPED)]),
        (f"<function=f><parameter=a>{QWEN}</parameter></function>", [("f", {"a": Untyped(QWEN)})]),
        ("<tool_call>f</tool_call><function=g></function>", [("f", {}), ("g", {})]),
        ('<tool_call>{"name": "f"}</tool_call>', [("f", {})]),
        ("commentary to=functions.run_analysis json{}", [("run_analysis", {})]),
        ('<|tool_call>call:f{a:[{b:true},<|"|>x,}<|"|>],c:-1.5}', [("f", {"a": [{"b": True}, "x,}"], "c": -1.5})]),
        ("call:f{a:Hi, you,b:[x,2]}", [("f", {"a": Untyped("Hi, you"), "b": ["x", 2]})]),
        ("{'name': 'f', 'arguments': {'a': True, 'b': (None, -1)}}", [("f", {"a": True, "b": [None, -1]})]),
        (f'{{"name": "f", "arguments": {{"a": {LLAMA}}}}}', [("f", {"a": {"name": "book", "parameters": TYPED}})]),
        (f"{OBJECT} then <tool_call>f</tool_call>", [("book", TYPED), ("f", {})]),
    ],
)
def test_broken_and_unusual_calls(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"x = {OBJECT}",
        f"x = [\n    {OBJECT},\n{OBJECT}]",
        f"f(1, {OBJECT})",
        f"post(url, json={OBJECT})",
        f"def f():\n    return {OBJECT}",
        f"x = '{OBJECT}'",
        f"# {OBJECT}",
        f"curl https://example.com -d '\n{OBJECT}'",
        f"POST /jobs\nContent-Type: application/json\n\n{OBJECT}",
        f'{{"url": "/jobs", "body": {OBJECT}}}',
        '{"type": "function", "function": {"name": "f", "description": "Does it.", "parameters": {}}}',
        '{"name": "f", "parameters": {"type": "object", "properties": {"a": {"type": "string"}}}}',
        '{"name": "bert", "parameters": "110M"}',
        '{"name": "web", "args": ["--port"]}',
        f"text = '<tool_call>{OBJECT}</tool_call>'",
        f'text = """\n<tool_call>\n{OBJECT}\n</tool_call>\n"""',
        "text.split('[TOOL_CALLS]')",
        "Wrap it in `<tool_call>`.",
        "Wrap it in <tool_call></tool_call> tags, or put [TOOL_CALLS] before it.",
        "send(to=functions.book)",
        "[TOOL_CALLS][]",
        f"functions\n```json\n{ARGS}\n```",
        "[book(port='Oban')]",
    ],
)
def test_what_is_no_tool_call(text):
    assert find_written(text) == []


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("<|python_tag|>", "<|eom_id|>"),
        ("<|python_tag|>", ""),
        ("<|python_start|>", "<|python_end|>"),
        ("<|tool_call_start|>", "<|tool_call_end|>Done."),
        ("<function_calls>\n", "\n</function_calls>"),
        ("<|channel|>analysis to=python code<|message|>", "<|call|>"),
    ],
)
def test_calls_written_as_python(opening, closing):
    code = f"[f(a='{closing.strip()}'), g({OBJECT})]"
    assert find_written(opening + code + closing) == [PythonCalls((len(opening), len(opening + code)))]


@pytest.mark.parametrize(
    ("call", "name", "arguments"),
    [
        ({"id": "1", "type": "function", "function": {"name": "f", "arguments": ARGS}}, "f", TYPED),
        ({"type": "function_call", "call_id": "1", "name": "f", "arguments": ARGS}, "f", TYPED),
        ({"function_call": {"name": "f", "arguments": ARGS}}, "f", TYPED),
        ({"type": "tool_use", "id": "1", "name": "f", "input": TYPED}, "f", TYPED),
        ({"functionCall": {"name": "f", "args": TYPED}, "thoughtSignature": "x"}, "f", TYPED),
        ({"function_call": {"name": "f", "args": TYPED}, "text": None}, "f", TYPED),
        ({"toolUse": {"toolUseId": "1", "name": "f", "input": TYPED}}, "f", TYPED),
        ({"function": {"name": "f", "arguments": TYPED}}, "f", TYPED),
        ({"name": "f", "parameters": TYPED}, "f", TYPED),
        ({"functionCall": {"name": "f"}}, "f", {}),
        ({"name": "f", "arguments": ""}, "f", {}),
        *(({"name": "f", "arguments": bad}, "f", None) for bad in ("{'a': 1}", '{"a": b}', '{"a": NaN}', "[]", [], 0)),
        ({"name": "f", "params": TYPED}, "f", None),
        ({"tool": "f"}, None, None),
    ],
)
def test_native_shapes(call, name, arguments):
    blocks = [{"type": "text", "text": "Hi."}, {"type": "thinking", "thinking": "Hm."}, {"text": "Hi."}, call]
    assert [(call.name, call.arguments, call.span) for call in read_native(blocks)] == [(name, arguments, None)]


@pytest.mark.parametrize("depth", [150, 50_000])
def test_deep_nesting_is_refused(depth):
    value = "[" * depth + "]" * depth
    with pytest.raises(TooComplexError):
        read_native([{"name": "f", "arguments": f'{{"a": {value}}}'}])
    for text in ('<function=f>{"a": %s}', "{'name': 'f', 'arguments': {'a': %s}}", "<|tool_call>call:f{a:%s}"):
        with pytest.raises(TooComplexError):
            find_written(text % value)


FRAGMENTS = st.builds(
    lambda text, start, end: text[start:end],
    st.sampled_from([text for text, _ in FORMATS.values()]),
    st.just(0) | st.integers(0, 60),
    st.integers(0, 160),
)


@pytest.mark.slow
@seed(0)
@settings(max_examples=500, deadline=None, database=None)
@given(st.lists(FRAGMENTS | st.text("'\"`#\\\n {}[]()=a\0", max_size=4), max_size=8).map("".join))
def test_spans_are_in_order_and_in_the_text(text):
    spans = [call.span for call in find_written(text)]
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert spans == sorted(spans)
