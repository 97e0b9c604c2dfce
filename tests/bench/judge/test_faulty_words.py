"""Each fault is a finding, which spans the faulty word. In these answers, «» enclose the words that are expected."""

import json
import re

import pytest

from support.data import FIXTURES, ROOT, judge_for, write_json
from support.specs import COUNT, TEXT, array, body, fields, judge_of, parameter, spec

LIBRARY = str(ROOT / "docs/example/library.yaml")
BASE = "https://library.example/api/v2"
GUEST = fields("name", name=TEXT, age=COUNT)
BOOK = fields("port", port=TEXT, name=TEXT, seats=COUNT, deck=TEXT | {"enum": ["top", "low"]}, guests=array(GUEST))


def assert_marks(judge, marked, names=None):
    answer = marked.replace("«", "").replace("»", "")
    expected = [
        (word.start() - 2 * number, word.end() - 2 * number - 2)
        for number, word in enumerate(re.finditer("«.*?»", marked, re.DOTALL))
    ]
    line_starts = [0, *(each.end() for each in re.finditer("\n", answer))]
    faults = [each for each in judge.judge(answer).findings if each.is_fault]
    spans = sorted(
        (line_starts[each.line - 1] + each.column - 1, line_starts[each.end_line - 1] + each.end_column - 1)
        for each in faults
    )
    assert [answer[start:end] for start, end in spans] == [answer[start:end] for start, end in expected]
    assert spans == expected
    if names:
        assert sorted(each.name for each in faults) == sorted(names)


@pytest.fixture
def ferry(tmp_path):
    return judge_for(str(write_json(tmp_path / "tools.json", [{"name": "book", "parameters": BOOK}])))


@pytest.mark.parametrize("catalog", ["starter", "package:os"])
@pytest.mark.parametrize(
    ("marked", "names"),
    [
        ("os.makedirs('a', «parents»=True, «quiet»=1)", ["os.makedirs.parents", "os.makedirs.quiet"]),
        ("«os.makedirs»(«parents»=True)", ["os.makedirs.parents", "os.makedirs.name"]),
        ("os.«make_dirs»('make_dirs')", ["os.make_dirs"]),
        ("from os import «make_dirs» as make", ["os.make_dirs"]),
        ("os.makedirs(str('quiet=1', quiet=2),  # quiet=3\n    «quiet»=4)", ["os.makedirs.quiet"]),
        ("os.makedirs('é😀', **{'«quiet»': 4})", ["os.makedirs.quiet"]),
        ("options = {'«quiet»': 4}\nos.makedirs('a', **options)", ["os.makedirs.quiet"]),
        ("o = {}\no['«quiet»'] = 1\no.update(«loud»=2)\nos.makedirs('a', **o)", None),
        ("def make(**more):\n    os.makedirs('a', **more)\nmake(«quiet»=1)", ["os.makedirs.quiet"]),
        ("os.makedirs('a', 1, True, «'more' + 'text'»)", ["os.makedirs"]),
        ("os.makedirs('a', «name»='b')", ["os.makedirs.name"]),
    ],
)
def test_functions(catalog, marked, names):
    assert_marks(
        judge_for(catalog), f"<think>quiet=0</think>Voilà:\r\n```python\r\nimport os\r\n{marked}\r\n```", names
    )


def test_an_answer_that_was_damaged_in_storage():
    assert_marks(judge_for("starter"), "<<<api_call>>>: os.makedirs(\\'a\\', «quiet»=\\'b\\'), <<<api_provider>>>: y")


ARGUMENTS = '{"port": "a", "«seats»": "two", "deck": "«mid»", "«pets»": 1, "«cars»": 2}'
TAGGED = {"port": "pets", "«seats»": "two", "deck": "«mid»", "«pets»": "1", "«cars»": "2"}


def tagged(template):
    return "".join(template.format(key=key, plain=key.strip("«»"), value=value) for key, value in TAGGED.items())


