"""Our own rules, which are the judge's."""

from collections.abc import Sequence

from apizoo.model import Task
from apizoo.reading.answer import NativeCalls
from bench.judge.rules.base import Answered, Rules
from bench.judge.verdict import Judgement


class StrictRules(Rules):
    name = "strict"
    is_borrowed = False

    def judge(self, answer: str | None, task: Task, tool_calls: NativeCalls = ()) -> Judgement:
        return self.strict.judge(answer, task, tool_calls)

    def judge_all(self, answers: Sequence[Answered]) -> list[Judgement]:
        return self.strict.judge_all(answers)
