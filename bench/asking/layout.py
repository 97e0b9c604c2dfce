"""A draft with its checked sentences put back in their places, so that lists and code keep their shape."""

from collections.abc import Sequence

from bench.asking.revision import Sentence
from bench.detectors.chunks import Span
from bench.detectors.claims import DONT_KNOW

ON_DOUBT = ("regenerate", "hedge", "withhold")

Piece = tuple[str, bool]  # a text, and whether it is flagged


def laid_out(draft: str, spans: Sequence[Span], kept: Sequence[Sentence], on_doubt: str) -> list[Piece]:
    """A span without a kept sentence is left out, with the list marker or lead-in before it."""
    by_span = {sentence.span: sentence for sentence in kept}
    pieces: list[Piece] = []
    position = 0
    for span in spans:
        gap, position = draft[position : span[0]], span[1]
        piece = (_shown(sentence, on_doubt), sentence.flagged) if (sentence := by_span.get(span)) else None
        if piece and piece not in pieces[-1:]:
            pieces += [(gap if pieces else gap.lstrip(), False), piece]
        elif "```" in gap or "import " in gap or "=" in gap:  # code that later calls may need
            pieces.append((gap, False))
    return [*pieces, (draft[position:], False)]


def _shown(sentence: Sentence, on_doubt: str) -> str:
    if not sentence.flagged:
        return f"{sentence.text} [{sentence.source}]" if sentence.source and not sentence.is_call else sentence.text
    if on_doubt == "withhold":
        return f"# {DONT_KNOW}" if sentence.is_call else DONT_KNOW
    return f"{sentence.text}  # Unverified" if sentence.is_call else f"(Unverified: {sentence.text})"
