"""From an answer to its calls. BFCL has one decoder for each model, which reads one form of answer and no other."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, get_args

from apizoo.reading.answer import Answer
from apizoo.reading.limits import MAX_ANSWER_CHARACTERS, TooComplexError
from apizoo.reading.tools import PythonCalls, ToolCall, find_written
from bench.judge.rules.bfcl.python_calls import Call, python_calls

# Native calls, a bare list of calls as code, and calls in a model family's format.
Form = Literal["native", "code", "written"]
FORMS: tuple[Form, ...] = get_args(Form)

_ENOUGH = 20  # answers in one form, to say that it is the model's


def decode(answer: Answer, form: Form, language: str = "") -> list[Call] | None:
    """None where the answer is not of this form, or is broken."""
    if form == "native":
        calls = answer.tool_calls
        return _whole(calls) if calls and all(call.arguments is not None for call in calls) else None
    if len(answer.text) > MAX_ANSWER_CHARACTERS:
        return None
    try:
        return _as_code(answer.text, language) if form == "code" else _as_written(answer.text)
    except (TooComplexError, RecursionError, ValueError):
        return None


def usual_form(forms: Iterable[Form]) -> Form | None:
    """The form of a model's decoder, judging by the forms of its answers. None if they are too few or too mixed."""
    counts = Counter(forms)
    return next((form for form, count in counts.items() if count >= max(_ENOUGH, 0.75 * counts.total())), None)


def _as_code(text: str, language: str) -> list[Call] | None:
    inside = text.strip("`\n ").removeprefix("[").removesuffix("]")
    if not language:
        return python_calls(f"[{inside}]")
    from bench.judge.rules.bfcl.source_arguments import source_calls

    return source_calls(inside, language)


def _as_written(text: str) -> list[Call] | None:
    """A broken call is passed over."""
    calls: list[Call] = []
    for found in find_written(text):
        if isinstance(found, PythonCalls):
            calls += _as_code(text[slice(*found.span)], "") or ()
        else:
            calls += _whole([found])
    return calls or None


def _whole(calls: Iterable[ToolCall]) -> list[Call]:
    return [(call.name, call.arguments) for call in calls if call.name and call.arguments is not None]
