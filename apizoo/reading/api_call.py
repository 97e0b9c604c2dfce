"""Reading an `api_call` field. The answers to one benchmark repeat a few such calls, so each is read once."""

import re
from collections.abc import Iterable
from functools import lru_cache

from apizoo.reading.code import CodeReader
from apizoo.reading.evaluation.expressions import Binding, Lookup
from apizoo.reading.excerpt import Excerpt
from apizoo.reading.fences import fenced_blocks
from apizoo.reading.fields import field_value
from apizoo.reading.uses import Part

_SHORT = 500
_FIRST_NAME = re.compile(r"""[\s\\'"]*+(?:\w++ = )?(\w++)[.(]""")

_Bindings = tuple[tuple[str, Binding], ...]


def read_api_call(field: Excerpt, elsewhere: Lookup) -> Part:
    """Names that the field leaves unbound are looked up `elsewhere` in the answer."""
    read = _read_short if len(field.text) < _SHORT else _read
    # Only reading shows which names those are. Most often it is the first alone, and then one reading is enough.
    first = _FIRST_NAME.match(field.text)
    expected = _bindings(first.groups(), elsewhere) if first else ()
    part, unbound = read(field.text, expected)
    if (bindings := _bindings(unbound, elsewhere)) != expected:
        part, _ = read(field.text, bindings)
    return Part(
        part.name, part.uses, part.is_bare, field, flow=part.flow, follow=part.follow, unreachable=part.unreachable
    )


def _bindings(names: Iterable[str], elsewhere: Lookup) -> _Bindings:
    return tuple([(name, binding) for name in names if (binding := elsewhere(name))])


def _read(text: str, bindings: _Bindings) -> tuple[Part, list[str]]:
    """The field's uses, and the names that were looked up among `bindings`."""
    looked_up: dict[str, Binding | None] = {}
    known = dict(bindings)
    reader, field = CodeReader(lambda name: looked_up.setdefault(name, known.get(name))), Excerpt(text)
    block = next(fenced_blocks(text), None)
    if block and block.is_foreign and "(" not in text[: block.start]:
        reader.add_block(block, field.cut(block.start, block.end))
    else:
        reader.add_unlabelled(field_value(field))
    return reader.part("api_call field"), [*looked_up]


_read_short = lru_cache(maxsize=8192)(_read)
