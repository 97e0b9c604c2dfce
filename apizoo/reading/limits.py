"""How much a reader takes on."""

MAX_NESTING = 100


class TooComplexError(Exception):
    """The text is past a stated limit of size or nesting."""


def too_deep() -> TooComplexError:
    return TooComplexError(f"it nests deeper than {MAX_NESTING} levels")
