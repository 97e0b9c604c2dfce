"""Others' data, which is read from beside the checkout and never committed."""

import csv
import json
from functools import cache
from pathlib import Path

import pytest

from apizoo import load_catalog
from bench import Judge

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
FIXTURES = ROOT / "tests/fixtures"
HUBS = ("torchhub", "huggingface", "tensorflowhub")
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the public data sets in ../shared")


def capture(name):
    return json.loads((SHARED / f"captures/{name}.json").read_text())


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_json(path, content):
    path.write_text(json.dumps(content, indent=1))
    return path


def read_csv(path):
    with Path(path).open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


@cache
def judge_for(source):
    return Judge(load_catalog(source))


def response_file(hub, model, retriever):
    return SHARED / f"gorilla/gorilla/eval/eval-data/responses/{hub}/response_{hub}_{model}_{retriever}.jsonl"


@cache
def _recorded(hub, model, retriever):
    return {str(row["question_id"]): row["text"] for row in read_lines(response_file(hub, model, retriever))}


@cache
def _tasks(hub):
    return {task.id: task for task in judge_for(f"apibench/{hub}").catalog.tasks}


def recorded(row):
    """The answer and the task that a row of an expected-results file stands for."""
    answers = _recorded(row["hub"], row["model"], row["retriever"])
    return answers[row["question_id"]], _tasks(row["hub"])[row["question_id"]]
