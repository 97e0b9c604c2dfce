import pytest

from bench import Judge, load_catalog, write_tasks
from support.data import FIXTURES, ROOT
from support.server import completion
from support.task_writer import task_writer, writing

TOOLS, SPEC = FIXTURES / "tools.json", ROOT / "docs/example/library.yaml"
BASE = "https://library.example/api/v2"
TRIM = "audio.trim('intro.wav', 30)"


def written(catalog, api, *said):
    return write_tasks(load_catalog(catalog), task_writer({"": said}), only=api)


@pytest.mark.parametrize(
    ("catalog", "api", "call", "question", "made_up"),
    [
        (TOOLS, "audio.trim", TRIM, "Cut intro.wav down to 30 seconds.", ("intro.wav", "/made/up")),
        (
            TOOLS,
            "audio.trim",
            "audio.trim('a b.wav', 2.0, codec='flac')",
            "Two seconds of a b.wav, in FLAC.",
            ("flac", "mp3"),
        ),
        (
            TOOLS,
            "book-flight",
            "book-flight(from='Oslo', to='Oban', seat={'row': 7})",
            "Oslo to Oban, row 7.",
            ("7", "8"),
        ),
        (SPEC, "getBook", f"requests.get('{BASE}/books/1250')", "What is book 1,250 about?", ("1250", "1")),
        (
            SPEC,
            "borrowBook",
            f"```python\nimport requests\nloan = {{'book_id': 7, 'member': 'Ada'}}\n"
            f"requests.post('{BASE}/loans', json=loan)\n```",
            'Lend book 7 to "Ada"',
            ("Ada", "string"),
        ),
        (
            "starter",
            "os.makedirs",
            "Here it is:\n`os.makedirs('logs/today')`",
            "Make the folder logs/today.",
            ("logs", "x"),
        ),
        ("starter", "read_bytes", "pathlib.Path('notes.txt').read_bytes()", "What does notes.txt say?", ("notes", "x")),
    ],
)
def test_made_up_values_do_not_serve_a_written_task(catalog, api, call, question, made_up):
    result = written(catalog, api, call, question)
    assert result.dropped == []
    [task], judge = result.tasks, Judge(load_catalog(catalog))
    assert task.question == question
    assert "\n`" not in task.accept[0]
    assert judge.judge(call, task).reason == "exact"
    assert judge.judge(call.replace(*made_up), task).reason == "wrong_argument"


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        (("I would trim it.", ""), "no call to it was written"),
        (("audio_trim('x')", ""), "no call to it was written"),
        (("audio.trim('a.wav', 3, speed=2)", ""), "its call is wrong"),
        (("audio.trim('a.wav')", ""), "its call is wrong"),
        (("audio.trim(file, 30)", ""), "its call has no value for file"),
        ((f"{TRIM}\naudio_trim('x')", ""), "it makes several calls"),
        ((TRIM, "Cut my recording down to 30 seconds."), "it does not give 'intro.wav'"),
        ((TRIM, "Cut old/intro.wav down to 30 seconds."), "it does not give 'intro.wav'"),
        ((TRIM, "Cut Intro.wav down to 30 seconds."), "it does not give 'intro.wav'"),
        ((TRIM, "Cut intro.wav down to 300 seconds, or 30.5."), "it does not give 30"),
        (("audio.trim('a', 30)", "Cut a recording down to 30 seconds."), "it does not give 'a'"),
        ((TRIM, "Use audio.trim on intro.wav for 30 seconds."), "it gives away audio.trim"),
        ((TRIM, "intro.wav, 30"), "it is no question"),
        ((TRIM, "Cut intro.wav to 30 seconds.", "audio.trim('intro.wav', 3)"), "the model did not answer it"),
    ],
)
def test_why_a_task_is_dropped(said, cause):
    result = written(TOOLS, "audio.trim", *said)
    assert result.tasks == []
    assert result.dropped[0]["cause"].startswith(cause)


