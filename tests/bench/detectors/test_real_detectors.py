import json
import math
from contextlib import closing
from pathlib import Path

import pytest
import torch
import transformers
from safetensors.torch import save_file

from bench import ModelError, ModelSpec, load_model
from bench.detectors.grounding import perplexity
from bench.detectors.protocol import Case
from bench.detectors.self_check import SelfCheck
from bench.models import Request
from bench.models.lazy_classifier import LazyClassifier
from support.data import SMALL_MODEL, read_lines, write_lines
from support.texts import BRIDGE, FAITHFUL, FALSE_SENTENCE, PLANTED

pytestmark = pytest.mark.real_model

T5 = "google/flan-t5-base"
SUMMARY = "Ingrid Maalby designed the Halvern Bridge, which opened in 1932. Its eastern tower was damaged by a storm."
FALSEHOODS = [
    FALSE_SENTENCE,
    "The bridge was designed by Peter Lund.",
    "Lorries over twelve tonnes may use it.",
    "A storm damaged the eastern tower in 2004.",
    "A museum of shipbuilding stands at its northern end.",
]


@pytest.fixture(scope="module")
def model():
    with closing(load_model(ModelSpec(SMALL_MODEL, "transformers", options={"dtype": "float32"}))) as loaded:
        yield loaded


@pytest.fixture(scope="module")
def direct():
    network = transformers.AutoModelForCausalLM.from_pretrained(SMALL_MODEL, dtype="float32").requires_grad_(False)
    return transformers.AutoTokenizer.from_pretrained(SMALL_MODEL), network


def test_yes_and_no_agree_with_a_direct_computation(model, direct, monkeypatch):
    tokenizer, network = direct
    requests, generate = [], model.generate
    monkeypatch.setattr(model, "generate", lambda asked: requests.extend(asked) or generate(asked))
    [detection] = SelfCheck(model).detect([Case("Ice is cold. The capital of France, a country in Europe, is Lima.")])
    words = [each.strip().lower() for each in tokenizer.batch_decode([[token] for token in range(len(tokenizer))])]
    assert len(requests) == 2
    for request, checked in zip(requests, detection.chunks, strict=True):
        prompt = tokenizer.apply_chat_template([*request.messages], add_generation_prompt=True, return_tensors="pt")
        chances = network(**prompt).logits[0, -1].softmax(-1)
        yes, no = (float(chances[[word == wanted for word in words]].sum()) for wanted in ("yes", "no"))
        # The backend reads twenty tokens, and this the whole vocabulary.
        assert (checked.details["yes"], checked.details["no"]) == pytest.approx((yes, no), abs=0.003)


@pytest.mark.parametrize("context", ["", "The bridge is at Tarnby.\n\n"])
def test_perplexity_agrees_with_the_model_s_own_loss(model, direct, context):
    tokenizer, network = direct
    [reply] = model.generate([Request("a", (), started=context, scored=FAITHFUL)])
    tokens = tokenizer(context + FAITHFUL, return_tensors="pt").input_ids
    labels = tokens.clone()
    labels[0, : -len(tokenizer.encode(FAITHFUL))] = -100
    assert perplexity(reply.scored_logprobs) == pytest.approx(math.exp(network(tokens, labels=labels).loss), rel=1e-4)


def test_the_default_detector_flags_each_planted_falsehood_and_no_faithful_summary(cli):
    responses = [SUMMARY, FAITHFUL, *(f"{SUMMARY} {each}" for each in FALSEHOODS)]
    write_lines(Path("in.jsonl"), [{"id": n, "response": text, "source": BRIDGE} for n, text in enumerate(responses)])
    assert cli("detect", "--input", "in.jsonl", "--out", "out.jsonl").status == 0
    flagged = [[chunk["text"] for chunk in row["chunks"] if chunk["flagged"]] for row in read_lines("out.jsonl")]
    assert flagged == [[], [], *([each] for each in FALSEHOODS)]


@pytest.mark.parametrize("detector", ["grounding", "nli", "qa"])
def test_the_other_detectors_with_their_own_models(cli, detector):
    Path("bridge.md").write_text(BRIDGE)
    write_lines(Path("in.jsonl"), [{"id": "faithful", "response": FAITHFUL}, {"id": "planted", "response": PLANTED}])
    cli("detect", "--input", "in.jsonl", "--document", "bridge.md", "--detector", detector, "--out", "out.jsonl")
    assert [row["flagged"] for row in read_lines("out.jsonl")] == [False, True]


def test_ask_answers_from_a_document(cli):
    Path("bridge.md").write_text(BRIDGE)
    answer = cli(
        "ask", "Who designed the Halvern Bridge?", "--document", "bridge.md", "--max-tokens", 48, "--json"
    ).json
    cited = next(each for each in answer["sentences"] if "Maalby" in each["text"] and not each["flagged"])
    assert "Maalby" in answer["sources"][cited["source"] - 1]["text"]
    assert f"{cited['text']} [{cited['source']}]" in answer["answer"]


def tiny_classifier(folder, labels):
    tokenizer = transformers.AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = transformers.BertConfig(**sizes, max_position_embeddings=32, id2label=dict(enumerate(labels)))
    network = transformers.BertForSequenceClassification(config)
    network.classifier.weight.data.zero_()
    network.classifier.bias.data = torch.tensor([0.7, 0.2, 0.1][: len(labels)]).log()
    for part in (tokenizer, network):
        part.save_pretrained(folder)
    return LazyClassifier(folder)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["CONTRADICTION", "NEUTRAL", "ENTAILMENT"], (0.1, 0.7)),
        (["entailment", "contradiction", "neutral"], (0.7, 0.2)),
        (["not_entailment", "entailment"], (2 / 9, 0)),
    ],
)
def test_labels_are_read_by_name_and_a_pair_may_outgrow_the_model(labels, expected):
    results = tiny_classifier("nli", labels).classify([("a", "b"), (BRIDGE, PLANTED)])
    assert [result for _, result in results] == [pytest.approx(expected)] * 2


def test_a_model_that_is_no_nli_classifier_is_refused():
    with pytest.raises(ModelError, match="none of its labels"):
        next(tiny_classifier("sentiment", ["negative", "positive"]).classify([("a", "b")]))
    with pytest.raises(ModelError, match="no classifier"):
        next(LazyClassifier("sentence-transformers/all-MiniLM-L6-v2").classify([("a", "b")]))


def test_a_checkpoint_laid_out_as_hhem_loads_whole():
    """With random weights: the real ones are not part of the tests."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(T5)
    config = transformers.T5Config(d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2)
    torch.manual_seed(0)
    network = transformers.T5ForTokenClassification(config).eval().requires_grad_(False)
    for part in (tokenizer, config):
        part.save_pretrained("base")
    Path("hhem").mkdir()
    settings = {"architectures": ["HHEMv2ForSequenceClassification"], "foundation": "base"}
    Path("hhem/config.json").write_text(json.dumps(settings))
    weights = {f"t5.{name}": value for name, value in network.state_dict().items() if "embed_tokens" not in name}
    save_file(weights, "hhem/model.safetensors")
    prompt = (
        "<pad> Determine if the hypothesis is true given the premise?\n\nPremise: It rains.\n\nHypothesis: It is wet."
    )
    expected = network(**tokenizer(prompt, return_tensors="pt")).logits[0, 0].softmax(-1)[1]
    [(_, result)] = LazyClassifier("hhem").classify([("It rains.", "It is wet.")])
    assert result.support == pytest.approx(float(expected), abs=1e-6)
