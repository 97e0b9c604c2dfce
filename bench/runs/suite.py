"""A catalog made ready for a run: its tasks checked, its judge built."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

from apizoo import Api, Catalog, InputError, Task, load_catalog
from apizoo.model import digest, domain_key
from apizoo.reading.answer import Answer, NativeCalls
from apizoo.reading.cut_off import RAN_OUT, ran_out
from bench.catalogs.baselines import baselines
from bench.catalogs.listing import has_environment
from bench.catalogs.smoke import smoke_tasks
from bench.judge import JUDGE_VERSION, Judge, Judgement
from bench.judge.expectation import is_tool_list
from bench.runs.outcomes import stored_finding, stored_outcome
from bench.runs.sources import findable, findable_python
from bench.secrets import with_task_keys
from bench.store.folder import LOOKUPS
from bench.store.format import CHOICE_OF_API, Attempt, Judged, Round, Sample
from bench.store.signature import Signature

if TYPE_CHECKING:
    from bench.lookups import StoredLookups
    from bench.runs.pool import ToolPool

RULES = ("strict", "gorilla", "bfcl")

OWN_TOOLS = "own"  # in place of a retriever: each task is shown its own tools

_NOT_RECORDED = dict.fromkeys(("prompt", "retrieved", "prompt_tokens", "completion_tokens"))


class Rules(Protocol):
    def judge(self, answer: str | None, task: Task, tool_calls: NativeCalls = ()) -> Judgement: ...


class Suite:
    def __init__(self, catalog: Catalog, rules: str = "strict", older: Catalog | None = None) -> None:
        if rules not in RULES:
            raise InputError(f"unknown rules '{rules}'; choose from {', '.join(RULES)}")
        if not catalog.tasks and not catalog.apis and has_environment(catalog):
            raise InputError("an environment has no tasks of its own; give a file of prompts with --tasks")
        if rules == "gorilla" and (task := next((each for each in catalog.tasks if not each.accept), None)):
            cause = f"task '{task.id}' accepts no call, and Gorilla's rules need one to match against"
            raise InputError(cause, task.place or None)
        if not catalog.tasks:
            catalog = replace(catalog, tasks=smoke_tasks(catalog))
        self.catalog = catalog
        self.rules_name = rules
        self.sources: dict[str, str | None] = {}
        self.gives_findings = rules == "strict"
        self.judge = Judge(catalog, older)
        self.has_older = self.judge.has_older
        self.tasks = {task.id: task for task in catalog.tasks}
        self.references: dict[str, str] = {}
        self._pins_values: dict[str, bool | None] = {}
        for task in catalog.tasks:  # together, since a task's own tools are read for both
            self.references[task.id] = self._reference(task)
            self._pins_values[task.id] = task.origin != "smoke" and self.judge.pins_values(task)
        self._rules: Rules = self.judge
        self._has_lookups = False
        self._task_hashes: dict[tuple[str, ...], str] = {}
        self._baselines: dict[str, dict[str, dict[str, Any]]] = {}
        if rules == "gorilla":
            from bench.judge.gorilla import GorillaJudge

            self._rules = GorillaJudge(catalog)
        elif rules == "bfcl":
            from bench.judge.bfcl import BfclJudge

            self._rules = BfclJudge(self.judge)

    @classmethod
    def load(
        cls,
        catalog: str | Path | Catalog | None,
        tasks: str | Path | None = None,
        rules: str = "strict",
        older: str | Path | Catalog | None = None,
        python: str | Path | None = None,
    ) -> "Suite":
        loaded = load_catalog(catalog, tasks, python=python)
        suite = cls(loaded, rules, load_catalog(older, python=python, listed=False) if older else None)
        suite.sources = {"catalog": findable(catalog), "tasks": findable(tasks), "older": findable(older)}
        if python:
            suite.sources["python"] = findable_python(python)
        return suite

    def for_run(self, folder: Path, asked: "StoredLookups | None" = None) -> "Suite":
        """With the look-ups that the run's folder has stored, and those that are `asked` for now."""
        if not asked and not (folder / LOOKUPS).exists():
            return self
        if self.rules_name != "strict":
            if asked:
                raise InputError(f"look-ups are for the strict rules, not {self.rules_name}'s")
            return self
        from bench.lookups import run_lookups

        suite = copy(self)
        suite.judge = suite._rules = self.judge.with_lookups(run_lookups(folder, asked))
        suite._has_lookups = True
        return suite

    @cached_property
    def wants_programs(self) -> bool:
        is_open = has_environment(self.catalog) or any(task.open_ended for task in self.catalog.tasks)
        # drift's tasks name no variables, and a method is checked only on an object that the answer makes.
        is_open = is_open or any(each.installed and each.installed.older for each in self.catalog.members)
        return is_open and not self.wants_tool_turns

    @cached_property
    def has_routes(self) -> bool:
        return any(api.method for api in self.catalog.apis)

    @cached_property
    def has_own_tools(self) -> bool:
        return any(task.tools is not None for task in self.catalog.tasks)

    @cached_property
    def wants_tool_turns(self) -> bool:
        """Its answers are turns of a conversation, which may call one tool, several or none."""
        unlike_one_call = (task.messages or task.calls or task.wants_no_call for task in self.catalog.tasks)
        return self.has_own_tools or (is_tool_list(self.catalog) and any(unlike_one_call))

    @cached_property
    def pool(self) -> "ToolPool":
        from bench.runs.pool import ToolPool

        return ToolPool(self.catalog)

    def api(self, api_id: str) -> Api:
        """Of a reference or a retrieved id. One that cannot be documented is known by its name alone."""
        return self.judge.api(api_id) or Api(api_id, api_id)

    def _reference(self, task: Task) -> str:
        if not task.accept:
            return ""
        reference = self.judge.reference_api(task)
        if reference is None:
            finding = self.judge.judge(task.accept[0]).explanation
            cause = f"task '{task.id}' accepts {task.accept[0]}, which is no call to '{self.catalog.name}': {finding}"
            raise InputError(cause, task.place or None)
        return reference

    def domain(self, task: Task) -> str:
        reference = self.references[task.id]
        return task.domain or (reference and next(iter(self.api(reference).domains), ""))

    def is_reference(self, api_id: str, task: Task) -> bool:
        api, reference = self.api(api_id), self.api(self.references[task.id])
        return api.id == reference.id or bool(api.resource and api.resource == reference.resource)

    def is_in_domain(self, api_id: str, task: Task) -> bool:
        """By the API's main domain, so that a stray row under another does not flatter a retriever."""
        domains = self.api(api_id).domains
        return self.is_reference(api_id, task) or bool(
            domains and domain_key(domains[0]) == domain_key(self.domain(task))
        )

    def tasks_hash(self, task_ids: list[str]) -> str:
        key = tuple(sorted(task_ids))
        if key not in self._task_hashes:
            self._task_hashes[key] = digest([self.tasks[task_id] for task_id in key])
        return self._task_hashes[key]

    def measures(self, task_ids: list[str]) -> str | None:
        """What a row on these tasks is limited to, where half or more of those with an accepted call pin nothing."""
        pinning = [self._pins_values[task_id] for task_id in task_ids if self.references[task_id]]
        unpinned = pinning.count(False)
        if pinning and True not in pinning:
            return CHOICE_OF_API
        if unpinned and 2 * unpinned >= len(pinning):
            return f"{CHOICE_OF_API} on {unpinned} of its {len(task_ids)} tasks"
        return None

    def signature(self, task_ids: list[str]) -> Signature:
        rules = f"{self.rules_name}+lookups" if self._has_lookups else self.rules_name
        return Signature(rules, JUDGE_VERSION, self.catalog.digest[:6], self.tasks_hash(task_ids)[:6])

    def baselines(self, task_ids: list[str]) -> dict[str, dict[str, Any]]:
        """Under the strict rules only."""
        key = self.tasks_hash(task_ids)
        if key not in self._baselines and self.rules_name == "strict":
            self._baselines[key] = baselines(self.judge, [self.tasks[task_id] for task_id in sorted(task_ids)])
        return self._baselines.get(key, {})

    def judge_rounds(self, task: Task, rounds: Sequence[Attempt]) -> list[Round]:
        judgements = (self._rules.judge(each["response"], task, each["tool_calls"]) for each in rounds)
        return [
            {**each, "verdict": j.verdict, "reason": j.reason, "findings": [*map(stored_finding, j.findings)]}
            for each, j in zip(rounds, judgements, strict=True)
        ]

    def settled(self, samples: Iterable[Sample]) -> Iterable[Sample]:
        """Under BFCL's rules, an answer in another form than its model's usual one makes no call."""
        if self.rules_name != "bfcl":
            return samples
        from bench.judge.bfcl import BfclJudge, usual_form

        samples, rules = [*samples], BfclJudge(self.judge)
        forms = [
            rules.decoded(each["response"], self.tasks[each["task_id"]], each["tool_calls"])[0] for each in samples
        ]
        usual, narrowed = usual_form(filter(None, forms)), copy(self)
        narrowed._rules = replace(rules, form=usual)
        return (
            narrowed.judge_again(self.tasks[each["task_id"]], each) if usual and form not in (None, usual) else each
            for each, form in zip(samples, forms, strict=True)
        )

    @cached_property
    def is_smoke_test(self) -> bool:
        return any(task.origin == "smoke" for task in self.catalog.tasks)

    def sample(
        self,
        task: Task,
        response: str | None,
        tool_calls: NativeCalls = (),
        error: str | None = None,
        *,
        abstained: bool = False,
        number: int = 1,
        finish_reason: str | None = None,
        reasoning: str | None = None,
    ) -> Sample:
        """A row of `samples.jsonl`, with nothing yet of how the answer was asked for."""
        if ran_out(response, tool_calls, finish_reason, reasoning):
            error = error or RAN_OUT
        judged = self._judged(task, response, tool_calls, error, abstained)
        return cast(Sample, {**judged, "sample": number, **_NOT_RECORDED, "finish_reason": finish_reason})

    def judge_again(self, task: Task, stored: Sample) -> Sample:
        """The same answer, prompt, rounds and token counts, with the verdicts of this suite."""
        stored = with_task_keys(stored, task, self.catalog)
        response, tool_calls, error = stored["response"], stored["tool_calls"], stored["error"]
        if ran_out(response, tool_calls, stored["finish_reason"], stored.get("reasoning")):
            error = error or RAN_OUT
        if task.tools is not None and stored["retrieved"]:
            task = self.pool.with_retrieved(task, stored["retrieved"])
        judged = self._judged(task, response, tool_calls, error, stored["reason"] == "abstained")
        sample: Sample = {**stored, **judged}
        if not judged["reference"]:
            sample.pop("retrieved_reference", None)
        if rounds := stored.get("rounds"):
            sample["rounds"] = self.judge_rounds(task, rounds)
        if stored.get("verified"):
            sample["verified"] = self.judge.for_task(task).judge(response, None, tool_calls).verified
        return sample

    def _judged(
        self, task: Task, response: str | None, tool_calls: NativeCalls, error: str | None, abstained: bool
    ) -> Judged:
        judgement: Judgement | None = None
        if abstained and not task.wants_no_call:
            judgement = Judgement("inaccurate", "abstained", "the model gave no call that it was sure of")
        elif not error:
            judgement = self._rules.judge(response, task, tool_calls)
            if judgement.reason == "declined" and self.gives_findings and _never_stopped_reasoning(response):
                judgement, error = None, RAN_OUT
        judged = {
            "task_id": task.id,
            "response": response,
            "tool_calls": list(tool_calls),
            "error": error,
            **stored_outcome(judgement),
            "question": task.question,
            "reference": self.references[task.id],
            "reference_call": task.accept[0] if task.accept else "",
            "domain": self.domain(task),
            "open_ended": task.open_ended and self.rules_name != "bfcl",  # there, any call is the answer
        }
        if task.messages:
            judged["messages_hash"] = digest(task.messages)
        return cast(Judged, judged)


def _never_stopped_reasoning(response: str | None) -> bool:
    """Whether it has said nothing, and a further word would be reasoning too."""
    return not Answer.of(f"{response or ''} more").text.strip()
