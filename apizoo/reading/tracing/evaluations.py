"""From the times that a call was evaluated to the uses that stand for it."""

from collections.abc import Mapping
from dataclasses import replace

from apizoo.reading.evaluation import tree
from apizoo.reading.expressions import Call, Expression, Member, Value, links
from apizoo.reading.tracing.placing import Evaluation, Trace
from apizoo.reading.uses import Following, Use
from apizoo.reading.values import is_known, same_call

_NAMED = ("import", "unbound")
_COMPARED = 60  # of a call's earlier evaluations, to find whether one is the same


def evaluated_calls(trace: Trace, written: Mapping[tree.Node, Use], wanted: Following) -> dict[Use, list[Call]]:
    """For each call as it is written, a copy for each set of values that it is given."""
    found: dict[Call, list[Call]] = {}
    stacks = set()
    for seen, counts in trace.counted(Evaluation):
        if not isinstance(site := written.get(seen.stack[-1]), Call) or (wanted.only and site not in wanted.only):
            continue
        assert isinstance(seen.what, Evaluation)
        calls, counts = found.setdefault(site, []), counts and not (seen.is_repeat and seen.stack in stacks)
        stacks.add(seen.stack)
        for call in (seen.what.call, *seen.what.variants):
            copy = _copy(site, call, is_forwarded=seen.what.is_forwarded, names_receivers=wanted.receivers)
            if copy is site:
                continue
            copy.is_variant = not counts or call is not seen.what.call
            copy.unpacks |= seen.is_cut and not all(map(is_known, [*copy.args, *copy.keywords.values()]))
            if not any(_covers(each, copy) for each in calls[-_COMPARED:]):
                calls.append(copy)
    return {site: _with_site(site, calls) for site, calls in found.items()}


def _copy(site: Call, call: Call, *, is_forwarded: bool, names_receivers: bool) -> Call:
    """The call as it is written, with all that following it has told."""
    is_named = call.root.origin in _NAMED and (names_receivers or not call.callee.chained)
    is_guarded = any(isinstance(link, Member | Call) and link.guarded for link in links(site))
    is_renamed = is_named and call.name != site.name and not is_guarded
    if is_forwarded and not is_renamed:
        return site
    copy = replace(site, args=call.args, keywords=call.keywords, unpacks=call.unpacks, doubted=call.doubted)
    copy.guarded |= call.guarded
    if not is_forwarded and not site.spreads and len(call.args) == len(site.args):
        copy.args = tuple(map(_better, call.args, site.args))
        copy.keywords = {name: _better(each, site.keywords.get(name, each)) for name, each in call.keywords.items()}
    return replace(copy, callee=call.callee, written=call.name) if is_renamed else copy


def _better(followed: Value, written: Value) -> Value:
    """Of a value that is not known, its written form says most."""
    is_constant = isinstance(followed, Expression) and followed.root.origin in _NAMED and not followed.chained
    return followed if is_known(followed) or is_known(written) or is_constant else written


def _covers(earlier: Call, call: Call) -> bool:
    return (call.is_variant or not earlier.is_variant) and earlier.doubted <= call.doubted and same_call(earlier, call)


def _with_site(site: Call, calls: list[Call]) -> list[Call]:
    """The call as it is written stays where nothing takes its place."""
    is_passing_on = site.forwards and any(each.name != site.name for each in calls)
    return [site, *calls] if is_passing_on or all(each.is_variant for each in calls) else calls
