"""BFCL's rules: `correct` where its checker says valid. Of the rest, the strict rules say which invent something."""

from dataclasses import dataclass, replace

from apizoo.errors import InputError
from apizoo.model import Task
from apizoo.reading.answer import Answer, NativeCalls
from apizoo.reading.limits import TooComplexError
from apizoo.reading.values import show_call
from bench.judge.bfcl.decoding import FORMS, Form, decode
from bench.judge.bfcl.matching import departure
from bench.judge.bfcl.python_calls import Call
from bench.judge.reasons import Reason
from bench.judge.strict import Judge
from bench.judge.tool_answers import undotted_names
from bench.judge.verdict import Judgement


@dataclass(frozen=True)
class BfclJudge:
    strict: Judge
    form: Form | None = None  # the only one in which text is read

    def __post_init__(self) -> None:
        for task in self.strict.catalog.tasks:
            if task.tools is None or (task.accept and not task.calls):
                cause = f"BFCL's rules need tasks with their own 'tools' and lists of 'calls', unlike '{task.id}'"
                raise InputError(cause, task.place or None)

    def judge(self, answer: str | None, task: Task, tool_calls: NativeCalls = ()) -> Judgement:
        form, calls = self.decoded(answer, task, tool_calls)
        if form != "code":
            names = undotted_names(task)
            calls = [(names.get(name, name), arguments) for name, arguments in calls]
        reason, explanation = _outcome(calls, task)
        if reason.verdict != "correct":
            strictly = self.strict.judge(answer, task, tool_calls)
            if strictly.verdict == "hallucinated":
                return replace(strictly, findings=())
            if reason == Reason.NO_CALL and strictly.reason != Reason.NO_CALL:
                reason = Reason.SYNTAX_ERROR
        name, arguments = calls[0] if calls else (None, {})
        call = None if name is None else show_call(name, (), arguments)
        api = name if any(tool["name"] == name for tool in task.tools or ()) else None
        return Judgement(reason.verdict, reason.value, explanation, call, api)

    def decoded(self, text: str | None, task: Task, tool_calls: NativeCalls) -> tuple[Form | None, list[Call]]:
        """The form in which the answer makes calls, and those calls."""
        try:
            answer = Answer.of(text, tool_calls)
        except TooComplexError:
            return None, []
        for form in FORMS[:1] if answer.tool_calls else [self.form] if self.form else FORMS[1:]:
            if calls := decode(answer, form, task.language):
                return form, calls
        return None, []


def _outcome(calls: list[Call], task: Task) -> tuple[Reason, str]:
    if task.wants_no_call:
        if calls:
            return Reason.NEEDLESS_CALL, "it makes a call, and the task wants none"
        return Reason.DECLINED, "BFCL's decoder finds no call, and the task wants none"
    if not calls:
        return Reason.NO_CALL, "BFCL's decoder finds no call"
    if task.open_ended:
        return Reason.EQUIVALENT, "it makes a call, and any will do"
    return departure(calls, task) or (Reason.EXACT, "it makes the calls that the task accepts")
