"""Which of the requests that were seen count, and at which call each is reported."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from apizoo.reading.expressions import HOLE
from apizoo.reading.tracing.tree import Function, Site
from apizoo.reading.uses import HttpRequest

Stack = tuple[Site, ...]  # calls, the client's own last

_MOST_VARIANTS = 8
_NAMES_AN_OPERATION = re.compile(r"/[A-Za-z._-]+$")


class Placed(NamedTuple):
    site: Site
    request: HttpRequest
    is_direct: bool  # `site` is the call to the client, and not to a helper


class _Sent(NamedTuple):
    requests: list[HttpRequest]  # its client may yet add to them
    stack: Stack
    start: Function | None
    is_repeat: bool


@dataclass(slots=True)
class Trace:
    stack: list[Site] = field(default_factory=list)
    start: Function | None = None  # the function that is being followed on its own
    is_repeat: bool = False  # a loop is in a later turn
    called_unseen: set[Function] = field(default_factory=set)
    _sent: list[_Sent] = field(default_factory=list)

    @property
    def count(self) -> int:
        return len(self._sent)

    def add(self, requests: list[HttpRequest]) -> None:
        if stack := tuple(site for site in self.stack if site is not None):
            self._sent.append(_Sent(requests, stack, self.start, self.is_repeat))

    def placed(self) -> list[Placed]:
        """A function's request counts once for each call to it, and what it sends on its own adds variants."""
        reached = {sent.stack[cut:] for sent in self._sent for cut in range(1, len(sent.stack))}
        reached_from_top = {sent.stack for sent in self._sent if not sent.start}
        alone: dict[Stack, list[HttpRequest]] = {}
        counted: dict[tuple[Stack, str | None, str], list[HttpRequest]] = {}
        for sent in self._sent:
            is_called = sent.stack in reached or sent.stack in reached_from_top
            for request in sent.requests:
                if sent.start:
                    alone.setdefault(sent.stack, []).append(request)
                    if is_called and sent.start not in self.called_unseen:
                        continue
                same = counted.setdefault((sent.stack, request.method, request.url), [])
                if sent.is_repeat and same:
                    _add_variants(same[0], [request])
                else:
                    same.append(request)
        return [_place(request, stack, alone) for (stack, *_), same in counted.items() for request in same]


def _place(request: HttpRequest, stack: Stack, alone: dict[Stack, list[HttpRequest]]) -> Placed:
    """At the innermost call whose function says which operation it is."""
    for cut in reversed(range(1, len(stack))):
        own = alone.get(stack[cut:], [])[:_MOST_VARIANTS]
        _add_variants(request, own)
        if any(_is_same_operation(each, request) for each in own):
            return Placed(stack[cut], request, cut == len(stack) - 1)
    return Placed(stack[0], request, len(stack) == 1)


def _is_same_operation(alone: HttpRequest, called: HttpRequest) -> bool:
    if alone.method != called.method or not alone.url_is_whole or not alone.url.strip("/" + HOLE):
        return False
    if alone.url.endswith(HOLE) and _NAMES_AN_OPERATION.search(called.url[-200:]):
        return False
    return alone.url.startswith(HOLE) or alone.url.count("/") == called.url.count("/")


def _add_variants(request: HttpRequest, others: list[HttpRequest]) -> None:
    added = (each for other in others if other is not request for each in (other, *other.variants))
    request.variants = (*request.variants, *added)[:_MOST_VARIANTS]
