"""A conversation with a tool whose names are awkward, and templates and tokenizers to show it with."""

import json
from importlib.resources import files
from pathlib import Path

from bench.models import Request

MISTRAL_TOKENS = 4096
SCHEMA = {"type": "object", "properties": {"page[size]": {"type": "integer"}}, "required": ["page[size]"]}
TOOL = {"type": "function", "function": {"name": "items.list", "description": "List items.", "parameters": SCHEMA}}
CALL = {"id": "call_1", "type": "function", "function": {"name": "items.list", "arguments": '{"page[size]": 2}'}}
HISTORY = (
    {"role": "system", "content": "Use the tools."},
    {"role": "user", "content": "List two items."},
    {"role": "assistant", "content": "", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "call_1", "content": "a, b"},
    {"role": "assistant", "content": "They are a and b."},
    {"role": "user", "content": "Now three."},
)
WITH_HISTORY = Request("history", HISTORY, 8, tools=(TOOL,))

# ChatML, as SmolLM2 has it, with tools and a switch for reasoning.
TOOL_TEMPLATE = (
    "{% if tools %}<|im_start|>system\n{% for each in tools %}{{ each.function.name }}: "
    "{{ each.function.parameters.properties | list | join(', ') }}\n{% endfor %}<|im_end|>\n{% endif %}"
    "{% for each in messages %}<|im_start|>{{ each.role }}\n{{ each.content or '' }}"
    "{% for call in each.tool_calls or [] %}<tool_call>{{ call.function.name }}"
    "{% for name, value in call.function.arguments.items() %} {{ name }}={{ value }}{% endfor %}</tool_call>"
    "{% endfor %}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% if enable_thinking %}<think>\n{% endif %}{% endif %}"
)
SHOWN_HISTORY = (
    "<|im_start|>system\nitems.list: page[size]\n<|im_end|>\n<|im_start|>system\nUse the tools.<|im_end|>\n"
    "<|im_start|>user\nList two items.<|im_end|>\n"
    "<|im_start|>assistant\n<tool_call>items.list page[size]=2</tool_call><|im_end|>\n"
    "<|im_start|>tool\na, b<|im_end|>\n<|im_start|>assistant\nThey are a and b.<|im_end|>\n"
    "<|im_start|>user\nNow three.<|im_end|>\n<|im_start|>assistant\n"
)


def user_request(key, text, max_tokens=8, **fields):
    return Request(key, ({"role": "user", "content": text},), max_tokens, **fields)


def literal(text):
    """A grammar that allows only this."""
    return f"root ::= {json.dumps(text)}"


def mistral_folder(name="mistral"):
    """A model's folder without weights, with the tokenizer that mistral-common ships, less its rarer tokens."""
    (folder := Path(name)).mkdir()
    tekken = json.loads((files("mistral_common") / "data/tekken_240911.json").read_bytes())
    tekken["vocab"] = tekken["vocab"][: MISTRAL_TOKENS - tekken["config"]["default_num_special_tokens"]]
    tekken["config"] |= {"default_vocab_size": MISTRAL_TOKENS, "num_vocab_tokens": len(tekken["vocab"])}
    (folder / "tekken.json").write_text(json.dumps(tekken))
    config = {"model_type": "mistral", "architectures": ["MistralForCausalLM"], "vocab_size": MISTRAL_TOKENS}
    (folder / "config.json").write_text(json.dumps(config))
    return str(folder.resolve())


def mistral_reference(folder, call_id):
    """WITH_HISTORY through mistral-common's own types."""
    from mistral_common.protocol.instruct import messages, request, tool_calls
    from mistral_common.tokens.tokenizers.mistral import MistralTokenizer

    call = tool_calls.FunctionCall(name="items-list", arguments={"page[size]": 2})
    function = tool_calls.Function(name="items-list", description="List items.", parameters=SCHEMA)
    turns = [
        messages.SystemMessage(content="Use the tools."),
        messages.UserMessage(content="List two items."),
        messages.AssistantMessage(tool_calls=[tool_calls.ToolCall(id=call_id, function=call)]),
        messages.ToolMessage(content="a, b", tool_call_id=call_id),
        messages.AssistantMessage(content="They are a and b."),
        messages.UserMessage(content="Now three."),
    ]
    asked = request.ChatCompletionRequest(messages=turns, tools=[tool_calls.Tool(function=function)])
    return MistralTokenizer.from_file(f"{folder}/tekken.json").encode_chat_completion(asked).tokens
