from pathlib import Path

from support.data import FIXTURES, ROOT, read_csv, write_lines

SPEC = ROOT / "docs/example/library.yaml"


def test_validate_names_each_finding(cli):
    rows = [
        {"id": "leak", "question": "Call audio.trim on it.", "accept": ["audio.trim(a, b)"]},
        {"id": "plain", "question": "Trim the audio.", "accept": ["audio.trim(a, b)"]},
        {"id": "bad", "question": "Q", "accept": ["audio.trim(a)", "audio.polish()"]},
    ]
    arguments = ("catalog", "validate", FIXTURES / "tools.json", "--tasks", write_lines(Path("t.jsonl"), rows))
    report = cli(*arguments, "--json").json
    assert ([each["row"] for each in report["leaks"]], [each["row"] for each in report["rejected"]]) == (
        ["task leak"],
        ["task bad"] * 2,
    )
    assert "best constant answer scores 100.0%" in cli(*arguments).out
    assert "repaired: row 3" in cli("catalog", "validate", FIXTURES / "hub.jsonl").out


def test_diff_and_stale_inventions(cli):
    text = (
        SPEC.read_text()
        .replace("/books/newest", "/arrivals")
        .replace("[title, year]", "[title]")
        .replace("loan_id", "id")
    )
    Path("new.yaml").write_text(text.replace("default: 3", "default: 4").replace("Search the", "Look on the"))
    assert cli("catalog", "diff", SPEC, "new.yaml", "--json").json == {
        "added": ["GET /arrivals"],
        "removed": ["GET /books/newest"],
        "changed": [
            {"api": "GET /books", "changes": ["sort: choices 'title', 'year' -> 'title'"]},
            {"api": "POST /loans", "changes": ["weeks: default 3 -> 4"]},
        ],
    }
    answers = [{"task_id": 1, "response": "GET /books?q=a&sort=year"}, {"task_id": 2, "response": "GET /authors"}]
    cli(
        "score",
        "--catalog",
        "new.yaml",
        "--older",
        SPEC,
        "--responses",
        write_lines(Path("a.jsonl"), answers),
        "--out",
        "out",
    )
    assert [(row["hallucination"], row["stale"]) for row in read_csv("out/leaderboard.csv")] == [("1.0", "1")]


def test_check_explains_each_rewrite(cli):
    outcome = cli("check", "-", stdin="import html as h\nq = False\nh.escape(s, q)")
    steps = ("h.escape(s, q)", "html.escape(s, q)", "html.escape(s, False)", "html.escape(quote=False, s=s)")
    assert [line.split("  ")[-1].strip() for line in outcome.out.splitlines()[1:5]] == list(steps)
    invented = cli("check", "html.escap(s)", "--json").json
    assert (invented["exists"], invented["reason"], invented["suggestions"][0]) == (
        False,
        "unknown_function",
        "html.escape",
    )
    assert cli("check", "html.escape(s)", "--accept", "html.escape(s, False)").out.startswith(
        "inaccurate (wrong_argument)"
    )
