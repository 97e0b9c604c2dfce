"""Code that cannot run, as its text alone shows. A branch on a variable can, and so can an uncalled function."""

from apizoo.reading.evaluation import tree
from apizoo.reading.evaluation.guards import NO_GUARDS, Condition, Guards, condition_of
from apizoo.reading.evaluation.objects import Object, UnknownValue
from apizoo.reading.evaluation.operators import operate, truth
from apizoo.reading.expressions import OPAQUE

UNREACHED = "<unreached>"
NEVER: Guards = frozenset([UNREACHED])  # it holds for a stretch of code, as any guard does


def condition_at(test: tree.Node, value: Object) -> Condition:
    if (holds := written_truth(test)) is not None:
        return Condition(NO_GUARDS, NEVER) if holds else Condition(NEVER, NO_GUARDS)
    return condition_of(value.source if isinstance(value, UnknownValue) else OPAQUE)


def written_truth(test: tree.Node) -> bool | None:
    """None where only running it would tell."""
    match test:
        case tree.Constant(value=value):
            return truth(value)
        case tree.Variable(name="TYPE_CHECKING") | tree.Attribute(names=[*_, "TYPE_CHECKING"]):
            return False
        case tree.Display(entries=[]) | tree.Call(callee=tree.Variable(name="range"), args=[tree.Constant(value=0)]):
            return False
        case tree.Operation(operator="not", operands=[operand]):
            return None if (holds := written_truth(operand)) is None else not holds
        case tree.Operation(operator="and" | "or" as operator, operands=operands):
            return operator == "or" if (operator == "or") in map(written_truth, operands) else None
        case tree.Operation(operator="===", operands=[tree.Variable(name="__name__"), tree.Constant(value=name)]):
            return None if name == "__main__" else False
        case tree.Operation(operator=operator, operands=[tree.Constant(value=left), tree.Constant(value=right)]):
            return truth(operate(operator, [left, right]))
    return None
