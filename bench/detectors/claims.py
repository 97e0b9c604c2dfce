"""What a chunk asserts, less the words that only present it: citations, lead-ins, courtesies and refusals."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from apizoo.reading.answer import Answer
from bench.detectors.chunks import CALL, Chunk, split_chunks
from bench.detectors.presuppositions import presupposed
from bench.detectors.protocol import Case
from bench.models.messages import Message

DONT_KNOW = "I don't know."

CITATION = re.compile(r"(?:^| |(?<=[.!?]))(?:\[\d{1,2}(?:, ?\d{1,2}){0,5}\])+")
_NUMBERS = r"(?: \[?\d+\]?(?:(?:,? and|,| &|-) ?(?:passage |source )?\[?\d+\]?){0,9})"
_NUMBERED = r"(?:passage|source|document)s?"  # "Article 5" is a fact, and not a citation
_KIND = rf"(?:{_NUMBERED}\b{_NUMBERS}?|(?:article|text|context)s?\b(?! \d))"
_GIVEN = r"(?:given|provided|above|following|news|three|two)"
_SOURCES = (
    rf"(?:(?:the |these |this )?(?:information (?:(?:provided|given) )?(?:in|from) (?:the )?)?(?:{_GIVEN} ){{0,2}}"
    rf"{_KIND}(?: provided| given| above)?|the (?:{_GIVEN} )?information(?: provided| given)?)"
)
_SAYS = (
    r"(?:(?:state|say|mention|note|suggest|explain|report|indicate|highlight|describe|provide|emphasize|recommend)s?"
    r"|discuss(?:es)?)"
)
_PRESENTATION = re.compile(
    "|".join(
        [
            CITATION.pattern,
            rf" ?[(\[] ?(?:see |from |source: |ref: |as (?:\w+ed) in )?{_SOURCES} ?[)\]]",
            rf",? ?\b(?:according to|based on|as per|as \w+ed in) {_SOURCES}(?=[,.:]|$| [^o]),?",
            rf"^(?:in )?{_NUMBERED}{_NUMBERS}[:,]",
            rf" (?:as )?(?:\w+ed |shown )?(?:in|from) {_NUMBERED}{_NUMBERS}",
            rf"^{_SOURCES} (?:also |further |specifically )?{_SAYS}(?: that)?\b",
            r"^(?:sure|certainly|of course)[!,.]",
            r"^(?:therefore|however|additionally|in addition|overall|finally|furthermore|moreover|also|so|thus),",
            r"^(?:in summary|in conclusion|to summari[sz]e|summary|answer|note)[,:]",
            r"^here(?:'s| is) (?:a |the |my )?(?:\w+ )?(?:summary|answer)\b(?:(?!\b(?:why|how)\b)[^:]){0,80}:",
            r"\*\*",
        ]
    ),
    re.IGNORECASE,
)
_NO_CLAIM = re.compile(
    r"^(?:(?:here(?:'s| is| are)|the answer to|i can answer)\b.*[:?]\"?$"
    r"|(?:(?:i )?hope (?:this|that)\b|(?:please )?let me know\b|feel free to (?:ask|let me|reach out)"
    r"|thank(?:s| you)(?: for\b|\W*$)|i(?:'d| would|'m| am) (?:be )?(?:happy|glad) to\b)[^\d:;]*:?$"
    r"|\(?(?:word count:? \d+|\d+ words)\)?\.?$"
    r"|(?:i can (?:\w+ly )?|the \w+ provides? (?:enough|sufficient) information to )"
    r"answer (?:the|this|your) question\.$)",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"^\W*(?:(?:i'm |i am )?sorry,? (?:but )?|i apologi[sz]e,? (?:but )?|unfortunately,? )?"
    r"(?:i (?:do not|don't) know|i(?:'m| am) (?:not sure|unsure)"
    r"|(?:i(?:'m| am) )?(?:unable|not able) to (?:answer|say|tell|determine|provide|find)"
    r"|i (?:cannot|can't) (?:answer|say|tell|determine|provide|find)"
    rf"|{_SOURCES} do(?:es)?(?: not|n't) (?:\w+ly )?(?:say|mention|provide|contain|specify|give|state))\b",
    re.IGNORECASE,
)
_GOES_ON = re.compile(
    r"[;:] |, (?:and |so )?(?:it|they|he|she|there|i think)\b|\b(?:but|though|although|however|because)\b",
    re.IGNORECASE,
)
_FRAGMENT_WORDS = 3


@dataclass(frozen=True, slots=True)
class Claim:
    chunk: Chunk
    text: str


def is_refusal(text: str) -> bool:
    """It says only that it does not know. "I don't know, but it was 1987" asserts something."""
    text = text.replace("\u2019", "'")
    match = _REFUSAL.match(text)
    return bool(match and not _GOES_ON.search(text, match.end()))


def api_case(prompt: Sequence[Message], text: str | None, tool_calls: Sequence[Mapping[str, Any]]) -> Case:
    """The prompt's last turn holds the task and its documentation. Native tool calls are written out as code."""
    asked = next((message["content"] for message in reversed(prompt) if message["role"] == "user"), "")
    arguments = (each.get("arguments") or "" for each in tool_calls)
    written = (each if isinstance(each, str) else json.dumps(each) for each in arguments)
    calls = [f"```\n{call.get('name')}({given})\n```" for call, given in zip(tool_calls, written, strict=True)]
    return Case("\n".join(filter(None, [text, *calls])), asked, calls_only=True)


def claims_of(case: Case) -> list[Claim]:
    chunks = _answer_chunks(case.response)
    if case.calls_only:
        chunks = [replace(chunk, is_call=True) for chunk in chunks if CALL.search(chunk.text)] or chunks
    claims = [Claim(chunk, text) for chunk in chunks if (text := _asserted(chunk, case))]
    is_fragment = len(claims) == 1 and len(claims[0].text.split()) <= _FRAGMENT_WORDS and not claims[0].chunk.is_call
    if case.question and is_fragment:  # "In 1987." says nothing alone
        return [Claim(claims[0].chunk, f"{case.question} {claims[0].text}")]
    return claims


def _answer_chunks(response: str) -> list[Chunk]:
    """A model's reasoning is no part of its answer. The chunks keep their places in `response`."""
    answer = Answer.of(response).text
    offset = response.rfind(answer)
    if offset < 0:
        return [chunk for chunk in split_chunks(response) if chunk.text in answer]
    return [Chunk(each.start + offset, each.end + offset, each.text, each.is_call) for each in split_chunks(answer)]


def _asserted(chunk: Chunk, case: Case) -> str:
    if chunk.is_call:
        return chunk.text
    text = " ".join(chunk.text.replace("\u2019", "'").split())
    while (shorter := _PRESENTATION.sub("", text).strip()) != text and not is_refusal(text):
        text = shorter
    is_heading = text.endswith(":") and len(text.split()) <= _FRAGMENT_WORDS
    if is_heading or not any(map(str.isalnum, text)):
        return ""
    if is_refusal(text) or _NO_CLAIM.match(text):
        text = presupposed(text, case.question, case.source, is_refusal=is_refusal(text))
    return text[:1].upper() + text[1:]
