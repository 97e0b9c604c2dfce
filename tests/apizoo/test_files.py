import subprocess
import sys
import tracemalloc

import pytest

from apizoo.io.files import open_text, read_text, replacing, write_text
from support.data import ROOT

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
@pytest.mark.parametrize("text", ["id,question\n1,Café?\n", '{"text": "Größe “5 €”"}', "a +AGE- b, and plain"])
def test_text_is_read_in_each_encoding(tmp_path, text, encoding):
    (path := tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_so_is_an_answer_on_standard_input(cli, encoding):
    outcome = cli(
        "check", "-", "--accept", "os.makedirs('café')", "--json", stdin="os.makedirs('café')".encode(encoding)
    )
    assert outcome.json["verdict"] == "correct"


@pytest.mark.parametrize("text", ["\x1b[31mrot\x1b[0m é", "%PDF-1 é", "# coding: cp1252\né", "→ ✓ ★", "é", "北京"])
def test_valid_utf8_is_never_taken_for_anything_else(tmp_path, text):
    (path := tmp_path / "file").write_bytes(text.encode())
    assert read_text(path) == text


def test_the_first_accent_may_come_late(tmp_path):
    (path := tmp_path / "file").write_bytes(b"plain text\n" * 500_000 + "café".encode("cp1252"))
    assert read_text(path).endswith("\ncafé")


@pytest.mark.slow
def test_a_large_file_is_streamed(tmp_path):
    with (path := tmp_path / "file").open("wb") as stream:
        stream.writelines([b"plain text" * 1000 + b"\n"] * 12_000 + ["café".encode()])
    tracemalloc.start()
    with open_text(path) as stream:
        unusual = [line for line in stream if not line.isascii()]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert unusual == ["café"]
    assert peak < 0.75 * path.stat().st_size


def test_the_next_write_clears_what_a_kill_left(tmp_path):
    program = (
        "import os, pathlib, sys; from apizoo.io.files import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])): os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path / "killed"], cwd=ROOT)
    assert len([*tmp_path.glob(".*.part")]) == 1
    (tmp_path / ".my-own.part").touch()
    write_text(tmp_path / "next", "text")
    assert sorted(path.name for path in tmp_path.iterdir()) == [".my-own.part", "next"]


def test_a_write_leaves_another_that_is_under_way(tmp_path):
    with replacing(tmp_path / "slow") as stream:
        write_text(tmp_path / "quick", "quick")
        stream.write(b"slow")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"slow": "slow", "quick": "quick"}
