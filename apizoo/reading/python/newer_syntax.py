"""Rewriting the syntax of Python 3.12 to 3.15 for 3.11, so that no verdict depends on the judge's own version."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from apizoo.reading.excerpt import Edit, Excerpt
from apizoo.reading.limits import MAX_NESTING, too_deep
from apizoo.reading.tokens import DOTTED, NAME, closing_bracket

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

# An f-string becomes a call to this, with its texts and fields as the arguments.
JOINED_TEXT = "_joined_text_"

_MAY_BE_NEWER = re.compile(r"def |class |type |except|lazy |[\[({]\*")
_STATEMENT = re.compile(
    rf"""^[ \t]*+(?:
        (?:(?:async\ )?def|class|(?P<soft>type))\ +{NAME}\ *+(?=(?P<parameters>\[)|=)
        |(?P<lazy>lazy\ +)(?=import\ |from\ )
        |except\*?\ +(?P<exceptions>{DOTTED}(?:\ *,\ *{DOTTED})++)(?=\ *:)
    )|(?<=[\[({{])(?P<star>\*\*?)(?=[^\n,*]{{1,200}}?\ for\ )""",
    re.MULTILINE | re.VERBOSE,
)
_FORMATTED = re.compile(r"""(?<![\w\\'"])(?:[ft]r?|r[ft])['"]""", re.IGNORECASE)
# A template string, or an f-string with a field that holds more than plain code. Python 3.11 reads any other.
_MAY_BE_NEWER_STRING = re.compile(
    r"""['"](?:(?<=\Wt.)|(?<=\Wtr.)|(?<=\Wrt.)|(?<=^t.)"""
    r"""|(?:(?<=f.)|(?<=fr.))(?:''|""|[^\n]{0,500}?\{[^{}'"\\\n#!]*+(?!\})))""",
    re.IGNORECASE,
)
_LONGEST_PARAMETERS = 1000


def in_older_syntax(code: Excerpt) -> Excerpt:
    if _MAY_BE_NEWER.search(code.text):
        code = code.edit(_statement_edits(code.text))
    if "{" in code.text and _MAY_BE_NEWER_STRING.search(code.text):
        # One byte for each character, so that the tree's offsets are the text's.
        root = _parser().parse(re.sub(r"[^\x00-\x7f]", "x", code.text).encode()).root_node
        code = code if root.has_error else code.edit(_string_edits(root, code.text, 0))
    return code


def _statement_edits(text: str) -> Iterator[Edit]:
    """Type aliases and parameters, lazy imports, `except A, B` and unpacking in comprehensions."""
    position = 0
    for match in _STATEMENT.finditer(text):
        if match.start() < position:
            continue
        if match["soft"]:
            yield match.start("soft"), match.end() - len(text[match.end("soft") : match.end()].lstrip()), ""
        if match["parameters"] and (end := closing_bracket(text, match.end(), match.end() + _LONGEST_PARAMETERS)):
            yield match.end(), (position := end), ""
        if match["exceptions"]:
            yield match.start("exceptions"), match.start("exceptions"), "("
            yield match.end(), match.end(), ")"
        for name in ("lazy", "star"):
            if match[name]:
                yield *match.span(name), ""


@cache
def _parser() -> "Parser":
    import tree_sitter_python
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_python.language()))


def _string_edits(node: "Node", text: str, depth: int) -> Iterator[Edit]:
    if depth > 2 * MAX_NESTING:
        raise too_deep()
    strings = [node] if node.type == "string" else node.named_children if node.type == "concatenated_string" else []
    strings = [string for string in strings if string.type == "string"]
    if not any(_FORMATTED.match(text, string.start_byte) for string in strings):
        for child in node.named_children:
            yield from _string_edits(child, text, depth + 1)
        return
    position, pending = node.start_byte, f"{JOINED_TEXT}("
    for string in strings:
        for part in string.named_children[1:-1]:
            if part.type != "interpolation":
                pending += _literal(string, part, text) + ","
                continue
            # In a list, a field is of unknown text: so it is where it is formatted, or is a template's.
            is_template = "t" in text[string.start_byte : string.children[0].end_byte].lower()
            is_plain = not is_template and text[part.children[1].end_byte : part.end_byte].strip() in ("}", "!s}")
            pending += "(" if is_plain else "["
            for expression in _fields(part):
                yield position, expression.start_byte, pending + "("
                yield from _string_edits(expression, text, depth + 1)
                position, pending = expression.end_byte, ")" if is_plain else "),"
            pending += ")," if is_plain else "],"
    yield position, node.end_byte, pending + ")"


def _fields(field: "Node") -> Iterator["Node"]:
    """Its expression, and those in its format."""
    if expression := field.child_by_field_name("expression"):
        yield expression
    specifier = field.child_by_field_name("format_specifier")
    for inner in specifier.named_children if specifier else ():
        yield from _fields(inner)


def _literal(string: "Node", content: "Node", text: str) -> str:
    opening = text[string.start_byte : string.children[0].end_byte].lower()
    written, quote = text[content.start_byte : content.end_byte], opening.lstrip("bfrtu")
    if _FORMATTED.match(opening):
        written = written.replace("{{", "{").replace("}}", "}")
    # The space keeps a last quote or backslash of the text from joining the closing quote.
    padding = " " if written.endswith(("\\", quote[0])) else ""
    return repr(written) if "r" in opening else f"{quote}{written}{padding}{quote}"
