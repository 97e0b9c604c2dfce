"""The CPU time of a first `check` against an SDK, beside that of only importing it.

python -m benchmarks.cold_check ENV/bin/python
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.processes import bench, measure_family

ANSWER = """
from openai import OpenAI
client = OpenAI()
reply = client.chat.completions.create(model="m", messages=[])
print(reply.choices[0].message.content)
client.chat.completions.make_me_a_sandwich()
"""
_ROOT = Path(__file__).parents[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="An interpreter that has openai.")
    python = parser.parse_args().python
    command = bench("check", "--catalog", "package:openai", "--python", python, ANSWER)
    seconds: dict[str, list[float]] = {"import": [], "cold": [], "warm": []}
    for _ in range(3):
        with tempfile.TemporaryDirectory() as home:
            seconds["import"].append(measure_family([python, "-c", "import openai"], _ROOT, [0], {})[0].cpu)
            for cache in ("cold", "warm"):
                cost, output = measure_family(command, _ROOT, [0], {"BENCH_HOME": home})
                seconds[cache].append(cost.cpu)
    print(output.partition("\n")[0])
    for name, times in seconds.items():
        print(f"{name}: {median(times):.2f} s, {median(times) / median(seconds['import']):.1f} times the import")


if __name__ == "__main__":
    main()
