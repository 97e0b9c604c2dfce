import pytest

from apizoo import load_catalog
from bench import Judge
from support.environments import toy_environment

HARBOUR = '''
    from __future__ import annotations

    import contextlib
    import functools
    from collections.abc import AsyncIterator, Callable, Iterator
    from typing import TYPE_CHECKING, Generic, Literal, Self, TypedDict, TypeVar, Unpack, overload

    if TYPE_CHECKING:
        from harbour.cargo import Crate

    T = TypeVar("T")


    class Boat:
        """A vessel.

        Attributes
        ----------
        flag_ : str
        """

        def __init__(self, name="", *, rig: Literal["sloop", "ketch"] = "sloop"):
            self.name = name
            self.anchor = Anchor()

        def sail(self, knots=5) -> Self: ...
        def crates(self) -> list[Crate]: ...
        def repaint(self, colour, **options):
            options.pop("gloss", None)
            return self._paint(colour, **options)
        def _paint(self, colour, coats=1):
            return self
        def log(self, **fields):
            self.fields = fields


    class Ferry(Boat):
        def board(self): ...
        def sail(self, knots=5, *, cars=0) -> Self: ...


    class Barge(Boat):
        def __init__(self, load=0, **options):
            super().__init__(**options)
        def unload(self):
            return super().cargo()


    class Anchor:
        def drop(self): ...
        @property
        def weight(self):
            raise AttributeError("weight is no longer supported")


    class Page(Generic[T]):
        def __iter__(self) -> Iterator[T]: ...
        def __getitem__(self, index: int) -> T: ...
        def each(self, visit: Callable[[T], object]) -> None: ...


    class Booking(TypedDict, total=False):
        seats: int


    class Harbour:
        def __enter__(self) -> Boat: ...
        def __exit__(self, *error): ...
        async def __aenter__(self) -> Anchor: ...
        async def __aexit__(self, *error): ...
        def __aiter__(self) -> AsyncIterator[Boat]: ...
        def __add__(self, other: Harbour) -> Anchor: ...
        @functools.cached_property
        def boats(self) -> Page[Boat]: ...
        async def launch(self) -> Boat: ...
        def pair(self) -> tuple[Boat, Anchor]: ...
        def either(self) -> Boat | Anchor | None: ...
        @overload
        def find(self, many: Literal[True]) -> Page[Boat]: ...
        @overload
        def find(self, many: Literal[False] = False) -> Anchor: ...
        def find(self, many=False): ...
        def book(self, **booking: Unpack[Booking]): ...
        @contextlib.contextmanager
        def moored(self) -> Iterator[Boat]:
            yield Boat()


    class Radio:
        def __getattr__(self, name):
            return print


    class Strict:
        def __getattr__(self, name):
            raise AttributeError(f"{name} was removed")


    class Options:
        def __init__(self, **given):
            self.__dict__.update(given)


    def documented():
        """Fetch one.

        Returns
        -------
        Anchor
        """
        return eval("Anchor()")

    def undeclared():
        boat = Boat()
        return boat

    def encode(return_tensors=None) -> list[int]: ...
    def anything(): return eval("1")
    def first(items: list[T]) -> T: ...
    def christen(boat):
        boat.sponsor = "someone"

    def _renaming(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            if "speed" in kwargs:
                kwargs["knots"] = kwargs.pop("speed")
            return function(*args, **kwargs)
        return wrapper

    @_renaming
    def cruise(knots): ...
'''

FILES = {
    "harbour/__init__.py": HARBOUR,
    "harbour/cargo.py": "class Crate:\n    def open(self): ...",
    "harbour/tugs.py": "from harbour import Boat\nclass Tug(Boat):\n    def tow(self): ...",
    "harbour/engine.py": "def start(*arguments, **options): return eval('1')",
    "harbour/engine.pyi": "from harbour import Anchor\ndef start(fuel: int = ...) -> Anchor: ...",
    "sonar.py": "from harbour import Anchor\nAnchor.ping = lambda self: None\ndef enable():\n    Anchor.echo = print",
}


@pytest.fixture(scope="package")
def toy(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BENCH_HOME", str(tmp_path_factory.mktemp("home")))
        return Judge(load_catalog(f"env:{toy_environment(tmp_path_factory.mktemp('toy'), FILES)}"))
