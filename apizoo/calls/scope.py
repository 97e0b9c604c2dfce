"""What the names in an answer stand for."""

import ast
from collections.abc import Callable
from dataclasses import dataclass

from apizoo.calls.call import Opaque, Origin, Value

# Characters that inlining may copy in all: `a = a + a`, repeated, would otherwise double without end.
_INLINE_BUDGET = 1_000_000
_UNKNOWN = Opaque()


@dataclass(frozen=True, slots=True)
class Binding:
    origin: Origin
    value: Value = _UNKNOWN
    path: str = ""  # the full name, for an import or an alias of one
    weight: int = 0  # the size of `value` written out


class Scope:
    """Bindings in the order of the statements, falling back on those made elsewhere in the answer."""

    def __init__(self, elsewhere: Callable[[str], Binding | None] = lambda name: None) -> None:
        self.bindings: dict[str, Binding] = {}
        self.star_modules: list[str] = []
        self.inlined = 0
        self._elsewhere = elsewhere

    def find(self, name: str) -> Binding | None:
        return self.bindings.get(name) or self._elsewhere(name)

    def bind(self, name: str, binding: Binding) -> None:
        self.bindings[name] = binding

    def inline(self, binding: Binding) -> Value:
        if self.inlined + binding.weight > _INLINE_BUDGET:
            return _UNKNOWN
        self.inlined += binding.weight
        return binding.value

    def bind_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                root = alias.name.partition(".")[0]
                name, path = (alias.asname, alias.name) if alias.asname else (root, root)
            elif alias.name == "*":
                self.star_modules = [node.module or "", *self.star_modules[:7]]
                continue
            else:
                name, path = alias.asname or alias.name, f"{node.module or '?'}.{alias.name}"
            self.bindings[name] = Binding("import", path=path)
