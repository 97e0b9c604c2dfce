"""Our own rules, which are the judge's."""

from apizoo.model import Task
from apizoo.reading.answer import NativeCalls
from bench.judge.rules.base import Rules
from bench.judge.verdict import Judgement


class StrictRules(Rules):
    name = "strict"
    is_borrowed = False

    def judge(self, answer: str | None, task: Task, tool_calls: NativeCalls = ()) -> Judgement:
        return self.strict.judge(answer, task, tool_calls)
