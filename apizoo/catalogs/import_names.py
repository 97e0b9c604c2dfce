"""From the name that code imports to the name that an index knows it by."""

import re
import sys
from itertools import accumulate

from apizoo.catalogs.data import read_data

_DATA = "import_names.json"
# `my_thing`, `YourThing`, a thing's tests or settings, and what protoc and Qt's tools generate.
_OWN_MARK = re.compile(
    r"^(?:(?i:my|your|our|some|example|sample|test|ui)_|(?:[Mm]y|[Yy]our)[A-Z])|_(?:pb2|pb2_grpc|rc|test|config|settings)$"
)


def prefixes(module: str) -> list[str]:
    """`a`, `a.b` and `a.b.c` for `a.b.c`."""
    return [*accumulate(module.split("."), "{}.{}".format)]


def listed_distribution(module: str) -> str | None:
    """The distribution that is known to hold it under another name, as `PyYAML` holds `yaml`."""
    table = read_data(_DATA)["distributions"]
    return next((table[name] for name in reversed(prefixes(module)) if name in table), None)


def listed_modules(distribution: str) -> list[str]:
    """The import names that lead to this distribution."""
    return [module for module, name in read_data(_DATA)["distributions"].items() if name == distribution]


def in_namespace(module: str) -> bool:
    """Whether many distributions share its first part, as they do `google`."""
    return module.partition(".")[0] in read_data(_DATA)["namespaces"]


def is_standard(module: str) -> bool:
    """Whether it is in the standard library of any version of Python, on any platform."""
    root = module.partition(".")[0]
    return root in sys.stdlib_module_names or root in read_data(_DATA)["other_pythons"]


def is_hosted(module: str) -> bool:
    """Whether an application, a device or an operating system provides it, as Blender does `bpy`."""
    return module.partition(".")[0] in read_data(_DATA)["hosted"]


def looks_own(module: str) -> bool:
    """Whether it is named as people name their own code, as `utils`, `myapp` and `data_loader` are."""
    root, words = module.partition(".")[0], "|".join(read_data(_DATA)["own_words"])
    plain = re.sub(r"(?:^|_)[a-z](?=_|$)|[\d_]", "", root.lower())  # `module_a`, `script2`
    return bool(_OWN_MARK.search(root) or (len(plain) < 50 and re.fullmatch(f"(?:(?:{words})s?)*", plain)))
