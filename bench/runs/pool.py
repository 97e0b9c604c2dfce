"""The tools of all tasks together, and which of them a task is offered."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from apizoo import Api, Catalog, Task
from apizoo.sources.own_tools import pooled_apis, pooled_tools
from bench.prompts.documentation import as_tool


class ToolPool:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    @cached_property
    def _tools(self) -> dict[str, dict[str, Any]]:
        return pooled_tools(self._catalog.tasks)

    @cached_property
    def apis(self) -> dict[str, Api]:
        """All that can be retrieved."""
        listed = self._catalog.by_id
        if self._tools.keys() <= listed.keys():
            return listed
        return {api.id: api for api in pooled_apis(self._catalog.tasks)} | listed

    def own(self, task: Task) -> list[str]:
        return [*self._catalog.by_id] if task.tools is None else [tool["name"] for tool in task.tools]

    def with_retrieved(self, task: Task, retrieved: Sequence[str]) -> Task:
        """A retrieved tool is as real as the task's own, which win where the name is the same."""
        if task.tools is None:
            return task
        own = {*self.own(task)}
        others = [as_tool(self.apis[name])["function"] for name in retrieved if name not in own and name in self.apis]
        return replace(task, tools=(*task.tools, *others)) if others else task
