"""How busy `run` keeps a server with 64 slots of 0.25 s, from the first request to the last reply."""

import json
import tempfile
from pathlib import Path

from benchmarks.processes import bench, measure
from benchmarks.slot_server import slot_server

SLOTS, SECONDS = 64, 0.25


def main() -> None:
    for count in (904, 3200):
        spans: list[tuple[float, float]] = []
        with tempfile.TemporaryDirectory() as folder, slot_server(SLOTS, SECONDS, spans) as url:
            rows = (
                {"id": number, "question": f"Question {number}", "accept": ["json.dumps(data)"]}
                for number in range(count)
            )
            (tasks := Path(folder) / "tasks.jsonl").write_text("\n".join(map(json.dumps, rows)))
            cost = measure(
                bench("run", "--tasks", tasks, "--retriever", "none", "--base-url", url, "--out", Path(folder) / "run")
            )
        elapsed = max(end for _, end in spans) - min(start for start, _ in spans)
        busy = len(spans) * SECONDS / SLOTS / elapsed
        print(f"{len(spans)} requests in {elapsed:.2f} s: {busy:.1%} busy; `run` took {cost.cpu:.1f} CPU s")


if __name__ == "__main__":
    main()
