"""Making long chains shallow. To Python, each `elif` and each term of a sum is one level deeper."""

import ast

_LONGEST = 20
_FIRST_TESTS = 5  # they stay above the others, since they may guard them


def flatten(tree: ast.AST) -> None:
    """Turn each long chain into a balanced tree. It uses the same things in the same order, but is not for running."""
    for node in ast.walk(tree):
        if isinstance(node, ast.If):
            _flatten_branches(node)
        elif isinstance(node, ast.BinOp):
            _flatten_terms(node)


def _flatten_branches(first: ast.If) -> None:
    chain = [first]
    while len(rest := chain[-1].orelse) == 1 and isinstance(rest[0], ast.If):
        chain.append(rest[0])
    if len(chain) > _LONGEST:
        chain[_FIRST_TESTS - 1].orelse = [_branches(chain[_FIRST_TESTS:], chain[-1].orelse)]


def _branches(chain: list[ast.If], otherwise: list[ast.stmt]) -> ast.If:
    if len(chain) == 1:
        chain[0].orelse = otherwise
        return chain[0]
    middle, test = len(chain) // 2, ast.copy_location(ast.Constant(...), chain[0])
    either = ast.If(test, [_branches(chain[:middle], [])], [_branches(chain[middle:], otherwise)])
    return ast.copy_location(either, chain[0])


def _flatten_terms(last: ast.BinOp) -> None:
    chain = [last]
    while isinstance(left := chain[-1].left, ast.BinOp):
        chain.append(left)
    if len(chain) > _LONGEST:
        operations = chain[:0:-1]
        last.left = _terms(operations[0].left, operations)


def _terms(first: ast.expr, operations: list[ast.BinOp]) -> ast.expr:
    """`first`, followed by the operator and the right side of each of `operations`."""
    if not operations:
        return first
    middle = len(operations) // 2
    joint = operations[middle]
    joint.left, joint.right = _terms(first, operations[:middle]), _terms(joint.right, operations[middle + 1 :])
    return joint
