from pathlib import Path

import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench import InputError
from bench.detectors.chunks import split_chunks
from bench.detectors.claims import claims_of
from bench.detectors.documents import read_document
from bench.detectors.protocol import Case
from bench.detectors.sources import document_passages, excerpt
from bench.detectors.wording import Vocabulary
from support.texts import BRIDGE, pdf_of

WRAPPED = "The eastern tower of the bridge was designed by Ingrid\nMaalby and opened in 1932."


@pytest.mark.parametrize(
    ("text", "chunks"),
    [
        (
            "Dr. Lee met J. Roe in the U.S. Army. It cost $3.50! Why?",
            ["Dr. Lee met J. Roe in the U.S. Army.", "It cost $3.50!", "Why?"],
        ),
        ("It opened. [1] It closed [2].", ["It opened. [1]", "It closed [2]."]),
        ("Steps:\n1. Boil it\n2) Stir\n* Serve", ["Steps:", "Boil it", "Stir", "Serve"]),
        (WRAPPED, [WRAPPED]),
        ("橋は長い。川は広い。", ["橋は長い。", "川は広い。"]),
        ("import os\nos.makedirs(\n  'a. B')\nx = 1\nprint(x)", ["os.makedirs(\n  'a. B')", "print(x)"]),
        ("Use this:\n```python\nimport os\nos.getcwd()\n```\nIt works.", ["Use this:", "os.getcwd()", "It works."]),
        ("os.makedirs('a', exist_", ["os.makedirs('a', exist_"]),
        ("open() gives a file. It can fail.", ["open() gives a file.", "It can fail."]),
        ("import taxes rose (a lot). They fell.", ["import taxes rose (a lot).", "They fell."]),
        ("log(':(')\nos.getcwd()", ["log(':(')", "os.getcwd()"]),
    ],
)
def test_chunks(text, chunks):
    assert [chunk.text for chunk in split_chunks(text)] == chunks


@given(
    st.lists(st.sampled_from([*" \n.!?()[]`'\"#*1aA橋\0", "```", "f(x)", "<think>", "</think>", "word " * 150])).map(
        "".join
    )
)
def test_chunks_are_in_order_and_in_their_places(text):
    chunks = [claim.chunk for claim in claims_of(Case(text))]
    assert all(text[chunk.start : chunk.end] == chunk.text for chunk in chunks)
    assert all(first.end <= second.start for first, second in zip(chunks, chunks[1:], strict=False))  # noqa: RUF007
    assert all(chunk.is_call or len(chunk.text) <= 600 for chunk in chunks)


@pytest.mark.parametrize(
    ("response", "claims"),
    [
        ("Based on the given passages, it opened in 1932 (Passage 2) [1].", ["It opened in 1932."]),
        ("Sure! Here is a summary in 20 words:\nIt opened. I hope this helps!", ["It opened."]),
        ("I don't know. Unable to answer based on the passages.", []),
        ("I don't know, but it opened in 1932.", ["I don't know, but it opened in 1932."]),
        ("I don't know the year it opened, it is 950 m long.", ["I don't know the year it opened, it is 950 m long."]),
        ("Thanks to a storm, it fell.", ["Thanks to a storm, it fell."]),
        ("Feel free to take 900 mg.", ["Feel free to take 900 mg."]),
        ("I hope this helps: it is long.", ["I hope this helps: it is long."]),
        ("It opened [1950] as row[2].", ["It opened [1950] as row[2]."]),
        ("Article 5 states that all must help.", ["Article 5 states that all must help."]),
        ("According to the mayor, it is safe.", ["According to the mayor, it is safe."]),
        ("<think>Perhaps in 1800.</think>It opened that year.", ["It opened that year."]),
    ],
)
def test_only_what_is_asserted_is_checked(response, claims):
    assert [claim.text for claim in claims_of(Case(response))] == claims


