"""Logs in each provider's shape, and scoring them."""

import json
from pathlib import Path

import bench
from support.data import read_lines, write_lines

SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string"}, "unit": {"type": "string", "enum": ["c", "f"]}},
    "required": ["city"],
}
TOOL = {"name": "get_weather", "parameters": SCHEMA}
CHAT_TOOLS = [{"type": "function", "function": TOOL}]
USER = {"role": "user", "content": "Weather?"}
GOOD = ("get_weather", {"city": "Oslo"})


def calling(*calls):
    """An assistant's message in OpenAI's chat shape."""
    functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in calls]
    tool_calls = [{"id": "c", "type": "function", "function": function} for function in functions]
    return {"role": "assistant", "content": None, "tool_calls": tool_calls}


def saying(content):
    return {"role": "assistant", "content": content}


def chat(*replies, **fields):
    return {"tools": CHAT_TOOLS, "messages": [message for reply in replies for message in (USER, reply)], **fields}


def scored(rows, **options):
    """The summary, and the samples by id."""
    results = bench.score(logs=[write_lines(Path("log.jsonl"), rows)], out="out", **options)
    return results.summaries[0], {each["task_id"]: each for each in read_lines("out/samples.jsonl")}


def reasons(rows, **options):
    return {task_id: each["reason"] for task_id, each in scored(rows, **options)[1].items()}
