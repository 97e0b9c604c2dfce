"""Whatever a spec holds, it is read or refused, and whatever is read can be stored and judged against."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from apizoo import InputError, load_catalog, save_catalog
from bench import Judge, diff_catalogs
from support.data import write_json
from support.specs import body, ref, spec

KEYS = """type properties items required allOf oneOf anyOf not if then enum const discriminator propertyName mapping
    additionalProperties $ref pattern nullable readOnly name in schema content style explode examples a kind""".split()
WORDS = [*"object array string a kind query path body querystring label no A".split(), ref("A")["$ref"], "#"]
NODES = st.recursive(
    st.sampled_from([*WORDS, True, False, None, 1]) | st.builds(ref, st.sampled_from("AB")),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=15,
)
OBJECTS = st.dictionaries(st.sampled_from(KEYS), NODES, max_size=5)
ANSWERS = (
    'POST /p/1?a[kind]=a&a[b][]=1 {"kind": "A", "a": [{"kind": 1}]}',
    "requests.post('/p/.1/2', params={'a': 'x,1'}, data={'a[0][kind]': 'A', 'kind': kind})",
    "requests.post('/p/a', json=[None, {}])",
)


@pytest.mark.slow
@settings(suppress_health_check=[*HealthCheck])
@given(OBJECTS, OBJECTS, OBJECTS, st.sampled_from(["query", "path"]), NODES)
def test_any_spec(tmp_path, first, second, declared, place, schema):
    parameters = [{"name": "a", "in": place, "schema": ref("B")} | declared]
    document = spec({"/p/{a}": {"post": body(schema) | {"parameters": parameters}}}, A=first, B=second)
    try:
        catalog = load_catalog(write_json(tmp_path / "spec.json", document))
    except InputError as error:
        assert "neither true nor false" in str(error)
        return
    save_catalog(catalog, tmp_path / "stored")
    stored = load_catalog(tmp_path / "stored")
    assert diff_catalogs(catalog, stored)["changed"] == []
    assert [Judge(stored).judge(each) for each in ANSWERS] == [Judge(catalog).judge(each) for each in ANSWERS]
