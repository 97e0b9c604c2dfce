"""Imports that stop an answer from running, since the environment lacks their library."""

import re
import sys

from apizoo.reading.excerpt import within
from apizoo.reading.uses import Import
from bench.judge.check import Checked, CheckedAnswer
from bench.judge.reasons import Reason

_PLATFORM_TESTS = ("sys.platform", "os.name", "platform.system")


def missing_libraries(answer: CheckedAnswer) -> list[Checked]:
    """Those that the code does not allow for, and that the answer does not supply as a file of its own."""
    missing = {each.use: each for each in answer.uses if each.reason is Reason.NOT_INSTALLED}
    if not missing:
        return []
    is_unreachable = within(answer.part.unreachable)
    asks_for_platform = any(each.name.startswith(_PLATFORM_TESTS) for each in answer.uses)

    def stops_it(use: Import) -> bool:
        module = use.target.root.path
        is_of_another_platform = asks_for_platform and module in sys.stdlib_module_names
        if is_of_another_platform or is_unreachable(use.span) or _is_supplied(module, answer):
            return False
        return all(each in missing for each in use.fallback_for) if use.fallback_for else not use.guarded

    return [checked for use, checked in missing.items() if isinstance(use, Import) and stops_it(use)]


def _is_supplied(module: str, answer: CheckedAnswer) -> bool:
    """Whether a heading, a fence or a comment of a few words names its file."""
    file = rf"(?:[\w.-]+/)*{re.escape(module)}(?:/[\w/]+)?\.py"
    heading = rf"(?m)^[^\w\n]*+(?!import |from )(?:\w++[^\w\n]++){{0,6}}?(?<![\w.]){file}\b[^\n]{{0,40}}\n"
    return module in answer.part.own_modules or bool(re.search(heading, answer.response))
