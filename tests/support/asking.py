"""Asking a test server: for replies, or for the samples of a run on two tools."""

import json
from contextlib import closing
from pathlib import Path

from bench import ModelSpec, load_model
from support.conversations import user_request
from support.data import write_json

HI = user_request("0", "Hi")
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [{"type": "function", "function": {"name": name, "parameters": CITY}} for name in ("weather.get", "get_time")]


def ask(url, requests=(HI,), **spec):
    with closing(load_model(ModelSpec("m", "openai", (url,), **spec))) as model:
        return sorted(model.generate(requests), key=lambda result: result.key)


def run_on_tools(cli, server, *more, question="How warm is Oslo?", accept=("weather.get(city='Oslo')",)):
    """The sample of one task."""
    task = {"id": "1", "question": question, "accept": accept}
    Path("tasks.jsonl").write_text(json.dumps(task))
    catalog = write_json(Path("tools.json"), TOOLS)
    offered = ("--catalog", catalog, "--tasks", "tasks.jsonl", "--retriever", "all", "--tools")
    cli("run", *offered, "--model", "m", "--base-url", server.url, "--out", "out", *more)
    return json.loads(Path("out/samples.jsonl").read_text())
