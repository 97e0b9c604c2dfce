"""Finding the code that an answer itself presents as wrong or outdated.

Only a label counts, which is a clause that says nothing else: "`append` was removed, so:" introduces the right code.
"""

import re
from collections.abc import Iterator, Sequence

from apizoo.reading.excerpt import Span
from apizoo.reading.fences import Block, fenced_blocks

_WRONG = "(?:wrong|incorrect|bad|broken|invalid|old|older|outdated|obsolete|deprecated|legacy|removed|previous)"
_KIND = "(?:way|code|api|approach|style|syntax|version|usage|form|call|spelling|example|pattern|method|one|idiom)s?"
_OLD_THING = rf"(?:the |an? )?{_WRONG}(?:[ /,-]+(?:or |and )?{_WRONG})?(?:[ -](?:[\w.-]+ ){{0,2}}{_KIND})?"
_THIS = r"(?:(?:something |it )?like )?(?:this|that|it|these|the following)(?: way)?"
_NAMED = r"(?:(?!\b(?:use|instead|and|but)\b)[^,])*"  # words that do not turn to the right code
_DO_NOT = (
    "(?:do not|don't|never|you (?:should not|shouldn't|must not|cannot|can't|can no longer)) (?:do|write|use|call)"
)
_IS_GONE = rf"(?:no longer (?:works?|exists?|runs?)|(?:is|was|has been) (?:now )?{_WRONG})"
_FAILS = rf"(?:{_IS_GONE}|(?:does not|doesn't|will not|won't) (?:work|exist|run)|(?:will |would |now )?fails?)"
_WHERE = r"(?: any ?more| (?:in|since|on|with) (?!.*(?:older|earlier|before))[\w. +]*)?"
_WROTE = rf"(?:write|wrote|written|use|used|call|called|do|did|done|seen|was|be|like)(?: {_THIS})?"
_LABELS = (
    rf"{_OLD_THING}(?: was| used to be)?",
    rf"{_WRONG} (?:in|since) [\w. +]*",
    rf"(?:please |so |but )?{_DO_NOT}(?: {_THIS}| the {_WRONG} {_NAMED}| {_NAMED} like this)?{_WHERE}",
    rf"(?:avoid|instead of|rather than)(?: writing| using| doing| calling)?(?: {_THIS}| the {_WRONG} {_NAMED})?",
    rf"don't|not {_THIS}|what not to (?:do|write)|(?:a )?common mistake(?: is(?: to)?(?: writ\w+| this)*)?",
    r"before(?:(?: [\w.]+)? v?\d[\w.]*)?|previously|formerly",
    rf"(?:(?:this|the following|{_OLD_THING}) )?(?:{_KIND} )?(?:below )?{_FAILS}{_WHERE}",
    rf"(?:.* )?(?:you|one|we|people) (?:used to|would have|may have|might have) {_WROTE}",
    rf"(?:(?:in|with|on|for) (?:old|older|earlier|previous) |previously,? |before (?:[\w.]+ )?v?\d).*{_WROTE}",
    r"(?:in|on|for|if you(?: are|'re) (?:still )?(?:on|using)) (?:an )?(?:older|earlier) [\w. ]*",
)
_LABEL = re.compile("|".join(_LABELS), re.IGNORECASE)
_CROSSED_OUT = re.compile("[\\W_\\d]*[\u274c\u2717\u2718\U0001f6ab\u26d4]")
# In a comment these may as well speak of the data, as `# invalid` does.
_PLAIN_ALONE = re.compile(r"(?i)(?!wrong|incorrect|deprecated|outdated|obsolete|don't)\w+")
_RIGHT = re.compile(
    r"(?i)\b(?:instead|now|use|do|becomes|correct|right|after|new|fixed|good|current)\b|[\u2705\u2713\u2714]"
)
_SAID_AFTER = re.compile(
    rf"(?i)\s*(?:this|that|the above)(?: {_KIND})?(?: above)? {_IS_GONE}{_WHERE}(?:[.,;]| because)"
)
_INLINE_CODE = re.compile(r"`(?<!``)[^`\n]+`")
_INLINE_LABEL = re.compile(
    rf"(?i)(?:{_DO_NOT}|instead of|rather than|avoid|\bnot|unlike|replaces?)(?: the {_WRONG})? \Z"
)
_SAID_OF_INLINE = re.compile(rf"(?i),? (?:which )?(?:{_IS_GONE}|(?:does not|doesn't) exist)")
_ASIDE = re.compile(r"\([^()\n]*\)")
_NOT_WORDS = re.compile(r"^[\W_\d]+|[\W_]+$|[*`]")
_CLAUSE_END = re.compile("(?<=[.!?;:]) +| [-\u2013\u2014]+ |, (?=so |but )")
_COMMENT = re.compile(r"(?m)(?<!\S)(?:#|//)(.*)")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_REMOVED_LINE = re.compile(r"(?m)^-.*")
_SHOWS_A_VALUE = re.compile(r"\b(?:print|console\.log|display)\(")
_LONGEST_LABEL = 200
_LONGEST_INLINE_LABEL = 50


