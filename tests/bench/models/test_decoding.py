"""The transformers backend's batches, against `generate` on one prompt at a time. They use a GPU where there is one."""

from collections import Counter, deque
from contextlib import closing
from dataclasses import replace

import pytest
import torch
import transformers

from bench import ModelSpec, load_model
from bench.models import Failure
from bench.models.batching import BatchSizer
from bench.models.chat import EncodedPrompt
from support.conversations import user_request
from support.texts import BRIDGE
from support.tiny_models import SIZES, saved, saved_llama

pytestmark = pytest.mark.slow

ENDS = list(range(1, 16))  # so many that some replies end early
SHAPE = SIZES | {"num_key_value_heads": 2, "head_dim": 16, "initializer_range": 0.2, "pad_token_id": 0}
ARCHITECTURES = {
    "llama": SHAPE,
    "gpt2": {"vocab_size": 512, "n_embd": 64, "n_layer": 2, "n_head": 4, "n_positions": 150, "initializer_range": 0.2},
    "gemma3_text": SHAPE | {"sliding_window": 8, "layer_types": ["sliding_attention", "full_attention"]},
    "lfm2": SHAPE | {"layer_types": ["conv", "full_attention"]},
    "t5": {"vocab_size": 512, "d_model": 64, "d_kv": 16, "d_ff": 128, "num_layers": 2, "decoder_start_token_id": 0},
}


def opened(concurrency=None, **options):
    return closing(load_model(ModelSpec("model", "transformers", (), {"dtype": "float32"} | options, concurrency)))


def texts(model, requests):
    return {reply.key: reply.text for reply in model.generate(requests)}


@pytest.fixture
def passes():
    """The rows and tokens of each forward pass. One of more than `passes.room` tokens runs out of memory."""

    class Passes(list):
        room = 10**9

    def count(module, inputs):
        if isinstance(module, torch.nn.Embedding):
            if inputs[0].numel() > shapes.room:
                raise torch.OutOfMemoryError
            shapes.append(tuple(inputs[0].shape))

    shapes = Passes()
    with torch.nn.modules.module.register_module_forward_pre_hook(count):
        yield shapes


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_batch_writes_what_generate_writes_for_each_prompt(name, monkeypatch):
    monkeypatch.setattr("bench.models.kv_cache.SPARE_TOKENS", 5)
    monkeypatch.setattr("bench.models.batching._CPU_TOKENS_AT_ONCE", 200)
    auto = transformers.AutoModelForSeq2SeqLM if name == "t5" else transformers.AutoModelForCausalLM
    config = transformers.AutoConfig.for_model(name, **ARCHITECTURES[name], bos_token_id=0, eos_token_id=1)
    tokenizer, network = saved(auto.from_config, config)
    # The model's own penalty is no part of the experiment.
    transformers.GenerationConfig(eos_token_id=ENDS, no_repeat_ngram_size=1, bos_token_id=0).save_pretrained("model")
    requests = [user_request(str(n), BRIDGE[:40] + "#" * (n % 10 * 12), 10 + 2 * n) for n in range(12)]
    with opened() as model:
        replies = {reply.key: reply for reply in model.generate(requests)}
    for request in requests:
        prompt = tokenizer.apply_chat_template([*request.messages], return_tensors="pt")
        length = prompt.input_ids.shape[1]
        room = min(request.max_tokens, 150 - length) if name == "gpt2" else request.max_tokens
        written = network.generate(**prompt, max_new_tokens=room, eos_token_id=ENDS)[0, 1 if name == "t5" else length :]
        has_ended, reply = written[-1] in ENDS, replies[request.key]
        assert reply.text == tokenizer.decode(written[:-1] if has_ended else written, skip_special_tokens=True)
        assert (reply.completion_tokens, reply.finish_reason) == (len(written), "stop" if has_ended else "length")


def test_the_shared_start_is_read_once_and_finished_rows_leave(passes):
    saved_llama()
    requests = [user_request(str(n), f"{BRIDGE} {n}", 30 if n == 0 else 2) for n in range(20)]
    with opened() as model:
        passes.clear()
        replies = model.generate(requests)
        first = next(replies)
        assert [rows for rows, _ in passes] == [1, 20, 20, 20]
        assert sum(rows * tokens for rows, tokens in passes) < first.prompt_tokens + 20 * 15
        assert [*replies][-1].completion_tokens == 30
    assert passes[4:] == [(1, 1)] * 28


def test_a_sample_depends_on_its_seed_and_prompt_alone():
    saved_llama()
    requests = [user_request(f"{text}{n}", text, temperature=1.0, seed=n) for text in ("a", "bc") for n in range(4)]
    with opened() as together, opened(concurrency=1) as alone:
        sampled = texts(together, [*requests, user_request("greedy", "a")])
        assert sampled == texts(alone, [*requests, user_request("greedy", "a")])
    assert len(set(sampled.values())) == 9


def test_samples_follow_the_model_s_probabilities():
    saved_llama()
    request = user_request("", "Hi", 1, temperature=0.2, top_logprobs=512)
    with opened() as model:
        [first] = model.generate([request])
        seeded = (replace(request, key=str(seed), seed=seed, top_logprobs=0) for seed in range(1000))
        counts = Counter(texts(model, seeded).values())
    chances = (torch.tensor([logprob for _, logprob in first.top_logprobs]) / 0.2).softmax(0).tolist()
    expected = Counter()
    for (text, _), chance in zip(first.top_logprobs, chances, strict=True):
        expected[text] += chance
    for text, chance in expected.most_common(4):
        assert counts[text] / 1000 == pytest.approx(chance, abs=0.04)


def test_each_row_follows_its_own_grammar():
    saved_llama()
    words = {str(n): f"call_{n}({'x' * 3 * n})" for n in range(9)}
    requests = [user_request(key, "Hi", 40, grammar=f'root ::= "{word}"') for key, word in words.items()]
    with opened() as model:
        free = texts(model, [user_request("free", "Hi")])
        assert texts(model, [*requests, user_request("free", "Hi")]) == words | free


def test_running_out_of_memory_halves_the_batch_and_fails_one_prompt_alone(passes):
    saved_llama()
    requests = [user_request(str(n), f"{n}{'#' * 40}") for n in range(8)]
    with opened() as model:
        expected = texts(model, requests)
        passes.room = 150
        results = list(model.generate([user_request("huge", "#" * 200), *requests]))
    assert [each.key for each in results if isinstance(each, Failure)] == ["huge"]
    assert sorted((each.key, each.text) for each in results if each.key != "huge") == sorted(expected.items())


def test_a_batch_fits_the_memory_and_the_context():
    def sizes(lengths, **limits):
        sizer = BatchSizer(**{"rows": 4, "memory": 10**6, "context": None} | limits, **costs)
        waiting = deque(EncodedPrompt(user_request("", ""), [0] * length, new) for length, new in lengths)
        return [len(sizer.take(waiting)) for _ in iter(lambda: bool(waiting), False)]

    costs = {"bytes_per_token": 10, "bytes_per_row": 100, "tokens_at_once": 1}
    assert sizes([(10, 10)] * 6) == [4, 2]
    assert sizes([(10, 10)] * 4 + [(900, 10)], memory=900) == [3, 1, 1]
    assert sizes([(10, 50), (20, 50), (90, 10)], context=100) == [2, 1]
