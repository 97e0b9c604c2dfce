"""Reading a value, and telling a whole program from other text."""

import ast
import re
from functools import lru_cache

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.expressions import OPAQUE, Value
from apizoo.reading.python.salvage import Statements
from apizoo.reading.python.syntax import Piece, parse, parse_piece
from apizoo.reading.python.walker import Walker

_KEYWORDS = "import|from|def|async|class|for|with|if|while|type"
_STARTS_AS_CODE = re.compile(rf'\s*+(?:[#@]|"""|(?:{_KEYWORDS}) |try:|(?:\[\s*+)?[\w.-]++(?:\(| *=))', re.ASCII)


def read_value(source: str) -> Value:
    """The value of one expression, such as a parameter's default."""
    body = parse(source)
    return Walker().value(Piece(body[:1], Excerpt(source))) if body and isinstance(body[0], ast.Expr) else OPAQUE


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
