import numpy as np
import pytest
from rank_bm25 import BM25Okapi

from apizoo import load_catalog
from bench import retrieve
from bench.prompts.documentation import as_document
from retrievers import Document, Query, build_retriever
from retrievers.bm25 import Bm25Retriever, tokenize
from support.data import needs_shared
from support.doubles import WordEmbedder
from support.server import Raw

TEXTS = {"b": "trim audio", "a": "trim audio", "c": "resize image", "d": "send mail", "e": "book flight"}
DOCUMENTS = [Document(name, (text,), text) for name, text in TEXTS.items()]


def test_the_sparse_product_gives_rank_bm25s_scores():
    catalog = load_catalog("starter")
    ours = Bm25Retriever(map(as_document, catalog.apis))
    theirs = BM25Okapi([tokenize(document.text) for document in ours.documents])
    for question in [*(task.question for task in catalog.tasks), "file file file", "", "zzz"]:
        np.testing.assert_allclose(ours.scores(question), theirs.get_scores(tokenize(question)), atol=1e-9)


@pytest.mark.parametrize("name", ["bm25", "dense", "hybrid"])
def test_neither_row_order_nor_repeats_change_the_result(name):
    queries = [Query("trim audio"), Query("resize an image"), Query("unheard")]
    found = build_retriever(name, DOCUMENTS, WordEmbedder()).retrieve(queries, 9)
    assert (found[0][:2], found[1][0], sorted(found[2])) == (["a", "b"], "c", list("abcde"))
    assert build_retriever(name, DOCUMENTS[::-1] * 2, WordEmbedder()).retrieve(queries, 9) == found


def test_the_retrievers_that_do_not_search():
    def found(name, top_k):
        return build_retriever(name, DOCUMENTS).retrieve([Query("send mail", reference="e")], top_k)[0]

    assert (found("none", 2), found("oracle", 1), found("oracle", 2), found("all", 1)) == (
        [],
        ["e"],
        ["e", "d"],
        list("abcde"),
    )


def test_embeddings_are_cached_by_documents_and_model(tmp_path):
    def embedded(documents, name):
        build_retriever("dense", documents, embedder := WordEmbedder(name), tmp_path)
        return len(embedder.embedded)

    assert [
        embedded(*each) for each in [(DOCUMENTS, "x"), (DOCUMENTS[::-1], "x"), (DOCUMENTS, "y"), (DOCUMENTS[1:], "x")]
    ] == [5, 0, 5, 4]
    for path in tmp_path.glob("*.npy"):
        path.write_bytes(b"torn")
    assert embedded(DOCUMENTS, "x") == 5


def test_an_embeddings_endpoint(serve):
    def respond(body):
        rows = [
            {"index": index, "embedding": row.tolist()} for index, row in enumerate(WordEmbedder().embed(body["input"]))
        ]
        return Raw(200, {"data": rows[::-1]})

    server = serve(respond)
    assert retrieve("starter", "dense", embedder="words", embedder_url=server.url)["exact_at_5"] > 0.4
    assert {body["model"] for body in server.requests} == {"words"}


@needs_shared
@pytest.mark.real_model
@pytest.mark.parametrize(
    ("hub", "exact", "domain"),
    [("torchhub", 0.091, 0.796), ("huggingface", 0.166, 0.496), ("tensorflowhub", 0.394, 0.660)],
)
def test_hybrid_beats_gorillas_recorded_retrievals(hub, exact, domain):
    recall = retrieve(f"apibench/{hub}", "hybrid")
    assert recall["exact_at_1"] > exact
    assert recall["domain_at_1"] > domain
