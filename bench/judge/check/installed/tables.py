"""Whether an attribute of a table may be one of its columns."""

import ast
import re
from functools import cached_property

from apizoo.environment.worker.types import FLAT, Types
from apizoo.reading.expressions import Call, Name
from apizoo.reading.flow import Flow
from apizoo.reading.uses import Import, Part, written_as
from bench.judge.check.language import is_builtin

_BRINGS_NO_DATA = frozenset(
    "pandas numpy scipy matplotlib seaborn sklearn math random datetime time itertools functools collections re string "
    "operator statistics copy warnings typing io".split()
)
_READS_DATA = re.compile(r"read|load|fetch|open|input|eval|exec|genfromtxt|get_feature_names|chr|Excel|HDF")
# The words of the columns that pandas itself names.
_MADE_WORDS = frozenset(
    "index level count value variable proportion size merge x y left right both all total self other top freq unique "
    "sum mean median min max std var sem first last nunique prod skew kurt open high low close lambda nan true false "
    "year week day days hours minutes seconds milliseconds microseconds nanoseconds match length".split()
)
_WORD = re.compile(r"[^\W\d_]+")


class Tables:
    def __init__(self, part: Part, flow: Flow) -> None:
        self._part, self._flow = part, flow

    def may_have_column(self, name: str) -> bool:
        """It surely has not only if all of the program's data is written in it, and no text there could spell it."""
        words = _WORD.findall(name.lower())
        return not self._is_self_contained or all(
            len(word) == 1 or word in _MADE_WORDS or word in self._text for word in words
        )

    def as_changed(self, types: Types) -> Types:
        """Where the program replaces columns, what was known of a table's own no longer holds."""
        if "columns" not in self._flow.assigned:
            return types
        return tuple(each._replace(detail=None) if each.detail == FLAT else each for each in types)

    def mentions(self, word: str) -> bool:
        """In a string or a keyword, or in the name of something that it uses."""
        return word in self._text or any(word in use.path.lower() for use in self._part.uses if isinstance(use, Call))

    def is_spelled(self, name: str) -> bool:
        return bool(re.search(rf"\b{re.escape(name.lower())}\b", self._text))

    @cached_property
    def _is_self_contained(self) -> bool:
        for use in map(written_as, self._part.uses):
            if isinstance(use, Import) and use.target.root.path not in _BRINGS_NO_DATA:
                return False
            if (
                isinstance(use, Call)
                and _READS_DATA.match(use.name.rpartition(".")[2])
                and not self._reads_own_text(use)
            ):
                return False
        has_inputs = any(each.positional and each.is_called_unseen for each in self._flow.functions)
        return not has_inputs and all(name in ("pd", "np") or is_builtin(Name(name)) for name in self._flow.unbound)

    @staticmethod
    def _reads_own_text(call: Call) -> bool:
        source = call.args[0] if call.args else None
        return isinstance(source, Call) and source.name.endswith("StringIO")

    @cached_property
    def _text(self) -> str:
        """Its strings, and the names of its keywords, functions and fields."""
        nodes = [node for each in self._flow.code for node in ast.walk(each)]
        texts = [getattr(node, field, None) for node in nodes for field in ("value", "arg", "name")]
        texts += [name for cls in self._flow.classes for name in cls.members]
        return " ".join(text for text in texts if isinstance(text, str)).lower()
