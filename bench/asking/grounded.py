"""A question answered from a user's documents and a search, with every sentence checked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from apizoo import InputError
from bench.asking.layout import ON_DOUBT, Piece, laid_out
from bench.asking.numbered_sources import NumberedSources
from bench.asking.revision import Reviser, Sentence, whole_sentences
from bench.detectors.claims import DONT_KNOW
from bench.detectors.protocol import Case
from bench.detectors.settings import DetectorSettings
from bench.detectors.sources import document_passages
from bench.detectors.table import Toolkit, build_detector
from bench.detectors.wording import Vocabulary
from bench.errors import ModelError
from bench.models import Failure, Model, Request
from bench.models.answered import AnsweredOnly
from bench.models.protocol import MOST_TOKENS
from retrievers import Passage, Search
from retrievers.search import LocalSearch

_FROM_SOURCES = "Answer the question in full sentences, using only the numbered sources."
_FROM_MEMORY = "Answer the question in full sentences."
_GO_ON = "This has been written already:\n{}\n\nAdd further facts, and repeat nothing."
_NEW_ENOUGH = 0.2  # of a sentence's words, against any one sentence before it


@dataclass(frozen=True)
class GroundedAnswer:
    pieces: tuple[Piece, ...]
    sentences: tuple[Sentence, ...]
    sources: tuple[Passage, ...]  # number 1 first
    drafts: tuple[str, ...]  # what the model wrote in each round, unchecked
    disagreements: tuple[dict[str, Any], ...]
    detector: str
    words: int  # in the sentences that passed

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.pieces)


def ask_grounded(
    question: str,
    model: Model,
    *,
    documents: Sequence[str | Path] = (),
    search: Search | None = None,
    detector: DetectorSettings | str | None = None,
    on_doubt: str = "regenerate",
    min_words: int = 0,
    max_rounds: int = 3,
    top_k: int = 3,
    max_tokens: int | None = None,
) -> GroundedAnswer:
    """The default detector is `combined`; with neither documents nor a search, `self-check`."""
    _check(question, on_doubt, max_rounds, top_k)
    searches: dict[str, Search] = {"document": LocalSearch(document_passages(documents))} if documents else {}
    searches |= {"search": search} if search else {}
    settings = _settings(detector, bool(searches))
    reviser = Reviser(model, build_detector(Toolkit(settings, model)), settings.flags_above)
    sources = NumberedSources(question, searches)
    sentences: list[Sentence] = []
    drafts: list[str] = []
    pieces: list[Piece] = []
    while len(drafts) < max_rounds and (not drafts or _words(sentences) < min_words):
        shown = sources.more(top_k)
        if searches and not shown:
            break
        drafts.append(_draft(model, _prompt(question, shown, sentences), max_tokens or MOST_TOKENS))
        draft = Case(drafts[-1], question, sources.references())
        [checked] = reviser.checked([draft])
        if not checked and settings.allow_creative:
            break
        revised = reviser.regenerated(checked, draft) if on_doubt == "regenerate" else checked
        kept: list[Sentence] = []
        for sentence in revised:
            if not _repeats(sentence, [*sentences, *kept]):
                number = None if sentence.flagged else sources.number_of(sentence.evidence or sentence.text)
                kept.append(replace(sentence, source=number))
        if kept:
            if pieces:
                pieces.append(("\n\n", False))
            pieces += laid_out(draft.response, [each.span for each in revised], kept, on_doubt)
            sentences += kept
    return GroundedAnswer(
        tuple(pieces or [(next(iter(drafts), "") or DONT_KNOW, False)]),  # a draft that claims nothing stands
        tuple(sentences),
        tuple(sources.passages),
        tuple(drafts),
        tuple({(each["document"], each["search"]): each for each in reviser.disagreements}.values()),
        settings.name,
        _words(sentences),
    )


def _check(question: str, on_doubt: str, max_rounds: int, top_k: int) -> None:
    if not question.strip():
        raise InputError("the question is empty")
    if on_doubt not in ON_DOUBT:
        raise InputError(f"unknown --on-doubt '{on_doubt}'; choose from {', '.join(ON_DOUBT)}")
    if min(max_rounds, top_k) < 1:
        raise InputError("--max-rounds and --top-k must be at least 1")


def default_detector(has_sources: bool) -> str:
    return "combined" if has_sources else "self-check"


def _settings(detector: DetectorSettings | str | None, has_sources: bool) -> DetectorSettings:
    if not isinstance(detector, DetectorSettings):
        detector = DetectorSettings(detector or default_detector(has_sources))
    if detector.needs_reference and not has_sources:
        raise InputError(f"'{detector.name}' needs a source: give --document or --search, or use --detector self-check")
    return replace(detector, perplexity=False)  # it flags nothing, and not every server gives it


def _prompt(question: str, sources: str, written: Sequence[Sentence]) -> str:
    passed = " ".join(each.text for each in written if not each.flagged)
    parts = [
        sources and f"Sources:\n{sources}",
        _FROM_SOURCES if sources else _FROM_MEMORY,
        passed and _GO_ON.format(passed),
    ]
    return "\n\n".join([*filter(None, parts), f"Question: {question}"])


def _draft(model: Model, prompt: str, max_tokens: int) -> str:
    [result] = AnsweredOnly(model).generate([Request("ask", ({"role": "user", "content": prompt},), max_tokens)])
    if isinstance(result, Failure):
        raise ModelError(result.error)
    return whole_sentences(result)


def _words(sentences: Sequence[Sentence]) -> int:
    return sum(len(each.text.split()) for each in sentences if not each.flagged)


def _repeats(sentence: Sentence, earlier: Sequence[Sentence]) -> bool:
    """A correction is no repeat of the sentence that was flagged, nor a false sentence of the true one."""
    alike = [each.text for each in earlier if each.flagged == sentence.flagged]
    novelties = (Vocabulary(text).novelty(sentence.text) for text in alike)
    return sentence.text in alike or any(
        each.words > 2 and each.new_share < _NEW_ENOUGH and not (each.names or each.numbers) for each in novelties
    )
