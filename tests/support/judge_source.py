"""Digests of all that can change a verdict: as it is now, and as `tests/frozen` records it for a JUDGE_VERSION."""

import ast
import hashlib
import json
import tomllib
from pathlib import Path

from support.data import ROOT

FROZEN = ROOT / "tests/frozen/judge_source.json"
# Reading, checking and grading; and what decides which answers they get.
_IN_RUNS = ("logs", "pool.py", "recorded.py", "scorer.py", "suite.py")
SOURCES = ("apizoo", "bench/judge", "bench/lookups", *(f"bench/runs/{name}" for name in _IN_RUNS))
LIBRARIES = ("chardet", "jsonschema", "referencing", "regex", "pyyaml", "tree-sitter", "typeshed-client")
_PARSERS = {
    ".py": lambda text: _meaning(ast.parse(text)),
    ".json": json.loads,
    ".jsonl": lambda text: [json.loads(line) for line in text.split("\n") if line.strip()],
    ".toml": tomllib.loads,
}


def digests(root: Path = ROOT) -> dict[str, str]:
    """By the path of each file, and by the name of each locked library."""
    paths = (path for source in SOURCES for path in (root / source, *(root / source).rglob("*")))
    files = sorted(path for path in paths if path.is_file() and path.suffix != ".pyc" and path.name[0] != ".")
    locked = tomllib.loads((root / "uv.lock").read_text("utf-8"))["package"]
    libraries = {each["name"]: each["version"] for each in locked if each["name"].startswith(LIBRARIES)}
    return {path.relative_to(root).as_posix(): _digest(path) for path in files} | libraries


def _digest(path: Path) -> str:
    content = _PARSERS.get(path.suffix, str.split)(path.read_text("utf-8"))
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:12]


def _meaning(node):
    """A syntax tree without its docstrings. Empty fields go too, since they differ between Pythons."""
    if isinstance(node, list):
        return [_meaning(each) for each in node if not _is_docstring(each)]
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if not isinstance(node, ast.AST):
        return node
    fields = ((name, _meaning(value)) for name, value in ast.iter_fields(node))
    return [type(node).__name__, *(field for field in fields if field[1] not in (None, []))]


def _is_docstring(node):
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def frozen() -> tuple[int, dict[str, str]]:
    stored = json.loads(FROZEN.read_text("utf-8"))
    return stored["JUDGE_VERSION"], stored["digests"]


def changed(then: dict[str, str], now: dict[str, str]) -> list[str]:
    return sorted(name for name in then.keys() | now.keys() if then.get(name) != now.get(name))


def needs_higher_version(version: int) -> bool:
    frozen_version, then = frozen()
    return version < frozen_version or (version == frozen_version and then != digests())


def freeze(version: int) -> None:
    FROZEN.write_text(json.dumps({"JUDGE_VERSION": version, "digests": digests()}, indent=0) + "\n", "utf-8")
