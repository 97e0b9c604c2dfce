"""Prompts and replies of a model in this process."""

import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import torch
import transformers

from bench import Judge, ModelError, ModelSpec, load_catalog, load_model
from bench.models import Failure, Reply
from bench.models.chat import ChatEncoder
from bench.models.transformers_loading import TokenizerTemplate
from support.conversations import (
    CALL,
    HISTORY,
    MISTRAL_TOKENS,
    SHOWN_HISTORY,
    TOOL,
    TOOL_TEMPLATE,
    WITH_HISTORY,
    literal,
    mistral_folder,
    mistral_reference,
    user_request,
)
from support.data import SMALL_MODEL, write_json
from support.tiny_models import SIZES, TEMPLATE, save_adapter, saved_llama, tiny_tokenizer

pytestmark = pytest.mark.slow

HI = user_request("hi", "Hi")


def encoder_of(tokenizer, **arguments):
    return ChatEncoder(tokenizer, 4096, TokenizerTemplate(tokenizer), arguments)


def answer(request, name="model", **options):
    with closing(load_model(ModelSpec(name, "transformers", options={"dtype": "float32"} | options))) as model:
        return next(model.generate([request]))


def judged(text):
    return Judge(load_catalog(write_json(Path("tools.json"), [TOOL]))).judge(text).reason


@pytest.mark.real_model
def test_smollm2_gets_the_tokens_of_its_own_template():
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL_MODEL)
    reference = tokenizer.apply_chat_template([*HI.messages], add_generation_prompt=True, return_dict=False)
    assert encoder_of(tokenizer).encode(HI).tokens == reference
    assert encoder_of(tokenizer).encode(replace(HI, started="os.")).tokens == reference + tokenizer.encode("os.")
    given = encoder_of(tokenizer, chat_template=TOOL_TEMPLATE)
    assert given.encode(WITH_HISTORY).tokens == tokenizer.encode(SHOWN_HISTORY)
    with pytest.raises(ModelError, match="leaves tools out"):
        encoder_of(tokenizer).encode(WITH_HISTORY)


def test_mistral_gets_the_tokens_of_mistral_common_and_its_calls_are_read():
    folder = mistral_folder()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    encoder = encoder_of(tokenizer)
    prompt = encoder.encode(WITH_HISTORY)
    assert prompt.tokens == mistral_reference(folder, encoder.shown(WITH_HISTORY).messages[3]["tool_call_id"])
    remarked = (*HISTORY[:2], HISTORY[2] | {"content": "Let me see."}, *HISTORY[3:])
    assert encoder.encode(replace(WITH_HISTORY, messages=remarked)).tokens == prompt.tokens

    call = tokenizer.encode('[{"name": "items-list", "arguments": {"page[size]": 3}}]', add_special_tokens=False)
    text = encoder.text(prompt, [tokenizer.convert_tokens_to_ids("[TOOL_CALLS]"), *call])
    restored = encoder.restored(WITH_HISTORY, Reply("", text)).text
    assert (restored[:35], judged(restored)) == ('[TOOL_CALLS][{"name": "items.list",', "exists")
    with pytest.raises(ModelError, match="chat_template"):
        encoder_of(tokenizer, chat_template=TOOL_TEMPLATE)


def test_mistral_s_tokenizer_follows_a_grammar():
    config = transformers.MistralConfig(**SIZES | {"vocab_size": MISTRAL_TOKENS}, num_key_value_heads=2)
    transformers.MistralForCausalLM(config).save_pretrained(folder := mistral_folder())
    assert answer(user_request("", "Hi", 20, grammar=literal("os.getcwd()")), folder).text == "os.getcwd()"


@pytest.mark.parametrize(
    "written",
    [
        "<tool_call><function=items.list><parameter=page[size]>3</parameter></function></tool_call>",
        "<tool_call>items.list<arg_key>page[size]</arg_key><arg_value>3</arg_value></tool_call>",
        '[TOOL_CALLS]items.list[ARGS]{"page[size]": 3}',
        "<|channel|>analysis<|message|>Try items.all().<|end|><|start|>assistant<|channel|>commentary "
        'to=functions.items.list<|message|>{"page[size]": 3}',
    ],
)
def test_special_tokens_that_mark_calls_and_reasoning_reach_the_judge(written):
    markers = "<tool_call> </tool_call> <arg_key> </arg_key> <arg_value> </arg_value> [TOOL_CALLS] [ARGS]".split()
    tokenizer = tiny_tokenizer(markers=[*markers, "<|channel|>", "<|message|>", "<|end|>", "<|start|>"])
    encoder = encoder_of(tokenizer)
    text = encoder.text(encoder.encode(HI), [*tokenizer.encode(written), tokenizer.pad_token_id])
    assert (text, judged(text)) == (written, "exists")


