import pytest

from apizoo import Task
from support.data import FIXTURES, SHARED, judge_for, needs_shared, read_lines

TRIM = "audio.trim('a.wav', 5)"


def reason(answer, *accept, catalog=str(FIXTURES / "tools.json"), free=()):
    return judge_for(catalog).judge(answer, Task("t", "", accept, free) if accept else None).reason


@needs_shared
def test_every_shared_case_gets_its_verdict():
    judge = judge_for(str(SHARED / "cases/tools.json"))
    cases = read_lines(SHARED / "cases/answers.jsonl")
    found = {case["id"]: judge.judge(case["response"], Task("", "", tuple(case["accept"]))).verdict for case in cases}
    assert found == {case["id"]: case["verdict"] for case in cases}


@pytest.mark.parametrize(
    "answer",
    [
        "audio.trim(seconds=5.0, file='a.wav', fade=False)",
        "audio.trim(**{'file': 'a.wav', 'seconds': 5})",
        "audio.trim(*['a.wav', 5])",
        "stem = 'a'\naudio.trim(f'{stem}.wav', 2 + 3)",
        "audio.trim('{}.wav'.format('a'), 5)",
        "name, length = 'a' + '.wav', 5\naudio.trim(name, length)",
        "from audio import trim as cut\ncut('a.wav', 5)",
        "from audio import *\ntrim('a.wav', 5)",
        "def main():\n    return audio.trim(FILE, 5)\nFILE = 'a.wav'",
        "audio = audio.trim('a.wav', 5)\naudio.save()",
        ">>> audio.trim('a.wav',\n...     5)",
        "    audio.trim('a.wav', 5).",
        "audio.trim(\u2018a.wav\u2019, 5)",
        "\"audio.trim('a.wav', 5)\"",
        "import audio\\n# trim it\\naudio.trim(\\\\'a.wav\\\\', 5)",
        "x = = 1\naudio.trim('a.wav', 5)\nprint(",
        "print((1\nwith lock:\n    audio.trim(\n        'a.wav',\n        5,\n    )",
        "audio.trim('a.wav', 5).exp",
        "print(audio.trim('a.wav', 5), audio.tr",
        "Call `audio.trim('a.wav', 5)`; it's not the `audio.shorten()` method.",
        "<|python_tag|>audio.trim.call(file='a.wav', seconds=5)",
        "Note (important)\naudio.trim('a.wav', 5)",
        "```python\r\n# audio.shorten('a.wav')\r\naudio.trim('a.wav', 5)\r\n```\r\nOr audio.shorten('a.wav').",
        "```bash\npip install audio\n```\n```python\naudio.trim('a.wav', 5)",
        "maybe audio.shorten('a.wav')</think>audio.trim('a.wav', 5)",
        "<<<api_call>>>: audio.trim(name, 5)\n<<<code>>>: name = 'a.wav'\naudio.shorten(name)",
        "**API Call:** `audio.trim('a.wav', 5)`\n**Explanation:** not audio.shorten('a.wav')",
        '```json\n{"api_call": "audio.trim(\\"a.wav\\", 5)", "code": "audio.shorten(1)"}\n```',
        "{'api_call': 'audio.trim('a.wav', 5)', 'api_provider': 'audio.shorten(1)'}",
        "<<<api_call>>>: trim it\n<<<example_code>>>: audio.trim('a.wav', 5)",
        '<tool_call>{"name": "audio.trim", "arguments": "{\\"file\\": \\"a.wav\\", \\"seconds\\": 5}"}</tool_call>',
        '[{"type": "function", "function": {"name": "audio.trim", "arguments": {"file": "a.wav", "seconds": 5}}}]',
    ],
)
def test_ways_to_write_the_right_call(answer):
    assert reason(answer, TRIM) == "exact"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("audio.trim('a.wav', 50)", "wrong_argument"),
        ("audio.trim('a.wav', '5')", "wrong_argument"),
        ("audio.trim('a.wav', 5, True)", "wrong_argument"),
        ("audio.trim('a.wav', length)", "wrong_argument"),
        ("audio.trim('a.wav', 5, file='a.wav')", "wrong_argument"),
        ("audio.trim('a.wav', seconds=5, seconds=5)", "wrong_argument"),
        ("audio.trim('a.wav', 5, codec=3)", "wrong_argument"),
        ("n = 5\nn += 1\naudio.trim('a.wav', n)", "wrong_argument"),
        ("n = 5\ndef f(n):\n    audio.trim('a.wav', n)", "wrong_argument"),
        ("o = {'seconds': 5}\no['seconds'] = 6\naudio.trim('a.wav', **o)", "wrong_argument"),
        ("audio.trim('a.wav')", "missing_argument"),
        ("audio_trim('a.wav')", "wrong_api"),
        ("audio.trim('a.wav', 5, codec='ogg')", "unknown_value"),
        ("audio.trim('a.wav', 5, loud=True)", "unknown_argument"),
        ("audio.trim('a.wav', 5, False, 'mp3', 1)", "unknown_argument"),
        ("book-flight('A', 'B', meals=['vegan', 'cake'])", "unknown_value"),
        ("book-flight('A', 'B', seat={'aisle': True})", "unknown_argument"),
        ("audio.trim('a.wav', 5)\naudio.polish()", "unknown_function"),
        ("audio.trim('a.wav', 5)\nbook_hotel('x')", "unknown_function"),
        ("import pydub\npydub.cut('a.wav')", "unknown_function"),
        ('{"name": "print", "arguments": {}}', "unknown_function"),
        ("audio.trim('a.wav' 5)", "syntax_error"),
        ("audio.trim('a.wav', 5))", "syntax_error"),
        ("audio.trim(open_file('a.wav'), ", "syntax_error"),
        ("audio.trim('a.wav', class=5)", "syntax_error"),
        ("[shorten(file='a.wav', sec", "syntax_error"),
        ("<<<api_call>>>: audio.trim('a.wav',, 5)\n<<<code>>>: audio.trim('a.wav', 5)", "syntax_error"),
        ('{"name": "audio.trim", "arguments": {"file": "a.wav", ', "syntax_error"),
        ("Use the `audio.trim()` method on your file(s).", "no_call"),
        ("# audio.trim('a.wav', 5)", "no_call"),
        ("print(' '.join(['no', 'idea']))", "no_call"),
        ("<think>audio.trim('a.wav', 5)", "no_call"),
        ("".join(f"audio.trim('a.wav', {n})\n" for n in range(1, 6)), "too_many_calls"),
    ],
)
def test_ways_to_miss(answer, expected):
    assert reason(answer, TRIM) == expected