@pytest.mark.parametrize(
    ("catalog", "api", "said", "cause"),
    [
        ("starter", "os.makedirs", ("os.makedirs(name)", ""), "its call pins no value"),
        ("starter", "json.dumps", ("json.dumps({'port': 80})", "Write 80 as JSON."), "it does not give 'port'"),
        (SPEC, "getBook", (f"requests.get(f'{BASE}/books/{{book_id}}')", ""), "its call has no value for book_id"),
    ],
)
def test_so_is_one_that_leaves_a_value_to_be_guessed(catalog, api, said, cause):
    assert [each["cause"] for each in written(catalog, api, *said).dropped] == [cause]


def test_a_flag_is_not_pinned_and_neither_is_what_the_call_leaves_out():
    [task] = written(TOOLS, "audio.trim", "audio.trim('a.wav', 3, fade=True)", "Cut a.wav to 3 seconds.").tasks
    assert Judge(load_catalog(TOOLS)).judge("audio.trim('a.wav', 3, codec='flac')", task).reason == "exact"


def test_a_question_need_not_give_a_default():
    assert written(SPEC, "searchBooks", f"requests.get('{BASE}/books?q=Emma&limit=20')", "Do you have Emma?").tasks


def test_an_api_with_no_parameters_needs_only_a_question():
    [task] = written(SPEC, "listNewestBooks", "", "What is new here?", f"requests.get('{BASE}/books/newest')").tasks
    assert task.accept == (f"requests.get('{BASE}/books/newest')",)


def test_a_failed_request_is_counted():
    result = written(TOOLS, "audio.trim", TRIM, RuntimeError("down"))
    assert (result.errors, result.dropped[0]["cause"]) == (1, "down")


@pytest.mark.slow
def test_the_right_model_no_longer_ties_with_one_that_makes_values_up(cli, serve):
    said = {
        "Cut": (TRIM, 'Here you are:\n"Can you shorten intro.wav to 30 seconds?"'),
        "Queue": ("audio_trim('intro.wav')", "can you shorten intro.wav to 30 seconds"),
        "Reserve": ("book-flight(from='Oslo', to='Oban')", "Please use book-flight from Oslo to Oban."),
        "Record": ("log.event(name='login')", "Note down that a login happened."),
    }
    right = serve(lambda body: writing(said)(body["messages"][-1]["content"]))
    cli("catalog", "add", TOOLS, "--name", "ours")
    arguments = ("catalog", "tasks", "ours", "--model", "m", "--base-url", right.url, "--json")
    assert [each["cause"] for each in cli(*arguments).json["dropped"]] == [
        "it repeats another",
        "it gives away book-flight",
    ]
    assert [(task.question, task.origin) for task in load_catalog("ours").tasks] == [
        ("Can you shorten intro.wav to 30 seconds?", "model-written"),
        ("Note down that a login happened.", "model-written"),
    ]
    assert "--replace" in cli(*arguments).err
    careless = serve(lambda body: right.respond(body).replace("intro.wav", "/made/up").replace("login", "/made/up"))
    run = ("run", "--catalog", "ours", "--retriever", "oracle", "--top-k", 1, "--json", "--base-url")
    assert cli(*run, right.url, "--model", "right").json["accuracy"] == 1
    assert cli(*run, careless.url, "--model", "careless").json["accuracy"] == 0


def test_a_writer_has_room_to_reason_and_running_out_is_an_error(cli, serve):
    def respond(body):
        return completion("<think>Which file, though?", "length")

    server = serve(respond)
    asked = ("--only", "audio.trim", "--model", "m", "--base-url", server.url, "--out", "tasks.jsonl", "--json")
    outcome = cli("catalog", "tasks", TOOLS, *asked)
    assert outcome.status == 1
    assert "ran out of tokens" in outcome.json["dropped"][0]["cause"]
    limit = server.requests[0].get("max_tokens") or server.requests[0].get("max_completion_tokens")
    assert limit is None or limit > 4000
