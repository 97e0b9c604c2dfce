"""Write the public names of Python's standard library, so that `starter` can tell real calls from invented ones.

    python scripts/standard_library.py python3.11 python3.12 python3.13

The interpreters give what exists at run time. The stubs that come with mypy add other platforms and versions.
"""

import ast
import importlib.util
import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

OUTPUT = Path(__file__).parents[1] / "apizoo/catalogs/starter/standard_library.json"
CLASSES = [
    *("collections.Counter", "collections.OrderedDict", "collections.defaultdict", "collections.deque"),
    *("datetime.date", "datetime.datetime", "datetime.timedelta", "decimal.Decimal", "fractions.Fraction"),
    *("pathlib.Path", "string.Template"),
]
# Importing these opens windows or prints; the rest are of no use in an answer.
LEFT_OUT = {"antigravity", "this", "tkinter", "turtle", "encodings", "lib2to3", "distutils", "builtins"}
LIST_MEMBERS = """
import json, pkgutil, sys
found = {}
for name in json.load(sys.stdin):
    try:
        found[name] = dir(pkgutil.resolve_name(name))
    except Exception:
        pass
print(json.dumps(found))
"""


def stub_files() -> dict[str, Path]:
    spec = importlib.util.find_spec("mypy")
    assert spec and spec.origin, "install mypy"
    root = Path(spec.origin).parent / "typeshed/stdlib"
    names = {".".join(path.relative_to(root).with_suffix("").parts): path for path in root.rglob("*.pyi")}
    return {name.removesuffix(".__init__"): path for name, path in names.items()}


def declared(body: list[ast.stmt], inside: str = "") -> Iterator[str]:
    """The names that a stub defines under any condition; with `inside`, those of that class."""
    for node in body:
        if isinstance(node, ast.If):
            yield from declared(node.body + node.orelse, inside)
        elif inside:
            if isinstance(node, ast.ClassDef) and node.name == inside:
                yield from declared(node.body)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.AnnAssign):
            yield ast.unparse(node.target)
        elif isinstance(node, ast.ImportFrom):
            yield from (alias.name for alias in node.names if alias.asname == alias.name)
        elif isinstance(node, ast.Assign | ast.AugAssign):
            target = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
            listed = [str(item.value) for item in ast.walk(node) if isinstance(item, ast.Constant)]
            yield from listed if target == "__all__" else [target]


def main() -> None:
    stubs = stub_files()
    modules = [name for name in stubs if "._" not in f".{name}" and name.partition(".")[0] not in LEFT_OUT]
    members: dict[str, set[str]] = defaultdict(set)
    for interpreter in sys.argv[1:] or [sys.executable]:
        command = [interpreter, "-I", "-W", "ignore", "-c", LIST_MEMBERS]
        output = subprocess.check_output(command, input=json.dumps(modules + CLASSES), text=True)
        for name, listed in json.loads(output).items():
            members[name].update(listed)
    for name in members:
        module, _, inside = name.rpartition(".") if name in CLASSES else (name, "", "")
        members[name].update(declared(ast.parse(stubs[module].read_text()).body, inside))
        members[name].update(other.rpartition(".")[2] for other in modules if other.rpartition(".")[0] == name)
    public = {name: " ".join(sorted(each for each in members[name] if each[0] != "_")) for name in sorted(members)}
    OUTPUT.write_text(json.dumps(public, indent=0) + "\n")


if __name__ == "__main__":
    main()
