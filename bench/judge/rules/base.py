"""What every set of rules has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar, TypeVar

from apizoo.model import Task
from apizoo.reading.answer import NativeCalls
from bench.judge.strict import Judge
from bench.judge.verdict import Judgement

Judged = TypeVar("Judged")
Answered = tuple[str | None, Task, NativeCalls]


class Rules(ABC):
    name: ClassVar[str]
    # They repeat another benchmark's verdicts, faults included. So they have no findings, baselines or look-ups.
    is_borrowed: ClassVar[bool] = True
    scores_failed_requests: ClassVar[bool] = False  # the text of the error stands for the answer

    def __init__(self, strict: Judge) -> None:
        """Raises InputError if the rules cannot judge the tasks of its catalog."""
        self.strict = strict

    @abstractmethod
    def judge(self, answer: str | None, task: Task, tool_calls: NativeCalls = ()) -> Judgement: ...

    def judge_all(self, answers: Sequence[Answered]) -> list[Judgement]:
        return [self.judge(*each) for each in answers]

    def is_open_ended(self, task: Task) -> bool:
        return task.open_ended

    def settled(
        self,
        judged: Iterable[Judged],
        answer_of: Callable[[Judged], Answered],
        judge_again: Callable[["Rules", Judged], Judged],
    ) -> Iterable[Judged]:
        """One model's answers, after those are judged again whose verdict depends on its other answers."""
        return judged
