"""Queries, forms and paths, however a spec says that their values are written. The verdicts are model-written."""

import pytest

from support.specs import (
    COUNT,
    MISSING,
    NO_NAME,
    NO_PATH,
    NO_VALUE,
    REAL,
    TEXT,
    UNCHECKED,
    WRONG,
    array,
    body,
    fields,
    found,
    judge_of,
    parameter,
    ref,
    served,
    spec,
)

STATE = TEXT | {"enum": ["open", "full"]}
FILTER = fields(port=TEXT, state=STATE, seats=fields(gte=COUNT), tags=array(TEXT))
IDS = array(COUNT)


def query(*parameters):
    return spec({"/a": {"get": {"parameters": [*parameters]}}}, Filter=FILTER)


@pytest.mark.parametrize(
    ("declared", "text", "reason"),
    [
        (parameter("n", IDS), "n=1&n=2", REAL),
        (parameter("n", IDS), "n[]=1&n[]=2", UNCHECKED),
        (parameter("n", IDS), "n[]=1&n[]=x", WRONG),
        (parameter("n", IDS), "n[0]=1&n[1]=x", WRONG),
        (parameter("n", IDS), "n[first]=1", NO_NAME),
        (parameter("n[]", IDS), "n[]=1&n[]=2", REAL),
        (parameter("n[]", IDS), "n[0]=1&n[1]=2", REAL),
        (parameter("n", IDS, explode=False), "n=1,2", REAL),
        (parameter("n", IDS, explode=False), "n=1|2", WRONG),
        (parameter("n", IDS, style="pipeDelimited"), "n=1|2", REAL),
        (parameter("n", IDS, style="pipeDelimited"), "n=1,2", WRONG),
        (parameter("n", IDS, style="spaceDelimited"), "n=1%202", REAL),
        (parameter("n", array(STATE), style="spaceDelimited"), "n=open+sunk", NO_VALUE),
        ({"name": "n", "in": "query", "collectionFormat": "tsv"} | IDS, "n=1%092", REAL),
        (parameter("n", IDS | {"maxItems": 2}), "n=1,2,3", WRONG),
        (parameter("n", {"oneOf": [COUNT, IDS]}), "n=1,2", REAL),
        (parameter("n", {"oneOf": [STATE, array(STATE)]}), "n=open,full", REAL),
        (parameter("n", COUNT | {"maximum": 100}), "n=100", REAL),
        (parameter("n", COUNT | {"maximum": 100}), "n=101", WRONG),
        (parameter("n", COUNT | {"minimum": 1, "default": 0}), "n=0", REAL),
        (parameter("n", {"type": "number"}), "n=1e-07", REAL),
        (parameter("n", {"type": "boolean"}, allowEmptyValue=True), "n", REAL),
        (parameter("n", STATE, allowEmptyValue=True), "n=sunk", NO_VALUE),
        (parameter("n", TEXT), "n[made_up]=1", NO_NAME),
        (parameter("n", TEXT), "n[]=a", UNCHECKED),
        (parameter("n", TEXT), "n=a&n=b", WRONG),
        (parameter("f", ref("Filter"), style="deepObject"), "f[port]=7&f[seats][gte]=2&f[tags][]=a", REAL),
        (parameter("f", ref("Filter"), style="deepObject"), "f%5Bstate%5D=sunk", NO_VALUE),
        (parameter("f", ref("Filter"), style="deepObject"), "f[colour]=red", NO_NAME),
        (parameter("f", ref("Filter"), style="deepObject"), "f[seats][near]=2", NO_NAME),
        (parameter("f", ref("Filter"), style="deepObject"), "f[port][name]=Oban", NO_NAME),
        (parameter("f", ref("Filter"), style="deepObject"), "f[seats][gte]=two", WRONG),
        (parameter("f", ref("Filter"), style="deepObject"), "port=Oban", NO_NAME),
        (parameter("f", fields("a", a=TEXT, b=TEXT), style="deepObject"), "f[b]=1", MISSING),
        (parameter("f", {"additionalProperties": COUNT}, style="deepObject"), "f[any]=1", REAL),
        (parameter("f", {"additionalProperties": COUNT}, style="deepObject"), "f[any]=x", WRONG),
        (parameter("f", {"anyOf": [fields(gte=COUNT), COUNT]}, style="deepObject"), "f=5", REAL),
        (parameter("f", ref("Filter")), "port=Oban&state=open", REAL),
        (parameter("f", ref("Filter")), "state=sunk", NO_VALUE),
        (parameter("f", ref("Filter"), explode=False), "f=port,Oban,state,open", REAL),
        (parameter("f", ref("Filter"), explode=False), "f=colour,red", NO_NAME),
        (parameter("f[port]", TEXT), "f[port]=Oban", REAL),
        (parameter("f[port]", TEXT), "f[pier]=Oban", NO_NAME),
        ({"name": "f", "in": "query", "content": {"application/json": {"schema": IDS}}}, "f=[1,2]", REAL),
        ({"name": "f", "in": "query", "content": {"application/json": {"schema": IDS}}}, "f=1,2", WRONG),
        (parameter("trace", TEXT, "header"), "trace=1", WRONG),
    ],
)
def test_a_query(declared, text, reason):
    assert found(query(declared), f"requests.get('/a?{text}')") == reason


