"""NumPy: what holds only numbers gives arrays and scalars, and its functions hand other containers back in kind."""

from __future__ import annotations

from collections.abc import Callable

from ..objects import class_of, load
from ..types import ANYTHING, UNKNOWN, Arguments, Type, Types, instance, items, union
from .library import Library, callee_name

ARRAY = instance("numpy:ndarray")
NUMBERS = (Type("instance", "numpy:ndarray", (), "numbers"),)  # an array that holds no Python objects
SCALAR = instance("numpy:generic")

_REDUCTIONS = frozenset(
    "sum prod mean average median std var min max amin amax ptp argmin argmax all any dot inner trace take "
    "nanmean nansum nanmin nanmax nanstd nanmedian percentile quantile round clip norm det reduce choice".split()
)
_PYTHON_VALUES = frozenset("item tolist load loadtxt genfromtxt vectorize frompyfunc apply_along_axis".split())
_SHAPED = frozenset("zeros ones empty full eye identity arange linspace logspace".split())
_CONVERTING = frozenset("where unique concatenate stack vstack hstack column_stack append tile outer".split())


def holds_numbers(types: Types) -> bool:
    return all(map(_holds_numbers, types))


def _holds_numbers(value: Type) -> bool:
    if value.name in ("list", "tuple"):
        return bool(value.args) and all(map(holds_numbers, value.args))
    if value.kind == "literal" and value.name == "str":
        return value.detail not in ("O", "object")
    if value.package == "numpy":
        return value.detail == "numbers" or not value.name.endswith(("ndarray", "matrix", "object_", "Array", "dtype"))
    return value.name in ("int", "float", "bool", "complex", "range", "slice", "None")


class NumPy(Library):
    packages = ("numpy",)

    def member(self, owner: Type, name: str) -> Types | None:
        return (owner,) if (owner,) == NUMBERS and name in ("T", "real", "imag") else None

    def result(self, callee: Type, arguments: Arguments, general: Callable[[], Types]) -> Types:
        name = callee_name(callee)
        receiver = (callee.receiver,) if callee.kind == "method" else ()
        given = [*arguments.positional, *(types for _, types in arguments.keywords)]
        is_ufunc = callee.kind == "object" and class_of(callee) is load("numpy:ufunc")
        is_operator = name.startswith("__") and name not in ("__iter__", "__getitem__", "__enter__", "__call__")
        if (
            receiver
            and receiver[0].name == "numpy.ndarray"
            and receiver[0].detail != "numbers"
            and receiver[0].args[2:]
        ):
            return self._of_objects(receiver[0], name, arguments, general)
        if name in _PYTHON_VALUES or callee.name.startswith("numpy.ma."):
            return union([general(), ANYTHING]) if name != "tolist" else union([instance("builtins:list"), ANYTHING])
        if is_ufunc:
            found = items(NUMBERS, NUMBERS) if load(callee.path).nout > 1 else ANYTHING
        else:
            found = general()
        dtype = arguments.get(None, "dtype") or ()
        is_sized = name in _SHAPED or (
            callee.name.startswith("numpy.random.") and name not in ("choice", "permutation")
        )
        inputs = (
            [dtype]
            if is_sized and name != "full"
            else [*receiver, *()] and [receiver]
            if name == "__getitem__"
            else [receiver, *given]
        )
        if all(map(holds_numbers, inputs)):
            if name == "__iter__" and receiver == NUMBERS:
                return instance("collections.abc:Iterator", NUMBERS + SCALAR)
            may_reduce = is_ufunc or is_operator or name in _REDUCTIONS or name == "__getitem__"
            return _of_numbers(found, NUMBERS + SCALAR if may_reduce else ANYTHING)
        dispatches = (
            is_ufunc or is_operator or type(load(callee.path)).__name__ in ("_ArrayFunctionDispatcher", "function")
        )
        operands = (
            given if is_ufunc or is_operator else given[:1] if dispatches and not receiver and not is_sized else []
        )
        foreign = tuple(each for types in operands for each in types if each.package not in ("numpy", "builtins"))
        if (is_ufunc or is_operator) and found == ANYTHING and all(each.kind != "unknown" for t in given for each in t):
            found = ARRAY + SCALAR
        return union([_plain(found), () if name in _CONVERTING else foreign])

    def _of_objects(self, array: Type, name: str, arguments: Arguments, general: Callable[[], Types]) -> Types:
        """An array whose third argument is what it holds, as that of `plt.subplots` is."""
        if name in ("flatten", "ravel", "reshape", "copy"):
            return (array,)
        held = union([(array,), array.args[2]])
        if name == "__iter__":
            return instance("collections.abc:Iterator", held)
        return held if name == "__getitem__" else _plain(general())


def array_of(held: Types) -> Types:
    return instance("numpy:ndarray", ANYTHING, ANYTHING, held)


def _of_numbers(found: Types, for_unknown: Types) -> Types:
    options = []
    for each in found:
        if each.name == "numpy.ndarray":
            options.append(NUMBERS)
        elif each == UNKNOWN or (each.name in ("int", "float", "bool") and for_unknown != ANYTHING):
            options.append(for_unknown)
        elif each.package == "numpy":
            options.append(SCALAR if _is_scalar(each) else (each._replace(args=()),))
        else:
            options.append((each._replace(args=tuple(_of_numbers(arg, ANYTHING) for arg in each.args)),))
    return union(options)


def _plain(found: Types) -> Types:
    """Without shapes and dtypes, which tell nothing of names."""
    return union(
        (SCALAR if _is_scalar(each) else (each._replace(args=()),))
        if each.package == "numpy"
        else (each._replace(args=tuple(map(_plain, each.args))),)
        for each in found
    )


def _is_scalar(value: Type) -> bool:
    cls = class_of(value) if value.kind != "object" else None
    return cls is not None and issubclass(cls, load("numpy:generic"))
