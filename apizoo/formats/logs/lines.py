"""A log's file as a stream of turns. A damaged line is one unreadable turn, and the rest are still read."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from apizoo.errors import InputError
from apizoo.formats.logs.continuing import Conversations
from apizoo.formats.logs.rows import find_turns
from apizoo.formats.logs.turn import Turn, Turns, unreadable
from apizoo.io.files import open_text
from apizoo.io.records import FileRecord, parse_json_line, read_records
from apizoo.messages.fields import UnreadableError, shown


class _LogRow(NamedTuple):
    line: int
    id: str | None
    conversations: list[Turns]


def _read_row(row: Any, path: Path, line: int) -> _LogRow:
    row_id = None
    try:
        fields = parse_json_line(row, path, line) if isinstance(row, str) else row
        if not isinstance(fields, dict):
            raise UnreadableError(f"expected a JSON object, found {shown(fields)}")
        row_id = FileRecord(path, line, fields).identifier("id")
        return _LogRow(line, row_id, find_turns(fields))
    except InputError as error:
        cause = error.cause
    except UnreadableError as error:
        cause = str(error)
    except RecursionError:
        cause = "the row nests too deeply"
    return _LogRow(line, row_id, [unreadable(cause)])


class Log:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.history = 0  # turns that were left out as history
        self.skipped = 0  # rows and spans that hold no turn
        self._conversations = Conversations()

    def turns(self) -> Iterator[Turn]:
        for line, row in self._rows():
            yield from self._turns_of(_read_row(row, self.path, line))

    def _turns_of(self, row: _LogRow) -> Iterator[Turn]:
        """Those that no earlier row held, with their ids. Rows must come in their order."""
        number = 0
        for turns, history in row.conversations:
            if not turns:
                self.skipped += 1
                continue
            conversation, repeated = self._conversations.place(turns[-1], row.id, is_pair=history > 0)
            if not history:
                history, turns = repeated, turns[repeated:]
            self.history += history
            number += history
            for turn in turns:
                number += 1
                turn.id, turn.line = f"{row.id or row.line}:{number}", row.line
                turn.conversation_number = conversation
                yield turn

    def _rows(self) -> Iterator[tuple[int, Any]]:
        """Each with its line: as text, or as an object where the file had to be read whole."""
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
