"""Small OpenAPI specs, written in a test."""

from pathlib import Path

from apizoo import Task
from apizoo.formats.openapi import read_openapi
from bench import Judge

TEXT, COUNT = {"type": "string"}, {"type": "integer"}
REAL, UNCHECKED, WRONG, MISSING = "exists", "open_arguments", "wrong_argument", "missing_argument"
NO_NAME, NO_VALUE, NO_PATH = "unknown_argument", "unknown_value", "unknown_function"


def fields(*required, **properties):
    return {"type": "object", "properties": properties, "required": [*required]}


def array(items):
    return {"type": "array", "items": items}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def parameter(name, schema, place="query", **more):
    return {"name": name, "in": place, "schema": schema, **more}


def body(schema, media="application/json", *, required=True):
    return {"requestBody": {"required": required, "content": {media: {"schema": schema}}}}


def spec(paths, **schemas):
    return {"openapi": "3.2.0", "paths": paths, "components": {"schemas": schemas}}


def judge_of(document):
    return Judge(read_openapi(document, Path("spec.json")))


def found(document, answer):
    """The reason of the request's own finding, which tells `unchecked` from `real`."""
    return judge_of(document).judge(answer).findings[0].reason


def served(document, answer, accept):
    return judge_of(document).judge(answer, Task("", "", (accept,))).reason
