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
    assert ("1987" in found, len(found) < 2100) == (True, True)
