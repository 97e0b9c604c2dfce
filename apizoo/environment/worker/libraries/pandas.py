"""pandas: columns as attributes, accessors, and what `apply` hands its function."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from ..objects import class_of, load
from ..questions import Acceptance, Doubt
from ..types import ANYTHING, UNKNOWN, ArgumentTypes, Type, Types, exact, instance
from .library import Library, callee_name
from .numpy import ARRAY
from .pandas_kinds import FRAME, INDEX, SERIES, SERIES_GROUPS, TABLE, VALUES, kind_of
from .pandas_results import REDUCTIONS, of_function, of_method
from .plotting import Plotting

_ACCESSORS = "pandas.core.indexes.accessors"
_PLAIN_MEMBERS = {
    "cat": instance("pandas.core.arrays.categorical:CategoricalAccessor"),
    "plot": instance("pandas.plotting:PlotAccessor"),
    "index": INDEX,
    "columns": INDEX,
}
# These take NumPy's keywords, so that NumPy can call them, and no others.
_LIKE_NUMPY = REDUCTIONS | frozenset("cumsum cumprod cummin cummax round clip transpose take argmin argmax".split())
_NUMPY_KEYWORDS = frozenset("axis axes dtype out keepdims initial overwrite_input mode".split())
_APPLY = ("apply", "agg", "aggregate", "transform")
_FREQUENCIES = "s min h D W M MS ME Q QE Y YE".split()
# These may be dealing with periods, whose frequencies are spelled differently.
_OF_DATES_OR_PERIODS = ("resample", "asfreq", "Grouper", "to_period", "period_range")


class Pandas(Library):
    packages = ("pandas",)
    parsed_parameters = ("freq", "rule")

    def is_self_contained(self, cls: type) -> bool:
        return True

    def refusal(self, callee: Type, parameter: str, word: str) -> list[str]:
        name = callee_name(callee)
        if parameter not in self.parsed_parameters or name not in ("date_range", *_OF_DATES_OR_PERIODS):
            return []
        of_periods = name in _OF_DATES_OR_PERIODS
        is_taken = _is_frequency(word, of_periods)
        return [] if is_taken else [each for each in _FREQUENCIES if _is_frequency(each, False)]

    def fallback(self, owner: Type, cls: type) -> Doubt | None:
        return Doubt.COLUMN if cls.__name__ in ("NDFrame", "GroupBy", "BaseWindow", "Resampler") else None

    def condition(self, owner: Type, name: str) -> str | None:
        """`.dt` is taken for that of dates and durations."""
        return "period" if kind_of(owner) == "dates" and hasattr(load(f"{_ACCESSORS}:PeriodProperties"), name) else None

    def column(self, owner: Type) -> Types:
        return {"frame": TABLE, "frame groups": SERIES_GROUPS}.get(kind_of(owner), ANYTHING)

    def outranks_arrays(self, owner: Type) -> bool:
        return hasattr(class_of(owner), "__pandas_priority__")

    def member(self, owner: Type, name: str) -> Types | None:
        kind = kind_of(owner)
        if kind == "dates" and isinstance(getattr(class_of(owner), name, None), property):
            return ANYTHING if name in ("tz", "freq", "unit") else FRAME if name == "components" else SERIES
        if kind not in ("frame", "series", "index") or not hasattr(class_of(owner), name):
            return None
        if name in ("loc", "iloc"):
            return instance(f"pandas.core.indexing:_{name.replace('loc', 'Loc')}Indexer", (owner,))
        if name == "str":
            return instance("pandas.core.strings.accessor:StringMethods", INDEX if kind == "index" else SERIES)
        if name == "dt":
            return exact(f"{_ACCESSORS}:DatetimeProperties", SERIES) + exact(
                f"{_ACCESSORS}:TimedeltaProperties", SERIES
            )
        if kind == "frame" and name in ("values", "T"):
            return ARRAY if name == "values" else (owner._replace(trait="", own=0),)
        return VALUES if name == "values" else ARRAY if name in ("date", "time") else _PLAIN_MEMBERS.get(name)

    def result(self, callee: Type, arguments: ArgumentTypes, general: Callable[[], Types]) -> Types:
        if kind_of(callee) == "plot":
            return of_method(callee, "__call__", arguments, general)
        if callee.kind != "method" or callee.receiver.kind == "object":
            return of_function(callee_name(callee), arguments, general)
        return of_method(callee.receiver, callee.label, arguments, general)

    def callback(self, callee: Type, arguments: ArgumentTypes) -> Types | None:
        name, owner = callee_name(callee), callee.receiver if callee.kind == "method" else UNKNOWN
        kind = kind_of(owner)
        if (
            arguments.get(None, "raw")
            or arguments.get(None, "engine")
            or (kind == "window" and arguments.positional[1:])
        ):
            return None
        if kind in ("frame", "series") and name in ("pipe", "assign", "where", "mask"):
            return (owner,)
        if kind == "frame groups" and name in (*_APPLY, "filter"):
            return FRAME if name in ("apply", "filter") else TABLE
        return SERIES if kind in ("frame", "series groups", "window") and name in (*_APPLY, "filter") else None

    def keyword(self, callee: Type, name: str, returned: Callable[[], Types]) -> tuple[Acceptance, list[str]]:
        kind = kind_of(callee.receiver if callee.kind == "method" else callee)
        if kind == "plot" or callee_name(callee) in ("hist", "boxplot"):
            return Plotting().keyword(callee, name, returned)
        is_closed = kind in ("frame", "series") and callee_name(callee) in _LIKE_NUMPY
        return Acceptance.REFUSED if is_closed and name not in _NUMPY_KEYWORDS else Acceptance.POSSIBLE, []


def _is_frequency(word: str, of_periods: bool) -> bool:
    """By pandas' own parser. Before 2.2, it has one spelling for dates and periods."""
    parse = load("pandas.tseries.frequencies:to_offset")
    for options in ({}, {"is_period": True})[: 1 + of_periods]:
        with suppress(ValueError, TypeError):
            parse(word, **options)
            return True
    return False
