"""Code that allows for a name's absence: under `hasattr`, a version test, or a handler for the error."""

from collections.abc import Sequence
from dataclasses import dataclass

from apizoo.reading.expressions import Call, Expression, Member, Opaque, Value

Guards = frozenset[str]  # the names that may be absent

NO_GUARDS: Guards = frozenset()
ANY_NAME = "*"
ALL_GUARDED: Guards = frozenset([ANY_NAME])
IMPORT_ERRORS = frozenset(["ImportError", "ModuleNotFoundError"])

_ERRORS = IMPORT_ERRORS | {"AttributeError", "TypeError"}
_LIBRARY_VERSIONS = (".__version__", ".__version_info__", ".VERSION")
_VERSIONS = frozenset(
    "sys.version sys.version_info sys.hexversion platform.python_version platform.python_version_tuple "
    "importlib.metadata.version importlib_metadata.version pkg_resources.get_distribution".split()
)


@dataclass(frozen=True, slots=True)
class Condition(Opaque):
    """The result of a test, with what each outcome guards."""

    when_true: Guards = NO_GUARDS
    when_false: Guards = NO_GUARDS

    def negated(self) -> "Condition":
        return Condition(self.when_false, self.when_true)


VERSION_TEST = Condition(ALL_GUARDED, ALL_GUARDED)


def is_version(path: str) -> bool:
    return path.endswith(_LIBRARY_VERSIONS) or path in _VERSIONS


def condition_of(value: Value) -> Condition:
    match value:
        case Condition():
            return value
        case Call(name="hasattr", args=(_, name)) | Call(name="getattr", args=(_, name, _)):
            return Condition(frozenset([name]) if isinstance(name, str) else ALL_GUARDED)
        case Call(name="callable", args=(inner,)):
            return condition_of(inner)
        case Call(callee=Member(owner=owner, name="startswith")) if is_version(owner.path):
            return VERSION_TEST
    return Condition()


def membership(name: Value, container: Value) -> Condition:
    """As in `'x' in dir(module)`."""
    is_listing = isinstance(container, Call) and container.name in ("dir", "vars")
    return Condition(frozenset([name])) if is_listing and isinstance(name, str) else Condition()


def caught_errors(errors: Value) -> set[str]:
    """Which of the errors that a missing name raises are named. `Exception` names none."""
    named: Sequence[Value] = errors if isinstance(errors, list) else [errors]
    return {each.path for each in named if isinstance(each, Expression)} & _ERRORS
