"""Reading Python: a program that comes in stretches, and a single value."""

import ast
import re
from functools import lru_cache

from apizoo.reading.evaluation import tree
from apizoo.reading.evaluation.evaluator import Evaluator
from apizoo.reading.evaluation.values import plain
from apizoo.reading.excerpt import Excerpt
from apizoo.reading.expressions import OPAQUE, Call, Member, Name, Value
from apizoo.reading.python.lowering import Lowering
from apizoo.reading.python.salvage import Statements
from apizoo.reading.python.syntax import Piece, parse, parse_piece
from apizoo.reading.uses import Use
from apizoo.reading.values import is_known

_KEYWORDS = "import|from|def|async|class|for|with|if|while|type"
_STARTS_AS_CODE = re.compile(rf'\s*+(?:[#@]|"""|(?:{_KEYWORDS}) |try:|(?:\[\s*+)?[\w.-]++(?:\(| *=))', re.ASCII)


class Program:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.statements: list[tree.Node] = []
        self.characters = 0
        self.is_bare = True  # nothing is imported, assigned or defined

    def add(self, statements: Statements, source: Excerpt, *, running_text: bool = False) -> None:
        """Sentences among code count only in `running_text`, or if the code has no call."""
        lowering = Lowering(source, running_text=running_text, skips_prose=statements.has_call and not running_text)
        lowered = lowering.statements(statements.body)
        self.statements += lowered
        self.characters += len(source.text)
        self.is_bare &= not lowering.body.assigned
        self.evaluator.flow.code += statements.body
        self.evaluator.run(lowered, len(source.text), is_whole=len(statements.body) == 1)

    def finish(self) -> list[Use]:
        self.evaluator.finish()
        return [*self.evaluator.uses.values()]

    def may_hide_values(self) -> bool:
        """Whether following it could tell more of any call."""
        calls = [each for each in self.evaluator.uses.values() if isinstance(each, Call)]
        if not self.is_bare:
            return bool(calls)
        return not all(not each.unpacks and _is_written_out([*each.args, each.keywords]) for each in calls)


def _is_written_out(value: Value) -> bool:
    if isinstance(value, list | dict):
        return all(map(_is_written_out, value.values() if isinstance(value, dict) else value))
    return is_known(value) or (
        isinstance(value, Name | Member) and not value.chained and value.root.origin == "unbound"
    )


def read_value(source: str) -> Value:
    """The value of one expression, such as a parameter's default."""
    body = parse(source)
    if not body or not isinstance(body[0], ast.Expr):
        return OPAQUE
    evaluator, text = Evaluator(), Excerpt(source)
    evaluator.heap.allow_for(len(source))
    return plain(evaluator.value(Lowering(text).lower(Piece(body[:1], text))))


default_value = lru_cache(maxsize=4096)(read_value)


def whole_program(text: str) -> Statements | None:
    """None unless all of `text` is code, stored without damage."""
    if not _STARTS_AS_CODE.match(text) or ("\\n" in text and "\n" not in text.strip() and "#" in text):
        return None
    piece = parse_piece(Excerpt(text).strip())
    # `api_call: f(x)` parses as an annotation, and is a field.
    if not piece or any(isinstance(node, ast.AnnAssign) and not node.value for node in piece.body):
        return None
    return Statements([piece])
