import os
from pathlib import Path

import pytest

from apizoo.reading.files.source import MAX_CODE_CHARACTERS
from apizoo.reading.limits import MAX_ANSWER_CHARACTERS
from support.data import FIXTURES, needs_shared
from support.scanning import INVENTS, invented, scanned


def test_every_use_has_a_finding_and_is_counted():
    result = scanned({"a.py": "import os\nimport yaml\n\nos.getcwd()\nx = os.make_dirs('a')\n"})
    assert [(each["file"], each["line"], each["column"], each["status"]) for each in result["findings"]] == [
        ("a.py", 1, 8, "real"),
        ("a.py", 2, 8, "unchecked"),
        ("a.py", 4, 1, "real"),
        ("a.py", 5, 8, "invented"),
    ]
    assert result["findings"][-1]["suggestions"][0] == "os.makedirs"
    assert result["counts"].items() >= {"files": 1, "checked": 3, "real": 2, "invented": 1, "unchecked": 1}.items()
    assert (result["unchecked_reasons"], result["complete"]) == ({"off_catalog": 1}, True)


def test_a_file_is_code_and_no_chat_answer():
    code = "'''</think> api_call: os.nothing()'''\nimport os\napi_call: str\nos.make_dirs('a')  # <think>\n"
    assert invented(scanned({"a.py": code}), "name", "line") == [("os.make_dirs", 4)]


@pytest.mark.parametrize(
    "content",
    [
        "# coding: latin-1\nimport os\n'é'; os.make_dirs('a')\n".encode("latin-1"),
        "\nimport os\n'é'; os.make_dirs('a')\n".encode("utf-8-sig"),
        "\r\nimport os\r\n'é'; os.make_dirs('a')\r\n".encode(),
        "\rimport os\r'é'; os.make_dirs('a')".encode(),
        "# \x0c\u2028\nimport os\n'é'; os.make_dirs('a')".encode(),
        b'type Pair[T] = tuple[T, T]\nimport os\nf"{1,os.make_dirs("a")}"',
    ],
)
def test_places_are_those_that_python_sees(content):
    assert invented(scanned({"a.py": content}), "line", "column") == [(3, 9)]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("import os\n\nprint 'a'\n", 3, "does not parse: Missing parentheses"),
        ("send(from='a')\n", 1, "does not parse"),
        (b"\n\nx = '\xe9'\n", None, "cannot decode"),
        (b"# coding: klingon\n", None, "cannot decode"),
        (b"# coding: hex\n", None, "cannot decode"),
        ("x = 1\n".encode("utf-16"), None, "cannot decode"),
        (b"x = 1\0\n", 1, "null bytes"),
        ("x = " + "-" * 5000 + "y\n", None, "nests"),
        ("#" * (MAX_CODE_CHARACTERS + 1), None, "more than 2,000,000 characters"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_read_is_named_and_stops_no_other(content, line, cause):
    result = scanned({"a.py": content, "b.py": INVENTS})
    [unread] = result["unread"]
    assert unread["file"] == "a.py"
    assert unread["line"] == line
    assert cause in unread["cause"]
    assert (result["complete"], result["counts"]["files"], invented(result, "file")) == (False, 1, ["b.py"])


def test_a_dangling_link_and_a_pipe_are_named():
    Path("a.py").symlink_to("gone.py")
    os.mkfifo("b.py")
    assert [each["file"] for each in scanned({})["unread"]] == ["a.py", "b.py"]


def test_a_file_may_be_longer_than_an_answer():
    filler = "x = 'some text'\n" * (MAX_ANSWER_CHARACTERS // 10)
    assert invented(scanned({"a.py": filler + INVENTS}), "line") == [filler.count("\n") + 2]


def test_every_branch_of_a_long_chain_is_read_and_keeps_its_guard():
    branches = "".join(f"elif x == {number}:\n    os.make_{number}()\n" for number in range(600))
    code = f"import os\nif not hasattr(os, 'make_599'):\n    pass\n{branches}else:\n    os.last()\n"
    assert invented(scanned({"a.py": code})) == [*(f"os.make_{number}" for number in range(599)), "os.last"]


@pytest.mark.slow
def test_every_term_of_a_long_sum_is_read():
    terms = [f"os.term_{number}" for number in range(600)]
    assert invented(scanned({"a.py": "import os\nx = " + "() - 2 * ".join(terms)})) == terms


@pytest.mark.parametrize(
    ("code", "left"),
    [
        ("os.a()  # bench: ignore\nos.b()", ["os.b"]),
        ("os.a()  # noqa  #bench:ignore (added by a plug-in)\nos.b()", ["os.b"]),
        ("os.a(  # bench: ignore\n    1,\n)\nos.b()", ["os.b"]),
        ("os.a(\n    1,  # bench: ignore\n    os.b(),\n)", ["os.b"]),
        ("x = [\n    os.a(),\n]  # bench: ignore\nos.b()", ["os.b"]),
        ("if os.a():  # bench: ignore\n    os.b()", ["os.b"]),
        ("os.a('# bench: ignore')\nos.b()", ["os.a", "os.b"]),
        ("# bench: ignore\nos.a()\nos.b()  # bench: ignored", ["os.a", "os.b"]),
    ],
)
def test_a_comment_silences_its_line(code, left):
    result = scanned({"a.py": f"import os\n{code}"})
    assert (invented(result), result["counts"]["silenced"]) == (left, 2 - len(left))


def test_a_tool_list_does_not_speak_for_other_calls():
    foreign = "import requests\nimport audio\nfrom functions import helper\nrequests.get('u')\naudio.play()\nhelper()\n"
    tools = "from mine import audio_trim\naudio_trim(jobs='a')\naudio_trimm('a')\n"
    result = scanned({"foreign.py": foreign, "tools.py": tools, "mine.py": ""}, catalog=FIXTURES / "tools.json")
    assert invented(result, "file", "name") == [("tools.py", "audio_trim.jobs"), ("tools.py", "audio_trimm")]


@needs_shared
def test_a_hub_speaks_only_for_its_own_library():
    foreign = "import peft, os\npeft.PeftModel.from_pretrained(base, path)\nprint('bert-base-uncased')\nos.getcwd()\n"
    hub = "from transformers import AutoModel, AutoOracle\nAutoModel.from_pretrained('nobody/no-such-model')\n"
    result = scanned({"foreign.py": foreign, "hub.py": hub}, catalog="apibench/huggingface")
    assert invented(result, "file", "name") == [
        ("hub.py", "transformers.AutoOracle"),
        ("hub.py", "nobody/no-such-model"),
    ]
