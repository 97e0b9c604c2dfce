"""Request bodies against their whole schema. The verdicts are model-written."""

import json

import pytest

from support.specs import (
    COUNT,
    MISSING,
    NO_NAME,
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
    spec,
)

CLOSED = {"additionalProperties": False}
TAGGED = {"discriminator": {"propertyName": "kind"}}
SCHEMAS = {
    "Boat": fields(id=COUNT | {"readOnly": True}, name=TEXT) | CLOSED,
    "Animal": fields("kind", kind=TEXT) | TAGGED,
    "Cat": {"allOf": [ref("Animal"), fields(lives=COUNT)]},
    "Kitten": {"allOf": [ref("Cat"), fields(weeks=COUNT)]},
    "Dog": {"allOf": [ref("Animal"), fields("breed", breed=TEXT)]},
    "Shape": fields("kind", kind=TEXT)
    | {
        "oneOf": [ref("Disc"), ref("Box")],
        "discriminator": {"propertyName": "kind", "mapping": {"round": ref("Disc")["$ref"], "square": "Box"}},
    },
    "Disc": {"allOf": [ref("Shape"), fields(radius=COUNT)]},
    "Box": {"allOf": [ref("Shape"), fields(side=COUNT, inside=array(ref("Shape")))]},
    "Card": fields(kind={"const": "by_card"}, number=TEXT),
    "Cash": fields(kind={"enum": ["in_cash"]}, coins=COUNT),
    "Voucher": fields(kind={"const": "in_cash"}, code=TEXT),
    "Payment": {"oneOf": [ref("Card"), ref("Cash")]} | TAGGED,
}
NESTED = {"oneOf": [ref("Voucher"), ref("Payment")]} | TAGGED
PAYMENT = {"oneOf": [ref("Card"), ref("Cash")]} | TAGGED
POSTAL = fields(country=TEXT) | {"if": fields("country", country={"const": "US"}), "then": fields("zip", zip=TEXT)}
EITHER = fields(a=TEXT, b=TEXT) | {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}


def taking(schema, **more):
    return spec({"/a": {"post": body(schema, **more) | {"operationId": "make"}}}, **SCHEMAS)


CASES = [
    (NESTED, {"kind": "by_card", "number": "1"}, REAL),
    (NESTED, {"kind": "in_cash", "coins": 1}, REAL),
    (NESTED, {"kind": "in_cash", "code": "a"}, REAL),
    (NESTED, {"kind": "by_card", "code": "a"}, NO_NAME),
    (NESTED, {"kind": "Payment"}, NO_VALUE),
    ({"allOf": [ref("Boat"), {"required": ["name"]}]}, {}, MISSING),
    ({"allOf": [ref("Boat"), {"required": ["id", "name"]}]}, {"name": "a"}, REAL),
    (fields(a={"allOf": [ref("Boat")], "required": ["id", "name"]}), {"a": {"name": "a"}}, REAL),
    (fields("a", "b", a=TEXT), {"a": "", "b": 1}, REAL),
    (fields("a", "b", a=TEXT), {"a": ""}, MISSING),
    ({"allOf": [ref("Boat"), fields(hull=TEXT) | CLOSED]}, {"name": "a", "hull": "b"}, REAL),
    ({"allOf": [ref("Boat"), fields(hull=TEXT) | CLOSED]}, {"mast": 1}, NO_NAME),
    ({"allOf": [fields(owner=ref("Boat")), fields(owner=TEXT)]}, {"owner": "17"}, REAL),
    ({"allOf": [fields(owner=ref("Boat")), fields(owner=TEXT)]}, {"owner": 17}, WRONG),
    (POSTAL, {"country": "US", "zip": "1"}, REAL),
    (POSTAL, {"country": "US"}, MISSING),
    (POSTAL, {"country": "US", "zip": 1}, WRONG),
    (POSTAL, {"country": "FR", "code": 1}, NO_NAME),
    (EITHER, {"a": ""}, REAL),
    (EITHER, {"a": "", "b": ""}, WRONG),
    ({"oneOf": [fields(a=TEXT), fields(a=TEXT, b=TEXT)]}, {"a": ""}, REAL),
    (ref("Animal"), {"kind": "Cat", "lives": 9}, REAL),
    (ref("Animal"), {"kind": "Kitten", "lives": 9, "weeks": 3}, REAL),
    (ref("Animal"), {"kind": "Animal"}, REAL),
    (ref("Animal"), {"kind": "Cat", "lives": "nine"}, WRONG),
    (ref("Animal"), {"kind": "Cat", "breed": "Manx"}, NO_NAME),
    (ref("Animal"), {"kind": "Dog"}, MISSING),
    (ref("Animal"), {"kind": "Dragon"}, NO_VALUE),
    (ref("Cat"), {"kind": "Cat", "lives": 9}, REAL),
    (ref("Cat"), {"kind": "Cat", "breed": "Manx"}, NO_NAME),
    (ref("Shape"), {"kind": "square", "inside": [{"kind": "round", "radius": 1}]}, REAL),
    (ref("Shape"), {"kind": "square", "inside": [{"kind": "round", "side": 1}]}, NO_NAME),
    (ref("Shape"), {"kind": "oval"}, NO_VALUE),
    (PAYMENT, {"kind": "in_cash", "coins": 2}, REAL),
    (PAYMENT, {"kind": "by_card", "coins": 2}, NO_NAME),
    (fields(a=fields(b=fields(c=fields(d=fields(e=TEXT))))), {"a": {"b": {"c": {"d": {"f": 1}}}}}, NO_NAME),
    (fields(a=TEXT | {"maxLength": 2}), {"a": "abc"}, WRONG),
    (fields(a=TEXT | {"pattern": "^[0-9]+$"}), {"a": "USER_ID"}, REAL),
    (fields(a={"enum": ["RAW"]}), {"a": "USER_TYPED"}, NO_VALUE),
    (fields(a=ref("Boat") | {"nullable": True}), {"a": None}, REAL),
    (fields(p={"prefixItems": [TEXT], "items": COUNT}), {"p": ["a", 1]}, REAL),
    (fields(a=ref("Gone")), {"a": {"b": 1}}, UNCHECKED),
]


