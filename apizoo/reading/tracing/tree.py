"""The small language that Python and JavaScript are lowered to. A statement is an expression too."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

Site = Hashable  # whatever a language's reader knows a call by
# "outer" assigns wherever the name lives; "function" declares past any block, as `var` does.
Declaration = Literal["outer", "local", "function", "import"]
Exit = Literal["return", "throw", "break"]

CONSTRUCTOR = "constructor"
FIELDS = "<fields>"  # the method that sets a class's fields on a new instance


class Node:
    __slots__ = ()


@dataclass(slots=True, eq=False)
class Constant(Node):
    value: object


@dataclass(slots=True, eq=False)
class Variable(Node):
    name: str


@dataclass(slots=True, eq=False)
class Get(Node):
    """An attribute, or with `is_item` one of Python's subscripts."""

    owner: Node
    key: Node
    is_item: bool = False


@dataclass(slots=True, eq=False)
class Operation(Node):
    """One that `operators` does not know gives an unknown value."""

    operator: str
    operands: Sequence[Node]


@dataclass(slots=True, eq=False)
class Spread(Node):
    value: Node


@dataclass(slots=True, eq=False)
class Display(Node):
    """A list, dict or object. An item of a list and a spread have no key."""

    kind: str
    entries: Sequence[tuple[Node | None, Node]]


@dataclass(slots=True, eq=False)
class Call(Node):
    callee: Node
    args: Sequence[Node] = ()
    keywords: Display | None = None
    site: Site = None
    is_statement: bool = False  # its result is not used


@dataclass(slots=True, eq=False)
class Parameter:
    """Of a function, or of a pattern. `key` is the keyword, the field or the position that gives it."""

    key: Node
    target: Node
    default: Node | None = None
    annotation: Node | None = None
    is_positional: bool = True


@dataclass(slots=True, eq=False)
class Pattern(Node):
    """A target that takes a list or an object apart."""

    parts: Sequence[Parameter]
    rest: Node | None = None


@dataclass(slots=True, eq=False)
class Function(Node):
    parameters: Sequence[Parameter]
    body: Node
    receiver: str = ""  # its name for the object that it is called on
    rest: Node | None = None
    rest_keywords: Node | None = None
    is_getter: bool = False
    is_generator: bool = False


@dataclass(slots=True, eq=False)
class Class(Node):
    bases: Sequence[Node]
    members: Sequence[tuple[str, Node]]


@dataclass(slots=True, eq=False)
class Assign(Node):
    target: Node
    value: Node
    declares: Declaration = "local"


@dataclass(slots=True, eq=False)
class Block(Node):
    """Its value is that of its last statement."""

    body: Sequence[Node]
    is_scope: bool = False


@dataclass(slots=True, eq=False)
class If(Node):
    """The first arm whose test holds."""

    arms: Sequence[tuple[Node, Node]]
    otherwise: Node


@dataclass(slots=True, eq=False)
class Loop(Node):
    body: Node
    target: Node | None = None
    items: Node | None = None


@dataclass(slots=True, eq=False)
class Breakable(Node):
    """What `break` and `continue` leave."""

    body: Node


@dataclass(slots=True, eq=False)
class Try(Node):
    body: Node
    handlers: Sequence[Node]
    final: Node


@dataclass(slots=True, eq=False)
class Leave(Node):
    kind: Exit
    value: Node


NOTHING = Block(())


def attribute(owner: Node, name: str) -> Get:
    return Get(owner, Constant(name))
