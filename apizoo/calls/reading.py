"""From a piece of text to its calls."""

from dataclasses import dataclass, field

from apizoo.calls.call import Call, Opaque, Value
from apizoo.calls.dialect import PLAIN, Dialect
from apizoo.calls.rewrite import Rewriter
from apizoo.calls.scope import Scope
from apizoo.calls.statements import recover
from apizoo.calls.syntax import parse


@dataclass(slots=True)
class Reading:
    calls: list[Call] = field(default_factory=list)
    attempts: list[str] = field(default_factory=list)  # the callees of calls that do not parse


def read_calls(
    text: str, dialect: Dialect = PLAIN, scope: Scope | None = None, *, running_text: bool = False
) -> Reading:
    """The calls in `text`. Sentences among code count only in `running_text`, or if the code has no call."""
    found = recover(text, dialect)
    rewriter = Rewriter(scope, dialect)
    from_code: list[Call] = []
    for piece in found.pieces:
        first = len(rewriter.calls)
        rewriter.walk(piece.body)
        if piece.salvaged:  # the neighbours of a cut say nothing unless they are the catalog's
            rewriter.calls[first:] = [call for call in rewriter.calls[first:] if dialect.knows(call.callee)]
        if not piece.from_prose:
            from_code += rewriter.calls[first:]
    return Reading(rewriter.calls if running_text or not from_code else from_code, found.attempts)


def read_value(source: str) -> Value:
    """The value of one expression, such as a parameter's default."""
    body = parse(source)
    return Rewriter().value(body[0]) if body else Opaque()
