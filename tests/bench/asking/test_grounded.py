from pathlib import Path

import pytest

from bench import ask_grounded
from support.doubles import ScriptedModel
from support.server import Raw, doubting, part_to_check
from support.texts import BRIDGE, FAITHFUL, FALSE_SENTENCE, PLANTED

pytestmark = pytest.mark.usefixtures("classifier")

TRUE_SENTENCE = "The bridge is 412 metres long."
QUESTION = "How long is the Halvern Bridge?"


@pytest.fixture(autouse=True)
def _document():
    Path("bridge.txt").write_text(BRIDGE)


def answer_with(draft, second="I don't know.", **options):
    model = ScriptedModel(lambda request: second if "may be wrong" in request.messages[0]["content"] else draft)
    return ask_grounded(QUESTION, model, **{"documents": ["bridge.txt"], "detector": "nli"} | options)


def test_a_faithful_answer_stands_and_cites_the_source_that_says_so():
    answer = answer_with("The Halvern Bridge crosses the river Osk at Tarnby [7]. Tolls ended in 2004.")
    assert " ".join(each.text for each in answer.sentences) == FAITHFUL
    assert all(each.text in answer.sources[each.source - 1].text for each in answer.sentences)
    assert "[7]" not in answer.text
    assert answer.text.count("[") == 2


@pytest.mark.parametrize(
    ("on_doubt", "second", "shown"),
    [
        ("regenerate", TRUE_SENTENCE, f"{TRUE_SENTENCE} [1]"),
        ("regenerate", "The bridge is 777 metres long.", f"(Unverified: {FALSE_SENTENCE})"),
        ("regenerate", "I don't know.", f"(Unverified: {FALSE_SENTENCE})"),
        ("hedge", TRUE_SENTENCE, f"(Unverified: {FALSE_SENTENCE})"),
        ("withhold", TRUE_SENTENCE, "I don't know."),
    ],
)
def test_what_becomes_of_a_flagged_sentence(on_doubt, second, shown):
    assert f"Tarnby. [1] {shown} Tolls" in answer_with(PLANTED, second, on_doubt=on_doubt).text


def field_notes():
    crops = "barley oats rye wheat flax hemp clover beans".split()
    notes = [f"Field {number} grows {crop}." for number, crop in enumerate(crops, 21)]
    Path("fields.txt").write_text("\n\n".join(note + " And so on." * 30 for note in notes))
    return notes


@pytest.mark.parametrize(("min_words", "max_rounds", "rounds"), [(0, 9, 1), (10, 9, 3), (999, 4, 4), (999, 99, 8)])
def test_min_words_appends_new_text_until_a_limit(min_words, max_rounds, rounds):
    notes = field_notes()
    model = ScriptedModel(lambda request: " ".join(note for note in notes if note in request.messages[0]["content"]))
    options = {"min_words": min_words, "max_rounds": max_rounds, "top_k": 1, "detector": "nli"}
    answer = ask_grounded("What does each field grow?", model, documents=["fields.txt"], **options)
    assert (len(model.batches), answer.words) == (rounds, 4 * rounds)
    assert sorted(each.source for each in answer.sentences) == [*range(1, rounds + 1)]


def test_a_reworded_repeat_is_dropped_and_another_fact_is_not():
    draft = "A storm damaged the eastern tower in 1987. In 1987 a storm damaged the tower. Tolls ended in 2004."
    assert [each.text[:7] for each in answer_with(draft).sentences] == ["A storm", "Tolls e"]


@pytest.mark.slow
def test_a_search_is_asked_only_when_the_user_says_so(cli, serve, monkeypatch):
    model = ("--model", "m", "--base-url", serve(lambda body: "Tolls ended in 2004.").url, "--detector", "grounding")
    found = {"results": [{"url": "http://localhost/a", "title": "T", "content": "Tolls ended in 2011."}]}
    service = serve(lambda path: Raw(200, found))
    with monkeypatch.context() as patch:
        patch.setattr("apizoo.io.web._send", lambda *_, **__: pytest.fail("text was sent"))
        assert cli("ask", QUESTION, "--document", "bridge.txt", *model).status == 0
    search = ("--search-provider", "searxng", "--search-url", service.url)
    outcome = cli("ask", QUESTION, "--document", "bridge.txt", *search, *model)
    assert "http://localhost/a: Tolls" in outcome.out
    assert "disagree.\n  document: Tolls ended in 2004.\n  search: Tolls ended in 2011." in outcome.out
    found["results"] = []
    nothing = cli("ask", QUESTION, *search, *model)
    assert nothing.out == "I don't know.\n"
    assert "found nothing" in nothing.err
    service.respond = lambda path: Raw(403, b"")
    assert cli("ask", QUESTION, *search, *model).status == 2


def test_without_a_source_the_model_checks_itself(cli, serve):
    def respond(body):
        return doubting(0.9 if "950" in part_to_check(body) else 0.1) if body.get("logprobs") else PLANTED

    outcome = cli("ask", QUESTION, "--model", "m", "--base-url", serve(respond).url, "--on-doubt", "hedge")
    assert f"Tarnby. >>(Unverified: {FALSE_SENTENCE})<< Tolls" in outcome.out
    assert "No source was used" in outcome.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--detector", "nli"), "needs a source"),
        (("--catalog", "starter", "--document", "bridge.txt"), "takes no document"),
        (("--on-doubt", "shrug"), "unknown --on-doubt"),
        (("--search-folder", "nowhere"), "needs a folder"),
    ],
)
def test_options_that_do_not_fit(cli, options, cause):
    outcome = cli("ask", QUESTION, *options)
    assert outcome.status == 2
    assert cause in outcome.err


def test_lists_and_code_keep_their_shape():
    Path("api.md").write_text("Call os.makedirs('logs') to make it. It takes a path.")
    code = "```python\nimport os\nos.makedirs('logs')\nos.wipe(9)\n```"
    draft = f"Steps:\n1. It takes a path.\n2. It takes a path.\n\n{code}"
    shown = code.replace("os.wipe(9)", "os.wipe(9)  # Unverified")
    assert answer_with(draft, documents=["api.md"]).text == f"Steps:\n1. It takes a path. [1]\n\n{shown}"


@pytest.mark.parametrize(
    ("draft", "text"), [("Wolves guard it. Bears sleep there.", "I don't know."), ("I cannot say.",) * 2]
)
def test_not_knowing_is_said_once(draft, text):
    assert answer_with(draft, on_doubt="withhold", min_words=50).text == text
