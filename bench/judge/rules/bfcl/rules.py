"""BFCL's rules: `correct` where its checker says valid. Of the rest, the strict rules say which invent something."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from apizoo.errors import InputError
from apizoo.model import Task
from apizoo.reading.answer import Answer, NativeCalls
from apizoo.reading.limits import TooComplexError
from apizoo.reading.values import show_call
from bench.judge.reasons import Reason
from bench.judge.rules.base import Answered, Judged, Rules
from bench.judge.rules.bfcl.decoding import FORMS, Form, decode, usual_form
from bench.judge.rules.bfcl.matching import departure
from bench.judge.rules.bfcl.python_calls import Call
from bench.judge.strict import Judge
from bench.judge.tool_answers import undotted_names
from bench.judge.verdict import Judgement


class BfclRules(Rules):
    name = "bfcl"
    scores_failed_requests = True

    def __init__(self, strict: Judge, form: Form | None = None) -> None:
        """Given a `form`, text is read in no other."""
        super().__init__(strict)
        self.form = form
        for task in strict.catalog.tasks:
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

    def is_open_ended(self, task: Task) -> bool:
        """Where a task names no answer, any call is the answer."""
        return False

    def settled(
        self,
        judged: Iterable[Judged],
        answer_of: Callable[[Judged], Answered],
        judge_again: Callable[[Rules, Judged], Judged],
    ) -> Iterable[Judged]:
        """An answer in another form than its model's usual one makes no call."""
        forms = [(each, self.decoded(*answer_of(each))[0]) for each in judged]
        usual = usual_form(form for _, form in forms if form)
        narrowed = BfclRules(self.strict, usual)
        return (judge_again(narrowed, each) if usual and form not in (None, usual) else each for each, form in forms)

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
