import re

import pytest

from apizoo import InputError, Task, load_catalog
from bench import Judge
from support.data import FIXTURES, SHARED, needs_shared, write_json

COUNTS = {
    "petstore-3.0.yaml": 19,
    "discord-3.1.json": 242,
    "netlify-2.0.yaml": 174,
    "iceberg-3.1.yaml": 35,
    "adyen-legalentity.postman.json": 34,
    "github-mcp.tools.json": 114,
    "mcp-server-git.tools-list.json": 12,
}


def reasons(catalog, *answers):
    judge = Judge(catalog)
    return [judge.judge(answer).reason for answer in answers]


def spec_with(schema, **more):
    body = {"required": True, "content": {"application/json": {"schema": schema}}}
    return {"openapi": "3.1.0", "paths": {"/a": {"post": {"requestBody": body}}}, **more}


@pytest.mark.slow
@needs_shared
@pytest.mark.parametrize(("name", "count"), COUNTS.items())
def test_public_specs(name, count):
    catalog = load_catalog(SHARED / "specs" / name)
    judge = Judge(catalog)
    assert len(catalog.apis) == count
    for api in catalog.apis:
        task = Task("", "", (api.call,))
        assert (judge.judge(api.call).reason, judge.reference_api(task)) == ("exists", api.id)
        if api.method:
            made_up = [
                re.sub(r"'([,)])", r"/made/up/x'\1", api.call, count=1),
                re.sub(r"'([,)])", r"?made_up=1'\1", api.call, count=1),
            ]
            if "/files" in api.path:  # a file's path may hold any segments
                del made_up[0]
        else:
            made_up = [f"made_up_{api.call}", f"{api.id}(made_up=1)"]
        assert {judge.judge(answer, task).verdict for answer in made_up} == {"hallucinated"}, api.id


def test_cycles_all_of_and_one_of(tmp_path):
    schemas = {
        "Node": {
            "properties": {"next": {"$ref": "#/$defs/Node"}, "id": {"type": "integer", "readOnly": True}},
            "required": ["id"],
        },
        "Loop": {"allOf": [{"$ref": "#/$defs/Loop"}]},
    }
    kinds = [
        {"properties": {"kind": {"const": k}, k: {"type": "string"}}, "required": ["kind", k]} for k in ("cat", "dog")
    ]
    schema = {"allOf": [{"$ref": "#/$defs/Node"}, {"$ref": "#/$defs/Loop"}], "oneOf": kinds}
    catalog = load_catalog(write_json(tmp_path / "a.json", spec_with(schema, **{"$defs": schemas})))
    assert reasons(
        catalog,
        'POST /a {"kind": "dog", "dog": "x", "next": {"next": {"next": {"next": {}}}}}',
        'POST /a {"dog": "x"}',
        'POST /a {"kind": "eel"}',
        'POST /a {"kind": "cat", "next": {"last": 1}}',
    ) == ["exists", "missing_argument", "unknown_value", "unknown_argument"]


def test_references_stay_in_the_specs_folder(tmp_path, serve):
    (folder := tmp_path / "spec/parts").mkdir(parents=True)
    fields = {"properties": {"size": {"type": "integer"}}}
    write_json(folder / "body.json", {"Body": {"$ref": "more.json#/More"}})
    write_json(folder / "more.json", {"More": fields})
    (folder / "link.json").symlink_to(write_json(tmp_path / "outside.json", fields))
    server = serve(lambda path: "")

    def read(reference):
        catalog = load_catalog(write_json(tmp_path / "spec/a.json", spec_with({"$ref": reference})))
        return reasons(catalog, 'POST /a {"colour": 1}')[0], [note.action for note in catalog.notes]

    assert read("parts/body.json#/Body") == ("unknown_argument", [])
    for reference in ("../outside.json", str(tmp_path / "outside.json"), "parts/link.json", f"{server.url}/a.json"):
        assert read(reference) == ("exists", ["skipped"])
    assert server.requests == []


def test_a_discriminator_in_another_file_refers_from_there(tmp_path):
    (folder := tmp_path / "parts").mkdir()
    choice = {"propertyName": "kind", "mapping": {"cat": "pets.json#/Cat"}}
    write_json(folder / "body.json", {"oneOf": [{"$ref": "pets.json#/Cat"}], "discriminator": choice})
    write_json(folder / "pets.json", {"Cat": {"properties": {"lives": {}}}})
    catalog = load_catalog(write_json(tmp_path / "a.json", spec_with({"$ref": "parts/body.json"})))
    answers = 'POST /a {"kind": "cat", "lives": 9}', 'POST /a {"kind": "cat", "wings": 2}'
    assert (reasons(catalog, *answers), catalog.notes) == (["exists", "unknown_argument"], ())


