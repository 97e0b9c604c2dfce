"""What URLs that a program builds may leave open."""

import re
from collections.abc import Iterable

from apizoo.reading.expressions import HOLE

PLACEHOLDER = re.compile(r"\{\{[^{}]*\}\}|\$?\{[^{}\"]*\}|<[^<>]*>|\$[A-Z_][A-Z0-9_]*|(?<=/):[A-Za-z_]\w*")


def merge_urls(urls: Iterable[str]) -> list[str]:
    """One URL for each path. A field of the query that not all of them have alike is left open."""
    queries: dict[str, list[list[str]]] = {}
    for url in urls:
        path, _, query = url.partition("?")
        queries.setdefault(path, []).append([*filter(None, query.split("&"))])
    merged = []
    for path, (first, *others) in queries.items():
        shared = set(first).intersection(*others)
        differing = (pair.partition("=") for pairs in (first, *others) for pair in pairs if pair not in shared)
        opened = dict.fromkeys(f"{name}={HOLE}" if equals else name for name, equals, _ in differing)
        query = "&".join([*(pair for pair in first if pair in shared), *opened])
        merged.append(f"{path}?{query}" if query else path)
    return merged
