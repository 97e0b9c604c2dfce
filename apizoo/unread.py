"""The parameters of a tool whose list declares them in a shape that is not understood."""

from apizoo.model import Parameter

UNREAD_PARAMETERS = (
    Parameter("args", kind="var_positional"),
    Parameter("kwargs", kind="var_keyword", description="The tool's parameters could not be read."),
)
