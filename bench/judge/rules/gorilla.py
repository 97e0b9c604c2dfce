"""The behaviour of Gorilla's three scoring scripts, faults included, for comparison with published figures.

They cut a snippet out of the answer, and take the first catalog row whose arguments all occur in it as
substrings. Nothing here is shared with the strict rules.
"""

from dataclasses import dataclass
from functools import lru_cache

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from apizoo import InputError, Task
from apizoo.reading.answer import NativeCalls
from apizoo.reading.limits import MAX_ANSWER_CHARACTERS
from bench.judge.rules.base import Rules
from bench.judge.strict import Judge
from bench.judge.verdict import Judgement


@dataclass(frozen=True)
class _Script:
    keyword_marks: tuple[str, ...]  # an argument with one of these in it is matched by its value alone
    keeps_other_arguments: bool
    needs_field: bool  # an answer without `api_call` is neither correct nor hallucinated


_SCRIPTS = {
    "huggingface": _Script(("=",), keeps_other_arguments=True, needs_field=False),
    "tensorflowhub": _Script(("model=", "model ="), keeps_other_arguments=True, needs_field=False),
    "torchhub": _Script(("repo_or_dir", "model"), keeps_other_arguments=False, needs_field=True),
}


@dataclass(frozen=True)
class _ReferenceRow:
    callee: bytes
    needles: tuple[bytes, ...]
    domain: str
    api: str


class GorillaRules(Rules):
    name = "gorilla"

    def __init__(self, strict: Judge) -> None:
        super().__init__(strict)
        catalog = strict.catalog
        if task := next((each for each in catalog.tasks if not each.accept), None):
            cause = f"task '{task.id}' accepts no call, and Gorilla's rules need one to match against"
            raise InputError(cause, task.place or None)
        script = _SCRIPTS.get(catalog.hub.gorilla_script if catalog.hub else "")
        if script is None:
            raise InputError(f"Gorilla's rules cover only APIBench's three hubs, and '{catalog.name}' is none of them")
        self._script = script
        self._parser = Parser(Language(tree_sitter_python.language()))
        in_file_order = sorted((row.number, row.call, row.domain, api.id) for api in catalog.apis for row in api.rows)
        rows = (self._row(call, domain, api) for _, call, domain, api in in_file_order)
        self._rows = [row for row in rows if row]
        self._first_match = lru_cache(maxsize=8192)(self._find_first_match)

    def judge(self, answer: str | None, task: Task, tool_calls: NativeCalls = ()) -> Judgement:
        text = answer or ""
        if self._script.needs_field and "api_call" not in text:
            return Judgement("inaccurate", "no_call", "the answer has no api_call field")
        snippet = _snippet(text)
        if len(snippet) > MAX_ANSWER_CHARACTERS:
            return Judgement("inaccurate", "syntax_error", "the answer was not read: it is too long")
        row, shown = self._first_match(snippet), snippet[:2000]
        if row is None:
            return Judgement("hallucinated", "unknown_resource", "no row's arguments all occur in the snippet", shown)
        if row.domain != task.domain:
            return Judgement("inaccurate", "wrong_api", f"the first matching row is in {row.domain}", shown, row.api)
        reason = "exact" if row.api == task.api else "equivalent"
        return Judgement("correct", reason, "the first matching row is in the task's domain", shown, row.api)

    def _find_first_match(self, snippet: str) -> _ReferenceRow | None:
        """Each row is sought in the first subtree that starts with its callee, or else in the last one visited."""
        source = snippet.encode(errors="replace")
        by_first_child: dict[bytes, Node] = {}
        pending = [last := self._parser.parse(source).root_node]
        while pending:
            last = pending.pop()
            children = last.children
            if children and children[0].end_byte - children[0].start_byte < 200:
                by_first_child.setdefault(_text(children[0]), last)
            pending += [child for child in children if child.child_count]
        texts: dict[bytes, bytes] = {}
        fallback = _text(last)
        for row in self._rows:
            if row.callee not in texts:
                node = by_first_child.get(row.callee)
                texts[row.callee] = _text(node) if node else fallback
            text = texts[row.callee]
            if row.needles[-1] in text and all(needle in text for needle in row.needles):
                return row
        return None

    def _row(self, call: str, domain: str, api: str) -> _ReferenceRow | None:
        statement = self._parser.parse(call.encode(errors="replace")).root_node.child(0)
        expression = statement and statement.child(0)
        if expression is None or expression.child_count < 2:
            return None
        needles = []
        for argument in expression.children[1].children:
            text = _text(argument)
            if argument.child_count > 2 and any(mark.encode() in text for mark in self._script.keyword_marks):
                needles.append(_text(argument.children[2]).strip(b"'"))
            elif self._script.keeps_other_arguments and text not in (b"(", b")", b","):
                needles.append(text.strip(b"'"))
        return _ReferenceRow(_text(expression.children[0]), tuple(needles), domain, api) if needles else None


def _snippet(text: str) -> str:
    """From two past the first colon after `api_call`, to the last bracket before `api_provider`."""
    if "api_call" not in text:
        return text
    field = text.split("api_call", 2)[1].partition("api_provider")[0]
    return field[max(field.find(":"), 0) + 2 : field.rfind(")") + 1 or -1]


def _text(node: Node) -> bytes:
    return node.text or b""
