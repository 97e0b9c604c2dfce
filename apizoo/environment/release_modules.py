"""The import names that an installed distribution provides."""

from collections import Counter
from importlib.metadata import Distribution

from packaging.utils import canonicalize_name

from apizoo.catalogs.import_names import in_namespace, listed_modules, prefixes

_CODE = (".py", ".so", ".pyd")
_STRAYS = ("test", "tests", "docs", "examples", "scripts", "benchmarks")


def provided_modules(distribution: Distribution) -> list[str]:
    """The one that people import comes first. In a namespace, it is the whole name, as in `google.genai`."""
    paths = (file for file in distribution.files or () if file.suffix in _CODE)
    files = {".".join([*path.parts[:-1], path.name.partition(".")[0]]) for path in paths}
    own_name, listed = canonicalize_name(distribution.name), listed_modules(distribution.name)

    def is_package(name: str) -> bool:
        """A folder may lack `__init__.py`, and `google/__init__.py` is not one distribution's own."""
        is_shared = "." not in name and in_namespace(name)
        return canonicalize_name(name) == own_name or name in listed or (f"{name}.__init__" in files and not is_shared)

    def rank(module: str) -> tuple[bool, ...]:
        is_stray = module.startswith("_") or module.partition(".")[0] in _STRAYS
        return canonicalize_name(module) != own_name, is_stray, module not in listed

    importable = sorted(file for file in files if all(part.isidentifier() for part in file.split(".")))
    sizes = Counter(next(filter(is_package, prefixes(file)), file) for file in importable)
    # A distribution with no code of its own only pulls in others, which provide the module of its name.
    return sorted(sizes, key=lambda module: (rank(module), -sizes[module])) or [own_name.replace("-", "_")]
