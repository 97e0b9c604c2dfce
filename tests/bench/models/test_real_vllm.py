"""Against vLLM itself, wherever it is installed. Only the last test starts an engine."""

import json
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest
import transformers

from bench import ModelError, ModelSpec, load_model
from bench.models import Failure, Reply
from bench.models.chat import ChatEncoder
from support.conversations import (
    SHOWN_HISTORY,
    TOOL,
    TOOL_TEMPLATE,
    WITH_HISTORY,
    literal,
    mistral_folder,
    mistral_reference,
    user_request,
)
from support.data import SMALL_MODEL
from support.tiny_models import save_adapter
from support.vllm_platform import allow_front_end, can_run_engine, needs_vllm

pytestmark = [needs_vllm, pytest.mark.real_model]

ARGUMENTS = {"chat_template": TOOL_TEMPLATE}


@pytest.fixture
def chat(monkeypatch):
    """vLLM's renderer and parsers, and an encoder on them."""
    allow_front_end(monkeypatch)
    from vllm.config import ModelConfig, VllmConfig
    from vllm.renderers import renderer_from_config

    from bench.models.vllm_chat import VllmChat

    def opened(name=SMALL_MODEL, arguments=ARGUMENTS, tool_parser=None, reasoning_parser="", **options):
        config = VllmConfig(model_config=ModelConfig(name, max_model_len=2048, **options))
        config.structured_outputs_config.reasoning_parser = reasoning_parser
        renderer = renderer_from_config(config)
        engine = SimpleNamespace(model_config=config.model_config, vllm_config=config, renderer=renderer)
        chats.append(VllmChat(engine, tool_parser))
        return chats[-1], ChatEncoder(renderer.tokenizer, 2048, chats[-1], arguments)

    chats = []
    yield opened
    for each in chats:
        each.close()


def test_prompts_are_those_of_the_model_s_own_tokenizer(chat):
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL_MODEL)
    plain = user_request("", "Hi")
    assert chat(arguments={})[1].encode(plain).tokens == tokenizer.apply_chat_template(
        [*plain.messages], add_generation_prompt=True, return_dict=False
    )
    assert chat()[1].encode(WITH_HISTORY).tokens == tokenizer.encode(SHOWN_HISTORY)
    assert tokenizer.decode(chat()[1].encode(replace(plain, started="os.")).tokens).endswith("assistant\nos.")


def test_mistral_s_prompts_are_those_of_mistral_common(chat):
    folder = mistral_folder()
    _, encoder = chat(folder, {}, tokenizer_mode="mistral")
    call_id = encoder.shown(WITH_HISTORY).messages[3]["tool_call_id"]
    prompt = encoder.encode(WITH_HISTORY)
    assert not isinstance(prompt, Failure), prompt.error
    assert prompt.tokens == mistral_reference(folder, call_id)
    assert '[TOOL_CALLS][{"name": "items-list"' in encoder.text(prompt, prompt.tokens)
    with pytest.raises(ModelError, match="chat_template"):
        chat(folder, tokenizer_mode="mistral")


def test_a_model_without_a_template_and_an_argument_that_none_reads(chat):
    _, encoder = chat("distilbert/distilgpt2", {}, hf_overrides={"n_positions": 2048})
    prompt = encoder.encode(user_request("", "Hi"))
    assert encoder.text(prompt, prompt.tokens) == "User: Hi\n\nAssistant:"
    with pytest.raises(ModelError, match="would ignore 'enable_thinking'"):
        chat(arguments={"enable_thinking": False})


QWEN = "<tool_call>\n<function=items.list>\n<parameter=page[size]>\n3\n</parameter>\n</function>\n</tool_call>"
GLM = "<tool_call>{}<arg_key>page[size]</arg_key><arg_value>3</arg_value></tool_call>"


@pytest.mark.parametrize(
    ("parsers", "text", "is_parsed"),
    [
        (("qwen3_xml", "qwen3"), f"Not f(1).</think>{QWEN}", True),
        (("glm47", "glm45"), "Not f(1).</think>" + GLM.format("items.list"), True),
        (("glm47", "glm45"), "Not f(1).</think>" + GLM.format("items.invented"), False),
    ],
)
def test_parsers_split_a_reply_and_hide_no_invention(chat, parsers, text, is_parsed):
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL_MODEL)
    tokenizer.add_tokens(["<think>", "</think>", "<tool_call>", "</tool_call>"])
    tokenizer.save_pretrained("tokenizer")
    arguments = ARGUMENTS | {"enable_thinking": True}
    parser, encoder = chat(SMALL_MODEL, arguments, *parsers, tokenizer="tokenizer")
    request, written = user_request("", "Hi", tools=(TOOL,)), SimpleNamespace(token_ids=tokenizer.encode(text))
    prompt = encoder.encode(request)
    unparsed = Reply("", encoder.opening(prompt) + text)
    output = SimpleNamespace(prompt_token_ids=prompt.tokens, outputs=[written])
    reply = parser.parsed(request, arguments, output, text, unparsed)
    calls = [(call["name"], json.loads(call["arguments"])) for call in reply.tool_calls]
    assert (reply.reasoning, calls) == (("Not f(1).", [("items.list", {"page[size]": 3})]) if is_parsed else (None, []))
    assert is_parsed or reply.text == f"<think>\n{text}"


def test_the_engine_with_tools_a_grammar_and_an_adapter():
    if not can_run_engine():
        pytest.skip("vLLM's engine needs a GPU")
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL_MODEL)
    adapted = save_adapter(transformers.AutoModelForCausalLM.from_pretrained(SMALL_MODEL, dtype="float32"))
    call = '<tool_call>{"name": "items.list", "arguments": {"page[size]": 3}}</tool_call>'
    requests = [
        replace(WITH_HISTORY, max_tokens=80, grammar=literal(call)),
        user_request("grammar", "Hi", 20, grammar=literal("os.getcwd()")),
        user_request("long", "word " * 3000),
        user_request("first", "Hi", 1, top_logprobs=3),
    ]
    options = {"adapter": "adapter", "tool_call_parser": "hermes", "max_model_len": 2048, "enforce_eager": True}
    with closing(load_model(ModelSpec(SMALL_MODEL, "vllm", options=options | ARGUMENTS))) as model:
        results = {each.key: each for each in model.generate(requests)}
    assert results["history"].tool_calls == ({"name": "items.list", "arguments": '{"page[size]": 3}'},)
    assert (results["grammar"].text, results["grammar"].finish_reason) == ("os.getcwd()", "stop")
    assert isinstance(results["long"], Failure)
    prompt = tokenizer.apply_chat_template(
        [*requests[-1].messages], chat_template=TOOL_TEMPLATE, add_generation_prompt=True, return_tensors="pt"
    )
    [(token, logprob), *_] = results["first"].top_logprobs

    def error():
        return abs(adapted(**prompt).logits[0, -1].log_softmax(-1)[tokenizer.encode(token)].item() - logprob)

    with_adapter = error()
    with adapted.disable_adapter():
        assert with_adapter < 0.2 < error()
