"""The catalog as a verifier. It has no task, so it cannot know the reference, and a valid but wrong call stands."""

from apizoo import Api
from bench.judge import Judge, Judgement
from bench.judge.nearest import NameIndex
from bench.models.protocol import Reply
from bench.prompts.documentation import show_api
from bench.strategies.loop import Counterexample

_OFFERED = 2


class CatalogVerifier:
    retry = "Write the call."

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._ids = NameIndex(judge.catalog.by_id)

    def verify(self, reply: Reply) -> Counterexample | None:
        judgement = self._judge.judge(reply.text, None, reply.tool_calls)
        if judgement.reason in ("exists", "off_catalog"):
            return None
        lines = [f"Problem: {judgement.explanation}."]
        apis = self.nearest_apis(judgement)
        if others := [name for name in judgement.suggestions if all(name not in api.call + api.id for api in apis)]:
            lines.append(f"Real names like it: {', '.join(others)}")
        if apis:
            lines += ["Documentation:", "\n\n".join(map(show_api, apis))]
        return Counterexample(judgement.call or "", "\n".join(lines))

    def nearest_apis(self, judgement: Judgement) -> list[Api]:
        """The API whose arguments were wrong, or those nearest to the invented name."""
        by_id = self._judge.catalog.by_id
        if judgement.api:
            return [by_id[judgement.api]]
        ids = [name for name in judgement.suggestions if name in by_id]
        if not ids and judgement.invented:
            ids = list(self._ids.nearest(judgement.invented))
        return [by_id[api_id] for api_id in ids[:_OFFERED]]
