"""A model, a classifier and an embedder that need no weights, and a judge that has changed its mind."""

import re
import zlib
from types import SimpleNamespace

import numpy as np

from bench import Judge
from bench.models import Failure, Reply
from bench.models.entailment import Entailment


class ScriptedModel:
    """`respond` gets a request, and gives a text or an exception that stands for a failure."""

    def __init__(self, respond):
        self.respond = respond
        self.batches = []

    def generate(self, requests):
        self.batches.append(batch := list(requests))
        for request in reversed(batch):
            said = self.respond(request)
            yield (
                Failure(request.key, str(said))
                if isinstance(said, Exception)
                else Reply(request.key, said, "stop", 10, 5)
            )

    def close(self):
        pass


class WordClassifier:
    """Supports a claim whose words are all in the premise, and finds a contradiction in another number."""

    def __init__(self):
        self.pairs = []

    def classify(self, pairs):
        for pair in reversed(pairs):
            self.pairs.append(pair)
            premise, claim = (set(re.findall(r"\w+", text.lower())) for text in pair)
            new = claim - premise
            yield pair, Entailment(0.001 if new else 0.99, 0.99 if any(map(str.isdigit, new)) else 0.001)


class WordEmbedder:
    def __init__(self, name="words"):
        self.name = name
        self.embedded = []

    def embed(self, texts):
        self.embedded += texts
        vectors = np.zeros((len(texts), 256), dtype=np.float32)
        for row, text in enumerate(texts):
            for word in re.findall(r"[a-z]+", text.lower()):
                vectors[row, zlib.crc32(word.encode()) % 256] += 1
        return vectors


def change_judgements(monkeypatch, changes):
    """`changes` gets an answer's text, and gives the attributes of its judgement to replace."""
    judge = Judge.judge

    def changed(self, answer, *arguments, **options):
        judgement = judge(self, answer, *arguments, **options)
        attributes = {name: getattr(judgement, name) for name in dir(judgement) if not name.startswith("_")}
        return SimpleNamespace(**attributes | changes(answer))

    monkeypatch.setattr(Judge, "judge", changed)
