"""A catalog as a grammar: only real resources, functions, paths and argument names can be written."""

from apizoo import InputError
from bench.grammar.gbnf import Grammar, Part, one_of
from bench.grammar.values import ValueRules
from bench.judge import Judge
from bench.kinds import kind_of


def catalog_grammar(judge: Judge) -> tuple[str, int]:
    """The grammar in GBNF, and the bytes of its longest sentence."""
    catalog, grammar = judge.catalog, Grammar()
    calls: list[Part] = []
    for member in catalog.members:
        if member.kind == "hub":  # its rows are whole calls, with nothing to fill in
            calls += sorted({api.call for api in member.apis if judge.judge(api.call).reason == "exists"})
        else:
            values = ValueRules(member, grammar)
            calls += [kind_of(api).grammar(values) for api in sorted(member.apis, key=lambda api: api.id)]
    if not calls:
        raise InputError(f"'{catalog.name}' has no call that a grammar could hold")
    root = one_of(calls)
    return grammar.text(root), root.longest
