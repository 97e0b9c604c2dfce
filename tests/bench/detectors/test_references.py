from pathlib import Path

import pytest
import sacrebleu

from bench import DetectorSettings, ModelSpec, detect, open_search
from support.data import write_lines
from support.doubles import WordEmbedder
from support.server import Raw
from support.texts import BRIDGE, FAITHFUL, FALSE_SENTENCE, PLANTED

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("classifier")]


def scored(detector, responses, source=BRIDGE, **options):
    rows = [{"id": number, "response": text, "source": source} for number, text in enumerate(responses)]
    settings = DetectorSettings(detector, perplexity="model" in options)
    return detect(write_lines(Path("in.jsonl"), rows), settings, "out.jsonl", **options).rows


def folder_with(text):
    Path("library").mkdir()
    Path("library/page.md").write_text(text)
    return open_search("folder", "library")


@pytest.mark.parametrize("detector", ["grounding", "nli", "combined"])
def test_a_false_sentence_is_flagged_and_an_omission_is_not(detector):
    whole, shorter, shortest, planted = scored(detector, [BRIDGE, FAITHFUL, "Tolls ended in 2004.", PLANTED])
    assert shortest["score"] <= shorter["score"] <= whole["score"] < 0.5 < planted["score"]
    [flagged] = [chunk for chunk in planted["chunks"] if chunk["flagged"]]
    assert PLANTED[flagged["start"] : flagged["end"]] == FALSE_SENTENCE
    assert flagged["evidence"].startswith("The bridge is 412 metres long")


def test_evidence_is_found_anywhere_in_a_long_source(classifier):
    filler = "".join(f"Field {number} grows barley and oats. " for number in range(3000, 6000))
    faithful, planted = scored("nli", [FAITHFUL, PLANTED], filler + BRIDGE + filler)
    assert faithful["flagged"] is False
    assert planted["flagged"]
    assert max(len(premise) for premise, _ in classifier.pairs) < 700


def test_grounding_reports_the_standard_measures(serve):
    echoed = {"tokens": ["It", "\n\n", "the cat sat", " down"], "token_logprobs": [None, -9.0, -1.0, -3.0]}
    server = serve(lambda body: Raw(200, {"choices": [{"logprobs": echoed}], "usage": {"prompt_tokens": 4}}))
    source = "down the road the cat sat"
    [row] = scored("grounding", ["the cat sat down"], source, model=ModelSpec("m", "openai", (server.url,)))
    measures = row["references"]["document"]
    assert measures["rouge1"] == pytest.approx({"precision": 1, "recall": 4 / 6, "fmeasure": 0.8})
    assert measures["rougeL"] == pytest.approx({"precision": 3 / 4, "recall": 3 / 6, "fmeasure": 0.6})
    assert measures["bleu"] == sacrebleu.sentence_bleu("the cat sat down", [source]).score
    assert (measures["similarity"], measures["perplexity"]) == pytest.approx((5 / 32**0.5, 7.389056))
    assert server.requests[0]["prompt"] == f"{source}\n\nthe cat sat down"


def test_either_reference_may_support_a_sentence_and_their_disagreement_is_told():
    search = folder_with("Tolls ended in 2011. Herons nest under the western arch.")
    response = "Tolls ended in 2004. Herons nest under the western arch. Wolves guard every gate."
    [row] = scored("grounding", [response], search=search)
    assert [chunk["flagged"] for chunk in row["chunks"]] == [False, False, True]
    assert [chunk["reference"] for chunk in row["chunks"][:2]] == [*row["references"]] == ["document", "search"]
    assert [(each["document"], each["search"]) for each in row["disagreements"]] == [
        ("Tolls ended in 2004.", "Tolls ended in 2011.")
    ]


def test_either_reference_may_be_absent():
    Path("own.txt").write_text(BRIDGE)
    [by_document] = scored("grounding", [PLANTED], None, documents=["own.txt"])
    [by_search] = scored("grounding", [PLANTED], None, search=folder_with(BRIDGE))
    assert [([*row["references"]], row["flagged"]) for row in (by_document, by_search)] == [
        (["document"], True),
        (["search"], True),
    ]


def test_qa_compares_the_answers_of_the_sentence_and_of_the_source(serve):
    def respond(body):
        prompt = body["messages"][0]["content"]
        if prompt.endswith("Question:"):
            return "Who guards it?" if "Wolves" in prompt else "How long is the bridge?"
        if "Who guards" in prompt:
            return "Wolves" if "Wolves" in prompt else "unanswerable"
        return "950 metres" if "950" in prompt else "412 metres, with two lanes" if "lanes" in prompt else "412 metres"

    responses = ["The bridge is 412 metres long.", FALSE_SENTENCE, "Wolves guard every gate."]
    rows = scored("qa", responses, model=ModelSpec("m", "openai", (serve(respond).url,)))
    assert [row["score"] for row in rows] == [0, 1, 1]
    assert (rows[1]["chunks"][0]["claimed"], rows[1]["chunks"][0]["sourced"]) == (
        "950 metres",
        "412 metres, with two lanes",
    )


def test_a_shared_document_is_embedded_once(monkeypatch):
    embedder = WordEmbedder()
    monkeypatch.setattr("bench.models.embedders.LocalEmbedder.embed", lambda _, texts: embedder.embed(texts))
    Path("own.txt").write_text(BRIDGE)
    rows = [{"id": number, "response": "It stands.", "source": f"Note {number}."} for number in range(3)]
    detect(write_lines(Path("in.jsonl"), rows), "nli", "out.jsonl", documents=["own.txt"])
    assert embedder.embedded.count("Tolls ended in 2004.") == 1
