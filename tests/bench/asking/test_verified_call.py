import pytest

from bench import ask, load_catalog
from support.doubles import ScriptedModel


def test_ask_puts_a_question_where_several_apis_fit():
    model, catalog = ScriptedModel(lambda request: "statistics.stdev(xs)"), load_catalog("starter")
    unclear = ask("the standard deviation", catalog, model, retriever="bm25")
    assert ({api.id for api in unclear.choices}, model.batches) == ({"statistics.stdev", "statistics.pstdev"}, [])
    assert ask("the standard deviation of a sample", catalog, model, retriever="bm25").verified


@pytest.mark.parametrize(
    ("stdin", "more", "requests"), [("", (), 0), ("2\n", (), 1), ("", ("--choice", "statistics.pstdev"), 1)]
)
def test_ask_on_the_command_line(cli, serve, stdin, more, requests):
    server = serve(lambda body: "statistics.pstdev(xs)")
    outcome = cli(
        "ask",
        "the standard deviation",
        "--catalog",
        "starter",
        "--retriever",
        "bm25",
        "--base-url",
        server.url,
        *more,
        stdin=stdin,
    )
    assert outcome.status == 0
    assert ("Did you mean" in outcome.out) == (not more)
    assert len(server.requests) == requests
    assert ("statistics.pstdev(xs)" in outcome.out) == bool(requests)
