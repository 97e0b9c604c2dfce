"""Tool calls against the whole of a tool's JSON Schema."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from apizoo import Task
from apizoo.formats.tools import read_tools
from bench import Judge
from support.data import ROOT, SHARED, needs_shared, read_lines

TEXT, COUNT = {"type": "string"}, {"type": "integer"}
REAL, UNCHECKED, WRONG, MISSING = "exists", "open_arguments", "wrong_argument", "missing_argument"
NO_NAME, NO_VALUE = "unknown_argument", "unknown_value"


def fields(*required, **properties):
    return {"type": "object", "properties": properties, "required": [*required]}


def draft(number):
    return {"$schema": f"http://json-schema.org/draft-0{number}/schema#"}


def judge_of(schema):
    return Judge(read_tools([{"name": "book", "inputSchema": schema}], Path("tools.json")))


def native(judge, arguments, name="book"):
    return judge.judge("", None, [{"function": {"name": name, "arguments": json.dumps(arguments)}}])


def finding(schema, arguments):
    return native(judge_of(schema), arguments).findings[0]


CAT = fields("kind", kind={"const": "cat"}, coat={"enum": ["tabby", "black"]}, lives=COUNT | {"maximum": 9})
DOG = fields("kind", "breed", kind={"const": "dog"}, breed=TEXT)
PET = {"oneOf": [CAT, DOG]}
BY_NAME_OR_ID = {"anyOf": [fields(mode={"enum": ["fast", "slow"]}), fields(id=COUNT)]}
BY_PATTERN = {"patternProperties": {"^x-": COUNT}}
CONDITION = {"if": fields("a", a={"const": 1}), "then": fields("b", b=TEXT)}
SLOW = "^(a|a)+$"


@pytest.mark.parametrize(
    ("schema", "value", "reason"),
    [
        (COUNT | {"minimum": 1}, 0, WRONG),
        (COUNT | {"minimum": 1}, 1.0, REAL),
        (COUNT, True, WRONG),
        ({"minimum": 1, "exclusiveMinimum": True}, 1, WRONG),
        ({"minimum": 1, "exclusiveMinimum": False}, 1, REAL),
        ({"multipleOf": 0.01}, 19.99, REAL),
        ({"multipleOf": 0.01}, 19.999, WRONG),
        ({"pattern": r"^\p{Lu}{3}$"}, "ÅBO", REAL),
        ({"pattern": "^(?!0)[0-9]+$"}, "01", WRONG),
        ({"format": "date"}, "soon", REAL),
        ({"uniqueItems": True}, [{"a": 1}, {"a": 1}], WRONG),
        ({"contains": COUNT}, ["a"], WRONG),
        ({"items": [TEXT, COUNT], "additionalItems": False}, ["a", 1], REAL),
        ({"items": [TEXT, COUNT], "additionalItems": False}, ["a", 1, 2], WRONG),
        ({"prefixItems": [TEXT, fields(a=TEXT)]}, ["a", {"b": ""}], NO_NAME),
        ({"allOf": [{"prefixItems": [TEXT]}], "unevaluatedItems": False}, ["a", 1], WRONG),
        ({"not": {"enum": ["root"]}}, "root", WRONG),
        ({"dependencies": {"a": ["b"]}}, {"a": 1}, MISSING),
        (fields(a=TEXT) | {"dependencies": {"a": fields("b", b=TEXT)}}, {"a": "", "b": ""}, REAL),
        (fields(a=COUNT) | CONDITION, {"a": 1}, MISSING),
        (fields(a=COUNT) | CONDITION, {"a": 1, "b": ""}, REAL),
        (fields(a=COUNT) | CONDITION, {"a": 2}, REAL),
        # Dialects
        ({"type": "dict", "properties": {"a": {"type": "float"}}}, {"a": 1}, REAL),
        ({"type": "tuple"}, "a", WRONG),
        ({"type": "any"}, [1], REAL),
        ({"type": "STRING"}, 1, WRONG),
        ({"type": "array", "items": TEXT, "enum": ["a", "b"]}, ["a"], REAL),
        ({"type": "array", "items": TEXT, "enum": ["a", "b"]}, ["c"], NO_VALUE),
        (TEXT | {"nullable": True, "enum": ["a"]}, None, REAL),
        (TEXT | {"nullable": True, "enum": ["a"]}, "b", NO_VALUE),
        (fields(a=TEXT) | {"nullable": True}, {"b": 1}, NO_NAME),
        ({"type": ["string", "null"], "enum": ["a"]}, None, REAL),
        (TEXT, None, WRONG),
        (TEXT | {"default": None}, None, REAL),
        (fields("id", id={"readOnly": True}), {}, REAL),
        # Names
        ({"type": "object"}, {"any": 1}, REAL),
        ({"type": "object", "properties": {}}, {"any": 1}, REAL),
        ({"type": "object", "additionalProperties": False}, {"any": 1}, NO_NAME),
        (fields(a=TEXT) | {"additionalProperties": True}, {"b": 1}, REAL),
        (fields(a=TEXT) | {"additionalProperties": TEXT}, {"b": 1}, WRONG),
        ({"additionalProperties": fields(a=TEXT)}, {"any": {"b": 1}}, NO_NAME),
        (fields("b", a=TEXT), {"b": 1}, REAL),
        (fields(a=False), {"a": 1}, WRONG),
        (BY_PATTERN, {"x-a": 1}, REAL),
        (BY_PATTERN, {"x-a": ""}, WRONG),
        (BY_PATTERN, {"y": 1}, NO_NAME),
        ({"propertyNames": {"enum": ["a"]}}, {"b": 1}, NO_NAME),
        ({"allOf": [fields(a=TEXT), fields(b=TEXT)]}, {"a": "", "b": ""}, REAL),
        ({"allOf": [fields(a=TEXT), fields(b=TEXT)]}, {"c": ""}, NO_NAME),
        ({"allOf": [fields(a=fields(b=TEXT)), fields(a=fields(c=TEXT))]}, {"a": {"b": "", "c": ""}}, REAL),
        ({"allOf": [fields(a=TEXT)], "unevaluatedProperties": COUNT}, {"a": "", "b": 1}, REAL),
        ({"allOf": [fields(a=TEXT)], "unevaluatedProperties": COUNT}, {"b": ""}, WRONG),
        (fields(a=TEXT, b=TEXT) | {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}, {}, MISSING),
        (fields(a=TEXT, b=TEXT) | {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}, {"a": "", "c": 1}, NO_NAME),
        # Unions
        (PET, {"kind": "cat", "lives": 9}, REAL),
        (PET, {"kind": "cat", "lives": 10}, WRONG),
        (PET, {"kind": "dog"}, MISSING),
        (PET, {"kind": "cow"}, NO_VALUE),
        (PET, {"kind": "cat", "coat": "green"}, NO_VALUE),
        (PET, {"kind": "cat", "wings": 2}, NO_NAME),
        ({"oneOf": [CAT | {"additionalProperties": False}, DOG]}, {"kind": "cat", "breed": ""}, WRONG),
        (BY_NAME_OR_ID, {"mode": "quick"}, NO_VALUE),
        ({"anyOf": [fields(a=TEXT), {"type": "null"}]}, {"b": 1}, NO_NAME),
        ({"anyOf": [fields(a=TEXT), {"type": "object"}]}, {"b": 1}, REAL),
        ({"anyOf": [{"items": fields(a=TEXT), "type": "array"}, {"type": "array"}]}, [{"b": 1}], REAL),
        ({"anyOf": [{"items": fields(a=TEXT)}, {}]}, [{"b": 1}], REAL),
        ({"anyOf": [{"items": fields(a=TEXT)}, {"items": fields(c=TEXT)}]}, [{"b": 1}], NO_NAME),
        ({"anyOf": [{"const": "a"}, {"const": "b"}, COUNT]}, "c", NO_VALUE),
        ({"anyOf": [{"const": "a"}, TEXT | {"pattern": "^#"}]}, "c", WRONG),
        ({"anyOf": [{"const": "a"}, COUNT]}, [], WRONG),
        ({"oneOf": [COUNT, {"minimum": 0}]}, 1, WRONG),
        # What cannot be checked
        ({"$ref": "#/$defs/Gone"}, {"a": 1}, UNCHECKED),
        ({"allOf": [{"$ref": "other.json"}, fields(a=TEXT)]}, {"b": 1}, UNCHECKED),
        ({"not": {"$ref": "other.json"}}, 1, UNCHECKED),
        ({"oneOf": [{"$ref": "a.json"}, {"$ref": "b.json"}]}, 1, UNCHECKED),
        ({"$ref": "#/properties/x"}, 1, UNCHECKED),
        ({"$ref": "#/properties/x"}, {"a": 1}, UNCHECKED),
        ({"type": "Widget"}, 1, UNCHECKED),
        ({"minimum": "5"}, 1, UNCHECKED),
        ({"minimum": "5", "type": "string"}, 1, WRONG),
        (COUNT | {"enum": ["1", "2"]}, 1, UNCHECKED),
        ({"properties": ["a"]}, {"a": 1}, UNCHECKED),
        ("string", 1, UNCHECKED),
        ({"pattern": "("}, "a", UNCHECKED),
        ({"pattern": SLOW}, "a" * 60 + "!", UNCHECKED),
        ({"pattern": "((a{999}){999}){999}"}, "a", UNCHECKED),
        ({"patternProperties": {SLOW: COUNT}, "unevaluatedProperties": False}, {"a" * 60 + "!": ""}, UNCHECKED),
    ],
)
def test_a_value(schema, value, reason):
    assert finding(fields(x=schema), {"x": value}).reason == reason


@pytest.mark.parametrize(
    ("schema", "arguments", "reason"),
    [
        ({"type": "object"}, {"a": 1}, NO_NAME),
        ({"type": "object"}, {}, REAL),
        ({"type": "object", "additionalProperties": True}, {"a": 1}, REAL),
        (fields(a=TEXT) | BY_PATTERN, {"y": 1}, NO_NAME),
        (fields(a=COUNT) | CONDITION, {"a": 1, "b": ""}, REAL),
        (PET, {"kind": "dog"}, MISSING),
        (draft(3) | {"properties": {"a": {"required": True}}}, {}, MISSING),
        (draft(3) | {"extends": {"properties": {"a": {"divisibleBy": 2}}}}, {"a": 3}, WRONG),
        (draft(4) | fields(a={"$ref": "#n"}) | {"definitions": {"n": COUNT | {"id": "#n"}}}, {"a": ""}, WRONG),
        (draft(7) | fields(a={"$ref": "#/properties/b", "maximum": 1}, b=COUNT), {"a": 2}, REAL),
        (fields(a={"$ref": "#/properties/b", "maximum": 1}, b=COUNT), {"a": 2}, WRONG),
        (fields(a={"$ref": "#n"}) | {"$defs": {"n": COUNT | {"$anchor": "n"}}}, {"a": ""}, WRONG),
        (fields(a={"$dynamicRef": "#n"}) | {"$dynamicAnchor": "n"}, {"a": {"b": 1}}, NO_NAME),
        (fields(a={"$ref": "#/properties/b"}, b=COUNT) | {"$id": "urn:example:book"}, {"a": ""}, WRONG),
        (fields(a={"$ref": "n"}) | {"$id": "http://a.test/b", "$defs": {"n": COUNT | {"$id": "n"}}}, {"a": ""}, WRONG),
    ],
)
def test_a_whole_schema(schema, arguments, reason):
    assert finding(schema, arguments).reason == reason


def test_an_invention_at_any_depth_is_named_with_suggestions():
    schema = fields(tree={"$ref": "#/$defs/Node"})
    schema["$defs"] = {"Node": fields(label=TEXT, pet=PET, children={"items": {"$ref": "#/$defs/Node"}})}

    def deep(node):
        for _ in range(6):
            node = {"children": [node]}
        return finding(schema, {"tree": node})

    name, value, start = deep({"lable": ""}), deep({"pet": {"kind": "dogs"}}), "book.tree" + ".children" * 6
    assert (name.status, name.name, name.suggestions[0]) == ("invented", f"{start}.lable", "label")
    assert (value.status, value.name, value.suggestions) == ("invented", f"{start}.pet.kind.dogs", ("dog", "cat"))


def test_a_misuse_says_what_the_limit_is():
    judge = judge_of(fields(n={"maximum": 9}, to=fields("port", code={"maxLength": 2})))
    assert [(each.name, each.explanation) for each in native(judge, {"n": 10, "to": {"code": "OBN"}}).findings] == [
        ("book.to.port", "to requires port"),
        ("book.n", "n: 10 is greater than the maximum of 9"),
        ("book.to.code", "to.code: 'OBN' is too long (maxLength is 2)"),
    ]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("book(2, pet={'kind': 'cat'})", REAL),
        ("book(0)", WRONG),
        ("book(n, pet={'kind': kind, 'lives': lives()}, tags=[a, b], code=f'{a}')", REAL),
        ("book(n, pet={'kind': kind, 'wings': w})", NO_NAME),
        ("book(n, pet={'kind': 'cat', 'lives': 10, 'coat': coat})", WRONG),
        ("book(n, pet={**base, 'lives': 1})", REAL),
        ("book(n, tags=('a', b, 'a'))", WRONG),
        ("book(**options)", UNCHECKED),
        ("book(seats=0, **options)", WRONG),
        ("book(pet=pet)", MISSING),
        ("book(1, seats=1)", WRONG),
        ('<tool_call>{"name": "book", "arguments": {"seats": 0}}</tool_call>', WRONG),
        ("<tool_call><function=book><parameter=seats>0</parameter></function></tool_call>", WRONG),
        ("<tool_call><function=book><parameter=seats>1</parameter></function></tool_call>", REAL),
    ],
)
def test_written_calls(answer, reason):
    tags = {"type": "array", "uniqueItems": True, "contains": {"const": "a"}}
    schema = fields("seats", seats=COUNT | {"minimum": 1}, pet=PET, tags=tags, code={"not": {"const": ""}})
    assert [each.reason for each in judge_of(schema).judge(answer).findings if each.api == "book"][:1] == [reason]


def test_no_reference_is_fetched(serve, tmp_path):
    asked = []
    server = serve(lambda *request: asked.append(request))
    (tmp_path / "count.json").write_text(json.dumps(COUNT))
    judge = judge_of(fields(a={"$ref": server.url}, b={"$ref": (tmp_path / "count.json").as_uri()}))
    judgement = judge.judge("book(a='', b='')", Task("", "", ("book(a='', b='')",)))
    assert (judgement.reason, judgement.findings[0].status, asked) == ("exact", "unchecked", [])


def test_a_schema_that_is_not_at_hand_has_any_positions():
    assert judge_of({"$ref": "other.json"}).judge("book('Oban', 2)").findings[0].status == "unchecked"


@pytest.mark.slow
def test_a_schema_that_doubles_at_each_step_ends():
    steps = {f"s{n}": {"allOf": [{"$ref": f"#/$defs/s{n + 1}"}] * 2} for n in range(40)} | {"s40": COUNT}
    assert finding(fields(x={"$ref": "#/$defs/s0"}) | {"$defs": steps}, {"x": 1}).status == "unchecked"


def test_a_catalog_without_schemas_is_checked_by_its_parameters():
    catalog = judge_of(fields(n=COUNT | {"maximum": 9})).catalog
    judge = Judge(replace(catalog, apis=(replace(catalog.apis[0], schema=None),)))
    assert [native(judge, each).reason for each in ({"n": 10}, {"n": ""}, {"m": 1})] == [REAL, WRONG, NO_NAME]


@pytest.mark.slow
def test_other_catalogs_do_not_load_jsonschema():
    command = [sys.executable, "-X", "importtime", "-m", "bench", "check", "--catalog", "starter", "os.getcwd()"]
    imports = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    assert "judge.check.tools" in imports
    assert "jsonschema" not in imports
    assert "regex" not in imports


def json_values(keys, *words):
    scalars = st.sampled_from([None, True, False, -1, 0, 2, 1.5, "", "a", *words])
    return st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3))


NAMES = st.sampled_from("ab")
KEYWORDS = st.sampled_from(
    [*Draft202012Validator.VALIDATORS, *"a $id $schema $defs then dependencies nullable".split()]
)


@pytest.mark.slow
@given(st.dictionaries(KEYWORDS, json_values(KEYWORDS, "#", "#/x", "object", "(")), json_values(NAMES))
def test_any_schema_gives_a_verdict(schema, value):
    assert finding(fields(x=schema), {"x": value}).api == finding(schema, {"a": value}).api == "book"


def around(inner):
    several = st.lists(inner, min_size=1, max_size=3)
    keywords = {
        **dict.fromkeys(("allOf", "anyOf", "oneOf", "prefixItems"), several),
        **dict.fromkeys(("not", "if", "then", "else", "items", "contains", "additionalProperties"), inner),
        **dict.fromkeys(("properties", "patternProperties", "dependentSchemas"), st.dictionaries(NAMES, inner)),
    }
    pairs = st.one_of([st.tuples(st.just(key), values) for key, values in keywords.items()])
    return st.lists(pairs, max_size=3).map(dict).map(lambda schema: {"additionalProperties": True} | schema)


LEAVES = [TEXT, COUNT, True, False, {"minimum": 1}, {"enum": ["a", 2]}, {"required": ["a"]}, {"uniqueItems": True}]


@pytest.mark.slow
@settings(max_examples=400)
@given(st.recursive(st.sampled_from(LEAVES), around, max_leaves=8), json_values(NAMES))
def test_it_agrees_with_jsonschema_but_for_undeclared_names(schema, value):
    found = finding(fields(x=schema), {"x": value})
    if Draft202012Validator(schema).is_valid(value):
        assert found.reason in (REAL, NO_NAME)
    else:
        assert found.status in ("misused", "invented")


@needs_shared
def test_real_calls_are_correct_where_they_are_valid():
    servers = json.loads((SHARED / "mcp/servers.json").read_text("utf-8"))
    judges = {name: Judge(read_tools(tools, Path(name))) for name, tools in servers.items()}
    calls = read_lines(SHARED / "mcp/calls.jsonl")
    verdicts = [native(judges[call["server"]], call["arguments"], call["name"]).verdict for call in calls]
    agreed = sum((verdict == "correct") == call["valid"] for verdict, call in zip(verdicts, calls, strict=True))
    assert agreed >= 0.99 * len(calls) > 250
