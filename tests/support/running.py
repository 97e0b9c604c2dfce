"""Runs of the fixture tools against a test server."""

from support.data import FIXTURES, read_lines
from support.server import question_of

TOOLS = ("--catalog", FIXTURES / "tools.json", "--tasks", FIXTURES / "tasks.jsonl")
# Two correct, one inaccurate, one hallucinated.
SAID = dict(
    zip(
        (task["question"] for task in read_lines(FIXTURES / "tasks.jsonl")),
        ("audio.trim('a.wav', 5)", "audio_trim('night')", "book-flight('OSL', 'BER')", "log.note('login')"),
        strict=True,
    )
)


def as_scripted(body):
    return SAID[question_of(body)]


def run_arguments(server, *more, retriever="bm25", out="out"):
    return ("run", *TOOLS, "--model", "m", "--base-url", server.url, "--retriever", retriever, "--out", out, *more)
