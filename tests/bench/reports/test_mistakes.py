from pathlib import Path

import pytest

import bench
from support.data import read_csv, write_json
from support.reports import score_answers

TRIM, NIGHT, LOGIN = "audio.trim('a.wav', 5)", "audio_trim('night')", "log.event('login')"


def mistakes(answers, *columns, **options):
    score_answers(answers, "out", **options)
    bench.report("out", "report")
    return [tuple(row[name] for name in columns) for row in read_csv("report/mistakes.csv")]


def test_an_invented_argument_stands_with_its_api_and_an_answer_counts_once():
    answers = [(None, "audio_trim('a', speed=2)\naudio_trim('b', speed=3)"), (NIGHT, "audio.trim('a', 5, speed=2)")]
    assert mistakes(answers, "api", "name", "reason", "count") == [
        ("audio_trim", "audio.trim.speed", "unknown_argument", "1"),
        ("audio_trim", "audio_trim.speed", "unknown_argument", "1"),
    ]


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("import tensorflow as tf\ntf.keras.Sequential()", [("tensorflow.keras.Sequential", "2", "tensorflow")]),
        ("tensorflow.keras.Sequential()", [("tensorflow.keras.Sequential", "2", "tensorflow")]),
        ("tf.keras.Sequential()", [("tf.keras.Sequential", "2", "")]),
    ],
)
def test_a_customary_alias_is_its_library_where_some_answer_uses_that(other, expected):
    assert mistakes([(LOGIN, "tf.keras.Sequential()"), (LOGIN, other)], "name", "count", "library") == expected


def test_a_variable_is_no_library():
    answers = [
        (LOGIN, "model.predict()"),
        (LOGIN, "from sound import mix\nmix()"),
        (TRIM, "I cannot import model now."),
    ]
    assert mistakes(answers, "name", "library") == [("", "audio"), ("model.predict", ""), ("sound.mix", "sound")]


@pytest.mark.parametrize(
    ("wanted", "answer", "taken_for"),
    [
        (TRIM, NIGHT, "audio_trim"),
        (f"[{TRIM}, {LOGIN}]", f"[{NIGHT}, {LOGIN}]", "audio_trim"),
        (f"[{TRIM}, audio.trim('b.wav', 5)]", TRIM, ""),
        (f"[{TRIM}, {LOGIN}]", LOGIN, ""),
        (f"[{TRIM}, {LOGIN}]", f"[{NIGHT}, {TRIM}]", ""),
    ],
)
def test_an_api_is_taken_for_the_reference_only_where_it_stands_in_its_place(wanted, answer, taken_for):
    assert mistakes([(wanted, answer)], "api", "name", "reason") == [("audio.trim", taken_for, "wrong_api")]


def test_a_call_outside_the_catalog_is_named():
    answers = [("os.makedirs('a')", "import os, sh\nsh.mkdir('a')")]
    assert mistakes(answers, "name", "reason", "library", catalog="starter") == [("sh.mkdir", "off_catalog", "os")]


def test_stale_stands_beside_invented():
    older = write_json(Path("older.json"), [{"name": "log.note", "parameters": {"type": "object", "properties": {}}}])
    answers = [(LOGIN, "log.note()"), (LOGIN, "log.write()")]
    assert mistakes(answers, "name", "count", "stale", older=older) == [("log.note", "1", "1"), ("log.write", "1", "0")]


def test_the_header_stands_alone_where_nothing_is_wrong():
    assert mistakes([(LOGIN, LOGIN)]) == []
    assert Path("report/mistakes.csv").read_text().startswith("catalog,model,api,name,reason,count")
