import pytest

from support.scanning import invented, scanned, text_at

START = "Call os.in_prose() or `os.inline()`.\n\n```python\nimport os as system\n```\n\n"


@pytest.mark.parametrize(
    "block",
    [
        "```python\nsystem.a()\n```\n",
        "```py title='é.py'\nx = 'é'; system.a()",
        "~~~ Python\nx = '''\n```\n'''\nsystem.a()\n~~~\n",
        "```{python}\n!pip install x\nsystem.a()\n```\n",
        "```{code-cell} ipython3\nsystem.a()\n```\n",
        "```\nsystem.a()\n```\n",
        "1. Then:\n\n   ```python\n   if x:\n\n       system.a()\n   ```\n",
        "- Then:\n\n\t```python\n\tif x:\n\t\tsystem.a()\n\t```\n",
        "> ```python\n> x = 1\n>\n> system.a()\n> ```\n",
        "!!! note\n    ```python\n    x = 1\n\n    system.a()\n    ```\n",
        '=== "Tab"\n\n    ```python\n    system.a()\n    ```\n',
        "<details>\n```python\nx = 1\n\nsystem.a()\n```\n</details>\n",
        "Indented:\n\n    x = 1\n    system.a()\n",
        "```pycon\n>>> x\nsystem.output(\n... more\n>>> for x in y:\n...     system.a()\n...\n1\n```\n",
        "```console\n>>> system.a()\n```\n",
        "Indented:\n\n    >>> system.a()\n    <thing at 0x1>\n",
        "```ipython\nIn [1]: if x:\n   ...:     system.a()\nOut[1]: system.output()\n```\n",
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_blocks_share_a_scope_and_keep_their_places(block, ending):
    result = scanned({"a.md": (START + block).replace("\n", ending)})
    [finding] = [each for each in result["findings"] if each["status"] == "invented"]
    assert text_at(START + block, finding) == "a()"
    assert "syntax_error" not in result["unchecked_reasons"]


def test_other_languages_are_counted_and_data_is_not():
    blocks = ["```js\nsystem.a()\n```", "```sh\nls\n```", "```\nrun it (now) please\n```", "```json\n{}\n```"]
    result = scanned({"a.md": START + "\n".join(blocks)})
    assert (invented(result), result["unchecked_reasons"]) == ([], {"unread_language": 3})


def test_a_fence_that_is_shown_in_another_is_text():
    assert invented(scanned({"a.md": START + "````md\n```python\nsystem.a()\n```\n````\n"})) == []


def test_an_example_with_a_gap_is_named_and_the_rest_is_checked():
    result = scanned({"a.md": START + "```python\nkey = <your key>\nsystem.a()\nsystem.b()  # bench: ignore\n```\n"})
    assert [each["line"] for each in result["findings"] if each["reason"] == "syntax_error"] == [8]
    assert (invented(result, "name", "line"), result["complete"]) == ([("os.a", 9)], True)


def test_a_shell_request_is_held_against_an_http_catalog():
    spec = "openapi: 3.0.0\nservers: [{url: 'https://a.example'}]\npaths: {/pets: {get: {}}}\n"
    page = "```sh\ncurl https://a.example/pets\ncurl https://a.example/unicorns\n```\n"
    assert invented(scanned({"a.md": page, "spec.yaml": spec}, catalog="spec.yaml"), "line") == [3]


def test_the_lines_of_a_broken_statement_are_not_taken_for_statements():
    code = "import json\njson, b = load(\n    system=json,\n    <more>\n)\njson.a()\nsystem.loads('')\n"
    assert invented(scanned({"a.md": f"{START}```python\n{code}```\n"})) == ["os.loads"]


def test_dots_stand_for_any_arguments():
    result = scanned({"a.md": START + "```python\nsystem.getcwd(...)\nsystem.rename(...)\nsystem.a(...)\n```\n"})
    assert (invented(result), result["counts"]["misused"]) == (["os.a"], 0)
