"""Source files against an HTTP API."""

from pathlib import Path

import pytest

from bench import scan
from support.data import ROOT

LIBRARY = str(ROOT / "docs/example/library.yaml")
BASE = "https://library.example/api/v2"


def faults(**files):
    for name, text in files.items():
        Path(".".join(name.split("_"))).write_text(text, "utf-8", newline="")
    found = [each for each in scan(".", catalog=LIBRARY)["findings"] if each["status"] in ("invented", "misused")]
    return [(Path(each["file"]).name, each["line"], each["column"], each["name"]) for each in found]


@pytest.mark.parametrize("suffix", ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts"])
def test_each_kind_of_file(suffix):
    text = f"\ufeff#!/usr/bin/env node\r\nconst é = '😀'; fetch('{BASE}/authors');\r\n"
    assert faults(**{f"a_{suffix}": text}) == [(f"a.{suffix}", 2, 53, "GET /authors")]


def test_markdown_and_components():
    markdown = f"```js\nconst base = '{BASE}';\n```\n\n```ts\nawait fetch(`${{base}}/authors`);\n```\n"
    component = f"<template><p>It's (new)</p></template>\n<script setup>\nfetch('{BASE}/shelves')\n</script>\n"
    assert faults(a_md=markdown, b_vue=component) == [("a.md", 6, 21, "GET /authors"), ("b.vue", 3, 38, "GET /shelves")]


def test_a_function_that_is_called_twice_is_reported_once():
    text = f"import requests\ndef authors():\n    return requests.get('{BASE}/authors')\nauthors()\nauthors()\n"
    assert faults(a_py=text) == [("a.py", 3, 56, "GET /authors")]


def test_a_comment_silences_a_line():
    text = f"fetch('{BASE}/authors', {{ // bench: ignore\n  headers,\n}});\nfetch('{BASE}/shelves');\n"
    assert faults(a_js=text) == [("a.js", 4, 38, "GET /shelves")]


def test_a_url_with_no_host_must_look_like_the_apis():
    other = "fetch('/api/login'); fetch(`${process.env.BILLING}/invoices`);"
    ours = "fetch(`${process.env.API}/books/newest`);\nfetch(`${process.env.API}/authors`);"
    found = faults(a_js=other, b_js=ours, c_js="fetch(`${base}/books/1/reviews`)")
    assert found == [("b.js", 2, 26, "GET /authors"), ("c.js", 1, 15, "GET /books/1/reviews")]


def test_generated_files_are_passed_over():
    wrong = f"fetch('{BASE}/authors')"
    assert faults(a_min_js=wrong, a_d_ts=wrong, a_js="") == []


def test_code_that_does_not_parse_is_counted_and_hides_no_neighbour():
    assert faults(a_js=f"fetch('{BASE}/books' 1);\nfetch('{BASE}/authors');") == [("a.js", 2, 38, "GET /authors")]
    assert scan(".", catalog=LIBRARY)["unchecked_reasons"] == {"syntax_error": 1}


def test_without_an_http_catalog_javascript_is_not_read():
    Path("a.js").write_text("os.make_dirs('a')")
    for path in (".", "a.js"):
        assert scan(path, catalog="starter")["other_languages"] == {".js": 1}
