"""The kinds of pandas object, and what subscripting each gives."""

from __future__ import annotations

from ..memory import remembered_in_view
from ..objects import class_of, load
from ..types import ANYTHING, Type, Types, instance, union
from .facts import FLAT
from .numpy import ARRAY

FRAME, SERIES, INDEX = instance("pandas:DataFrame"), instance("pandas:Series"), instance("pandas:Index")
TABLE = SERIES + FRAME
VALUES = ARRAY + instance("pandas.api.extensions:ExtensionArray")
FRAME_GROUPS = instance("pandas.core.groupby:DataFrameGroupBy")
SERIES_GROUPS = instance("pandas.core.groupby:SeriesGroupBy")

_BASES = {
    "frame": FRAME[0].path,
    "series": SERIES[0].path,
    "index": INDEX[0].path,
    "array": VALUES[1].path,
    "frame groups": FRAME_GROUPS[0].path,
    "series groups": SERIES_GROUPS[0].path,
    "window": "pandas.core.window.rolling:BaseWindow",
    "resampler": "pandas.core.resample:Resampler",
    "indexer": "pandas.core.indexing:_LocationIndexer",
    "text": "pandas.core.strings.accessor:StringMethods",
    "dates": "pandas.core.indexes.accessors:Properties",
    "plot": "pandas.plotting:PlotAccessor",
}


@remembered_in_view
def kind_of(value: Type) -> str:
    cls = class_of(value) if value.kind != "object" else None
    bases = ((kind, load(path)) for kind, path in _BASES.items()) if cls else ()
    return next((kind for kind, base in bases if cls and isinstance(base, type) and issubclass(cls, base)), "")


def tables_in(types: Types) -> Types:
    return tuple(each for each in types if kind_of(each) in ("frame", "series"))


def is_any(types: Types, *names: str) -> bool:
    return all(each.name in names for each in types)


def _selects_many(key: Types) -> bool:
    return all(each.name in ("slice", "list", "range", "numpy.ndarray") or kind_of(each) for each in key)


def item(owner: Type, key: Types) -> Types | None:
    kind = kind_of(owner)
    if kind == "indexer" and owner.args:
        return _located(owner.args[0][0], key, by_position=owner.name.endswith("_iLocIndexer"))
    if kind == "frame" and not _selects_many(key):
        return SERIES if owner.trait == FLAT and is_any(key, "str") else union([SERIES, (owner,)])
    if kind in ("frame", "series", "index", "array"):
        return (owner,) if _selects_many(key) else ANYTHING
    if kind == "frame groups":
        options = [
            SERIES_GROUPS if not _selects_many(key) else (),
            FRAME_GROUPS if not is_any(key, "str", "int") else (),
        ]
        return tuple(each._replace(trait=owner.trait) for each in union(options))
    return owner.args[0] if kind == "text" and owner.args else None


def _located(table: Type, key: Types, *, by_position: bool) -> Types:
    """Of `.loc` or `.iloc`. One label may stand for several rows, and one position never does."""
    if _selects_many(key):
        return (table,)
    if kind_of(table) != "frame":
        return ANYTHING
    options = []
    for each in key:
        indexes = each.args if each.name == "tuple" else ((each,), instance("builtins:slice"))
        single = [index for index in indexes if not _selects_many(index)]
        if len(single) == len(indexes):
            return ANYTHING
        is_one = is_any(union(single), "int") if by_position else table.trait == FLAT and single == [indexes[1]]
        is_one = is_one and (by_position or is_any(single[0], "str"))
        options.append((table,) if not single else SERIES if is_one else union([SERIES, (table,)]))
    return union(options)
