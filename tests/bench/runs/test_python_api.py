"""Loaded catalogs in, data frames out."""

import runpy
from dataclasses import replace
from pathlib import Path

import pytest

import bench
from support.data import FIXTURES, ROOT, read_csv, write_lines
from support.running import SAID, as_scripted

TOOLS, TASKS = FIXTURES / "tools.json", FIXTURES / "tasks.jsonl"
VERDICTS = ["correct", "correct", "inaccurate", "hallucinated"]


@pytest.fixture
def catalog():
    return bench.load_catalog(TOOLS, TASKS)


@pytest.fixture
def answers():
    return write_lines(Path("a.jsonl"), [{"id": n, "response": text} for n, text in enumerate(SAID.values(), 1)])


def verdicts(results):
    return [*results.samples_frame()["verdict"]]


def test_a_loaded_catalog_gives_what_its_file_gives(catalog, answers, serve):
    assert bench.retrieve(catalog, "bm25") == bench.retrieve(TOOLS, "bm25", tasks=TASKS)
    assert bench.load_catalog(bench.load_catalog(TOOLS), TASKS) == catalog
    assert bench.add_catalog(catalog, "mine").digest == bench.load_catalog("mine").digest == catalog.digest
    assert verdicts(bench.score(catalog, answers, older=catalog, out="scored")) == VERDICTS
    url = serve(as_scripted).url
    for catalogs in (catalog, [catalog, catalog]):
        settings = bench.RunSettings(catalogs=catalogs, older=catalog, models="m", retrievers="bm25", base_urls=url)
        assert verdicts(bench.run(settings, "run")) == VERDICTS
    turn = {"role": "assistant", "content": "audio.cut('a.wav')"}
    log = write_lines(Path("log.jsonl"), [{"messages": [{"role": "user", "content": "Cut it"}, turn]}])
    assert verdicts(bench.score(catalog, logs=[log], older=catalog)) == ["hallucinated"]


def test_a_catalog_that_was_loaded_must_be_given_again_to_rejudge(catalog, answers):
    bench.score(catalog, answers, out="out")
    with pytest.raises(bench.InputError, match="names no catalog"):
        bench.rejudge("out")
    first, *rest = catalog.tasks
    changed = replace(catalog, tasks=(replace(first, accept=("audio.trim('b.wav', 1)",)), *rest))
    assert verdicts(bench.rejudge("out", catalog=changed, older=catalog)) == ["inaccurate", *VERDICTS[1:]]


def test_frames_hold_the_answers_of_these_results_alone(catalog, answers):
    other, silent = (write_lines(Path(name), [{"id": 1, "response": "No."}]) for name in ("old.jsonl", "b.jsonl"))
    bench.score(catalog, [answers, other], out="out")
    results = bench.score(catalog, [answers, silent], out="out")
    board = results.leaderboard_frame()
    assert [*board.columns] == [*read_csv("out/leaderboard.csv")[0]]
    assert board.set_index("model")["accuracy"].to_dict() == {"a": 0.5, "b": 0.0}
    assert results.samples_frame().groupby("model").size().to_dict() == {"a": 4, "b": 1}
    invented = results.findings_frame().query("status == 'invented'")
    assert invented[["model", "task_id", "name", "line"]].to_numpy().tolist() == [["a", "4", "log.note", 1]]
    assert bench.report("out", "report").samples_frame()["model"].nunique() == 3
    nothing = bench.score(catalog, silent).findings_frame()
    assert len(nothing) == 0
    assert "status" in nothing


def test_the_manuals_example_of_data_frames(catalog, answers, capsys):
    bench.score(catalog, answers, out="runs/first")
    section = (ROOT / "docs/python.md").read_text().partition("## Data frames")[2]
    Path("example.py").write_text(section.partition("```python")[2].partition("```")[0])
    runpy.run_path("example.py")
    assert "a log.note 1" in " ".join(capsys.readouterr().out.split())
