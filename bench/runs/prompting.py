"""From a task and what was retrieved for it to its prompt."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, cast

from apizoo import Api, Task
from bench.models.messages import Message
from bench.prompts import PromptTemplate
from bench.prompts.documentation import as_tool, show_api
from bench.prompts.history import with_history
from bench.prompts.schemas import as_source_text
from bench.runs.suite import Suite


class Prompt(NamedTuple):
    messages: tuple[Message, ...]
    started: str
    tools: tuple[dict[str, Any], ...]


def default_template(suite: Suite, *, native: bool) -> str:
    if suite.wants_tool_turns:
        return "chat" if native else "calls"
    return "tools" if native else "program" if suite.wants_programs else "default"


class Prompter:
    def __init__(self, suite: Suite, template: PromptTemplate, *, native: bool) -> None:
        """If `native`, the retrieved APIs are offered as tools."""
        self._suite = suite
        self._template = template
        self._native = native
        self._listed = cache(lambda api_id: _forms(suite.api(api_id)))

    def prompt(self, task: Task, retrieved: Sequence[str]) -> Prompt:
        forms = [self._listed(each) if task.tools is None else _forms(self._own(task, each)) for each in retrieved]
        documents = [document for document, _ in forms]
        messages, started = self._template.render(task.question, self._suite.catalog.library, documents)
        messages = with_history(messages, cast(Sequence[Message], task.messages), native=self._native)
        return Prompt(messages, started, tuple(tool for _, tool in forms) if self._native else ())

    def _own(self, task: Task, name: str) -> Api:
        api = self._suite.judge.for_task(task).catalog.by_id[name]
        return replace(api, schema=as_source_text(api.schema, task.language)) if task.language and api.schema else api


def _forms(api: Api) -> tuple[str, dict[str, Any]]:
    return show_api(api), as_tool(api)