def counter_examples(text: str) -> list[Span]:
    blocks = [*fenced_blocks(text)]
    spans = [*_labelled_blocks(text, blocks)]
    for code in _INLINE_CODE.finditer(text):
        start = max(0, code.start() - _LONGEST_INLINE_LABEL)
        if _SAID_OF_INLINE.match(text, code.end()) or _INLINE_LABEL.search(text, start, code.start()):
            spans.append(Span(*code.span()))
    for block in blocks or [Block(0, len(text), "")]:
        if block.label == "diff":
            spans += (Span(*line.span()) for line in _REMOVED_LINE.finditer(text, block.start, block.end))
        spans += _labelled_lines(text, block)
    return spans


def _labelled_blocks(text: str, blocks: Sequence[Block]) -> Iterator[Span]:
    """Those that a label introduces, and those that the next sentence takes back before another block."""
    for earlier, block in zip([None, *blocks], blocks, strict=False):
        between = text[earlier.end if earlier else 0 : block.start]
        between = between[: max(between.rfind("```"), between.rfind("~~~"), 0)].lstrip("`~").rstrip("`~ \n")
        if earlier and _SAID_AFTER.match(between[:_LONGEST_LABEL]):
            yield Span(earlier.start, earlier.end)
        elif _is_label(between.rpartition("\n")[2]) and not (earlier and between.endswith(".")):
            yield Span(block.start, block.end)


def _labelled_lines(text: str, block: Block) -> Iterator[Span]:
    """The line that a comment's label ends, or the lines that it heads, up to a blank one or the next comment."""
    comments = [*_COMMENT.finditer(text, block.start, block.end)]
    labels = {each for each in comments if _is_label(each[1])}
    has_contrast = bool(labels) and any(_RIGHT.search(each[1][:20]) for each in comments if each not in labels)
    end = block.end
    for comment in reversed(comments if labels else ()):
        line = Span(max(text.rfind("\n", 0, comment.start()) + 1, block.start), comment.start())
        heads_lines = not text[line.start : line.end].strip()
        if comment in labels:
            blank = _BLANK_LINE.search(text, comment.end(), end) if heads_lines else None
            span = Span(comment.end(), blank.start() if blank else end) if heads_lines else line
            first, *cause = _clauses(comment[1]) or [""]
            is_doubtful = _PLAIN_ALONE.fullmatch(first) or (cause and heads_lines)
            shows_data = first.lower() == "before" and _SHOWS_A_VALUE.search(text, *span)
            if _CROSSED_OUT.match(comment[1]) or ((has_contrast or not is_doubtful) and not shows_data):
                yield span
        if heads_lines:
            end = line.start


def _is_label(line: str) -> bool:
    """Its last clause is a label; or its first is, and the rest only gives the cause."""
    clauses = _clauses(line[-_LONGEST_LABEL:])
    turns_to_right = bool(_RIGHT.search(" ".join(clauses[1:])))
    if _CROSSED_OUT.match(line[:_LONGEST_LABEL]):
        return not turns_to_right
    if len(clauses) == 2 and not turns_to_right and ". " not in line and _LABEL.fullmatch(clauses[0]):
        return True
    return bool(clauses and _LABEL.fullmatch(clauses[-1]))


def _clauses(line: str) -> list[str]:
    parts = _CLAUSE_END.split(_ASIDE.sub("", line[:_LONGEST_LABEL]).replace("\u2019", "'"))
    return [words for part in parts if (words := " ".join(_NOT_WORDS.sub("", part).split()))]
