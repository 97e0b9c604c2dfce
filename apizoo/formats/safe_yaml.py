"""YAML as version 1.2 reads it, with limits on what aliases and nesting may cost."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from apizoo.errors import InputError
from apizoo.formats.repeated_keys import RepeatedKey, repeated_keys

_MERGE = "tag:yaml.org,2002:merge"
_MAX_DEPTH = 200
_MAX_ALIASED_NODES = 2_000_000
# Under YAML 1.1, `on`, `no`, `12:30` and `2024-01-01` would not stay text, and enums would lose their values.
_CORE_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(?:0|[1-9][0-9]{0,99})",
    "float": r"[-+]?(?:\.[0-9]+|[0-9]+\.[0-9]*|[0-9]+(?=[eE]))(?:[eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    yaml_implicit_resolvers = {  # noqa: RUF012
        None: [(f"tag:yaml.org,2002:{tag}", re.compile(f"(?:{pattern})$")) for tag, pattern in _CORE_SCALARS.items()]
    }

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.repeated: list[RepeatedKey] = []
        # Of mappings with a `<<`, whose further keys are there to be overridden.
        self._own_pairs: dict[yaml.Node, list[Any]] = {}

    def construct_yaml_map(self, node: yaml.MappingNode) -> Iterator[dict[Any, Any]]:
        owner: dict[Any, Any] = {}
        yield owner
        owner.update(self.construct_mapping(node))
        if len(owner) < len(node.value):
            built = self.construct_object
            pairs = [
                (built(key), built(value), key.start_mark.line + 1)
                for key, value in self._own_pairs.get(node, [*node.value])
            ]
            self.repeated += repeated_keys(owner, pairs)

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        if any(key.tag == _MERGE for key, _ in node.value):
            self._own_pairs[node] = [pair for pair in node.value if pair[0].tag != _MERGE]
        super().flatten_mapping(node)


_Loader.add_constructor("tag:yaml.org,2002:map", _Loader.construct_yaml_map)
for _tag in ("timestamp", "binary"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_yaml_str)


def parse_yaml(text: str, path: Path) -> tuple[Any, list[RepeatedKey]]:
    """The content, and the keys that are listed twice."""
    try:
        _check_cost(text, path)
        loader = _Loader(text)
        return loader.get_single_data(), loader.repeated[::-1]  # inner mappings are built last
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise InputError(f"not valid YAML: {error.problem}", path, line) from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"not valid YAML: {' '.join(str(error).split())}", path) from None


def _check_cost(text: str, path: Path) -> None:
    """Count, before anything is built, the nodes that aliases stand for."""
    sizes: dict[str, int] = {}
    opened: list[tuple[str | None, int]] = []
    nodes = aliased = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            size = sizes.get(event.anchor or "", 1)
            nodes, aliased = nodes + size, aliased + size
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, nodes))
            nodes += 1
            if event.anchor:
                sizes[event.anchor] = _MAX_ALIASED_NODES + 1  # an alias inside its own anchor never ends
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            if anchor:
                sizes[anchor] = nodes - before
        else:
            nodes += 1
        line = event.start_mark.line + 1 if event.start_mark else None
        if aliased > _MAX_ALIASED_NODES:
            raise InputError(f"its aliases expand to more than {_MAX_ALIASED_NODES:,} values", path, line)
        if len(opened) > _MAX_DEPTH:
            raise InputError(f"it nests deeper than {_MAX_DEPTH} levels", path, line)
