"""The uses of JavaScript and TypeScript: imports, calls, and the requests that the calls make."""

from collections.abc import Sequence
from dataclasses import replace

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.javascript.statements import Lowering, hoisted
from apizoo.reading.javascript.syntax import parse
from apizoo.reading.tracing import tree
from apizoo.reading.tracing.tracer import trace
from apizoo.reading.uses import BrokenCall, HttpRequest, ScriptUse, Use


def read_javascript(blocks: Sequence[tuple[str, Excerpt]]) -> list[Use]:
    """Each block comes with its label, and all share one scope. Raises TooComplexError."""
    statements: list[tree.Node] = []
    written: list[ScriptUse | BrokenCall] = []
    own_names: set[str] = set()
    for label, code in blocks:
        of_block: list[tree.Node] = []
        for parsed in parse(code, label):
            lowering = Lowering(parsed, label)
            program = lowering.lower(parsed.root)
            of_block += program.body if isinstance(program, tree.Block) else [program]
            written += lowering.uses
            own_names |= lowering.own_names
        statements += hoisted(of_block)
    requests: dict[object, list[HttpRequest]] = {}
    placed = trace(statements, sum(len(code.text) for _, code in blocks))
    # Beside requests that name their server, a page's `fetch("/api/send")` goes to its own.
    names_a_server = any(not each.request.url.startswith("/") for each in placed)
    for call, request, _ in placed:
        request.path_is_certain &= not (names_a_server and request.url.startswith("/"))
        if isinstance(call, ScriptUse):
            requests.setdefault(call, []).append(replace(request, source=call))
    for use in written:
        if isinstance(use, ScriptUse):
            use.is_own = use.has_call and use.name in own_names
    return [each for use in written for each in requests.get(use, [use])]
