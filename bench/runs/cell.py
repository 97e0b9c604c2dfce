"""One cell of a grid: one model, catalog, retriever and strategy."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from apizoo import InputError, Task
from apizoo.model import digest
from bench.catalogs.listing import require_apis
from bench.detectors.settings import DEFAULT_THRESHOLD
from bench.judge.expectation import is_tool_list
from bench.models import Failure, Model, Request
from bench.models.messages import Message
from bench.progress import Progress
from bench.prompts import PromptTemplate
from bench.prompts.template import SHIPPED
from bench.runs.finished import finished_samples, finished_tasks
from bench.runs.manifest import make_manifest
from bench.runs.prompting import Prompter
from bench.runs.retrieval import EMBEDDING_RETRIEVERS, check_retrievable, retrieve_for
from bench.runs.settings import CALL_TOKENS, PROGRAM_TOKENS, RunSettings
from bench.runs.suite import OWN_TOOLS, Suite
from bench.runs.writing import write_cell
from bench.store.folder import RunFolder
from bench.store.format import Attempt, Manifest, Sample, Settings, Summary
from bench.store.journal import JournalledModel, model_identity
from bench.strategies import Outcome, Strategy, StrategyContext, build_strategy
from bench.strategies.protocol import Round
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

    @property
    def asks_for_programs(self) -> bool:
        """The user's own template is taken to ask for what the tasks want."""
        if self.template.name in SHIPPED:
            return self.template.name == "program"
        return self.suite.wants_programs and not self.settings.tools and self.strategy != "constrained"

    @cached_property
    def max_tokens(self) -> int:
        return self.settings.max_tokens or (PROGRAM_TOKENS if self.asks_for_programs else CALL_TOKENS)

    @cached_property
    def tasks(self) -> Sequence[Task]:
        return self.suite.catalog.tasks[: self.settings.limit]

    @cached_property
    def manifest(self) -> Manifest:
        asked = self.settings
        settings: Settings = {
            "model": self.model,
            "catalog": self.suite.catalog.name,
            "retriever": self.retriever,
            "strategy": self.strategy,
            "backend": self.backend,
            "limit": len(self.tasks) if len(self.tasks) < len(self.suite.tasks) else None,
            "top_k": None if self.retriever in ("none", "all", OWN_TOOLS) else asked.top_k,
            "max_tokens": self.max_tokens,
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
        check_retrievable(self.suite, self.retriever)
        if self.strategy == "constrained":
            self._refuse_other_than_one_call()
            require_apis(self.suite.catalog, "to constrain decoding to")
            if self.asks_for_programs:
                raise InputError("constrained decoding writes one call, not a program; give --prompt default")
        if self.settings.tools and self.suite.catalog.has_hub:
            raise InputError(f"--tools needs APIs with parameters, and '{self.suite.catalog.name}' holds a model hub")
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
        self._strategy({})

    def _refuse_other_than_one_call(self) -> None:
        for task in self.tasks:
            unfit = {
                "has its own tools": task.tools is not None,
                "wants no call": task.wants_no_call,
                "wants several calls": is_tool_list(self.suite.catalog)
                and len(self.suite.judge.wanted_tools(task)) > 1,
            }
            if why := next((why for why, holds in unfit.items() if holds), None):
                cause = f"constrained decoding writes exactly one call to the catalog, and task '{task.id}' {why}"
                raise InputError(cause, task.place or None)

    def _strategy(self, offered: Mapping[str, Task]) -> Strategy:
        asked, judge = self.settings, self.suite.judge
        context = StrategyContext(
            judge, asked.max_rounds, asked.feedback, self.threshold, self.backend, self.asks_for_programs
        )
        if self.suite.wants_tool_turns:
            context = replace(context, tools_of=lambda task_id: judge.for_task(offered[task_id]))
        return build_strategy(self.strategy, context)

    def run(
        self, folder: RunFolder, model: Model, embedder: Embedder, borrowed: Sequence[Path], progress: Progress
    ) -> Summary:
        """Tasks that the folder has answers for are only judged again.

        They are not replayed from the journal, since a strategy's later requests depend on the release that made them.
        """
        is_resumed = folder.has_replies and folder.is_run
        finished = finished_tasks(folder) if is_resumed else set()
        retrieved = self._retrieved(folder, embedder)
        offered = {task.id: self.suite.pool.with_retrieved(task, retrieved[task.id]) for task in self.tasks}
        requests = {key: self._request(task, retrieved[key]) for key, task in offered.items() if key not in finished}
        outcomes: dict[str, Outcome] = {}
        identity = model_identity(self.settings.model_spec(self.model, self.backend))
        journal = JournalledModel(model, identity, folder.journal, borrowed if requests else ())

        def samples() -> Iterator[Sample]:
            stored = finished_samples(folder, [task.id for task in self.tasks if task.id in finished])
            for key, task in offered.items():
                if key in finished:
                    yield self.suite.judge_again(task, next(stored))
                else:
                    yield self._sample(task, requests[key], retrieved[key], outcomes.get(key))

        def write() -> Summary:
            return write_cell(folder, self.suite, self.manifest, samples(), journal.seconds)

        if is_resumed:
            first = folder.manifest()
            self.manifest.update({"created": first["created"], "versions": first["versions"]})
        else:
            write()  # so that a run that is killed shows as incomplete
        label, total = " ".join(self.labels[1:]), len(self.tasks)
        kept = total - len(requests)
        try:
            progress(label, 0, total)
            if kept:
                progress(label, kept, total)
            with closing(journal):
                for outcome in self._strategy(offered).answer([*requests.values()], journal) if requests else ():
                    outcomes[outcome.key] = outcome
                    progress(label, kept + len(outcomes), total)
        except BaseException:
            with suppress(OSError):  # the disk may be why it stopped
                write()
            raise
        return write()

    def _retrieved(self, folder: RunFolder, embedder: Embedder) -> dict[str, list[str]]:
        """Kept with the run, so that resuming needs no embedder and cannot change a prompt."""
        stored = folder.read("retrieved.json") if folder.has_replies else None
        if stored is None:
            found = retrieve_for(self.suite, self.tasks, self.retriever, self.settings.top_k, embedder)
            stored = {task.id: apis for task, apis in zip(self.tasks, found, strict=True)}
            folder.write("retrieved.json", stored, indent=None)
        return {task.id: stored[task.id] for task in self.tasks}

    @cached_property
    def _prompter(self) -> Prompter:
        return Prompter(self.suite, self.template, native=self.settings.tools)

    def _request(self, task: Task, retrieved: list[str]) -> Request:
        messages, started, tools = self._prompter.prompt(task, retrieved)
        return Request(
            task.id, messages, self.max_tokens, self.settings.temperature, self.settings.seed, tools, started
        )

    def _sample(self, task: Task, request: Request, retrieved: list[str], outcome: Outcome | None) -> Sample:
        outcome = outcome or Outcome(task.id, Failure(task.id, _NOT_ASKED))
        result = outcome.result
        if isinstance(result, Failure):
            sample = self.suite.sample(task, None, error=result.error)
        else:
            sample = self.suite.sample(task, result.text, result.tool_calls, abstained=outcome.abstained)
        started: list[Message] = [{"role": "assistant", "content": request.started}] if request.started else []
        sample["prompt"], sample["retrieved"] = [*request.messages, *started], retrieved
        if self.retriever not in ("none", OWN_TOOLS) and sample["reference"]:
            sample["retrieved_reference"] = any(self.suite.is_reference(api, task) for api in retrieved)
        if isinstance(result, Failure):
            return sample
        sample["finish_reason"], sample["reasoning"] = result.finish_reason, result.reasoning
        replies = [reply for each in outcome.rounds for reply in (each.reply, *each.checks)] or [result]
        sample["prompt_tokens"] = _total([reply.prompt_tokens for reply in replies])
        sample["completion_tokens"] = _total([reply.completion_tokens for reply in replies])
        if outcome.rounds:
            sample["verified"] = outcome.verified and sample["reason"] not in ("no_call", "declined")
            sample["rounds"] = self.suite.judge_rounds(task, [*map(_attempt, outcome.rounds)])
        return sample


def _total(counts: list[int | None]) -> int | None:
    return None if None in counts else sum(filter(None, counts))


def _attempt(asked: Round) -> Attempt:
    attempt: Attempt = {
        "response": asked.reply.text,
        "tool_calls": list(asked.reply.tool_calls),
        "feedback": asked.feedback,
        "repeated": asked.repeated,
    }
    if asked.doubt is not None:
        attempt["doubt"] = asked.doubt
    return attempt
