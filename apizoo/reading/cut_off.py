"""Whether a reply that ran out of tokens had begun its answer. One that had not gets no verdict."""

import re

from apizoo.reading.answer import Answer, NativeCalls
from apizoo.reading.text.reasoning import find_reasoning

RAN_OUT = (
    "the reply ran out of tokens before its answer began. "
    "Raise --max-tokens (and the model's context, if that was full), or have the model reason less"
)

# Where a server's template opens the reasoning, no marker shows until it ends, and only its wording tells.
_OPENING = (
    r"(?:okay|ok|alright|all right|well|so|hmm+)[,.!]+(?! here)"
    r"|(?:first,? )?(?:we|i) (?:need|have|must|should)\b|first, (?:the user|let me)|the user\b"
    r"|(?:here(?:'s| is) (?:a|my) )?(?:think(?:ing)?|thought|reasoning)\b(?![.(_]\w| ?=)"
    r"|let(?: me|'s| us) (?:think|see|figure|consider|reason|recall|work|tackle|analy[sz]e)"
)
_SECOND_THOUGHT = r"(?:\A|[.?!] |\n)(?:(?:but |no,? |oh,? )?wait[,.](?!\w)|hmm+\b|let me (?:think|reconsider|double))"


def ran_out(
    response: str | None,
    tool_calls: NativeCalls,
    finish_reason: str | None,
    reasoning: str | None = None,
    *,
    starts_in_reasoning: bool = False,
) -> bool:
    """`reasoning` is what a server sent in a field of its own. `starts_in_reasoning` is known from other replies."""
    if finish_reason != "length" or tool_calls:
        return False
    said = Answer.of(response).text
    if not said.strip():
        return True
    return not reasoning and said == response and (starts_in_reasoning or _reads_as_reasoning(said))


def started_in_reasoning(response: str | None) -> bool:
    """Whether it ends reasoning that it never opened, so that its prompt must have."""
    text = (response or "").lstrip()
    return text[:1].isalpha() and any(span.start == 0 for span in find_reasoning(text))


def _reads_as_reasoning(text: str) -> bool:
    prose = text.partition("```")[0].strip()
    return bool(re.match(_OPENING, prose, re.I) or re.search(_SECOND_THOUGHT, prose, re.I))
