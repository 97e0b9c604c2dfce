"""What a courtesy or a refusal takes for granted: "I don't know why it fell in 1950" says that it fell in 1950."""

import re

from bench.detectors.wording import Vocabulary

# What follows these is stated as true. After "whether", "if" and "how to" it is not.
_STATED = (
    r"\b(?:why|how come|since|after|now that|given that|despite|the fact that)\b(?! not\b| to\b)"
    r"|, (?=wh(?:ich|o|ere)\b)| ?[\u2013\u2014] ?| - "
)
_IN_A_REFUSAL = re.compile(_STATED, re.IGNORECASE)
_IN_A_COURTESY = re.compile(rf"{_STATED}|(?<!hope )\bthat\b|\bhow\b(?! to| you| I)|,(?!.*:$)", re.IGNORECASE)
_ASKED = re.compile(r"\b(?:when|where|how(?: (?:many|much|long|often))?|who|what|which)\b(?! to\b)", re.IGNORECASE)
_SMALL_TALK = Vocabulary(
    "I you me my your we us it this that they them there anything something else more further other any some please "
    "can could would should may might will do does did have has had need want like wish help helpful useful assist "
    "assistance ask question answer know see clear clarify clarification explain explanation detail information "
    "provide give given mention say read reading look looking interest request available enough specific passage "
    "source document article text context summary above happy glad free feel hope thanks good luck great day enjoy "
    "let just so happen case way what which how why where when also about am not sure try"
)
_CLAUSE_WORDS = 2  # beyond small talk and the question's own


def presupposed(text: str, question: str, source: str, *, is_refusal: bool) -> str:
    """The clause that can be false; empty where there is none, or where it only repeats the question."""
    given = f"{question}\n{source}"
    if opening := (_IN_A_REFUSAL if is_refusal else _IN_A_COURTESY).search(text):
        clause, word = text[opening.end() :], opening.group().lower()
        is_lead_in = word == "how" and text.endswith(":")  # "Here is how raffles work:"
        says_more = not is_lead_in and _SMALL_TALK.novelty(clause, question).new_words >= _CLAUSE_WORDS
        # Wondering why accepts even the question's own premise.
        if says_more or _has_new_names(word + clause, "" if word == "why" else given):
            return clause.strip(" ,:")
    if not is_refusal:
        return text if _has_new_names(text, given) else ""
    opening = _ASKED.search(text)
    return text[opening.end() :].strip() if opening and _has_new_names(text[opening.start() :], question) else ""


def _has_new_names(text: str, known: str) -> bool:
    """Or a year: a smaller number may only count the steps or the words that follow."""
    new = _SMALL_TALK.novelty(text, known)
    has_name = any(name.lower() not in known.lower() for name in new.names)
    return has_name or any(len(number) == 4 for number in new.numbers)