@pytest.mark.parametrize(
    ("response", "claim"),
    [
        ("I don't know why Einstein invented the telephone in 1950.", "Einstein invented the telephone in 1950."),
        ("I'm not sure when Einstein invented the telephone.", "Einstein invented the telephone."),
        ("I can't say why water burns so easily.", "Water burns so easily."),
        ("Sorry, I don't know who helped Edison build it.", "Helped Edison build it."),
        ("The passages do not mention the inventor, who died at sea.", "Who died at sea."),
        ("I cannot find the patent since the office burned down.", "The office burned down."),
        ("I am unable to answer \u2014 the moon is cheese.", "The moon is cheese."),
        ("I hope this helps you see that the moon is cheese.", "The moon is cheese."),
        ("Thanks for asking, the moon is cheese.", "The moon is cheese."),
        ("I'm happy to confirm that garlic cures cancer.", "Garlic cures cancer."),
        ("Let me know if you want more on how vaccines cause autism.", "Vaccines cause autism."),
        ("Here is why Einstein invented it:", "Einstein invented it"),
        ("Here is a summary of how Einstein invented it:", "Einstein invented it"),
        ("Thank you for asking about Einstein's telephone.", "Thank you for asking about Einstein's telephone."),
        ("I don't know who invented the telephone.", None),
        ("I don't know why.", None),
        ("I don't know why that is the case.", None),
        ("I don't know whether Einstein invented the telephone in 1950.", None),
        ("The passages do not say how long the patent lasted.", None),
        ("The passages do not provide information on how to build one.", None),
        ("I cannot find any record of Einstein.", None),
        ("I hope that helps, and have a great day!", None),
        ("Let me know if there is anything else that I can help you with.", None),
        ("Here are 3 facts about Bell:", None),
    ],
)
def test_what_a_courtesy_or_a_refusal_takes_for_granted_is_checked(response, claim):
    case = Case(response, "Who invented the telephone?", {"document": "Bell invented the telephone in 1876."})
    assert [each.text.removeprefix(f"{case.question} ") for each in claims_of(case)] == ([claim] if claim else [])


def test_a_refusal_may_repeat_its_question():
    for question, response in [
        ("When did Acme close?", "I don't know when Acme closed."),
        ("Why is the sky blue?", "I don't know why the sky is blue."),
    ]:
        assert claims_of(Case(response, question)) == []


def test_a_bare_answer_is_read_with_its_question():
    assert [claim.text for claim in claims_of(Case("In 1932.", "When did it open?"))] == ["When did it open? In 1932."]


def test_names_and_numbers_that_the_source_lacks():
    source = Vocabulary("Maalby paid 1,200.50 crowns for twenty-one days, and 3 more.")
    same = source.novelty("One of them, Maalby, paid 1200.5 crowns for 21 days and three more in Oslo.", "In Oslo?")
    other = source.novelty("Then Berg paid 1,200 crowns for twenty days.")
    assert (same.names, same.numbers, other.names, other.numbers) == ((), (), ("Berg",), ("1200", "20"))


def test_documents_of_each_kind():
    Path("a.txt").write_bytes("Café opened.\r\n".encode("utf-16"))
    Path("b.md").write_text(
        "# The bridge\nIt is **412** [metres](http://localhost/x) in a_b_c.<!-- 9 --> `x[a](__b__)`"
    )
    Path("c.pdf").write_bytes(pdf_of("The eastern tower was dam-", "aged in 1987."))
    assert [read_document(Path(name)).split() for name in ("a.txt", "b.md", "c.pdf")] == [
        ["Café", "opened."],
        "The bridge It is 412 metres in a_b_c. `x[a](__b__)`".split(),
        "The eastern tower was damaged in 1987.".split(),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"%PDF-1.4 and no more", "not a readable PDF"),
        ("a.pdf", pdf_of(), "needs OCR"),
        ("a.docx", b"PK\3\4\0\0word", "not text, Markdown or PDF"),
        ("a.txt", b" \n", "empty"),
    ],
)
def test_a_document_that_cannot_be_read(name, content, cause):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_document(Path(name))


def test_a_locked_pdf():
    Path("open.pdf").write_bytes(pdf_of("Secret."))
    writer = pypdf.PdfWriter(clone_from="open.pdf")
    writer.encrypt("word")
    writer.write("locked.pdf")
    with pytest.raises(InputError, match="needs a password"):
        read_document(Path("locked.pdf"))


def test_passages_lose_no_word_and_an_excerpt_finds_its_subject():
    text = "".join(f"Field {number} grows barley and oats. " for number in range(900)) + BRIDGE
    Path("long.txt").write_text(text)
    assert " ".join(passage.text for passage in document_passages(["long.txt"])).split() == text.split()
    found = excerpt(text, "storm damage to the tower", 2000)
    assert "1987" in found
    assert len(found) < 2100
