"""Nesting salvaged statements by their indentation, so that a broken line costs no scope and no guard."""

import ast
import re

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.python.syntax import Piece, parse_piece

_HEADER = re.compile(r"(?:async +)?(def|class|if|elif|else|for|while|with|try|except|finally)\b")
_OPENS_BLOCK = re.compile(r":[ \t]*+(?:#[^\n]*+)?\Z")
# What must come before and after a clause for it to parse alone.
_COMPLETIONS = {
    "elif": ("if 0: pass\n", ""),
    "else": ("if 0: pass\n", ""),
    "try": ("", "\nfinally: pass"),
    "except": ("try: pass\n", ""),
    "finally": ("try: pass\n", ""),
}
_DEEPEST = 20


class Blocks:
    def __init__(self) -> None:
        self.statements: list[ast.stmt] = []
        self.indent = 0  # of the line being added
        self._open = [(-1, self.statements)]
        self._latest: dict[int, ast.AST] = {}  # by indentation, the statement that a further clause continues

    def add(self, piece: Piece) -> None:
        while self._open[-1][0] >= self.indent:
            self._open.pop()
        self._open[-1][1].append(piece)

    def add_clause(self, line: Excerpt) -> bool:
        """Keep `line` if it is the start of a compound statement or of one of its later clauses."""
        header = _HEADER.match(line.text)
        if not header or ":" not in line.text or len(self._open) > _DEEPEST:
            return False
        before, after = _COMPLETIONS.get(header[1], ("", ""))
        if _OPENS_BLOCK.search(line.text):
            after = "\n pass" + after
        piece = parse_piece(line.edit([(0, 0, before), (len(line.text), len(line.text), after)]))
        if piece is None:
            return False
        self.add(Piece((), line))  # closes the blocks that this line ends
        body = self._attach(header[1], piece)
        body[:] = [Piece([*body], piece.source)]
        self._open.append((self.indent, body))
        return True

    def _attach(self, keyword: str, piece: Piece) -> list[ast.stmt]:
        """Join the clause to its statement, and give its body."""
        node, earlier = piece.body[0], self._latest.get(self.indent)
        match keyword, node, earlier:
            case "elif", ast.If(orelse=[ast.If() as branch]), ast.If():
                earlier.orelse, self._latest[self.indent] = [Piece([branch], piece.source)], branch
                return branch.body
            case "else", ast.If(), ast.If() | ast.For() | ast.While() | ast.Try():
                earlier.orelse = node.orelse
                return node.orelse
            case "except", ast.Try(handlers=[handler]), ast.Try():
                handler.type = handler.type and Piece([handler.type], piece.source)  # type: ignore[assignment]
                earlier.handlers.append(handler)
                return handler.body
        self.add(piece)
        self._latest[self.indent] = node
        body: list[ast.stmt] = getattr(node, "finalbody" if keyword == "finally" else "body")
        return body
