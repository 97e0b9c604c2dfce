"""Tools' parameters: JSON Schema's types, the other names that tool lists have for them, and unread ones."""

from apizoo.model import Parameter

# Of a tool whose list declares them in a shape that is not understood.
UNREAD_PARAMETERS = (
    Parameter("args", kind="var_positional"),
    Parameter("kwargs", kind="var_keyword", description="The tool's parameters could not be read."),
)

TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
_SPELLINGS = {
    "dict": "object",
    "float": "number",
    "int": "integer",
    "str": "string",
    "bool": "boolean",
    "list": "array",
    "tuple": "array",
    # Java's and JavaScript's, as BFCL writes them.
    **dict.fromkeys(("byte", "short", "long", "bigint"), "integer"),
    "double": "number",
    "char": "string",
    "arraylist": "array",
    "hashmap": "object",
}


def type_name(written: object) -> str:
    """One of `TYPES`, or else the name as it was written, in lower case."""
    name = str(written).lower()
    return _SPELLINGS.get(name, name)