@pytest.mark.parametrize(
    ("value", "reason"),
    [('\'{"port": "Oban"}\'', REAL), ("json.dumps({'state': 'sunk'})", NO_VALUE), ("'{\"pier\": 1}'", NO_NAME)],
)
def test_json_in_a_query(value, reason):
    declared = {"name": "f", "in": "query", "content": {"application/json": {"schema": ref("Filter")}}}
    assert found(query(declared), f"requests.get('/a', params={{'f': {value}}})") == reason


@pytest.mark.parametrize(
    ("media", "text", "reason"),
    [
        ("application/x-www-form-urlencoded", "term=a&n=1", REAL),
        ("application/x-www-form-urlencoded", "n=1", MISSING),
        ("application/x-www-form-urlencoded", "term=a&n=10", WRONG),
        ("application/x-www-form-urlencoded", "term=a&all=1", NO_NAME),
        ("application/json", "any=1", UNCHECKED),
    ],
)
def test_a_whole_query_string(media, text, reason):
    content = {media: {"schema": fields("term", term=TEXT, n=COUNT | {"maximum": 9})}}
    declared = {"name": "all", "in": "querystring", "required": True, "content": content}
    assert found(query(declared), f"GET /a?{text}") == reason


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("GET /a?f[seats][gte]=2&f[port]=Oban&n=1,2", "exact"),
        ("GET /a?f[port]=Oban&f[seats][gte]=2&n[]=1&n[]=2", "exact"),
        ("GET /a?f[port]=Mallaig&f[seats][gte]=2&n=1,2", WRONG),
        ("GET /a?f[port]=Oban&n=1,2", WRONG),
        ("GET /a?f[port]=Oban&f[seats][gte]=2&n[]=1", WRONG),
    ],
)
def test_bracketed_fields_are_compared(answer, reason):
    document = query(parameter("f", ref("Filter"), style="deepObject"), parameter("n", IDS))
    accept = "requests.get('/a', params={'f[port]': 'Oban', 'f[seats][gte]': 2, 'n': [1, 2]})"
    assert served(document, answer, accept) == reason


ORDER = fields(
    lines=array(fields("count", count=COUNT, price=fields(plan=fields(every=COUNT, unit={"enum": ["day"]})))),
    notes={"additionalProperties": TEXT},
    blocks=TEXT | {"description": "A JSON array."},
    text=TEXT,
)
FORM = spec({"/a": {"post": body(ORDER, "application/x-www-form-urlencoded")}})


@pytest.mark.parametrize(
    ("sent", "reason"),
    [
        ("data={'lines[0][count]': '1', 'lines[0][price][plan][every]': '2', 'notes[any]': 5}", REAL),
        ("data={'lines[][count]': ['1', '2']}", REAL),
        ("data={'lines[count]': 1}", WRONG),
        ("data={'lines[colour]': 1}", NO_NAME),
        ("data={'lines[0][count]': 1, 'lines[0][price][plan][unit]': 'eon'}", NO_VALUE),
        ("data={'lines[0][count]': 1, 'lines[0][price][plan][often]': 2}", NO_NAME),
        ("data={'lines[0][count]': 1, 'lines[1][price][plan][every]': 2}", MISSING),
        ("data={'lines': '[{\"count\": 1}]', 'text': None}", REAL),
        ("data={'lines': json.dumps([{'count': 1, 'colour': 'red'}])}", NO_NAME),
        ("json={'lines': [{'count': '1'}], 'text': 5, 'blocks': [{'type': 'divider'}]}", REAL),
        ("json={'text': {'a': 1}}", WRONG),
    ],
)
def test_a_form(sent, reason):
    assert found(FORM, f"requests.post('/a', {sent})") == reason


@pytest.mark.parametrize(
    ("blocks", "reason"),
    [("'[{\"a\":1}]'", "exact"), ("json.dumps([{'a': 1}])", "exact"), ("[{'a': 1}]", "exact"), ("[{'a': 2}]", WRONG)],
)
def test_json_in_a_field_is_compared_as_json(blocks, reason):
    accept = "requests.post('/a', data={'blocks': '[ {\"a\": 1} ]'})"
    assert served(FORM, f"requests.post('/a', json={{'blocks': {blocks}}})", accept) == reason


