"""Long replies of the transformers backend, which writes them stretch by stretch."""

from contextlib import closing

import pytest
import torch
import transformers

from bench import ModelSpec, load_model
from bench.models.protocol import MOST_TOKENS
from support.conversations import user_request
from support.texts import BRIDGE
from support.tiny_models import SIZES, TEMPLATE, saved, saved_llama

pytestmark = pytest.mark.slow

LIMITED = {"max_position_embeddings": 90, "eos_token_id": 1, "initializer_range": 0.2, "pad_token_id": 0}
MARKERS = ["<think>", "</think>"]


@pytest.fixture(autouse=True)
def _short_stretches(monkeypatch):
    monkeypatch.setattr("bench.models.stretches._FIRST_STRETCH", 16)


def replies(requests):
    with closing(load_model(ModelSpec("model", "transformers", options={"dtype": "float32"}))) as model:
        return sorted(model.generate(requests), key=lambda reply: reply.key)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("llama", SIZES),
        ("lfm2", SIZES | {"num_key_value_heads": 2, "layer_types": ["conv", "full_attention"]}),
        ("t5", {"vocab_size": 512, "d_model": 64, "d_kv": 16, "d_ff": 64, "decoder_start_token_id": 0}),
    ],
)
def test_stretches_write_what_one_pass_writes_within_the_context(monkeypatch, name, shape):
    auto = transformers.AutoModelForSeq2SeqLM if name == "t5" else transformers.AutoModelForCausalLM
    saved(auto.from_config, transformers.AutoConfig.for_model(name, **shape, **LIMITED))
    requests = [
        user_request("a", "Hi", 40),
        user_request("b", "Hello there", 500, temperature=1.0),
        user_request("c", "Hi", 60, grammar=f'root ::= "{"#%" * 20}"'),
        user_request("d", "Hi", 20, top_logprobs=1),
    ]
    stretched = replies(requests)
    monkeypatch.setattr("bench.models.stretches._FIRST_STRETCH", 1000)
    whole = replies(requests)
    assert [(each.text, each.completion_tokens) for each in stretched] == [
        (each.text, each.completion_tokens) for each in whole
    ]
    assert whole[1].prompt_tokens + whole[1].completion_tokens == 90
    assert stretched[3].top_logprobs[0][0] == whole[3].top_logprobs[0][0]


@pytest.fixture
def writing(monkeypatch):
    """Has a model write a text, and gives its reply."""

    def reply(text, opening="", **fields):
        tokenizer, _ = saved_llama(template=TEMPLATE + opening, markers=MARKERS)
        script = [*tokenizer.encode(text), tokenizer.eos_token_id]

        def choose(chooser, tokens, logits):
            logits[:, script[tokens.shape[1] - chooser._start]] = torch.inf
            return logits

        monkeypatch.setattr("bench.models.decoding._Chooser.__call__", choose)
        return replies([user_request("", "Hi", **{"max_tokens": MOST_TOKENS} | fields)])[0]

    return reply


@pytest.mark.parametrize(("opening", "start"), [("<think>", ""), ("", "<think>")])
def test_reasoning_is_never_stopped_and_is_counted(writing, opening, start):
    reply = writing(start + "%" * 150 + "</think>Yes", opening, enough_tokens=4)
    assert (reply.answer.text, reply.finish_reason) == ("Yes", "stop")
    assert reply.reasoning_tokens == 151 + bool(start)


def test_a_long_answer_is_whole_and_one_that_loops_is_stopped(writing):
    for honest in (BRIDGE, "[0, 0, 0], " * 20):
        assert writing(honest).text == honest
    looping = writing("#" * 200)
    assert (looping.completion_tokens, looping.finish_reason) == (16, "length")
    assert writing("#" * 200, max_tokens=100).completion_tokens == 100


def test_an_answer_is_stopped_once_there_is_enough_of_it(writing):
    assert writing("#%" * 50, enough_tokens=6).text == "#%#%#%"
