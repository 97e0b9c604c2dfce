"""Runs with every kind of mistake, and reports of them."""

import json
import random
import shutil
from contextlib import closing
from pathlib import Path

import bench
from support.data import FIXTURES, write_json, write_lines
from support.logs import CHAT_TOOLS, GOOD, calling, chat, saying
from support.server import Server, completion, error, question_of

NOTE = "The server was restarted <b>twice</b>."
_TOOLS = json.loads((FIXTURES / "tools.json").read_text())
# For each accepted call, what models answer; the right answer comes first.
_ANSWERS = {
    "audio.trim('a.wav', 5)": [
        *("audio.trim(\n    'a.wav',\n    5,\n    speed=2,\n)", "audio.trim('a.wav', 5, codec='wav')"),
        *("audio_trim('a.wav')", "audio.cut('a.wav')\nlog.note('cut')"),
    ],
    "audio_trim('night')": ["audio.trim('night', 5)", "I cannot.", "audio_trim(", "audio_trim()"],
    "book-flight('OSL', 'LIS')": ["book-flight('OSL', 'BER')", "book-flight('OSL', 'LIS', speed=2)"],
    "log.event('login')": ["log.note('login')\nlog.note('again')", "log.write('login')", "```ruby\nlog :login\n```"],
}
_QUESTIONS = (
    *("Cut the recording a.wav to 5 seconds.", "Queue the studio batch job night."),
    *("Reserve a seat on a plane from OSL to LIS.", "Record that a login happened."),
    *("Keep only the start of a.wav, in the studio: five seconds.", "Run night.", "Get me from OSL to LIS."),
)
_TASKS = dict(zip(_QUESTIONS, [*_ANSWERS] * 2, strict=False))
_OPEN_ENDED = "Show any use of the tools."


def _respond(body):
    """A choice that differs by model, documents, round and sample. One task fails for one model with no documents."""
    question, texts = question_of(body), [message["content"] for message in body["messages"]]
    start = next(number for number, text in enumerate(texts) if question in text)
    documents = [tool["function"]["name"] for tool in _TOOLS if tool["function"]["description"] in texts[start]]
    if (body["model"], question, documents) == ("lab/small", "Run night.", []):
        return error(400, "refused")
    right = _TASKS.get(question, "log.event('login')")
    choices = [right] * (3 if body["model"] == "lab/large" else 1) + _ANSWERS[right]
    asked = body["model"], question, documents, len(texts) - start, body["seed"]
    text = random.Random(repr(asked)).choice(choices)
    return completion(text, "length" if text.endswith("(") else "stop")


def write_grid(folder):
    """Two models, three retrievers and two strategies, with two samples for each of eight tasks."""
    tasks = [{"question": question, "accept": [call]} for question, call in _TASKS.items()]
    schema = {"type": "object", "properties": {"name": {"type": "string"}}}
    older = [*_TOOLS, {"name": "log.note", "parameters": schema}]
    with closing(Server(_respond)) as server:
        settings = bench.RunSettings(
            catalogs=[FIXTURES / "tools.json"],
            tasks=write_lines(folder / "tasks.jsonl", [*tasks, {"question": _OPEN_ENDED}]),
            older=write_json(folder / "older.json", older),
            models=["lab/large", "lab/small"],
            retrievers=["none", "bm25", "oracle"],
            strategies=["direct", "repair"],
            samples=2,
            temperature=1,
            base_urls=[server.url],
        )
        bench.run(settings, folder / "runs")
    bench.rejudge(*folder.glob("runs/large*oracle_direct"), note=NOTE)


def write_log(folder):
    tools = [*CHAT_TOOLS, {"type": "web_search", "name": "web_search"}]
    small = [
        *(calling(("get_rain", {}), ("get_rain", {"day": 2}), GOOD), calling(("get_weather", {"town": "Oslo"}))),
        *(calling(("get_weather", {})), calling(("get_weather", {"city": "Oslo", "unit": "k"})), saying("Rain.")),
    ]
    large = [calling(GOOD, GOOD), calling(("web_search", {"q": "rain"})), calling(("get_rain", {})), saying("Sun.")]
    rows = [chat(*small, model="small"), chat(*large, model="large", tools=tools), chat({"role": "oracle"})]
    bench.score(logs=[write_lines(folder / "chats.jsonl", rows)], out=folder / "runs", note=NOTE)


def write_first_format(folder):
    """As the first release stored them, with no findings."""
    for name in ("format_1_repair", "format_1_mistakes"):
        shutil.copytree(FIXTURES / name, folder / "runs" / name)


def score_answers(answers, out, catalog=FIXTURES / "tools.json", **options):
    """`answers` are pairs of an accepted call, or None, and a response."""
    tasks = [{"question": f"Task {n}."} | ({"accept": [call]} if call else {}) for n, (call, _) in enumerate(answers)]
    responses = write_lines(Path("m.jsonl"), [{"id": n, "response": text} for n, (_, text) in enumerate(answers, 1)])
    return bench.score(catalog, responses, tasks=write_lines(Path("tasks.jsonl"), tasks), out=out, **options)
