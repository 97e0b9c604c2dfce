"""Finding a model's reasoning, which is not part of its answer."""

import re
from typing import NamedTuple

from apizoo.reading.excerpt import Span
from apizoo.reading.text.markers import Markers, regex
from apizoo.reading.text.quoting import Quotes, is_mentioned, is_named, preceded_by


class ReasoningBlock(NamedTuple):
    opening: str
    closing: str
    opened_by_prompt: bool = True  # whether its end alone shows that reasoning came before


_THINK = r"(?:seed:|mm:|ifm\|)?(?i:think(?:ing|_fast|_faster)?|reasoning)(?::\w{1,30})?"
_GRANITE = r"Here(?: i|')s my "
_BLOCKS = (
    ReasoningBlock(rf"<{_THINK}>", rf"</{_THINK}>"),
    ReasoningBlock(r"<scratch_pad>", r"</scratch_pad>"),
    ReasoningBlock(r"<thought>", r"</thought>"),
    ReasoningBlock(r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    ReasoningBlock(r"\[THINK\]", r"\[/THINK\]"),
    ReasoningBlock(r"\u25c1think\u25b7", r"\u25c1/think\u25b7"),
    ReasoningBlock(r"<\|channel>(?:thought)?", r"<channel\|>"),
    ReasoningBlock(r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),
    ReasoningBlock(r"<\|open\|>think<\|sep\|>", r"<\|close\|>think<\|sep\|>"),
    ReasoningBlock(r"<\|plamo:begin_think:plamo\|>", r"<\|plamo:end_think:plamo\|>"),
    # Any model may open with these words, so they count only as a pair.
    ReasoningBlock(rf"\A\s*+{_GRANITE}thought process:(?=.*?{_GRANITE}response:)", rf"{_GRANITE}response:", False),
)
# The header of a message of gpt-oss, Muse or Inkling, which ends the message before it.
_RECIPIENT = r" ?to=[\w.-]{1,200}+"
_CHANNEL = (
    rf"<\|channel\|>(?:analysis|commentary|final)(?:{_RECIPIENT})?+"
    r"(?:[^<>{\n]{0,40}+(?:<\|constrain\|>[\w ]{0,20}+)?<\|message\|>)?"
)
_CONTENT = r"<\|content_(?:thinking|text|invoke_tool_json|invoke_tool_text|tool_error)\|>"
_HEADERS = (
    rf"<\|start\|>assistant(?:{_RECIPIENT} ?)?{_CHANNEL}",
    rf"\A{_RECIPIENT} ?{_CHANNEL}",
    _CHANNEL,
    r"assistant(?:(?:final|analysis|commentary)(?! ?= |[_,)]|\(\))(?: to=)?| to=(?=functions\.))",
    r"\A(?:analysis|commentary)? to=(?=functions\.)",
    r"\Aanalysis(?=[A-Z][a-z']*+[,:]? (?!is |in |and |or |if )[A-Za-z\"])",
    rf"<\|start\|>assistant\s*+(?:{_RECIPIENT})?<\|message\|>",
    rf"{_RECIPIENT}<\|message\|>",
    r"\A ?<\|message\|>",
    rf"<\|message_model\|>[\w.-]{{0,200}}+{_CONTENT}",
    _CONTENT,
)
_TO_TOOL = r"to=(?!(?:self|developer|user|commentary)<\|message)|invoke_tool_json"
_TO_SELF = r"analysis|content_thinking|(?:to=self|to=developer|\A ?|assistant\s*+)<\|message\|>"
_MESSAGE_ENDS = ("<|end|>", "<|return|>", "<|eom|>", "<|end_message|>", "<|content_model_end_sampling|>")
_WRAPPERS = (
    *(marker.replace("|", r"\|") for marker in _MESSAGE_ENDS),
    r"<\|(?:im_end|eot_id|eom_id|eot|endoftext|end_of_text|end_of_msg|user|observation|message_(?:model|sep))\|>",
    r"<\|?reserved_1[2-5]\|?>",
    r"\Athought\n",  # all that is left of Gemma's markers once its tokens are stripped
    r"<\|(?:(?:START|END)_(?:RESPONSE|TEXT)|END_OF_TURN_TOKEN|(?:begin|end)_of_solution|plamo:tag)\|>",
    r"<\|(?:open|close)\|>(?:response|message)<\|sep\|>",
    r"<\|start\|>assistant(?! ?to=) ?",
    r"<(?:end_of_turn|turn\||eos|seed:eos|\uff5cend\u2581of\u2581sentence\uff5c)>",
    r"</s>(?=\s*+\Z)",
)
_ANSWER = ReasoningBlock(r"<(?:answer|response)>", r"</(?:answer|response)>")

_ROLES: list[tuple[str, str, ReasoningBlock | None]] = [
    *((block.opening, "opening", block) for block in _BLOCKS),
    *((block.closing, "closing", block) for block in _BLOCKS),
    *((pattern, "header", None) for pattern in _HEADERS),
    *((pattern, "wrapper", None) for pattern in _WRAPPERS),
    (_ANSWER.opening, "answer", None),
    (_ANSWER.closing, "answer end", None),
]
_MARKERS = Markers([pattern for pattern, _, _ in _ROLES], ("THINK]", "\u25c1", "assistant", "<|message|>"))


def find_reasoning(text: str) -> list[Span]:
    """What to take out, in order: reasoning with its markers, and the wrappers around the answer.

    A block may be unclosed, or have been opened by the prompt.
    """
    return _Scan(text).run() if _MARKERS.may_be_in(text) else []


class _Scan:
    def __init__(self, text: str) -> None:
        self._text = text
        self._quotes = Quotes(text)
        self._spans: list[Span] = []
        self._opened: int | None = None  # where the reasoning that is being read started
        self._block: ReasoningBlock | None = None  # its markers; None in a message of its own
        self._preamble: int | None = None  # where a remark before the final harmony message started
        self._doubtful_end = 0
        self._seen_header = self._seen_block = self._in_answer = False

    def run(self) -> list[Span]:
        self._read_from(0)
        while self._opened is not None and self._doubtful_end > self._opened:
            self._cut(self._opened, self._doubtful_end)
            self._read_from(self._doubtful_end)
        if self._opened is not None:
            self._cut(self._opened, len(self._text))
        return self._spans

    def _read_from(self, position: int) -> None:
        self._quotes.restart(position)
        while found := _MARKERS.search(self._text, position):
            index, marker = found
            _, role, block = _ROLES[index]
            position = marker.end()
            if not self._is_text(marker, role):
                if self._take(marker, role, block):
                    self._quotes.restart(position)
            elif self._opened is not None and role == "closing" and block is self._block and self._may_close(marker):
                self._doubtful_end = position

    def _may_close(self, marker: re.Match[str]) -> bool:
        """Whether a marker that reads as a mention is the block's end after all, should no other come."""
        quote = self._quotes.around(marker.start())
        if quote:
            return quote.kind == "comment" and self._text.startswith("\n", marker.end())
        return not is_named(marker)

    def _is_text(self, marker: re.Match[str], role: str) -> bool:
        text, start = self._text, marker.start()
        quote = self._quotes.around(start)
        if not quote:
            return is_mentioned(marker, closing=role != "opening")
        if quote.kind != "comment" or role == "opening" or regex("<[^/]|THINK").search(text, quote.start, start):
            return True
        # Reasoning may end on a line that looks like a comment, and then the marker is joined to its last word.
        if self._opened is None and role != "wrapper":
            return not preceded_by(r"[\w)][.?!]\Z", text, start)
        return text[start - 1] in " #`'\"" or text.endswith("...", 0, start)

    def _take(self, marker: re.Match[str], role: str, block: ReasoningBlock | None) -> bool:
        """Act on a marker, and say whether it had a part to play here."""
        start, end = marker.span()
        if self._opened is not None and self._block:
            if role != "closing" or block is not self._block:
                return False
            self._cut(self._opened, end)
        elif role == "header":
            self._start_message(marker)
        elif self._opened is not None:
            if marker[0] not in _MESSAGE_ENDS:
                return False
            self._cut(self._opened, end)
        elif role == "opening":
            self._opened, self._block, self._seen_block = start, block, True
        elif role == "closing" and block:
            if not block.opened_by_prompt:
                return False
            is_stray = self._seen_block and regex(r"\s*+\Z").match(self._text, end)
            self._cut(start if is_stray else 0, end)
            self._seen_block = True
        elif role == "wrapper":
            self._cut(start, end)
        else:
            follows_cut = self._spans and regex(r"\s*+").fullmatch(self._text, self._spans[-1].end, start)
            starts_line = follows_cut or preceded_by(r"(?:\A|\n) *\Z", self._text, start)
            if not (starts_line if role == "answer" else self._in_answer):
                return False
            self._in_answer = role == "answer"
            self._cut(start, end)
        return True

    def _start_message(self, header: re.Match[str]) -> None:
        start, end = header.span()
        if self._opened is not None:
            self._cut(self._opened, start)
        elif not self._seen_header and header[0].startswith(("<|start|>", "assistant")):
            self._cut(0, start)
        self._seen_header = True
        if regex(_TO_TOOL).search(header[0]):  # a tool call, whose reader needs the header
            self._preamble = None
        elif regex(_TO_SELF).search(header[0]):
            self._opened, self._block = start, None
        elif "commentary" in header[0] and "to=" not in header[0]:
            self._preamble = start
            self._cut(start, end)
        else:
            # Left in, a preamble would be joined to the first word of the answer.
            self._cut(start if self._preamble is None else self._preamble, end)
            self._preamble = None

    def _cut(self, start: int, end: int) -> None:
        while self._spans and self._spans[-1].end >= start:
            start = min(start, self._spans.pop().start)
        if start < end:
            self._spans.append(Span(start, end))
        self._opened = None
