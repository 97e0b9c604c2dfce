"""The time and the memory that `score --logs` takes on a large log: `python -m benchmarks.logs [TURNS]`.

Every row has its own id and arguments, and its ten tools are one of 1,000 lists.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.processes import bench, measure

_LISTS = 1000
_LIMIT_MB = 1000
_SCHEMA = {
    "type": "object",
    "properties": {"query": {"type": "string"}, "limit": {"type": "integer", "minimum": 1}},
    "required": ["query"],
}


def row(number: int) -> dict[str, Any]:
    """Of ten turns, one invents a tool, one invents an argument and one makes no call."""
    names = [f"search_{number // 50 % _LISTS}_{index}" for index in range(10)]
    name = f"find_{number}" if number % 10 == 0 else names[number % 10]
    arguments = {"query": f"item {number}", "size" if number % 10 == 1 else "limit": 5}
    call = {"id": f"call_{number}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    reply = {"content": f"Item {number} is on its way."} if number % 10 == 2 else {"tool_calls": [call]}
    return {
        "id": f"conversation-{number}",
        "model": f"model-{number % 3}",
        "tools": [{"type": "function", "function": {"name": each, "parameters": _SCHEMA}} for each in names],
        "messages": [{"role": "user", "content": f"Where is item {number}?"}, {"role": "assistant", **reply}],
    }


def main(turns: int = 1_000_000) -> None:
    with tempfile.TemporaryDirectory() as name:
        log, out = Path(name, "log.jsonl"), Path(name, "run")
        with log.open("w") as stream:
            stream.writelines(json.dumps(row(number)) + "\n" for number in range(turns))
        cost = measure(bench("score", "--logs", log, "--out", out))
        summary = json.loads((out / "summary.json").read_text())
        print(
            f"{summary['n'] + summary['turns_without_call']:,} turns in {log.stat().st_size / 2**20:,.0f} MB, "
            f"{summary['hallucinated']:,} hallucinated: {cost.cpu:.0f} s of CPU, {cost.megabytes:.0f} MB at the peak"
        )
    if cost.megabytes > _LIMIT_MB:
        sys.exit(f"that is over {_LIMIT_MB:,} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
