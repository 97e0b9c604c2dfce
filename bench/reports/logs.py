"""The tables of a scored log: its turns and calls by model, and its calls by tool."""

from collections.abc import Sequence
from pathlib import Path

from bench.reports.boards import Board, Filter
from bench.reports.tables import Row, percent, write_csv
from bench.store.format import CallFigures, LogFigures, Summary, TurnFigures

_MOST_TOOLS = 30
_CALLS_NOTE = "These count calls, of which a turn may have several."
_CALL_HEADER = ["calls", "real", "misused", "invented", "unchecked"]
_TURN_HEADER = ["turns with a call", "exists", "hallucination", "unchecked", "no call", "unreadable"]
_BEHIND_THE_TURNS = (
    *({"is": "judged"}, {"verdict": "correct"}, {"verdict": "hallucinated"}),
    *({"is": "unchecked"}, {"verdict": "no call"}, {"verdict": "error"}),
)
_BEHIND_THE_CALLS = [{"call": status} for status in ("any", *_CALL_HEADER[1:])]


def log_boards(summary: Summary) -> list[Board]:
    """No tables for a run that is not of a log."""
    if "logs" not in summary:
        return []
    logs = summary["logs"]
    models = [*logs["by_model"].items()]
    if len(models) > 1:
        models.append(("(all)", {"turns": logs["turns"], "calls": logs["calls"]}))
    # The tools with the most faults come first.
    tools = sorted(logs["by_tool"].items(), key=lambda item: -_faults(item[1]))
    more = [f"{len(tools) - _MOST_TOOLS} more tools are in summary.json."] if len(tools) > _MOST_TOOLS else []
    turns = [[model, *_turn_cells(each["turns"])] for model, each in models]
    calls = [[model, *_call_cells(each["calls"])] for model, each in models]
    by_tool = [[tool, *_call_cells(each)] for tool, each in tools[:_MOST_TOOLS]]
    of_models: list[Filter] = [{"model": model} if model in logs["by_model"] else {} for model, _ in models]
    turn_links = [[None, *(model | each for each in _BEHIND_THE_TURNS)] for model in of_models]
    call_links = [[None, *(model | each for each in _BEHIND_THE_CALLS)] for model in of_models]
    tool_links = [
        [None, {"tool": tool}, *({f"{status} tool": tool} for status in _CALL_HEADER[1:])]
        for tool, _ in tools[:_MOST_TOOLS]
    ]
    tables = {
        "turns by model": (["model", *_TURN_HEADER], turns, _notes(logs), turn_links),
        "calls by model": (["model", *_CALL_HEADER], calls, [_CALLS_NOTE], call_links),
        "calls by tool": (["tool", *_CALL_HEADER], by_tool, more, tool_links),
    }
    return [
        Board(f"{logs['file']}: {subject}", header, 1, cells, notes, links, subject)
        for subject, (header, cells, notes, links) in tables.items()
    ]


def write_log_tables(summaries: Sequence[Summary], folder: Path) -> None:
    """Write `models.csv` and `tools.csv`, if any of the runs is of a log."""
    models: list[Row] = []
    tools: list[Row] = []
    for summary in (each for each in summaries if "logs" in each):
        logs = summary["logs"]
        run = {"log": logs["file"], "signature": summary["signature"]}
        note = {"note": summary.get("note")}
        for model, each in logs["by_model"].items():
            turns = {f"turns_{name}": value for name, value in each["turns"].items()}
            calls = {f"calls_{name}": value for name, value in each["calls"].items()}
            models.append({**run, "model": model, **turns, **calls, **note})
        tools += [{**run, "tool": tool, **figures, **note} for tool, figures in logs["by_tool"].items()]
    if models:
        write_csv(models, [*models[0]], folder / "models.csv")
        write_csv(tools, ["log", "signature", "tool", "n", *_CALL_HEADER[1:], "note"], folder / "tools.csv")


def _faults(calls: CallFigures) -> int:
    return round(calls["n"] * ((calls["misused"] or 0) + (calls["invented"] or 0)))


def _turn_cells(turns: TurnFigures) -> list[str]:
    rates = map(percent, (turns["exists"], turns["hallucination"], turns["unchecked"]))
    return [str(turns["n"]), *rates, str(turns["without_call"]), str(turns["unreadable"])]


def _call_cells(calls: CallFigures) -> list[str]:
    return [str(calls["n"]), *map(percent, (calls["real"], calls["misused"], calls["invented"], calls["unchecked"]))]


def _notes(logs: LogFigures) -> list[str]:
    notes = ["Turns with no call, and those that cannot be read, are counts and are in no rate."]
    if logs["history"]:
        notes.append(f"{logs['history']} turn(s) are the history of a later turn, and are not judged there.")
    if logs["skipped"]:
        notes.append(f"{logs['skipped']} row(s) or span(s) hold no turn of a model.")
    return notes
