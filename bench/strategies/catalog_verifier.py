"""The catalog as a verifier. It has no task, so it cannot know the reference, and a valid but wrong call stands."""

from apizoo import Api
from bench.judge import Finding, Judge, Judgement
from bench.judge.nearest import NameIndex
from bench.models.protocol import Reply
from bench.prompts.documentation import show_api
from bench.strategies.loop import Counterexample

_OFFERED = 2  # APIs for each fault
_MOST_DOCUMENTED = 6  # in all, so that the next prompt still fits


class CatalogVerifier:
    retry = "Write the call."

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._ids = NameIndex(judge.catalog.by_id)

    def verify(self, reply: Reply) -> Counterexample | None:
        """It names every fault at once, and then documents the APIs that were misused or may have been meant."""
        judgement = self._judge.judge(reply.text, None, reply.tool_calls)
        if judgement.verified:
            return None
        faults = list({each.explanation: each for each in judgement.findings if each.is_fault}.values())
        if not faults:
            return Counterexample(judgement.call or "", self._nothing_checked(judgement))
        offers = [self._nearest_apis(fault) for fault in faults]
        documented = list({api.id: api for apis in offers for api in apis}.values())[:_MOST_DOCUMENTED]
        lines = []
        for fault in faults:
            lines.append(f"Problem{f' in line {fault.line}' if faults[1:] else ''}: {fault.explanation}.")
            if others := [name for name in fault.suggestions if all(name not in a.call + a.id for a in documented)]:
                lines.append(f"Real names like it: {', '.join(others)}")
        if documented:
            lines += ["Documentation:", "\n\n".join(map(show_api, documented))]
        return Counterexample("" if faults[1:] else judgement.call or "", "\n".join(lines))

    def _nothing_checked(self, judgement: Judgement) -> str:
        advice = f" Use {self._judge.catalog.library}." if judgement.reason == "off_catalog" else ""
        return f"Problem: {judgement.explanation}.{advice}"

    def _nearest_apis(self, fault: Finding) -> list[Api]:
        """The API whose arguments were wrong, or those nearest to the invented name."""
        by_id = self._judge.catalog.by_id
        ids = [fault.api] if fault.api else [name for name in fault.suggestions if name in by_id]
        if not ids and fault.status == "invented":
            ids = list(self._ids.nearest(fault.name))
        return [by_id[api_id] for api_id in ids[:_OFFERED]]
