"""The CUDA paths. The models have random weights, so that nothing is downloaded."""

import math
from contextlib import closing

import pytest
import torch
import transformers

from bench import ModelSpec, RunSettings, load_model, run
from bench.models import Failure, Reply, Request
from bench.models.nli_engine import TransformersClassifier
from support.texts import BRIDGE, FAITHFUL, PLANTED
from support.tiny_models import SIZES, saved, saved_llama

pytestmark = [pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"), pytest.mark.slow]


@pytest.fixture
def llama():
    return saved_llama()


@pytest.mark.parametrize(("options", "tolerance"), [({}, 0.05), ({"dtype": "float32"}, 1e-4)])
def test_logprobs_agree_with_the_cpu(llama, options, tolerance):
    tokenizer, network = llama
    asked = {text: Request(text, ({"role": "user", "content": text},), 1, top_logprobs=20) for text in ("Hi", BRIDGE)}
    with closing(load_model(ModelSpec("model", "transformers", options=options))) as model:
        assert torch.cuda.memory_allocated() > 0
        replies = [*model.generate(asked.values())]
        [scored] = model.generate([Request("scored", (), scored=PLANTED)])
    for reply in replies:
        prompt = tokenizer.apply_chat_template([*asked[reply.key].messages], return_tensors="pt")
        expected = network(prompt.input_ids).logits[0, -1].log_softmax(-1).topk(20).values.tolist()
        assert [logprob for _, logprob in reply.top_logprobs] == pytest.approx(expected, abs=tolerance)
    tokens = tokenizer(PLANTED, return_tensors="pt").input_ids
    loss = -math.fsum(scored.scored_logprobs) / len(scored.scored_logprobs)
    assert loss == pytest.approx(float(network(tokens, labels=tokens).loss), abs=tolerance)


def test_every_strategy_runs_and_a_grammar_holds(llama):
    strategies = ("direct", "repair", "constrained", "abstain")
    settings = RunSettings(
        models="model", backend="transformers", retrievers="bm25", strategies=strategies, limit=8, max_tokens=16
    )
    summaries = run(settings, "out").summaries
    assert [each["n"] for each in summaries] == [8] * 4
    assert [summaries[2][name] for name in ("hallucination", "no_call", "syntax_error")] == [0, 0, 0]


def test_too_little_memory_splits_a_batch_and_fails_one_text_alone():
    saved(transformers.LlamaForCausalLM, transformers.LlamaConfig(**SIZES, max_position_embeddings=32_768))
    lengths = dict.fromkeys("abcdefgh", 1500) | {"huge": 20_000}
    requests = [Request(key, ({"role": "user", "content": "\1" * length},), 1) for key, length in lengths.items()]
    requests.append(Request("scored", (), scored="\1" * 20_000))
    with closing(load_model(ModelSpec("model", "transformers", options={"attn_implementation": "eager"}))) as model:
        torch.cuda.empty_cache()
        room = torch.cuda.memory_reserved() + 400 * 2**20
        torch.cuda.set_per_process_memory_fraction(room / torch.cuda.get_device_properties(0).total_memory)
        try:
            kinds = {result.key: type(result) for result in model.generate(requests)}
        finally:
            torch.cuda.set_per_process_memory_fraction(1.0)
    assert kinds == dict.fromkeys("abcdefgh", Reply) | {"huge": Failure, "scored": Failure}


@pytest.mark.parametrize("kind", ["DebertaV2ForSequenceClassification", "T5ForConditionalGeneration"])
def test_a_classifier_agrees_with_the_cpu(kind, monkeypatch):
    labels = dict(enumerate(["entailment", "neutral", "contradiction"]))
    config = (
        transformers.T5Config(vocab_size=512, d_model=64, d_kv=16, d_ff=128, num_layers=2, decoder_start_token_id=0)
        if "T5" in kind
        else transformers.DebertaV2Config(**SIZES, id2label=labels, pooler_hidden_size=64, initializer_range=0.2)
    )
    saved(getattr(transformers, kind), config)
    pairs = [(BRIDGE, FAITHFUL), (BRIDGE * 9, PLANTED), ("Rain.", "Wet.")]
    before = torch.cuda.memory_stats().get("allocation.all.allocated", 0)
    on_gpu = dict(TransformersClassifier("model").classify(pairs))
    assert torch.cuda.memory_stats()["allocation.all.allocated"] > before
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    for pair, result in TransformersClassifier("model").classify(pairs):
        assert on_gpu[pair] == pytest.approx(result, abs=1e-4)