@pytest.mark.parametrize(
    "marked",
    [
        "book('a', «seats»='two', deck='«mid»', «pets»=1, «cars»=2)",
        f'<tool_call>{{"name": "book", "arguments": {ARGUMENTS}}}</tool_call>',
        f'{{\r\n"arguments": {ARGUMENTS},\r\n"name": "book"}}',
        json.dumps({"name": "book", "arguments": ARGUMENTS}, ensure_ascii=False),
        f'{{"name": "book", "arguments": {ARGUMENTS}}}'.replace('"', '\\"'),
        f"[TOOL_CALLS]book[ARGS]{ARGUMENTS}",
        f'<|tools_prefix|>[{{"book": {ARGUMENTS}}}]',
        '<|tool_call>call:book{port:<|"|>a,pets:1<|"|>,«seats»:<|"|>two<|"|>,deck:<|"|>«mid»<|"|>,«pets»:1,«cars»:2}',
        "<function=book>\n" + tagged("<parameter={key}>\n{value}\n</parameter>\n") + "</function>",
        '<invoke name="book">' + tagged('<parameter name="{key}">{value}</parameter>') + "</invoke>",
        "<tool_call>book\n" + tagged("<arg_key>{key}</arg_key>\n<arg_value>{value}</arg_value>\n") + "</tool_call>",
        '<|open|>call tool="book"<|sep|>'
        + tagged('<|open|>argument key="{key}"<|sep|>{value}<|close|>argument<|sep|>'),
        ('<invoke name="book">' + tagged("<{key}>{value}</{plain}>") + "</invoke>").replace("<", "]<]minimax[>[<"),
    ],
)
def test_a_tool_call_in_each_notation(ferry, marked):
    assert_marks(ferry, marked, ["book.seats", "book.deck.mid", "book.pets", "book.cars"])


@pytest.mark.parametrize(
    ("marked", "names"),
    [
        ('{"name": "«book»", "arguments": {"«name»": 1}}', ["book.port", "book.name"]),
        ('{"name": "«reserve»", "arguments": {}}', ["reserve"]),
        ("book(«7»)", ["book.port"]),
        ("book('a', 'b', 2, '«mid»')", ["book.deck.mid"]),
        ("level = '«mid»'\nbook('a', deck=level)", ["book.deck.mid"]),
        (
            "book('a', guests=[{'name': 'a', '«seats»': 1}, {'name': 'b', '«seats»': 1}], seats=2)",
            ["book.guests.seats"] * 2,
        ),
        ("book('a', guests=[{'name': 'a', 'age': 1}, {'name': 'b', '«age»': 'old'}])", ["book.guests.age"]),
        ("book('a', guests=[{'name': 'a'}, «{'age': 1}»])", ["book.guests.name"]),
        ('<function=book><parameter=port>a</parameter><parameter=guests>[{"name": "a", "«pet»": 1}]</parameter>', None),
    ],
)
def test_nested_missing_and_positional_arguments(ferry, marked, names):
    assert_marks(ferry, marked, names)