def test_what_a_task_leaves_open():
    assert reason("audio.trim('b.wav', 5)", "audio.trim(path, 5)") == "exact"
    assert reason("audio.trim('a.wav', 5, True)", TRIM, free=("fade",)) == "exact"
    assert reason("book-flight(from='A', to='B', meals=['fish'])", "book-flight('A', 'B')") == "exact"
    assert reason("log.event('x', colour='red')", "log.event('x')") == "exact"
    assert reason("audio_trim('j')", TRIM, "audio_trim('j')") == "equivalent"
    assert reason(f"{TRIM}\n" * 9, TRIM) == "exact"


def test_native_tool_calls_come_before_the_text():
    judge, task = judge_for(str(FIXTURES / "tools.json")), Task("", "", (TRIM,))
    call = {"name": "audio.trim", "arguments": '{"file": "a.wav", "seconds": 5}'}
    assert judge.judge("audio.shorten(1)", task, [call]).reason == "exact"
    assert judge.judge(TRIM, task, [call | {"arguments": '{"file": '}]).reason == "syntax_error"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("json.dump_string(data)", "unknown_function"),
        ("import os\nos.path.combine('a', 'b')", "unknown_function"),
        ("import zipfile\nzipfile.pack('a')", "unknown_function"),
        ("from pathlib import Path\np = Path('a')\np.read_json()", "unknown_function"),
        ("datetime.right_now()", "unknown_function"),
        ("textwrap.dedent(text, tabs=True)", "unknown_argument"),
        ("math.sqrt(x=4)", "wrong_argument"),
        ("math.sin(1)", "off_catalog"),
        ("os.startfile('a.txt')", "off_catalog"),
        ("import itertools\nitertools.batched(x, 2)", "off_catalog"),
        ("datetime.strptime(text, '%Y')", "off_catalog"),
        ("import numpy as np\nnp.made_up(1)", "off_catalog"),
        ("numbers.sort()", "off_catalog"),
        ("string.split(',')", "off_catalog"),
        ("json = fetch()\njson.get('a')", "off_catalog"),
        ("datetime.now()", "exists"),
        ("Path('a').with_suffix('.b')", "exists"),
        ("json.dumps(data, cls=Encoder, its_own_option=1)", "exists"),
    ],
)
def test_the_standard_library_speaks_only_for_itself(answer, expected):
    assert reason(answer, catalog="starter") == expected


def test_defaults_constants_and_chains_in_accepted_calls():
    assert reason("sorted(x, reverse=True)", "sorted(x)", catalog="starter") == "wrong_argument"
    flagged = "re.search(p, t, re.IGNORECASE)"
    assert (
        reason("from re import *\nimport re as r\nsearch(a, b, flags=r.IGNORECASE)", flagged, catalog="starter")
        == "exact"
    )
    assert reason("re.search(a, b, re.DOTALL)", flagged, catalog="starter") == "wrong_argument"
    chain = "pathlib.Path('a').with_suffix('.md')"
    assert reason("p = Path('a')\np.with_suffix('.md')", chain, catalog="starter") == "exact"
    assert reason("Path('b').with_suffix('.md')", chain, catalog="starter") == "wrong_argument"
    assert reason("Path('a')", chain, catalog="starter") == "wrong_api"


def test_an_invention_comes_with_the_nearest_real_names():
    judge = judge_for("starter")
    assert judge.judge("os.make_dirs('a')").suggestions[0] == "os.makedirs"
    assert judge.judge("os.makedirs('a', exists_ok=True)").suggestions[0] == "exist_ok"
    assert judge.judge("unicodedata.normalize('NFKX', s)").suggestions[0].startswith("NFK")
