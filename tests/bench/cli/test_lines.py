"""Text from a file never starts a line of output, and is never a command to a CI service."""

import json
import subprocess
import sys

import pytest

from bench.cli.highlight import say_highlighted
from bench.cli.output import say, say_json, say_text, warn
from support.scanning import INVENTS, write

BREAKS = ["\n", "\r", "\r\n", "\x0b", "\x0c", "\x1c", "\x85", "\u2028", "\u2029", "\x1b[1E"]


def marked_lines(text):
    return [line for line in text.splitlines() if line.lstrip().startswith(("::", "MARK")) or "##[" in line]


@pytest.mark.parametrize("line_break", BREAKS)
def test_a_message_is_one_line(capsys, line_break):
    say(f"a{line_break}MARK")
    warn(f"a{line_break}MARK")
    for stream in capsys.readouterr():
        assert len(stream.splitlines()) == 1
        assert "\x1b" not in stream


@pytest.mark.parametrize("text", ["::error::a", " \u00a0::error::a", "a ##[error]b"])
def test_no_line_is_a_command(capsys, text):
    say(text)
    warn(text)
    say_text(f"a\n{text}")
    say_highlighted([(f"a\n{text}", False)])
    assert marked_lines("".join(capsys.readouterr())) == []
    say_json({"a": text})
    out = capsys.readouterr().out
    assert (marked_lines(out), json.loads(out)) == ([], {"a": text})


def test_ids_names_and_paths_start_no_line_in_any_command(cli):
    text = "x\n::error::MARK\nMARK"
    tools = [{"name": "book", "input_schema": {"properties": {}}}]
    call = {"role": "assistant", "content": [{"type": "tool_use", "name": text, "input": {}}]}
    rows = [{"id": "a", "model": text, "tools": tools, "messages": [call]}, {"id": text, "messages": [{"role": "b"}]}]
    catalog = [{"name": text, "description": text, "parameters": {"properties": {}}}]
    write({"l.jsonl": "\n".join(map(json.dumps, rows)), "c.json": json.dumps(catalog), "::error::a.py": INVENTS})
    for command in (
        ["score", "--logs", "l.jsonl", "--out", "o"],
        ["report", "o", "--out", "r"],
        ["catalog", "validate", "c.json"],
        ["catalog", "show", "c.json"],
        ["check", "--catalog", "c.json", json.dumps({"name": text + "s", "arguments": {}})],
        ["scan", ".", "--catalog", "starter"],
        ["scan", text],
        ["rejudge", "o", text],
    ):
        outcome = cli(*command)
        assert marked_lines(outcome.out + outcome.err) == [], command


def test_what_is_logged_warned_of_or_raised_is_one_line_too():
    program = """
import logging, warnings
from bench.cli.output import guard_standard_error
guard_standard_error()
text = "x" + chr(10) + "MARK"
logging.getLogger("any").warning("%s", text)
warnings.warn(text)
raise ValueError(text)
"""
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert marked_lines(said) == []
    assert said.count("x\\nMARK") == 3
