"""What some libraries do at run time, which neither their annotations nor their source tell a general rule."""

from __future__ import annotations

from .aws import Aws
from .library import Library
from .numpy import NumPy
from .others import Enums, Logging, OpenAI, Pydantic, SciKitLearn, Stripe, Torch
from .pandas import Pandas
from .plotting import Plotting
from .scipy import SciPy
from .sympy import SymPy

__all__ = ["Library", "library_of"]

_NOTHING = Library()
_BY_PACKAGE = {
    package: library
    for library in (
        Aws(),
        Enums(),
        Logging(),
        NumPy(),
        OpenAI(),
        Pandas(),
        Plotting(),
        Pydantic(),
        SciKitLearn(),
        SciPy(),
        Stripe(),
        SymPy(),
        Torch(),
    )
    for package in library.packages
}


def library_of(package: str) -> Library:
    return _BY_PACKAGE.get(package, _NOTHING)