def test_a_native_call_has_a_finding_for_each_fault_at_its_number(ferry):
    calls = [{"name": "book", "arguments": '{"port": "a"}'}, {"name": "book", "arguments": '{"pets": 1, "cars": 2}'}]
    assert [(each.status, each.name, each.line, each.use) for each in ferry.judge(None, None, calls).findings] == [
        ("real", "book", 1, 0),
        ("invented", "book.pets", 2, 1),
        ("invented", "book.cars", 2, 1),
        ("misused", "book.port", 2, 1),
    ]


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("python", "requests.get('BASE/books?«page»=1', params={'q': 'a', 'sort': '«size»', '«limit»': 'x'})"),
        ("python", "requests.get('BASE«/authors/7»', «query»={'q': 'a'})"),
        ("python", "requests.get(f'BASE«/books/{number}/reviews»')"),
        ("python", "requests.get('BASE/books/«1.5»')"),
        ("python", "«requests.post»('BASE/loans', json={'book_id': 1, '«json»': 2})"),
        ("python", 'requests.post(\'BASE/loans\', data=\'{"book_id": 1, "member": "m", "«who»": 2}\')'),
        ("python", "loan = {'book_id': 1, 'member': 'm'}\nloan['«days»'] = 3\nrequests.post('BASE/loans', json=loan)"),
        (
            "python",
            "other = {'days': 1}\nloan = dict(book_id=1, member='m', «days»=3)\nlast = {'days': 2}\n"
            "requests.post('BASE/loans', json=loan)",
        ),
        ("js", "fetch('BASE/loans', {method: 'POST', body: JSON.stringify({book_id: 1, member, «days», «who»: 1})})"),
        ("js", "const loan = {book_id: 1, member: 'm'};\nloan.«days» = 3;\nawait axios.post('BASE/loans', loan);"),
        ("js", "const p = new URLSearchParams({q: 'a'});\np.append('«page»', 2);\nfetch(`BASE/books?${p}`);"),
        ("js", "fetch(`BASE/books?q=${q}&«page»=${page}&sort=«size»`, {«params»: {}});"),
        ("sh", "curl «--quiet» -G BASE/books -d q=a \\\n  -d «page»=2 --data-urlencode 'sort=«size»'"),
        ("sh", 'curl BASE/loans -d \'{"book_id": 1, "member": "m",\n "«days»": 3, "«weeks»": "two"}\''),
        ("sh", 'curl BASE/loans -d "{\\"book_id\\": 1, \\"member\\": \\"m\\", \\"«days»\\": 3}"'),
        ("sh", 'LOAN=\'{"book_id": 1, "member": "m", "«days»": 3}\'\ncurl BASE/loans -d "$LOAN"'),
        ("sh", 'curl BASE/loans -d @- <<EOF\n{"book_id": 1, "member": "m", "«days»": 3}\nEOF'),
        ("sh", "«curl» BASE/books | jq ."),
        ("http", 'POST /loans\n\n{"book_id": 1, "member": "m", "«days»": 3}'),
    ],
)
def test_requests(language, marked):
    assert_marks(judge_for(LIBRARY), f"It's for days:\n```{language}\n{marked.replace('BASE', BASE)}\n```")


def test_a_field_is_told_from_a_parameter_of_the_same_name():
    operation = {"parameters": [parameter("f", fields(port=TEXT), style="deepObject")], **body(fields(f=COUNT))}
    judge = judge_of(spec({"/a": {"post": operation}}))
    assert_marks(judge, "curl '/a?f[port]=a&f[«colour»]=b' --json '{\"f\": 1}'")


@pytest.mark.parametrize(
    "marked",
    [
        "AutoModel.from_pretrained('«Made/Up»', revision='main')",
        "name = '«made/up»'\nmodel = AutoModel.from_pretrained(name)",
        "pipeline('fill-mask', model=\"«made-up»\")",
    ],
)
def test_hubs(marked):
    assert_marks(judge_for(str(FIXTURES / "hubs/huggingface.jsonl")), marked)


def test_a_fault_hides_nothing_that_went_unchecked():
    findings = judge_for("starter").judge("os.makedirs('a', quiet=True, **options)").findings
    assert [each.status for each in findings] == ["invented", "unchecked"]


def test_a_use_with_no_fault_is_spanned_whole():
    [finding] = judge_for("starter").judge("x = os.makedirs(\n    'a')").findings
    assert [finding.line, finding.column, finding.end_line, finding.end_column] == [1, 5, 2, 9]


def test_an_invention_that_one_catalog_finds_hides_none_of_another(tmp_path):
    loader = {"name": "transformers.pipeline", "parameters": fields(task=TEXT, model=TEXT)}
    judge = judge_for(f"{FIXTURES / 'hubs/huggingface.jsonl'}+{write_json(tmp_path / 'tools.json', [loader])}")
    assert_marks(judge, "transformers.pipeline('fill-mask', model='«made/up»', «speed»=2)")
