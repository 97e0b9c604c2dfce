"""The commands that a shell's block holds."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from apizoo.reading.excerpt import Excerpt
from apizoo.reading.shell import ShellScope, take_commands
from apizoo.reading.uses import HttpRequest, written_as
from support.data import ROOT, SHARED, judge_for, needs_shared, read_lines


def uses(script, *, in_shell=True):
    return sorted(take_commands(Excerpt(script), ShellScope(), in_shell=in_shell)[0], key=lambda use: use.span)


@pytest.mark.parametrize(
    ("script", "commands"),
    [
        ("git log | grep x && docker run", ["git log", "grep x", "docker run"]),
        ("a 1; b 2 & c 3 || (d 4; { e 5; })", ["a 1", "b 2", "c 3", "d 4", "e 5"]),
        ("a 1 |\n  b 2 \\\n  3 # c 4\nd", ["a 1", "b 2 3", "d"]),
        ('a "x $(b "y)" | c) z" `d 1`', ["a x ${output} z ${output}", "b y)", "c", "d 1"]),
        ("diff <(a 1) <(b 2)", ["diff ${file} ${file}", "a 1", "b 2"]),
        ("X=1 Y=$(a) b $X", ["a", "b 1"]),
        ("x=1\nfor x in $(a) 2; do\n  b $x\ndone", ["a", "b ${x}"]),
        ("for ((i = 0; i < 3; i++)); do a $((i + 1)); done", ["a ${output}"]),
        ('while a; do if ! b; then c; elif [[ $(d) == 1 && -n "$x" ]]; then e; fi; done', [*"abcde"]),
        ("case $x in\n  start|go) a 1 ;;\n  *) b 2 ;;\nesac", ["a 1", "b 2"]),
        ("f() {\n  a 1\n}\nf\nf", ["a 1"]),
        ("A=(\n  x y\n  z\n)\nb", ["b"]),
        ("sudo a 1 > out.txt --flag 2>&1 < in.txt", ["a 1 --flag"]),
        ("a <<EOF | b\nnot a command $(c)\nEOF\nd", ["a", "b", "c", "d"]),
        ("$ a 1\ntotal 12\n$ b 2", ["a 1", "b 2"]),
        ("a <file> s3://<your bucket>/k --acl x", ["a <file> s3://<your bucket>/k --acl x"]),
        ("Here's the command:\na 'x'\necho it's done\nb 'y'", ["a x", "echo it's done", "b y"]),
        ('a "never closed\nb 1', ["a", "b 1"]),
        ('{"ok": true}\nx = f(1)\nprint(x)', []),
    ],
)
def test_each_command_is_found(script, commands):
    assert [" ".join(use.words) for use in uses(script)] == commands


def test_each_word_has_its_place():
    script = "x=$(aws s3 sync 'a b' \\\n  --dry-run | wc -l)"
    written = [[script[start:end] for start, end in use.word_spans] for use in uses(script)]
    assert written == [["aws", "s3", "sync", "'a b'", "--dry-run"], ["wc", "-l"]]


@pytest.mark.parametrize(
    "script",
    [
        "echo '{\"a\": 1}' | curl https://x.example/a -d @-",
        "curl https://x.example/a -d @- <<< '{\"a\": 1}'",
        'cat <<EOF | curl https://x.example/a -d @-\n{"a": 1}\nEOF',
        "curl https://x.example/a -d \"$(jq -n '{a: 1}')\"",
    ],
)
def test_a_body_comes_from_another_command(script):
    assert [use.body for use in uses(script) if isinstance(use, HttpRequest)] == [{"a": 1}]


@needs_shared
def test_the_labelled_commands_are_found_with_their_invented_words():
    for row in read_lines(SHARED / "commands/commands.jsonl"):
        commands = [use.words for use in map(written_as, uses(row["command"]))]
        assert any(row["tool"] in words for words in commands), row
        assert not row["name"] or any(row["name"] in " ".join(words) for words in commands), row


def test_a_line_that_installs_is_reported_and_decides_nothing():
    judge, install = judge_for("starter"), "```sh\npip install folderwizard\n```\n"
    assert judge.judge(install).reason == "no_call"
    judgement = judge.judge(install + "```python\nos.getcwd()\n```")
    assert judgement.reason == "exists"
    assert [(each.status, each.name) for each in judgement.findings] == [("unchecked", "pip"), ("real", "os.getcwd")]


def test_a_curl_command_that_is_cut_off_is_a_syntax_error():
    answer = '```sh\ncurl https://library.example/api/v2/loans -d \'{"book_id": 1'
    assert judge_for(str(ROOT / "docs/example/library.yaml")).judge(answer).reason == "syntax_error"


PIECES = [*"'\"`#\\\n ;|&(){}<>$=", "$(", "<<E\n", "E\n", "curl ", "https://a.example/b", "f() {", "f ", "a --b", "[[ "]


@pytest.mark.slow
@seed(0)
@settings(max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.booleans())
def test_any_text_gives_spans_within_it(script, in_shell):
    for use in uses(script, in_shell=in_shell):
        assert 0 <= use.span.start < use.span.end <= len(script)
