"""Retrieving from an owner's documentation, and asking for a request in a language."""

from pathlib import Path
from textwrap import indent

import pytest

from apizoo import InputError, load_catalog
from bench import Judge
from bench.prompts.languages import LANGUAGES, in_language
from bench.prompts.passages import read_manual
from support.data import FIXTURES, ROOT, read_csv, read_lines, write_lines
from support.running import TOOLS

SPEC = ROOT / "docs/example/library.yaml"
CODE = "# not a heading\n\naudio.trim(path, seconds)"
PAGES = {
    "a.md": f"# Audio\n\nSounds.\n\n## Trim\n\nCut a clip.\n\n```python\n{CODE}\n```\n",
    "a.rst": f"=====\nAudio\n=====\n\nSounds.\n\nTrim\n----\n\nCut a clip.\n\n::\n\n{indent(CODE, '   ')}\n",
    "a.html": "<head><title>T</title><body><nav>Menu</nav><h1>Audio</h1><p>Sounds.</p><script>x()</script>"
    f"<h2>Trim<a>¶</a></h2><p>Cut a\n <b>clip</b>.</p><pre><code>{CODE}</code></pre>",
    "llms.txt": f"# Audio\n\nSounds.\n\n## Trim\nCut a clip.\n```\n{CODE}\n```",
}


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_a_page_is_split_at_its_headings(name, encoding, newline):
    Path(name).write_text(PAGES[name], encoding, newline=newline)
    first, second = (each.text for each in read_manual(name).passages.values())
    assert first.split() == ["Audio", "Sounds."]
    assert second.startswith("Audio > Trim\nCut a clip.")
    assert "audio.trim(path, seconds)" in second


def test_a_long_section_loses_nothing():
    words = [f"word{number}" for number in range(2000)]
    Path("a.md").write_text("# Long\n\n" + " ".join(words[:1000]) + "\n\n" + "\n".join(words[1000:]))
    passages = [each.text for each in read_manual("a.md").passages.values()]
    assert max(map(len, passages)) < 1250
    assert [word for each in passages for word in each.split()[1:]] == words


def test_documentation_without_text_is_refused():
    Path("docs/.git").mkdir(parents=True)
    Path("docs/.git/a.md").write_text("Hidden.")
    with pytest.raises(InputError, match="has no text"):
        read_manual("docs")


@pytest.mark.slow
def test_one_command_says_whether_the_new_docs_beat_the_old(cli, serve):
    for name, call in (("old", "audio.cut"), ("new", "audio.trim")):
        Path(name, "docs").mkdir(parents=True)
        Path(name, "docs/a.md").write_text(f"# Flights\nBook one.\n# Logs\nNote it.\n# Clips\nShorten with {call}.")
    rows = [{"question": f"Shorten clip {n}.", "accept": ["audio.trim('a.wav', 5)"]} for n in range(8)]
    server = serve(
        lambda body: body["messages"][-1]["content"].partition("with ")[2].partition(".\n")[0] + "('a.wav', 5)"
    )
    asked = ("--catalog", FIXTURES / "tools.json", "--tasks", write_lines(Path("tasks.jsonl"), rows), "--out", "out")
    command = ("run", *asked, "--model", "m", "--base-url", server.url, "--docs", "old/docs,new/docs")
    result = cli(*command, "--json").json
    assert [(each["docs"], each["accuracy"]) for each in result["runs"]] == [("old/docs", 0), ("new/docs", 1)]
    assert [(each["difference"], each["p_value"]) for each in result["comparisons"]] == [(1, pytest.approx(1 / 128))]
    assert "+100.0 (p = 0.00781)" in cli(*command).out
    Path("new/docs/a.md").write_text("Edited.")
    assert "the docs changed" in cli(*command).err


def test_languages_make_a_grid(cli, serve):
    server = serve(lambda _: "")
    asked = ("--catalog", SPEC, "--model", "m", "--base-url", server.url, "--limit", 1, "--retriever", "oracle")
    result = cli("run", *asked, "--language", "python,JavaScript,curl", "--out", "out", "--json").json
    assert sorted(row["language"] for row in read_csv("out/leaderboard.csv")) == sorted(LANGUAGES)
    assert len({each["signature"] for each in result["runs"]}) == 1
    for language, client in zip(LANGUAGES, ("requests.", "fetch(", "curl -X"), strict=True):
        [sample] = read_lines(next(Path("out").glob(f"*_{language}/samples.jsonl")))
        assert LANGUAGES[language] in sample["prompt"][0]["content"]
        assert client in sample["prompt"][-1]["content"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_documented_call_is_right_in_each_language(language):
    catalog = load_catalog(SPEC)
    judged = (
        Judge(catalog).judge(f"```{language}\n{in_language(api, catalog, language).call}\n```") for api in catalog.apis
    )
    assert [(each.reason, each.api) for each in judged] == [("exists", api.id) for api in catalog.apis]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((*TOOLS, "--language", "curl"), "is for HTTP APIs"),
        (("--catalog", SPEC, "--language", "go"), "unknown language 'go'"),
        (("--catalog", SPEC, "--language", "curl", "--prompt", "default"), "never shows {{ language }}"),
        (("--catalog", SPEC, "--language", "curl", "--strategy", "constrained"), "writes Python"),
        ((*TOOLS, "--docs", ROOT / "README.md", "--retriever", "oracle"), "and not --docs"),
        ((*TOOLS, "--docs", ROOT / "README.md", "--retriever", "none"), "would change nothing"),
        ((*TOOLS, "--docs", "absent"), "cannot be read"),
    ],
)
def test_what_would_be_another_experiment_is_refused(cli, serve, arguments, cause):
    outcome = cli("run", *arguments, "--model", "m", "--base-url", serve(lambda _: "").url)
    assert outcome.status == 2, outcome.err
    assert cause in outcome.err