def test_swagger_in_yaml_keeps_words_and_dates_as_text(tmp_path):
    (path := tmp_path / "spec.txt").write_text(
        "swagger: '2.0'\nhost: lamp.example\nbasePath: /v1\npaths:\n  /lamps/{id}.json:\n    put:\n      parameters:\n"
        "        - {name: state, in: formData, type: string, enum: [on, off, 2024-01-01]}\n"
        "        - {name: id, in: query, type: array, items: {type: integer}}\n"
    )
    assert reasons(
        load_catalog(path),
        "curl -X PUT 'https://lamp.example/v1/lamps/7.json?id=1,2' -d state=on",
        "PUT /lamps/7.json\n\nstate=2024-01-01",
        "curl -X PUT https://lamp.example/v1/lamps/7.json -F state=dim",
        "PUT /lamps/7.xml",
    ) == ["exists", "exists", "unknown_value", "unknown_function"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "a.yaml",
            "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12)),
            "aliases expand",
        ),
        ("a.yaml", "a: &a [*a]", "aliases expand"),
        ("a.yaml", "a: " + "[" * 5000, "nest"),
        ("a.yaml", "a: !!python/object/apply:os.getcwd []", "line 1: not valid YAML"),
        ("a.json", '{"openapi": "3.0.0",\n"paths": {"/a": ', "line 2: not valid JSON"),
        ("a.json", "[" * 100_000, "nests too deeply"),
        ("a.json", '{"openapi": "3.0.0", "paths": {}}', "no API"),
        ("a.json", '{"hello": 1}', "not a catalog"),
        ("a.txt", "Dear reader", "no header row"),
        ("a.xlsx", "PK\x03\x04 broken", "not a readable Excel"),
    ],
    ids=range(10),
)
def test_refusals(tmp_path, name, text, message):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        load_catalog(path)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.json").open("wb") as stream:
        stream.truncate(2**30)
    with pytest.raises(InputError, match="the limit is"):
        load_catalog(path)


def test_postman_examples_of_one_request_are_one_api(tmp_path):
    def item(raw):
        return {
            "name": "Make",
            "request": {
                "method": "POST",
                "url": "{{host}}/teams/:team/users?notify=1",
                "body": {"mode": "raw", "raw": raw},
            },
        }

    folder = {
        "name": "Users",
        "item": [item('{"name": "a"}'), item('{"age": {{age}}}'), {"name": "No URL", "request": {}}],
    }
    collection = {
        "info": {"name": "HR"},
        "item": [folder],
        "variable": [{"key": "host", "value": "https://hr.example/v1"}],
    }
    catalog = load_catalog(write_json(tmp_path / "hr.json", collection))
    assert [api.id for api in catalog.apis] == ["POST /teams/{team}/users"]
    assert [note.action for note in catalog.notes] == ["merged", "skipped"]
    answers = (
        'POST https://hr.example/v1/teams/4/users?notify=0 {"name": "b", "age": 3}',
        'POST /teams/4/users {"pay": 1}',
    )
    assert reasons(catalog, *answers) == ["exists", "unknown_argument"]


def test_a_users_own_hub():
    catalog = load_catalog(FIXTURES / "hub.jsonl")
    assert [api.id for api in catalog.apis] == ["acme:ear-small", "acme:ear-large", "labs:eye"]
    answers = (
        "zoo.fetch(model='ear-large', team='acme')",
        "zoo.fetch('acme', 'eye')",
        "zoo.fetch('labs', 'eye')\nzoo.warm()",
    )
    assert reasons(catalog, *answers) == ["exists", "unknown_resource", "unknown_function"]


def test_loosely_written_apizoo_rows(tmp_path):
    (path := tmp_path / "zoo.json").write_text(
        '[{"api_call": "shop.carts().get(cartId: str).execute()", "Questions": ["What is in my cart?",],}\n'
        '{"api_call": "await shop.orders.list({after={cursor}, limit: <n>});", "functionality": "Lists\n},\n'
        '[{"api_call": "shop.{method}()"}, {"api_call": "GET /stock/{sku}?full=true"}]'
    )
    catalog = load_catalog(path)
    assert {api.id: [each.name for each in api.parameters][:2] for api in catalog.apis} == {
        "shop.carts().get": ["cartId", "body"],
        "shop.orders.list": ["after", "limit"],
        "GET /stock/{sku}": ["sku", "full"],
    }
    assert [task.question for task in catalog.tasks] == ["What is in my cart?"]
    assert [note.row for note in catalog.notes if note.action == "skipped"] == ["3"]
