"""Objects as the values that a request holds."""

import json

from apizoo.reading.evaluation.objects import ABSENT, MORE, Json, Object, Record, UnknownValue, options
from apizoo.reading.evaluation.values import COLLECTIONS, Plain
from apizoo.reading.expressions import HOLE, OPAQUE, Call, Name, Value, dotted

_DEEPEST = 30
_MOST_ENCODED = 100_000  # characters: text within text doubles its backslashes
_MOST_BITS = 4000


class Sent(Plain):
    """All collections are alike, and a field that may be left out is there, with a value that is not known."""

    _encoded = 0

    def of(self, value: Object, depth: int = 0) -> Value:
        if isinstance(value, Json) and depth < _DEEPEST:
            return self._json(value.value, depth + 1)
        return super().of(OPAQUE if isinstance(value, int) and value.bit_length() > _MOST_BITS else value, depth)

    def _json(self, value: Object, depth: int) -> Value:
        """JSON text, or where a part of it is not known, the call that gives it."""
        was_known, self.is_known = self.is_known, True
        plain = self.of(value, depth)
        text = json.dumps(plain) if self.is_known and self._encoded < _MOST_ENCODED else ""
        self.is_known, self._encoded = was_known and bool(text), self._encoded + len(text)
        return text or Call(dotted("json.dumps"), (plain,))

    def _is_collection(self, record: Record) -> bool:
        return record.kind in COLLECTIONS

    def _literal(self, value: Object) -> Value:
        self.is_known &= not isinstance(value, complex)
        return str(value) if isinstance(value, str) else OPAQUE if isinstance(value, complex) else value

    def _described(self, value: Object) -> Value:
        if isinstance(value, UnknownValue) and value.name:
            return Name(value.name, "variable")
        return super()._described(value) if isinstance(value, str) else OPAQUE

    def entries(self, record: Record) -> tuple[dict[object, Object], bool]:
        entries = dict(record.items())
        is_open = MORE in entries or (record.kind == "list" and any(ABSENT in options(e) for e in entries.values()))
        if is_open:
            self.most_options = max(self.most_options, 1)
        return {str(key): item for key, item in entries.items() if key is not MORE}, is_open


def json_of(value: Object) -> Json:
    text = Sent().of(Json(value, HOLE))
    return Json(value, text if isinstance(text, str) else HOLE)