@pytest.mark.parametrize(
    ("ending", "opening"),
    [
        ("<think>\n", "<think>\n"),
        ("<|end|>[THINK]", "[THINK]"),
        ("<|channel>thought\n", "<|channel>thought\n"),
        ("<think>\n\n</think>\n\n", ""),
        ("<think></think>", ""),
        ("<|start|>assistant", ""),
        ("<think><|end|>\nassistant:", ""),
    ],
)
def test_reasoning_that_the_prompt_opens(ending, opening):
    markers = ["<think>", "</think>", "[THINK]", "<|channel>", "<|start|>", "<|end|>"]
    encoder = encoder_of(tiny_tokenizer(f"{TEMPLATE}{{{{ {json.dumps(ending)} }}}}", markers))
    assert encoder.opening(encoder.encode(HI)) == opening


def test_cut_off_reasoning_is_no_answer_and_thinking_can_be_turned_off():
    saved_llama()
    Path("chat.jinja").write_text(TOOL_TEMPLATE)
    thinking, direct = (
        answer(HI, chat_template="chat.jinja", chat_template_kwargs={"enable_thinking": on}) for on in (True, False)
    )
    assert (thinking.text[:8], thinking.answer.text, thinking.finish_reason) == ("<think>\n", "", "length")
    assert direct.answer.text == direct.text != ""
    assert direct.prompt_tokens > answer(HI).prompt_tokens


def test_stricter_templates_get_what_they_ask_for_and_a_refused_prompt_fails_alone():
    checks = (
        "{% for each in messages %}"
        "{% if each.role == 'system' or each.content == 'bad' %}{{ raise_exception('not ' + each.content) }}{% endif %}"
        "{% if each.role == 'tool' and each.tool_call_id | length != 9 %}{{ raise_exception('id') }}{% endif %}"
        "{% endfor %}"
    )
    tokenizer = tiny_tokenizer(checks + TOOL_TEMPLATE)
    encoder = encoder_of(tokenizer)
    assert "user\nUse the tools.\n\nList two items." in tokenizer.decode(encoder.encode(WITH_HISTORY).tokens)
    assert encoder.encode(user_request("a", "bad")) == Failure("a", "the prompt was refused: not bad")
    assert CALL["id"] == "call_1"  # the request itself is not changed


def test_a_model_without_a_template_gets_plain_text(caplog):
    tokenizer = tiny_tokenizer(None)
    assert tokenizer.decode(encoder_of(tokenizer).encode(HI).tokens) == "User: Hi\n\nAssistant:"
    assert "no chat template" in caplog.text


def test_an_adapter_is_applied_and_one_for_another_model_is_refused():
    tokenizer, network = saved_llama()
    adapted = save_adapter(network)
    prompt = tokenizer.apply_chat_template([*HI.messages], return_tensors="pt")
    with torch.inference_mode():
        expected = tokenizer.decode(adapted.generate(**prompt, max_new_tokens=8)[0, -8:])
    assert answer(HI, adapter="adapter").text == expected != answer(HI).text
    save_adapter(transformers.LlamaForCausalLM(transformers.LlamaConfig(**SIZES | {"num_hidden_layers": 3})), "other")
    for folder, cause in (("other", "made for another model"), ("model", "could not load the adapter")):
        with pytest.raises(ModelError, match=cause):
            answer(HI, adapter=folder)


def test_sampling_options_are_used_and_reported():
    saved_llama()
    narrowed = answer(replace(HI, temperature=1.0), top_k=1)
    assert narrowed.text == answer(HI).text != answer(replace(HI, temperature=1.0)).text
    assert [narrowed.sampling[name] for name in ("temperature", "top_k", "top_p")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("backend", "options", "cause"),
    [
        ("transformers", {"temperature": 0.7}, "give --temperature"),
        ("transformers", {"num_beams": 4}, "would ignore .*num_beams"),
        ("transformers", {"tensor_parallel_size": 2}, "option of the vllm backend"),
        ("transformers", {"chat_template_kwargs": {"enable_thinking": False}}, "would ignore 'enable_thinking'"),
        ("transformers", {"chat_template_kwargs": "no"}, "JSON object"),
        ("transformers", {"chat_template": "missing.jinja"}, "neither Jinja text nor a file"),
        ("transformers", {"chat_template": "{% broken"}, "fails with the options given"),
        ("transformers", {"top_p": "high"}, "takes a number"),
        ("transformers", {"top_p": 2}, "top_p"),
        ("transformers", {"no_such_option": 1}, "no_such_option"),
        ("vllm", {"override_generation_config": {"top_p": 0.5}}, "by name"),
        ("openai", {"adapter": "mine"}, "give its name as --model"),
        ("openai", {"reasoning_parser": "qwen3"}, "as it starts"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(backend, options, cause):
    saved_llama()
    with pytest.raises(ModelError, match=cause):
        load_model(ModelSpec("model", backend, options=options))
