"""What some libraries do at run time, which neither their annotations nor their source tell a general rule."""

from __future__ import annotations

from . import aws, django, numpy, others, pandas, plotting, polars, scipy, sympy
from .library import Library

__all__ = [
    "Library",
    "aws",
    "django",
    "library_of",
    "numpy",
    "others",
    "pandas",
    "plotting",
    "polars",
    "scipy",
    "sympy",
]

_NOTHING = Library()
_BY_PACKAGE = {package: library() for library in Library.__subclasses__() for package in library.packages}


def library_of(package: str) -> Library:
    return _BY_PACKAGE.get(package, _NOTHING)
