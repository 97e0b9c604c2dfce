"""pandas: columns as attributes, accessors, indexing, operators, and what `apply` hands its function."""

from __future__ import annotations

from collections.abc import Callable

from ..objects import class_of, load
from ..types import ANYTHING, FLAT, NONE, UNKNOWN, Arguments, Type, Types, exact, instance, items, union
from .library import ABSENT, COLUMN, POSSIBLE, Library, callee_name
from .numpy import ARRAY
from .plotting import Plotting

FRAME, SERIES, INDEX = instance("pandas:DataFrame"), instance("pandas:Series"), instance("pandas:Index")
TABLE = SERIES + FRAME
EXTENSION_ARRAY = instance("pandas.api.extensions:ExtensionArray")
FRAME_GROUPS = instance("pandas.core.groupby:DataFrameGroupBy")
SERIES_GROUPS = instance("pandas.core.groupby:SeriesGroupBy")

_DATES = ("DatetimeProperties", "TimedeltaProperties")
_ACCESSORS = {
    "str": instance("pandas.core.strings.accessor:StringMethods"),
    "dt": union(exact(f"pandas.core.indexes.accessors:{name}") for name in _DATES),
    "cat": instance("pandas.core.arrays.categorical:CategoricalAccessor"),
    "plot": instance("pandas.plotting:PlotAccessor"),
    "index": INDEX,
    "columns": INDEX,
}
_REDUCTIONS = frozenset(
    "sum prod mean median std var sem min max count any all idxmin idxmax nunique skew kurt".split()
)
_TABLE_METHODS = frozenset("apply agg aggregate transform xs stack unstack describe map replace quantile".split())
_LIKE_NUMPY = frozenset("cumsum cumprod cummin cummax round clip transpose take argmin argmax".split())
_NUMPY_KEYWORDS = frozenset("axis axes dtype out keepdims initial overwrite_input mode level numeric_only bool_only skipna".split())
_KEEP_COLUMNS = frozenset(
    "copy dropna fillna ffill bfill sort_values sort_index drop drop_duplicates head tail sample query assign astype "
    "replace set_index reset_index".split()
)
_ROWS = ("slice", "list", "range", "numpy.ndarray", "pandas.Series", "pandas.DataFrame", "pandas.Index")


def _is(value: Type, path: str) -> bool:
    cls, base = class_of(value), load(path)
    return value.kind != "object" and cls is not None and isinstance(base, type) and issubclass(cls, base)


def _selects_many(key: Types) -> bool:
    return all(each.name in _ROWS or each.name.endswith("Index") for each in key)


