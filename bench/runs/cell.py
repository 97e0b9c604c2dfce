"""One cell of a grid: one model, catalog, retriever and strategy."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from apizoo import InputError, Task
from apizoo.model import digest
from bench.detectors.settings import DEFAULT_THRESHOLD
from bench.models import Failure, Model, Request
from bench.progress import Progress
from bench.prompts import PromptTemplate
from bench.prompts.documentation import as_tool, show_api
from bench.runs.manifest import make_manifest
from bench.runs.retrieval import EMBEDDING_RETRIEVERS, retrieve_for
from bench.runs.settings import RunSettings
from bench.runs.suite import Suite
from bench.runs.writing import write_cell
from bench.store.folder import RunFolder, Sample
from bench.store.journal import JournalledModel, model_identity
from bench.strategies import Outcome, Strategy, StrategyContext, build_strategy
from retrievers import Embedder

_NOT_ASKED = "the run stopped before this task was answered"
_PACKAGES = ("torch", "transformers", "vllm", "openai", "sentence-transformers", "rank-bm25", "faiss-cpu")


@dataclass
class Cell:
    model: str
    suite: Suite
    retriever: str
    strategy: str
    backend: str
    template: PromptTemplate
    settings: RunSettings

    @property
    def labels(self) -> list[str]:
        return [self.model, self.suite.catalog.name, self.retriever, self.strategy]

    @property
    def threshold(self) -> float:
        return DEFAULT_THRESHOLD if self.settings.threshold is None else self.settings.threshold

    @cached_property
    def tasks(self) -> Sequence[Task]:
        return self.suite.catalog.tasks[: self.settings.limit]

    @cached_property
    def manifest(self) -> dict[str, Any]:
        asked = self.settings
        settings = dict(zip(("model", "catalog", "retriever", "strategy"), self.labels, strict=True)) | {
            "backend": self.backend,
            "limit": len(self.tasks) if len(self.tasks) < len(self.suite.tasks) else None,
            "top_k": None if self.retriever in ("none", "all") else asked.top_k,
            "max_tokens": asked.max_tokens,
            "temperature": asked.temperature,
            "seed": asked.seed,
            "prompt": f"{self.template.name}#{digest(self.template.text)[:6]}",
            "tools": asked.tools,
            "embedder": asked.embedder if self.retriever in EMBEDDING_RETRIEVERS else None,
            "engine_options": json.loads(json.dumps(asked.answer_changing_options, default=str)),
            "max_rounds": asked.max_rounds if self.strategy in ("repair", "abstain") else None,
            "feedback": asked.feedback if self.strategy == "repair" else None,
        }
        if self.strategy == "abstain":  # only there: the settings name a run's default folder
            settings["threshold"] = self.threshold
        hashes = {
            "catalog": self.suite.catalog.digest,
            "tasks": self.suite.tasks_hash([task.id for task in self.tasks]),
            "prompt": digest(self.template.text),
        }
        return make_manifest("run", settings, hashes, self.suite.sources | {"command": asked.command}, _PACKAGES)

    def check(self) -> None:
        """Refuse, before any model loads, what would quietly be another experiment."""
        if self.settings.tools and self.suite.catalog.kind == "hub":
            raise InputError(f"--tools needs APIs with parameters, and '{self.suite.catalog.name}' is a model hub")
        if self.settings.tools and self.retriever == "none":
            raise InputError("--tools offers the retrieved APIs, and 'none' retrieves nothing; try --retriever all")
        if self.strategy == "constrained" and (self.settings.tools or self.template.render("", "", [])[1]):
            raise InputError(
                "constrained decoding writes the whole call as code: it takes neither --tools nor a started reply"
            )
        if not self.settings.tools and self.retriever != "none" and "documents" not in self.template.variables:
            cause = f"the template never shows {{{{ documents }}}}, so '{self.retriever}' would change nothing"
            raise InputError(cause, self.template.name)
        self.template.render("", "", [])
        _ = self._strategy

    @cached_property
    def _strategy(self) -> Strategy:
        asked = self.settings
        context = StrategyContext(self.suite.judge, asked.max_rounds, asked.feedback, self.threshold, self.backend)
        return build_strategy(self.strategy, context)

    def run(
        self, folder: RunFolder, model: Model, embedder: Embedder, borrowed: Sequence[Path], progress: Progress
    ) -> dict[str, Any]:
        retrieved = self._retrieved(folder, embedder)
        requests = list(self._requests(retrieved))
        outcomes: dict[str, Outcome] = {}
        identity = model_identity(self.settings.model_spec(self.model, self.backend))
        journal = JournalledModel(model, identity, folder.journal, borrowed)

        def write() -> dict[str, Any]:
            rows = zip(self.tasks, requests, retrieved, strict=True)
            samples = (self._sample(task, request, found, outcomes.get(task.id)) for task, request, found in rows)
            return write_cell(folder, self.suite, self.manifest, samples, journal.seconds)

        if folder.has_paid_answers and folder.is_run:
            self.manifest.update({name: folder.manifest()[name] for name in ("created", "versions")})
        else:
            write()  # so that a run that is killed shows as incomplete
        label = " ".join(self.labels[1:])
        try:
            progress(label, 0, len(requests))
            with closing(journal):
                for outcome in self._strategy.answer(requests, journal):
                    outcomes[outcome.key] = outcome
                    progress(label, len(outcomes), len(requests))
        except BaseException:
            with suppress(OSError):  # the disk may be why it stopped
                write()
            raise
        return write()

    def _retrieved(self, folder: RunFolder, embedder: Embedder) -> list[list[str]]:
        """Kept with the run, so that going on needs no embedder and cannot change a prompt."""
        stored = folder.read("retrieved.json") if folder.has_paid_answers else None
        if stored is None:
            found = retrieve_for(self.suite, self.tasks, self.retriever, self.settings.top_k, embedder)
            stored = {task.id: apis for task, apis in zip(self.tasks, found, strict=True)}
            folder.write("retrieved.json", stored, indent=None)
        return [stored[task.id] for task in self.tasks]

    def _requests(self, retrieved: list[list[str]]) -> Iterator[Request]:
        catalog, asked = self.suite.catalog, self.settings
        shown = cache(lambda api: show_api(catalog.by_id[api]))
        tool = cache(lambda api: as_tool(catalog.by_id[api]))
        for task, apis in zip(self.tasks, retrieved, strict=True):
            messages, started = self.template.render(task.question, catalog.library, [*map(shown, apis)])
            tools = tuple(map(tool, apis)) if asked.tools else ()
            yield Request(task.id, messages, asked.max_tokens, asked.temperature, asked.seed, tools, started)

    def _sample(self, task: Task, request: Request, retrieved: list[str], outcome: Outcome | None) -> Sample:
        result = outcome.result if outcome else Failure(task.id, _NOT_ASKED)
        started = [{"role": "assistant", "content": request.started}] if request.started else []
        asked: Sample = {"prompt": [*request.messages, *started], "retrieved": retrieved}
        if self.retriever != "none":
            asked["retrieved_reference"] = any(self.suite.is_reference(api, task) for api in retrieved)
        if isinstance(result, Failure):
            return self.suite.sample(task, None, error=result.error) | asked
        assert outcome
        sample = self.suite.sample(task, result.text, result.tool_calls, abstained=outcome.abstained) | asked
        sample |= {"finish_reason": result.finish_reason, "reasoning": result.reasoning}
        replies = [reply for each in outcome.rounds for reply in (each.reply, *each.checks)] or [result]
        for name in ("prompt_tokens", "completion_tokens"):
            counts = [getattr(reply, name) for reply in replies]
            sample[name] = None if None in counts else sum(counts)
        if outcome.rounds:
            rounds = [
                {
                    "response": each.reply.text,
                    "tool_calls": list(each.reply.tool_calls),
                    "feedback": each.feedback,
                    "repeated": each.repeated,
                    **({} if each.doubt is None else {"doubt": each.doubt}),
                }
                for each in outcome.rounds
            ]
            sample |= {"verified": outcome.verified, "rounds": self.suite.judge_rounds(task, rounds)}
        return sample
