from itertools import pairwise

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from apizoo.reading.answer import Answer
from apizoo.reading.text.reasoning import find_reasoning
from apizoo.reading.tools import find_written

FINAL = "<|start|>assistant<|channel|>final<|message|>"
PAIRS = [
    ("<think>", "</think>"),
    ("<Thinking>", "</Thinking>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("<mm:think>", "</mm:think>"),
    ("<ifm|think_fast>", "</ifm|think_fast>"),
    ("<think:opensource>", "</think:opensource>"),
    ("<scratch_pad>", "</scratch_pad>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|>"),
    ("<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>"),
    ("<|channel|>analysis<|message|>", f"<|end|>{FINAL}"),
    ("analysis", "assistantfinal"),
]


def said(text):
    return Answer.of(text).text.strip()


@pytest.mark.parametrize(("opening", "closing"), PAIRS)
def test_each_family_closed_unclosed_and_opened_by_the_prompt(opening, closing):
    assert said(f"{opening}Maybe g('a')? It's not.{closing}f('a')") == "f('a')"
    assert said(f"Maybe g('a')? It's not.{closing}f('a')") == "f('a')"
    assert said(f"{opening}Maybe g('a')") == ""


@pytest.mark.parametrize(("opening", "closing"), PAIRS)
@pytest.mark.parametrize(
    "code",
    [
        "re.split('CLOSE', text)",
        "'OPEN' in x",
        're.sub(r"OPEN.*?CLOSE", "", text)',
        'x = """\nOPEN\nhm\nCLOSE\n"""',
        '{"name": "f", "arguments": {"a": "it\'s \\"CLOSE\\""}}',
        "f(x)  # drop OPEN...CLOSE first",
        "# up to CLOSE\nf(x)",
        "It's `OPEN`, and then `CLOSE`.",
        "re.split(\\'CLOSE\\', text)",
        "<function=f>\n<parameter=a>\nCLOSE\n</parameter>\n</function>",
        '<|tool_call>call:f{a:<|"|>CLOSE<|"|>}<tool_call|>',
    ],
)
def test_a_quoted_marker_is_text(opening, closing, code):
    code = code.replace("OPEN", opening.removesuffix("\n")).replace("CLOSE", closing)
    assert said(code) == code
    assert said(f"{opening}We can't say.{closing}{code}") == code


@pytest.mark.parametrize(
    "thought",
    [
        "it's the users' file",
        "in the '90s",
        'a 5" nail, a "stray',
        "so, 'tis",
        "a ` tick",
        'use """ for docs',
        'x = """cut',
        "the # of seats",
        "g()  # no.",
        "split on '</think>' then",
        "<function=g>\n<parameter=a>\n1",
        '<tool_call>{"name": "g", "arguments": {}}</tool_call>',
    ],
)
@pytest.mark.parametrize("code", ["f('a', \"b\")", "f(' ', \".\")", 'y = """\nz""" + `a`'])
def test_stray_quotes_hide_no_marker(thought, code):
    assert said(f"<think>{thought}</think>{code}") == code
    assert said(f"{thought}</think>{code}") == code


@pytest.mark.parametrize(
    "text",
    [
        "<think>\nhm\n</think>\n<answer>\nf()\n</answer>",
        "hm</think>\n<response>\nf()\n</response>",
        "<think>a</think>b</think>f()",
        "<think>a</think>f()</think>",
        "<think>\n# Plan</think>f()",
        "hm </think> f()",
        "<think>\n# Step 3: answer </think>\nf()",
        f"{FINAL}f()<|return|>",
        f"<|channel|>commentary<|message|>One moment.<|end|>{FINAL}f()",
        "<|START_RESPONSE|>f()<|END_RESPONSE|><|END_OF_TURN_TOKEN|>",
        "<|open|>response<|sep|>f()<|close|>response<|sep|><|close|>message<|sep|>",
        " to=self<|message|>hm<|eom|><|start|>assistant to=user<|message|>f()<|eot|>",
        "Here is my thought process: g()? Here's my response: f()",
        " to=self<|message|>g()? No.to=user<|message|>f()<|eot|>",
        "<|message|>g()?<|eom|><|start|>assistant to=commentary<|message|>f()<|eom|>",
        " to=developer<|message|>g()<|eom|><|start|>assistant<|message|>g()<|eom|> to=user<|message|>f()",
        "<|content_thinking|>g()? No.<|end_message|><|message_model|><|content_text|>f()<|end_message|>",
        "<|message_model|><|content_text|>f()<|end_message|><|message_model|><|content_thinking|>g() is cut o",
        "<|content_thinking|>g()<|content_model_end_sampling|><|content_text|>f()<|content_model_end_sampling|>",
        "<|content_thinking|>Is it g()?<|end_message|>f()",
        "f()<|end_message|>",
        "thought\nf()",
        "f()<reserved_12>",
        "f()<|im_end|>",
        "f()</s>",
    ],
)
def test_only_the_answer_is_left(text):
    assert said(text) == "f()"


@pytest.mark.parametrize(
    "text",
    [
        "analysis of the data shows a rise.",
        "analysisResult = f()",
        "Here is my thought process: call f().",
        "I checked. Here is my response: f()",
        "Models write <think> before they answer, and the </think> tag after.",
        "text.replace(/<think>.*?<\\/think>/g, '')",
        "f(<answer>)",
        "text.split('<|content_thinking|>')",
        "cat <<'EOF' > reply.txt\n<think>\nEOF\ncurl https://example.com",
        "x.assistantfinal()",
        "<<<api_call>>>: f()",
    ],
)
def test_what_only_looks_like_reasoning_stays(text):
    assert find_reasoning(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>commentary to=functions.f<|message|>{}",
        "<|channel|>analysis<|message|>hm<|end|><|start|>assistant to=functions.f<|channel|>analysis<|message|>{}",
        " to=functions.f<|channel|>commentary json<|message|>{}<|call|>",
        "analysisWe call it.assistantcommentary to=functions.f json{}",
        "analysisWe call it.assistantanalysis to=functions.f json{}",
        "analysisWe call it.assistant to=functions.fcommentary json{}",
        "commentary to=functions.f json{}assistantfinalDone.",
        '<think><tool_call>g</tool_call></think><|python_tag|>{"name": "f", "parameters": {}}<|eom_id|>',
        ' to=self<|message|>hm<|eom|><|start|>assistant to=f<|message|><atem:function_calls><atem:invoke name="f">'
        "</atem:invoke></atem:function_calls><|eom|>",
        ' to=self<|message|>hm to=f<|message|><atem:function_calls><atem:invoke name="f"></atem:invoke>',
        '<|content_thinking|>hm<|end_message|><|message_model|>f<|content_invoke_tool_json|>{"name":"f","args":{}}',
        '<|content_thinking|>hm<|content_invoke_tool_json|>{"name":"f","args":{}}<|end_message|>',
    ],
)
def test_a_tool_call_survives(text):
    assert [(call.name, call.arguments) for call in find_written(Answer.of(text).text)] == [("f", {})]


@pytest.mark.parametrize("answer", ["token = f()", "the answer is f()"])
def test_an_end_that_reads_as_part_of_a_sentence(answer):
    assert said(f"<think>I know what it is in </think> {answer}") == answer


PIECES = [*(marker for pair in PAIRS for marker in pair), *"'\"`#\\\n a.=(", '"""', "<answer>", "<|end|>", " to=f"]


@pytest.mark.slow
@seed(0)
@settings(max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_spans_are_in_order_and_in_the_text(text):
    spans = find_reasoning(text)
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(first.end <= second.start for first, second in pairwise(spans))