@pytest.mark.parametrize(
    ("schema", "more", "value", "reason"),
    [
        (IDS, {}, "1,2", REAL),
        (COUNT, {"style": "label"}, ".5", REAL),
        (COUNT, {"style": "label"}, "5", WRONG),
        (IDS, {"style": "label", "explode": True}, ".1.2", REAL),
        (COUNT, {"style": "matrix"}, ";v=5", REAL),
        (IDS, {"style": "matrix", "explode": True}, ";v=1;v=x", WRONG),
        (fields(r=COUNT), {"style": "matrix", "explode": True}, ";r=1", REAL),
        (fields(r=COUNT), {}, "g,1", NO_NAME),
        (TEXT | {"pattern": "^[0-9]+$"}, {}, "general", WRONG),
        (TEXT | {"pattern": "^[0-9]+$"}, {}, "YOUR_CHANNEL_ID", REAL),
        (TEXT | {"pattern": "^[0-9]+$"}, {}, "CHANNEL", REAL),
        (TEXT, {}, "a/b", NO_PATH),
        (TEXT, {}, "a%2Fb", REAL),
        (TEXT, {"x-multi-segment": True}, "a/b/c", REAL),
        (TEXT, {"allowReserved": True}, "a/b", REAL),
        (TEXT, {"example": "maps/west.png"}, "a/b", REAL),
        (TEXT, {"description": "Format: `fleets/{fleet}`."}, "fleets/west", REAL),
        (TEXT, {"description": "Format: `fleets/{fleet}`."}, "made/up", NO_PATH),
        (TEXT | {"pattern": "^fleets/[^/]+/topics/[^/]+$"}, {}, "fleets/a/topics/b", REAL),
        (TEXT | {"pattern": "^fleets/[^/]+/topics/[^/]+$"}, {}, "fleets/a/themes/b", NO_PATH),
        (TEXT | {"pattern": "^[^/]+$"}, {}, "a/b", NO_PATH),
    ],
)
@pytest.mark.parametrize("end", ["", "/log", ":publish"])
def test_a_path_value(schema, more, value, end, reason):
    document = spec({"/a/{v}" + end: {"get": {"parameters": [parameter("v", schema, "path", **more)]}}})
    assert found(document, f"requests.get('/a/{value}{end}')") == reason


def test_an_example_with_a_slash_excuses_no_path_beside_real_ones():
    shown = {"get": {"parameters": [parameter("v", TEXT, "path", example="group/project")]}}
    assert found(spec({"/a/{v}": shown, "/a/{v}/log": shown}), "GET /a/7/made_up") == NO_PATH


@pytest.mark.parametrize("base", ["https://PROJECT_URL", "API_URL", "http://127.0.0.1:7700"])
def test_other_spellings_of_a_server(base):
    document = spec({"/a": {"get": {}}}) | {"servers": [{"url": "http://localhost:7700"}]}
    assert [found(document, f"requests.get('{base}{path}')") for path in ("/a", "/b")] == [REAL, NO_PATH]


PATTERNS = ("/v1/{name=fleets/*}", "/v1/{name=piers/*}", "/v1/{parent=fleets/*}/boats", "/v1/{name=fleets/*/logs/**}")
NAMED = spec({path: {"get": {}} for path in (*PATTERNS, "/repos/{owner}/{repo}", "/repos/{owner}/{repo}/issues")})


@pytest.mark.parametrize(
    ("path", "reason", "api"),
    [
        ("/v1/fleets/west", REAL, PATTERNS[0]),
        ("/v1/piers/{pier}", REAL, PATTERNS[1]),
        ("/v1/fleets/west/boats", REAL, PATTERNS[2]),
        ("/v1/{parent}/boats", REAL, PATTERNS[2]),
        ("/v1/{fleet}/logs/2024/may", REAL, PATTERNS[3]),
        ("/v1/{name}", MISSING, None),
        ("/v1/west", NO_PATH, None),
        ("/v1/piers/north/boats", NO_PATH, None),
        ("/repos/{full_name}/issues", REAL, "/repos/{owner}/{repo}/issues"),
    ],
)
def test_paths_with_patterns(path, reason, api):
    judgement = judge_of(NAMED).judge(f"requests.get(f'{path}')")
    assert (judgement.reason, judgement.api) == (reason, api and f"GET {api}")


def test_a_task_may_name_a_pattern_or_pin_its_value():
    assert served(NAMED, "GET /v1/piers/north", "curl /v1/{name=piers/*}") == "exact"
    assert served(NAMED, "GET /v1/fleets/west", "curl /v1/{name=piers/*}") == "wrong_api"
    assert served(NAMED, "GET /v1/piers/south", "GET /v1/piers/north") == WRONG
    judge = judge_of(NAMED)
    assert [judge.judge(api.call).api for api in judge.catalog.apis] == [*judge.catalog.by_id]
