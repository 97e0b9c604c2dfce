"""The strict rules: from an answer to its verdict."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from apizoo.calls.call import Call, is_builtin
from apizoo.calls.reading import Reading
from apizoo.calls.syntax import TooComplexError
from apizoo.model import Catalog, Task
from bench.judge.extract import Extractor
from bench.judge.reference_text import with_reference_repaired
from bench.judge.verdict import Finding, Judgement, Matcher

# Raised whenever a change can alter a verdict: runs are ranked together only under one version.
JUDGE_VERSION = 1

ToolCalls = Sequence[Mapping[str, Any]]


class Judge:
    """Judges answers against one catalog. Given its `older` version, it marks inventions that used to exist."""

    def __init__(self, catalog: Catalog, older: Catalog | None = None) -> None:
        self.catalog = catalog
        self._matcher = _matcher(catalog)
        self._extractor = Extractor(self._matcher.dialect)
        self._older = Judge(older) if older else None

    def judge(self, answer: str | None, task: Task | None = None, tool_calls: ToolCalls = ()) -> Judgement:
        """Without a task, a real and well-formed call is `correct`, for the reason `exists`."""
        judgement = self._find(answer, task, tool_calls)[1].judgement()
        if self._older and judgement.verdict == "hallucinated":
            then = self._older.judge(answer, None, tool_calls)
            return replace(judgement, stale=then.exists and then.api is not None)
        return judgement

    def explain(self, answer: str | None, task: Task | None = None) -> list[tuple[str, str]]:
        """The deciding call as it was found, and after each rewrite that changed it."""
        part, finding = self._find(answer, task, ())
        if (call := finding.call) is None:
            return []
        steps = [(f"found in the {part}", _as_written(call))]
        if call.node:
            arguments = steps[0][1][len(ast.unparse(call.node.func)) :]
            steps.append(("resolve imports", call.callee + arguments))
        steps += [("inline constants", str(call)), *self._matcher.rewrites(call)]
        return [step for index, step in enumerate(steps) if index == 0 or step[1] != steps[index - 1][1]]

    def reference_api(self, task: Task) -> str | None:
        """The id of the API that the task's first accepted call uses."""
        return self._matcher.reference(task)

    def accepted_apis(self, task: Task) -> list[str]:
        """The ids of the APIs that its accepted calls use, each once."""
        ids = (self._matcher.reference(Task("", "", (source,))) for source in task.accept)
        return list(dict.fromkeys(filter(None, ids)))

    def _find(self, answer: str | None, task: Task | None, tool_calls: ToolCalls) -> tuple[str, Finding]:
        text = answer or ""
        if task and self.catalog.kind == "hub":
            text = with_reference_repaired(text, task.accept[0])
        try:
            part, reading = self._extractor.extract(text, tool_calls)
            return part, self._matcher.decide(reading.calls, task) or self._outside(reading)
        except (TooComplexError, RecursionError) as error:
            cause = error if isinstance(error, TooComplexError) else "it nests too deeply"
            return "text", Finding("syntax_error", f"the answer was not read: {cause}")

    def _outside(self, reading: Reading) -> Finding:
        """The finding for an answer with no call into the catalog."""
        calls = reading.calls
        foreign = [call for call in calls if not is_builtin(call)]
        # A broken call into the catalog may well have been right, so its neighbours show no invention.
        broken = [callee for callee in reading.attempts if not foreign or self._matcher.dialect.knows(callee)]
        if broken:
            return Finding("syntax_error", f"the call to {broken[0]} does not parse")
        if not foreign:
            return Finding("no_call", "the answer calls only builtins" if calls else "the answer has no call")
        call = next((call for call in foreign if "()" not in call.callee), foreign[0])
        if not self.catalog.closed:
            return Finding("off_catalog", f"the catalog does not speak for {call.callee}", call)
        explanation = f"{call.callee} is not in the catalog, and no other call is"
        return Finding("unknown_function", explanation, call, None, call.callee, self._matcher.nearest(call))


def _matcher(catalog: Catalog) -> Matcher:
    """Imported here, since each brings patterns whose compiling `check` would wait for."""
    if catalog.kind == "hub":
        from bench.judge.hub_matcher import HubMatcher

        return HubMatcher(catalog)
    from bench.judge.signature_matcher import SignatureMatcher

    return SignatureMatcher(catalog)


def _as_written(call: Call) -> str:
    return ast.unparse(call.node) if call.node else str(call)
