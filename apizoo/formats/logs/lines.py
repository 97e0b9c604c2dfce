"""A log's file as a stream of turns. A damaged line is one unreadable turn, and the rest are still read."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from apizoo.errors import InputError
from apizoo.formats.logs.rows import read_row
from apizoo.formats.logs.turn import Conversation, Turn, UnreadableError, shown
from apizoo.io.files import open_text
from apizoo.io.records import Record, parse_json_line, read_records


class Log:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.history = 0  # turns that were left out as history
        self.skipped = 0  # rows and spans that hold no turn
        self._seen: set[int] = set()  # a hash of each whole conversation that has an id

    def turns(self) -> Iterator[Turn]:
        for line, row in self._rows():
            row_id, conversations = self._read(row, line)
            number = 0
            for turns, history in conversations:
                self.skipped += not turns
                if row_id and turns and not history:
                    history = self._repeated(row_id, turns)
                    turns = turns[history:]
                self.history += history
                number += history
                for turn in turns:
                    number += 1
                    turn.id, turn.line = f"{row_id or line}:{number}", line
                    yield turn

    def _read(self, row: Any, line: int) -> tuple[str | None, list[Conversation]]:
        row_id = None
        try:
            fields = parse_json_line(row, self.path, line) if isinstance(row, str) else row
            if not isinstance(fields, dict):
                raise UnreadableError(f"expected a JSON object, found {shown(fields)}")
            row_id = Record(self.path, line, fields).identifier("id")
            return row_id, [*read_row(fields)]
        except InputError as error:
            cause = error.cause
        except UnreadableError as error:
            cause = str(error)
        except RecursionError:
            cause = "the row nests too deeply"
        return row_id, [Conversation([Turn(error=cause)])]

    def _rows(self) -> Iterator[tuple[int, Any]]:
        is_first = True
        with open_text(self.path) as stream:
            for line, text in enumerate(stream, 1):
                if not (text := text.lstrip("\ufeff").strip()):
                    continue
                if is_first and (text == "{" or text.startswith("[")) and self.path.is_file():
                    # An array, or indented objects: these are read whole.
                    yield from ((record.line, record.fields) for record in read_records(self.path))
                    return
                is_first = False
                yield line, text

    def _repeated(self, row_id: str, turns: list[Turn]) -> int:
        """How many of the turns an earlier row holds, where a conversation is logged again each time it grows."""
        contents = (repr((turn.question, turn.texts, turn.calls)) for turn in turns)
        _, *starts, whole = accumulate(contents, lambda before, turn: hash((before, turn)), initial=hash(row_id))
        repeated = max((count for count, start in enumerate(starts, 1) if start in self._seen), default=0)
        self._seen.add(whole)
        return repeated
