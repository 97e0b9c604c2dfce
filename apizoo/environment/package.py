"""An installed Python package, read by importing it."""

import contextlib
import dis
import importlib
import inspect
import logging
import pkgutil
import sys
import warnings
from collections import deque
from collections.abc import Iterator
from importlib import metadata
from types import ModuleType
from typing import Any

from apizoo.environment.python_signature import SignatureReader, summary
from apizoo.errors import InputError
from apizoo.model import Api, Catalog, Note
from apizoo.signature import own_call

logger = logging.getLogger(__name__)

_NOT_LIBRARY_CODE = ("test", "tests", "conftest", "setup", "examples", "scripts", "benchmarks", "vendor")
_CUSTOMARY_ALIASES = {
    "numpy": "np",
    "pandas": "pd",
    "polars": "pl",
    "networkx": "nx",
    "seaborn": "sns",
    "tensorflow": "tf",
    "matplotlib.pyplot": "plt",
    "xarray": "xr",
    "pyarrow": "pa",
    "streamlit": "st",
    "sqlalchemy": "sa",
}


def read_package(name: str) -> Catalog:
    if not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"'{name}' is not a package's import name")
    logger.warning("Importing %s to read it: this runs the package's code.", name)
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(sys.stderr):
        try:
            module = importlib.import_module(name)
        except (Exception, SystemExit) as error:
            raise InputError(f"the package '{name}' cannot be imported: {type(error).__name__}: {error}") from None
        return _Walker(name).read(module)


class _Walker:
    """Goes breadth first, so that each object is listed under its shortest name and the others are aliases."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._root = name.partition(".")[0]
        self._signatures = SignatureReader(self._root)
        self._first_name: dict[int, tuple[str, Any]] = {}  # the object is kept so that its id stays taken
        self._apis: list[Api] = []
        self._known: dict[str, tuple[str, ...]] = {}
        self._same_as: dict[str, str] = {}
        self._notes: list[Note] = []

    def read(self, root: ModuleType) -> Catalog:
        pending = deque([(self._name, root)])
        self._is_new(self._name, root)
        while pending:
            pending += self._read_module(*pending.popleft())
        version = self._version(root)
        return Catalog(
            f"package:{self._name}",
            "signatures",
            f"{self._name} {version}".strip(),
            tuple(self._apis),
            known=self._known,
            same_as=self._same_as,
            aliases={alias: name for name, alias in _CUSTOMARY_ALIASES.items() if name in self._known},
            version=version,
            notes=tuple(self._notes),
        )

    def _read_module(self, path: str, module: ModuleType) -> Iterator[tuple[str, ModuleType]]:
        children = [info.name for info in pkgutil.iter_modules(getattr(module, "__path__", []))]
        exported = [str(name) for name in getattr(module, "__all__", ())]
        names = _public([*dir(module), *children, *exported])
        # A module that makes up its members on demand, and lists none, may have any.
        if exported or "__getattr__" not in vars(module) or "__dir__" in vars(module):
            self._known[path] = names
        # Where `__all__` names some submodules, the others are internal.
        walked = {*children} & {*exported} or {*children}
        for name in names:
            member = self._member(path, module, name, may_import=name in walked and name not in _NOT_LIBRARY_CODE)
            if isinstance(member, ModuleType):
                is_own = name in exported or (name in walked and name not in _NOT_LIBRARY_CODE)
                if is_own and self._is_new(f"{path}.{name}", member):
                    yield f"{path}.{name}", member
            elif callable(member) and (name in exported or self._defines(member)):
                self._read_callable(f"{path}.{name}", member)

    def _member(self, path: str, module: ModuleType, name: str, *, may_import: bool) -> Any:
        try:
            if hasattr(module, name) or not may_import:
                return getattr(module, name, None)
            return importlib.import_module(f"{module.__name__}.{name}")
        except (Exception, SystemExit) as error:
            self._notes.append(
                Note("skipped", f"{path}.{name}", f"it cannot be imported: {type(error).__name__}: {error}")
            )
            return None

    def _defines(self, member: Any) -> bool:
        return str(getattr(member, "__module__", "")).partition(".")[0].lstrip("_") == self._root

    def _is_new(self, name: str, member: Any) -> bool:
        first = self._first_name.setdefault(id(member), (name, member))[0]
        if first != name:
            self._same_as[name] = first
        return first == name

    def _read_callable(self, name: str, member: Any) -> None:
        if not self._is_new(name, member):
            return
        domains = (name.rpartition(".")[0],)
        parameters = self._signatures.parameters(member)
        call = own_call(name, parameters)
        self._apis.append(Api(name, call, summary(member), (name,) if inspect.isclass(member) else domains, parameters))
        if inspect.isclass(member):
            self._read_class(name, member, call)

    def _read_class(self, name: str, cls: type, constructor: str) -> None:
        if (members := _instance_members(cls)) is not None:
            self._known[name] = _public([*members, *dir(type(cls))])
        for attribute in _public(dir(cls)):
            raw = inspect.getattr_static(cls, attribute, None)
            method = getattr(cls, attribute, None) if inspect.isroutine(raw) else None
            if not callable(method) or inspect.isclass(method) or inspect.isdatadescriptor(raw):
                continue
            on_class = isinstance(raw, staticmethod) or getattr(method, "__self__", None) is cls
            parameters = self._signatures.parameters(method, takes_self=not on_class)
            on_instance = f"{name}().{attribute}"
            if on_class:
                api_id, callee, aliases = f"{name}.{attribute}", f"{name}.{attribute}", [on_instance]
            else:
                api_id, callee, aliases = on_instance, f"{constructor}.{attribute}", []
            call = own_call(callee, parameters)
            self._apis.append(Api(api_id, call, summary(method), (name,), parameters, aliases=tuple(aliases)))

    def _version(self, root: ModuleType) -> str:
        if isinstance(version := getattr(sys.modules.get(self._root, root), "__version__", None), str):
            return version
        if self._root in sys.stdlib_module_names:
            return sys.version.split()[0]
        return next(map(metadata.version, metadata.packages_distributions().get(self._root, [])), "")


def _public(names: list[str]) -> tuple[str, ...]:
    return tuple(sorted({name for name in names if name.isidentifier() and not name.startswith("_")}))


def _instance_members(cls: type) -> list[str] | None:
    """What an instance may have; None for a proxy, which may have anything."""
    fallback = getattr(cls, "__getattr__", None)
    if fallback and "__getattribute__" not in getattr(
        getattr(inspect.unwrap(fallback), "__code__", None), "co_names", ()
    ):
        return None
    # A class with a `__new__` of its own may hand out an instance of a subclass.
    family = _with_subclasses(cls) if inspect.isfunction(cls.__new__) else [cls]
    members = [name for each in family for name in dir(each)]
    for base in {base for each in family for base in each.__mro__}:
        members += [str(name) for name in getattr(base, "__annotations__", None) or () if isinstance(name, str)]
        members += _assigned_attributes(base)
    return members


def _with_subclasses(cls: type) -> list[type]:
    children: list[type] = type.__subclasses__(cls)
    return [cls, *(each for child in children for each in _with_subclasses(child))]


def _assigned_attributes(cls: type) -> list[str]:
    setters = [vars(cls).get(name) for name in ("__init__", "__post_init__")]
    functions = [inspect.unwrap(setter) for setter in setters if inspect.isfunction(setter)]
    return [step.argval for each in functions for step in dis.get_instructions(each) if step.opname == "STORE_ATTR"]
