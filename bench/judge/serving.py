"""Whether real calls serve a task that lists the calls it accepts."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from apizoo.calls.binding import Bound, with_defaults
from apizoo.calls.call import Call, Symbol, show_call
from apizoo.model import Api
from bench.judge.arguments import pin_fault
from bench.judge.verdict import Finding

MAX_DISTINCT_CALLS = 4


@dataclass(slots=True)
class Use:
    """A call to an API of the catalog."""

    call: Call
    api: Api
    bound: Bound
    fault: Finding | None


def serve(
    uses: Sequence[Use],
    accepted: Sequence[Sequence[Use]] | None,
    free: Collection[str],
    is_constant: Callable[[Symbol], bool],
) -> Finding:
    """`accepted` has the catalog calls of each accepted answer; all those of one must be served."""
    first = uses[0]
    if accepted is None:
        fault = next(filter(None, (use.fault for use in uses)), None)
        return fault or Finding("exists", f"{first.api.id} is in the catalog", first.call, first.api.id)
    if _too_many(uses, max(MAX_DISTINCT_CALLS, *map(len, accepted))):
        return Finding("too_many_calls", f"it lists more than {MAX_DISTINCT_CALLS} calls", first.call, first.api.id)
    reference = accepted[0][0].api.id if accepted[0] else None
    near_miss = None
    for wanted in filter(None, accepted):
        attempts = [_best_attempt(each, uses, free, is_constant) for each in wanted]
        if all(attempt and attempt.reason == "exact" for attempt in attempts):
            served = next(filter(None, attempts))
            served.reason = "exact" if served.api == reference else "equivalent"
            return served
        near_miss = near_miss or next((each for each in attempts if each and each.reason != "exact"), None)
    needed = " and ".join(use.api.id for use in accepted[0]) or "another API"
    return near_miss or Finding(
        "wrong_api", f"{first.api.id} is real, but the task needs {needed}", first.call, first.api.id
    )


def _best_attempt(
    wanted: Use, uses: Sequence[Use], free: Collection[str], is_constant: Callable[[Symbol], bool]
) -> Finding | None:
    miss = None
    for use in uses:
        if use.api is not wanted.api:
            continue
        departure = pin_fault(use.api, wanted.bound, use.bound, free, is_constant)
        # The accepted call has the last word, even where it departs from the signature.
        fault = None if wanted.fault and use.fault and wanted.fault.explanation == use.fault.explanation else use.fault
        if not departure and not fault:
            return Finding("exact", "it makes a call that the task accepts", use.call, use.api.id)
        miss = miss or fault or Finding(*departure or ("", ""), use.call, use.api.id)
    return miss


def _too_many(uses: Sequence[Use], limit: int) -> bool:
    distinct = set()
    for use in uses if len(uses) > limit else ():
        distinct.add(show_call(use.api.id, (), with_defaults(use.bound.given, use.api.parameters)))
        if len(distinct) > limit:
            return True
    return False
