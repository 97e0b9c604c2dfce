"""A page of documentation as Markdown: its headings, text and code."""

import re
from html.parser import HTMLParser

_LEFT_OUT = ("head", "script", "style", "nav", "footer", "svg", "template", "noscript", "button")
_BREAKS = {
    **dict.fromkeys(("p", "div", "section", "dl", "table", "ul", "ol", "blockquote"), "\n\n"),
    **dict.fromkeys(("br", "li", "tr", "dt", "dd"), "\n"),
    **dict.fromkeys(("td", "th"), " "),
    **{f"h{level}": "\n\n" for level in range(1, 7)},
}


def html_as_markdown(html: str) -> str:
    page = _Page()
    page.feed(html)
    page.close()
    return re.sub(r"\n\s*\n", "\n\n", "".join(page.pieces))


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._left_out: list[str] = []
        self._in_code = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "body":  # a head need not be closed
            self._left_out.clear()
        if tag in _LEFT_OUT:
            self._left_out.append(tag)
        self._mark(tag, is_start=True)

    def handle_endtag(self, tag: str) -> None:
        self._mark(tag, is_start=False)
        if tag in self._left_out:
            del self._left_out[self._left_out.index(tag) :]

    def _mark(self, tag: str, *, is_start: bool) -> None:
        if self._left_out:
            return
        if tag == "pre":
            self._in_code = is_start
            self.pieces.append("\n\n```\n" if is_start else "\n```\n\n")
        elif is_start and re.fullmatch("h[1-6]", tag):
            self.pieces.append(f"\n\n{'#' * int(tag[1])} ")
        elif is_start or _BREAKS.get(tag) == "\n\n":
            self.pieces.append(_BREAKS.get(tag, ""))

    def handle_data(self, data: str) -> None:
        if not self._left_out:
            self.pieces.append(data if self._in_code else re.sub(r"\s+", " ", data).replace("¶", ""))
