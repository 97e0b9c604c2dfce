import random
from functools import cache

import llguidance
import pytest

from bench import ModelError
from bench.models import Request
from bench.strategies.catalog_grammar import catalog_grammar
from bench.strategies.constrained import Constrained
from support.data import FIXTURES, ROOT, SHARED, judge_for, needs_shared
from support.doubles import ScriptedModel

LIBRARY = str(ROOT / "docs/example/library.yaml")
BYTES = llguidance.LLTokenizer("byte")


@cache
def compiled(catalog):
    grammar, longest = catalog_grammar(judge_for(catalog))
    limits = llguidance.LLParserLimits(initial_lexer_fuel=10**9, step_lexer_fuel=10**8, max_lexer_states=10**6)
    return llguidance.LLMatcher(BYTES, llguidance.grammar_from("gbnf", grammar), log_level=0, limits=limits), longest


def sentence(matcher, chance):
    written = []
    while not matcher.is_stopped():
        allowed = [token for token, bias in enumerate(matcher.compute_logit_bias()) if bias]
        written.append(chance.choice(allowed))
        matcher.consume_token(written[-1])
    assert not matcher.is_error(), matcher.get_error()
    return bytes(token for token in written if token < 256).decode()


@pytest.mark.slow
@pytest.mark.parametrize(
    "catalog",
    [
        *("starter", LIBRARY, str(FIXTURES / "tools.json"), str(FIXTURES / "hub.jsonl")),
        *(
            pytest.param(name, marks=needs_shared)
            for name in ("apibench/huggingface", "apizoo/gmail_api", "apizoo/yfinance")
        ),
        *(
            pytest.param(str(SHARED / name), marks=needs_shared)
            for name in (
                "specs/netlify-2.0.yaml",
                "cases/catalogs/oas32-query.json",
                "cases/catalogs/path-pattern.json",
            )
        ),
    ],
    ids=lambda name: name.rpartition("/")[2],
)
def test_whatever_the_grammar_allows_is_a_call_that_invents_nothing(catalog):
    matcher, longest = compiled(catalog)
    chance = random.Random(0)
    for _ in range(60):
        text = sentence(matcher.deep_copy(), chance)
        judgement = judge_for(catalog).judge(text)
        assert judgement.exists, text
        assert judgement.api, text
        assert len(text) <= longest, text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("catalog", "text", "allowed"),
    [
        ("starter", "json.dumps(data, indent=2, sort_keys=True)", True),
        ("starter", "pathlib.Path('a.txt').with_suffix(suffix='.md')", True),
        ("starter", "math.gcd(48, 180)", True),
        ("starter", "math.sqrt(format)", True),
        ("starter", "math.sqrt(for)", False),
        ("starter", "json.dumps(data, pretty=True)", False),
        ("starter", "json.parse(data)", False),
        ("starter", "json.dumps()", False),
        (LIBRARY, "requests.get('https://library.example/api/v2/books', params={'q': 'a', 'sort': 'year'})", True),
        (LIBRARY, "requests.get('https://library.example/api/v2/books', params={'q': 'a', 'sort': 'size'})", False),
    ],
)
def test_what_can_be_written(catalog, text, allowed):
    import xgrammar.testing  # what vLLM compiles the same grammar with

    assert xgrammar.testing._is_grammar_accept_string(catalog_grammar(judge_for(catalog))[0], text) == allowed
    matcher = compiled(catalog)[0].deep_copy()
    assert (matcher.try_consume_tokens(list(text.encode())) == len(text) and matcher.is_accepting()) == allowed


def test_a_reply_that_breaks_the_grammar_stops_the_run():
    with pytest.raises(ModelError, match="forbids"):
        list(
            Constrained(judge_for("starter")).answer([Request("a", ())], ScriptedModel(lambda request: "json.parse(x)"))
        )