class Pandas(Library):
    packages = ("pandas",)

    def fallback(self, owner: Type, cls: type) -> str | None:
        return COLUMN if cls.__name__ in ("NDFrame", "GroupBy", "BaseWindow", "Resampler") else None

    def member(self, owner: Type, name: str) -> Types | None:
        is_table = _is(owner, "pandas.core.generic:NDFrame")
        if (is_table or _is(owner, "pandas:Index")) and hasattr(class_of(owner), name):
            if name in ("loc", "iloc"):
                return instance(f"pandas.core.indexing:_{name.replace('loc', 'Loc')}Indexer", (owner,))
            if name == "values":
                return ARRAY if _is(owner, "pandas:DataFrame") else ARRAY + EXTENSION_ARRAY
            return FRAME if name == "T" and _is(owner, "pandas:DataFrame") and owner.detail == FLAT else _ACCESSORS.get(name)
        if _is(owner, "pandas:DatetimeIndex") and name in ("date", "time"):
            return ARRAY
        if owner.name.endswith(_DATES) and isinstance(getattr(class_of(owner), name, None), property):
            return TABLE if name not in ("tz", "freq", "unit") else ANYTHING
        return None

    def result(self, callee: Type, arguments: Arguments, general: Callable[[], Types]) -> Types:
        name, first = callee_name(callee), arguments.get(0, "")
        if callee.kind != "method" or callee.receiver.kind == "object":
            return self._function_result(name, arguments, general)
        owner = callee.receiver
        if name == "__getitem__" and first:
            return self._item(owner, first, general)
        if _is(owner, "pandas.core.generic:NDFrame"):
            found = self._table_result(owner, name, arguments, general)
            detail = owner.detail if name in _KEEP_COLUMNS else None
            return union((each._replace(detail=detail) if FLAT in (owner.detail, each.detail) and each.path == owner.path else each,) for each in found)
        if _is(owner, "pandas:Index") and _is_operator(name):
            return union([INDEX, ARRAY, _tables_in(first or ())])
        if (
            owner.name.endswith(("GroupBy", "Resampler"))
            or ".window." in f"{getattr(class_of(owner), '__module__', '')}."
        ):
            if name == "__iter__":
                return instance(
                    "collections.abc:Iterator", items(ANYTHING, FRAME if _is(owner, FRAME_GROUPS[0].path) else TABLE)
                )
            found = general()
            return TABLE if UNKNOWN in found and name not in ("pipe", "hist", "boxplot", "plot") else found
        if owner.name.endswith("StringMethods"):
            return union([TABLE, INDEX, ARRAY, instance("builtins:str") if name == "cat" else ()])
        return union([TABLE, INDEX, ARRAY]) if owner.name.endswith(_DATES) else general()

    def _function_result(self, name: str, arguments: Arguments, general: Callable[[], Types]) -> Types:
        if name in ("DataFrame", "read_csv") and _has_plain_columns(name, arguments):
            return tuple(each._replace(detail=FLAT) if each.name == FRAME[0].name else each for each in general())
        if name == "concat":
            return TABLE
        if name in ("to_datetime", "to_numeric", "to_timedelta", "cut", "qcut", "isna", "isnull", "notna", "notnull"):
            given = arguments.get(0, "arg") or ANYTHING
            if _tables_in(given) == given and not arguments.get(None, "retbins"):
                return TABLE if name.endswith(("na", "null")) else SERIES
            if name == "to_datetime" and all(each.name in ("list", "pandas.Index") for each in given):
                return INDEX
        return union([general(), ANYTHING]) if name in ("cut", "qcut", "read_pickle", "eval") else general()

    def _item(self, owner: Type, key: Types, general: Callable[[], Types]) -> Types:
        if owner.name.endswith("Indexer") and owner.args:
            table = owner.args[0][0]
            if not _is(table, "pandas:DataFrame"):
                return (table,) if _selects_many(key) else ANYTHING
            if _selects_many(key):
                return (table,)
            pairs = [each for each in key if each.name == "tuple"]
            if pairs == [*key] and all(each.args and all(map(_selects_many, each.args)) for each in pairs):
                return (table,)
            gives_one = any(not any(map(_selects_many, each.args)) for each in pairs)
            return union([SERIES, (table,), ANYTHING if gives_one else ()])
        if _is(owner, "pandas:DataFrame"):
            if owner.detail == FLAT and all(each.name == "str" for each in key):
                return SERIES
            return (owner,) if _selects_many(key) else union([SERIES, (owner,)])
        if _is(owner, "pandas:Series") or _is(owner, "pandas:Index"):
            return (owner,) if _selects_many(key) else ANYTHING
        if _is(owner, FRAME_GROUPS[0].path):
            is_one = all(each.name in ("str", "int") for each in key)
            return SERIES_GROUPS if is_one else FRAME_GROUPS if _selects_many(key) else SERIES_GROUPS + FRAME_GROUPS
        if owner.name.endswith("StringMethods"):
            return SERIES + INDEX
        return (owner,) if _is(owner, EXTENSION_ARRAY[0].path) and _selects_many(key) else general()

    def _table_result(self, owner: Type, name: str, arguments: Arguments, general: Callable[[], Types]) -> Types:
        is_frame = _is(owner, "pandas:DataFrame")
        if _is_operator(name):
            other = arguments.get(0, "") or ()
            return union([(owner,), _tables_in(other), FRAME if UNKNOWN in other else ()])
        if name in _REDUCTIONS:
            has_axis = not any(each in (NONE, UNKNOWN) for each in arguments.get(0, "axis") or ())
            return SERIES if is_frame and has_axis else union([SERIES if is_frame else (), ANYTHING])
        if name == "iterrows":
            return instance("collections.abc:Iterator", items(ANYTHING, SERIES))
        if name == "reset_index" and not arguments.get(None, "inplace"):
            return (owner,) if is_frame else TABLE if arguments.get(1, "drop") else FRAME
        if name == "to_numpy":
            return ARRAY
        if name == "unique":
            return ARRAY + EXTENSION_ARRAY
        found = general()
        if name in _TABLE_METHODS and (is_frame or name not in ("agg", "aggregate", "xs", "quantile")):
            return union([TABLE, tuple(each for each in found if each != UNKNOWN)]) if UNKNOWN in found else found
        return found

    def callback(self, callee: Type, arguments: Arguments) -> Types | None:
        name, owner = callee_name(callee), callee.receiver if callee.kind == "method" else UNKNOWN
        if arguments.get(None, "raw") or arguments.get(None, "engine"):
            return None
        applies = name in ("apply", "agg", "aggregate", "transform")
        if _is(owner, "pandas:DataFrame") and applies:
            return SERIES
        if _is(owner, "pandas.core.generic:NDFrame") and name in ("pipe", "assign", "where", "mask"):
            return (owner,)
        if _is(owner, FRAME_GROUPS[0].path) and (applies or name == "filter"):
            return FRAME if name in ("apply", "filter") else TABLE
        is_window = owner.name.endswith(("Rolling", "Expanding"))
        return SERIES if (_is(owner, SERIES_GROUPS[0].path) or is_window) and (applies or name == "filter") else None

    def keyword(self, callee: Type, name: str, returned: Callable[[], Types]) -> tuple[str, list[str]]:
        if callee.name.endswith("PlotAccessor") or callee_name(callee) in ("hist", "boxplot"):
            return Plotting().keyword(callee, name, returned)
        # These take NumPy's keywords, so that NumPy can call them, and no others.
        is_closed = callee_name(callee) in _REDUCTIONS | _LIKE_NUMPY and callee.name in ("pandas.DataFrame", "pandas.Series")
        return ABSENT if is_closed and name not in _NUMPY_KEYWORDS else POSSIBLE, []

    def condition(self, owner: Type, name: str) -> str | None:
        """`.dt` is taken for that of dates and durations."""
        if not owner.name.endswith(_DATES):
            return None
        return "period" if hasattr(load("pandas.core.indexes.accessors:PeriodProperties"), name) else None

    def data(self, owner: Type) -> Types:
        return TABLE if _is(owner, "pandas:DataFrame") else SERIES_GROUPS if _is(owner, FRAME_GROUPS[0].path) else ANYTHING


def _has_plain_columns(maker: str, arguments: Arguments) -> bool:
    if maker == "read_csv":
        return arguments.get(None, "header") is None and arguments.get(None, "names") is None
    named = arguments.get(2, "columns") or arguments.get(0, "data") or ANYTHING
    container = "list" if arguments.get(2, "columns") else "dict"
    return all(each.name == container and each.args[:1] == (exact("builtins:str"),) for each in named)


def _is_operator(name: str) -> bool:
    operators = "add sub mul truediv floordiv mod pow and or xor eq ne lt le gt ge neg invert abs".split()
    return name.startswith("__") and (name[2:-2] in operators or name[3:-2] in operators)


def _tables_in(types: Types) -> Types:
    return tuple(each for each in types if each.name in ("pandas.Series", "pandas.DataFrame") and each.kind != "object")
