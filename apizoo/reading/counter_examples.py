"""Finding the code that an answer itself presents as wrong or outdated."""

import re
from collections.abc import Iterator, Sequence

from apizoo.reading.disowning import IS_GONE, LONGEST_LINE, disowns, words
from apizoo.reading.excerpt import Span
from apizoo.reading.fences import FencedBlock, fenced_blocks

_TAKEN_BACK = re.compile(
    rf"(?i)\s*(?:but |however, )?(?:this|that|the above)(?: \w+)? "
    rf"(?:{IS_GONE}[\w .+]{{0,30}}?|(?:does not|doesn't) exist)(?:[.,;]\s| because)"
    r"|[\s#*]*(?:(?:fixed|corrected)(?: code| version)?|(?:should be|becomes)"
    r"|but the (?:supported|right|correct|current) (?:way|form|call) is(?: now)?"
    r"|(?:change|update|replace|rewrite) (?:it|that) (?:to|with|as)(?: this)?)[\s:*]*\Z"
)
_HAS_INLINE = re.compile(r"`[^`\n]+`")
_INLINE = re.compile(
    r"(?i)(?:(?:do not|don't|never) (?:write|use|call)|instead of|rather than|avoid|\bnot|unlike) (`[^`\n]+`)"
    rf"|(`[^`\n]+`),? (?:which )?(?:{IS_GONE}|(?:does not|doesn't) exist)"
)
_LABELLED_INLINE = re.compile(r"(?m)^([^`\n:]{1,60}):\** (`[^`\n]+`)")
_REMOVED_LINE = re.compile(r"(?m)^-.*")
_COMMENT = re.compile(r"(?m)(?<!\S)(?:#|//)(.*)")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
# Any other comment may as well speak of the data, as `# invalid` does, or of the code that it avoids.
_UNMISTAKABLE = re.compile(
    r"wrong|incorrect|deprecated|outdated|obsolete|(?:the )?(?:old|wrong|outdated|deprecated) (?:way|code|approach|api)"
    r"|(?:this )?(?:no longer works|was removed).*|removed in .*|(?:do not|don't|never) (?:write|(?:do|write|use) this)"
)
_CONTRAST = re.compile(
    r"(?i)[\u2705\u2713\u2714]|^\W*(?:the )?(?:instead|after|new|correct|right|good|fixed|current|modern|recommended"
    r"|(?:now|use|do|write)(?: this| instead)*\W*$)"
)
_SHOWS_A_VALUE = re.compile(r"\b(?:print|console\.log|display)\(")


def counter_examples(text: str) -> list[Span]:
    blocks = [*fenced_blocks(text)]
    spans = [*_disowned_blocks(text, blocks)]
    if _HAS_INLINE.search(text):
        spans += (Span(*each.span(each.lastindex or 0)) for each in _INLINE.finditer(text))
        spans += (Span(*each.span(2)) for each in _LABELLED_INLINE.finditer(text) if disowns(each[1]))
    for block in blocks or [FencedBlock(0, len(text), "")]:
        if block.label == "diff":
            spans += (Span(*line.span()) for line in _REMOVED_LINE.finditer(text, block.start, block.end))
        spans += _disowned_lines(text, block, has_other_blocks=len(blocks) > 1)
    return spans


def _disowned_blocks(text: str, blocks: Sequence[FencedBlock]) -> Iterator[Span]:
    """By the line that introduces them, or by the next sentence where another block follows."""
    for earlier, block in zip([None, *blocks], blocks, strict=False):
        between = text[earlier.end if earlier else 0 : block.start]
        between = between[: max(between.rfind("```"), between.rfind("~~~"), 0)].lstrip("`~")
        introduction = between.rstrip().removesuffix("`").rpartition("\n")[2]
        if not (earlier and introduction.endswith(".")) and disowns(introduction, text[block.start : block.end]):
            yield Span(block.start, block.end)
        elif earlier and _TAKEN_BACK.match(between[:LONGEST_LINE]):
            yield Span(earlier.start, earlier.end)


def _disowned_lines(text: str, block: FencedBlock, *, has_other_blocks: bool) -> Iterator[Span]:
    """The line that a comment ends, or the lines that it heads, up to a blank one or the next comment."""
    comments = [*_COMMENT.finditer(text, block.start, block.end)]
    labels = {each for each in comments if disowns(each[1])}
    if not labels:
        return
    end = block.end
    for index, comment in reversed([*enumerate(comments)]):
        span = Span(max(text.rfind("\n", 0, comment.start()) + 1, block.start), comment.start())
        heads_lines = not text[span.start : span.end].strip()
        if heads_lines:
            blank = _BLANK_LINE.search(text, comment.end(), end)
            span, end = Span(comment.end(), blank.start() if blank else end), span.start
        if comment not in labels or (words(comment[1]) == "before" and _SHOWS_A_VALUE.search(text, *span)):
            continue
        nearby = comments[max(index - 2, 0) : index + 3]
        has_contrast = any(_CONTRAST.search(each[1]) for each in nearby if each not in labels)
        label = words(comment[1].partition("(")[0] if heads_lines else re.split("[(:,]", comment[1])[0])
        if has_contrast or "\u274c" in comment[1] or _UNMISTAKABLE.fullmatch(label):
            heads_block = has_other_blocks and not has_contrast and not text[block.start : comment.start()].strip()
            yield Span(block.start, block.end) if heads_block else span
