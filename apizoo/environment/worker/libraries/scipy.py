"""SciPy's sparse matrices: which operations keep them sparse, and which give dense arrays or numbers."""

from __future__ import annotations

from collections.abc import Callable

from ..objects import MISSING, class_of, load
from ..questions import Doubt
from ..types import ANYTHING, UNKNOWN, ArgumentTypes, Type, Types, exact, instance, union
from .library import Library, callee_name
from .numpy import ARRAY, NUMBERS, SCALAR

_DENSE = exact("numpy:matrix") + ARRAY
_BUILD = frozenset(
    "hstack vstack bmat block_diag diags spdiags eye identity kron random rand tril triu load_npz".split()
)
_KEEP_SPARSE = frozenset(
    "getcol getrow transpose copy astype reshape power multiply asformat conj __neg__ __abs__ __pow__ "
    "tocsr tocsc tocoo tolil todok todia tobsr".split()
)
_REDUCE_DENSELY = ("sum", "mean", "argmax", "argmin")


def any_sparse() -> Types:
    """Their common base was renamed."""
    base = "scipy.sparse._base:_spbase"
    return instance("scipy.sparse:csr_matrix") + instance(
        base if load(base) is not MISSING else "scipy.sparse:spmatrix"
    )


def _is_sparse(value: Type) -> bool:
    return value.kind != "object" and value.path.startswith("scipy.sparse") and hasattr(class_of(value), "tocsr")


class SciPy(Library):
    packages = ("scipy",)

    def is_self_contained(self, cls: type) -> bool:
        return cls.__module__.startswith("scipy.sparse") and hasattr(cls, "tocsr")

    def member(self, owner: Type, name: str) -> Types | None:
        return any_sparse() if name == "T" and _is_sparse(owner) else None

    def fallback(self, owner: Type, cls: type) -> Doubt | None:
        if "_extra_fields" in vars(cls):  # a test's result, whose fields are all properties
            return Doubt.ABSENT
        return Doubt.ABSENT if cls.__name__ in ("spmatrix", "_spbase", "dok_matrix", "_dok_base") else None

    def result(self, callee: Type, arguments: ArgumentTypes, general: Callable[[], Types]) -> Types:
        name = callee_name(callee)
        if callee.kind != "method" or not _is_sparse(callee.receiver):
            return any_sparse() if callee.path.startswith("scipy.sparse:") and name in _BUILD else general()
        sparse = union([(callee.receiver,), any_sparse()])
        if name == "__getitem__":
            return _item(arguments.positional[0], sparse)
        if name in _KEEP_SPARSE:
            return union(
                [
                    sparse,
                    _DENSE
                    if name == "multiply" and not all(map(_is_sparse, arguments.get(0, "other") or ANYTHING))
                    else (),
                ]
            )
        if name in (*_REDUCE_DENSELY, "max", "min"):
            along_axis = _DENSE if name in _REDUCE_DENSELY else sparse
            return union([along_axis if arguments.get(0, "axis") else (), SCALAR])
        return {"toarray": NUMBERS, "diagonal": NUMBERS, "todense": _DENSE}.get(name) or general()


def _item(key: Types, sparse: Types) -> Types:
    """Rows and columns that are paired one by one pick a dense vector."""
    indexes = [index for each in key if each.kind == "items" for index in each.args]
    if len(indexes) == 2 and all(
        each.name == "list" and each.args == (exact("builtins:int"),) for one in indexes for each in one
    ):
        return _DENSE
    has_slice = any(all(each.name == "slice" for each in index) for index in indexes)
    is_row = not indexes and UNKNOWN not in key
    return sparse if has_slice or is_row else union([sparse, _DENSE, SCALAR])
