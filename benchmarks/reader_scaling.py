"""How the time to read an answer grows with its length: `python -m benchmarks.reader_scaling`.

Each shape is written at a quarter of the longest answer that is read, and at the whole. Linear time gives a ratio of 4.
"""

import time
from collections.abc import Callable
from contextlib import suppress

from apizoo.reading.answer import Answer
from apizoo.reading.limits import MAX_ANSWER_CHARACTERS, TooComplexError
from apizoo.reading.parts import read

_URL = "https://a.example/v1"
_HELPER = f"const api = (path, body) => fetch('{_URL}' + path, {{method: 'POST', body: JSON.stringify(body)}});\n"
_PYTHON = f"import requests\ndef f0(path):\n    requests.get('{_URL}' + path)\n"

# A label, what comes first, and the line of each number.
SHAPES: dict[str, tuple[str, str, Callable[[int], str]]] = {
    "requests": ("js", "", lambda n: f"await fetch(`{_URL}/books/${{id}}?page={n}`, {{method: 'GET'}});\n"),
    "calls to a helper": ("js", _HELPER, lambda n: f"api('/books/{n}', {{a: [{n}]}});\n"),
    "typed functions": ("ts", _HELPER, lambda n: f"function f{n}(a?: A<B>) {{ if (a) api('/b', {{a}}); }}\n"),
    "helpers that double": ("js", "const f0 = fetch;\n", lambda n: f"function f{n + 1}(u) {{ f{n}(u); f{n}(u); }}\n"),
    "an object that doubles": ("js", _HELPER + "let a = {};\n", lambda n: "a = {a, b: a}; api('/a', a);\n"),
    "an object that grows": ("js", _HELPER + "let a = {};\n", lambda n: f"a = {{...a, k{n}: 1}}; api('/a', a);\n"),
    "a URL that branches": ("js", f"let u = '{_URL}';\n", lambda n: f"if (a{n}) u += '/{n}'; fetch(u);\n"),
    "one long sum": ("js", "fetch(''", lambda n: f" + a{n}"),
    "else if": ("js", "if (a) b();\n", lambda n: f"else if (a{n}) fetch('{_URL}/{n}');\n"),
    "a chain of calls": ("js", "fetch(url)", lambda n: ".then(f)"),
    "broken lines": ("js", "", lambda n: f"fetch('{_URL}/{'a' * 80}' {n} b);\n"),
    "one broken line": ("js", "", lambda n: "a b, "),
    "unclosed strings": ("js", "", lambda n: "f('a`/"),
    "open markup": ("jsx", "", lambda n: "<a>"),
    "comparisons or types": ("ts", "", lambda n: "a<b,"),
    "sentences": ("js", "", lambda n: "Then call fetch with the token, and read what it gives back to you as JSON. "),
    "no label": ("", "", lambda n: f"const a{n} = await fetch('{_URL}/{n}');\n"),
    "Python helpers that double": ("python", _PYTHON, lambda n: f"def f{n + 1}(u):\n    f{n}(u); f{n}(u)\n"),
    "curl": ("bash", "", lambda n: f'A="$A{n}"; curl "{_URL}/$A" -d "$(cat {n})"\n'),
    "shell functions that double": (
        "bash",
        f'f0() {{ curl "{_URL}/$1"; }}\n',
        lambda n: f'f{n + 1}() {{ f{n} "$1"; f{n} "$@"; }}\nf{n} a\n',
    ),
    "unclosed shell functions": ("bash", "curl a\n", lambda n: f"f{n}() {{\n"),
    "curl with unclosed quotes": ("bash", "", lambda n: 'curl $( "\\"\n'),
}


def written(shape: str, characters: int) -> str:
    label, start, line = SHAPES[shape]
    lines = [f"```{label}\n{start}"]
    size = len(lines[0])
    while size < characters - 200:
        lines.append(line(len(lines) - 1))
        size += len(lines[-1])
    return "".join(lines) + "\n```"


def seconds(text: str) -> float:
    start = time.process_time()
    with suppress(TooComplexError):
        read(Answer.of(text))
    return time.process_time() - start


def main() -> None:
    seconds(written("typed functions", 500))  # imports
    print(f"| shape | {MAX_ANSWER_CHARACTERS // 4:,} characters, CPU s | {MAX_ANSWER_CHARACTERS:,} | ratio |")
    print("| --- | --: | --: | --: |")
    for shape in SHAPES:
        short, long = (seconds(written(shape, MAX_ANSWER_CHARACTERS // part)) for part in (4, 1))
        print(f"| {shape} | {short:.2f} | {long:.2f} | {long / short:.1f} |", flush=True)


if __name__ == "__main__":
    main()
