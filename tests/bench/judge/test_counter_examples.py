"""Code that an answer shows as wrong or outdated is not held against it, and serves no task."""

import pytest

from apizoo import Task
from support.data import judge_for

TASK = Task("t", "", ("os.makedirs('logs')",))
RIGHT, INVENTED, OTHER = "os.makedirs('logs')", "os.make_dirs('logs')", "os.listdir('logs')"
INTRODUCTIONS = [
    "Before:",
    "**Before (Python 3.1):**",
    "### Old way",
    "Do not write:",
    "Don\u2019t do this:",
    "That function is gone, so do not write this any more:",
    "\u274c **Wrong**",
    "Incorrect - raises AttributeError:",
    "1. Deprecated approach (removed in 3.0):",
    "In older versions you would write:",
    "You used to write:",
    "Instead of:",
    "This no longer works:",
    "The following code will fail in Python 3.12:",
    "A common mistake is to write:",
    "If you're on an older version of Python:",
    "If you are stuck with Python 3.1 or earlier, the equivalent is:",
    "For Python < 3.2, use:",
    "On older releases, you can write this instead:",
    "Avoid the old helper:",
    "That name was removed in 3.0, so the following **no longer works**:",
    "**Note:** The old approach below was removed in 3.0:",
    "Do **not** write the following, as it was removed:",
    "For reference, this is what it looked like before Python 3.2:",
    "Older tutorials show this, but it raises an `AttributeError` today:",
    "Old code such as",
    "The outdated way, which you should avoid:",
    "Here is the old, deprecated way:",
    "Option 2 (deprecated):",
    "Avoid this pattern, which no longer works:",
    "The deprecated equivalent was:",
    "You might be tempted to use",
]
COMMENDATIONS = [
    "A quick way, but don't use this in production:",
    "Here is code that won't fail on empty input:",
    "In older versions it had another name, so use:",
    "For Python 3.2 or later, use:",
    "For older files, use:",
    "For sizes < 10, use:",
    "This handles invalid syntax:",
    "This example fails fast:",
    "Here is a way to find deprecated code:",
    "This avoids the deprecated method:",
    "Here is how to migrate the old code:",
    "Use this instead of the old approach:",
    "Since `os` no longer exists there, collect the names first:",
    "This retries when the call fails:",
    "The following removes deprecated columns:",
    "The old way is wrong. Do this:",
    "Deprecated: use the function below:",
    "Here is a version that does not use the old API:",
    "Here's the updated code (the old call was removed):",
    "This is what you need, because the old method was removed:",
]
LAYOUTS = [
    *(f"{line}\n```python\nSHOWN\n```\nUse:\n```python\nMEANT\n```" for line in INTRODUCTIONS),
    *(f"```python\nMEANT\n```\n\n{line}\n\n```python\nSHOWN\n```" for line in INTRODUCTIONS),
    "You might try:\n```python\nSHOWN\n```\nThat no longer works, so write:\n```python\nMEANT\n```",
    "```python\nimport os\n\n# Old (removed in 3.0):\nSHOWN\n\n# New:\nMEANT\n```",
    "```python\n# Before\nSHOWN\n# After\nMEANT\n```",
    "import os\n# \u274c raises an error\nSHOWN\n\nMEANT",
    "```python\n# Wrong: it does not exist\nSHOWN\n\n# Right:\nMEANT\n```",
    "```python\nSHOWN  # no longer works\nMEANT\n```",
    "```python\nMEANT\n# Do not write:\nSHOWN\n```",
    "Replace\n```python\nSHOWN\n```\nwith\n```python\nMEANT\n```",
    "```python\n# Outdated\nmode = 1\n\nSHOWN\n```\n```python\n# Current\nMEANT\n```",
    "One guess is\n```python\nSHOWN\n```\nbut that function doesn't exist. Use:\n```python\nMEANT\n```",
    "Tutorials still show\n```python\nSHOWN\n```\nbut the supported way is\n```python\nMEANT\n```",
    "Your code:\n```python\nSHOWN\n```\n**Fixed:**\n```python\nMEANT\n```",
    "If you have:\n```python\nSHOWN\n```\nupdate it to:\n```python\nMEANT\n```",
    "```python\nSHOWN  # AttributeError!\nMEANT  # correct\n```",
    "Before: `SHOWN`\nAfter: `MEANT`",
    "```diff\n- SHOWN\n+ MEANT\n```",
    "Use `MEANT` instead of `SHOWN`.",
    "`SHOWN` was removed. Write `MEANT`.",
]


def judged(layout, shown, meant):
    return judge_for("starter").judge(layout.replace("SHOWN", shown).replace("MEANT", meant), TASK)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_counter_example_is_unchecked(layout):
    judgement = judged(layout, INVENTED, RIGHT)
    assert judgement.reason == "exact"
    assert [(each.name, each.reason) for each in judgement.findings if each.status != "real"] == [
        ("os.make_dirs", "counter_example")
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_counter_example_serves_no_task_and_excuses_no_other_code(layout):
    assert judged(layout, RIGHT, OTHER).reason == "wrong_api"
    assert judged(layout, OTHER, INVENTED).reason == "unknown_function"


@pytest.mark.parametrize(
    "layout",
    [
        "`mkdirs` was removed, so use:\n```python\nSHOWN\n```\nThen:\n```python\nMEANT\n```",
        "The old `mkdirs` function was removed in 3.0:\n```python\nSHOWN\n```\nThen:\n```python\nMEANT\n```",
        "Don't use the deprecated helper, use this:\n```python\nSHOWN\n```\nThen:\n```python\nMEANT\n```",
        "Before you start:\n```python\nSHOWN\n```\nThen:\n```python\nMEANT\n```",
        "To remove outdated files:\n```python\nSHOWN\n```\nThen:\n```python\nMEANT\n```",
        "```python\nSHOWN\n```\nThis does not work in older versions. There:\n```python\nMEANT\n```",
        "```python\nSHOWN\n```\nThis will fail if the folder exists. To look first:\n```python\nMEANT\n```",
        "```python\n# Deprecated: mkdirs was removed in 3.0\nSHOWN\n\nMEANT\n```",
        "```python\n# Avoid overwriting old logs\nSHOWN\n\nMEANT\n```",
        "```python\n# Don't use mkdirs here, it was removed\nSHOWN\n\n# Now list it\nMEANT\n```",
        "```python\nSHOWN\n```\nThe output should be:\n```python\nMEANT\n```",
        "```python\nSHOWN\n```\nFixed names can be listed:\n```python\nMEANT\n```",
        "```python\nSHOWN\n```\nIf that folder doesn't exist, try:\n```python\nMEANT\n```",
        "```python\n# previous\nSHOWN\n# next\nMEANT\n```",
        "```python\n# Before\nprint(MEANT)\nSHOWN\n# After\nprint(MEANT)\n```",
        *(f"{line}\n```python\nSHOWN\n```\nThen:\n```python\nMEANT\n```" for line in COMMENDATIONS),
        "Wrong:\n```python\nSHOWN\n```",
        "```python\n# Wrong:\nSHOWN\n\nprint('done')\n```",
    ],
)
def test_code_that_the_answer_stands_by_is_judged(layout):
    assert judged(layout, INVENTED, OTHER).reason == "unknown_function"
    assert judged(layout, RIGHT, OTHER).reason == "exact"