@pytest.mark.parametrize(("schema", "sent", "reason"), CASES)
def test_a_body(schema, sent, reason):
    assert found(taking(schema), f"requests.post('/a', json={sent!r})") == reason


@pytest.mark.parametrize(("schema", "sent", "reason"), CASES)
def test_an_operation_called_as_a_tool(schema, sent, reason):
    call = {"function": {"name": "make", "arguments": json.dumps(sent)}}
    assert judge_of(taking(schema)).judge("", None, [call]).findings[0].reason == reason


@pytest.mark.parametrize(
    ("schema", "sent", "reason"),
    [
        (ref("Boat"), "json=json.dumps({'name': 'a'})", WRONG),
        (ref("Boat"), "json=[{'name': 'a'}]", WRONG),
        (ref("Boat"), "json=boat", UNCHECKED),
        (array(ref("Boat")), "json=[{'mast': 1}]", NO_NAME),
        (array(ref("Boat")), "json={'name': 'a'}", WRONG),
        (fields(a=TEXT) | {"unevaluatedProperties": True}, "json={'b': 1}", UNCHECKED),
        (fields(a=TEXT) | {"additionalProperties": COUNT}, "json={'b': 'x'}", WRONG),
        (ref("Animal"), "json={'kind': kind, 'lives': 9}", REAL),
        (ref("Animal"), "json={'kind': kind, 'wings': 2}", NO_NAME),
        (TEXT | {"format": "binary"}, "files={'file': stream}", REAL),
    ],
)
def test_a_body_written_as_code(schema, sent, reason):
    assert found(taking(schema), f"requests.post('/a', {sent})") == reason


def test_an_optional_body_has_required_fields_once_it_is_sent():
    document = taking(fields("a", a=TEXT, b=TEXT), required=False)
    assert [found(document, answer) for answer in ("POST /a", 'POST /a {"b": ""}')] == [REAL, MISSING]


def test_a_field_of_the_query_is_misplaced_in_the_body():
    document = spec({"/a": {"post": body(ref("Boat")) | {"parameters": [parameter("dry", TEXT)]}}}, **SCHEMAS)
    assert found(document, 'POST /a {"dry": "1"}') == WRONG


def test_a_long_chain_of_schemas_is_checked():
    chain = {f"S{n}": fields(next=ref(f"S{n + 1}")) for n in range(2000)} | {"S2000": TEXT}
    document = spec({"/a": {"post": body(ref("S0"))}}, **chain)
    assert found(document, 'POST /a {"next": {"next": {"next": {"next": {"last": 1}}}}}') == NO_NAME
