"""Runs our own snippets under one release, each with fresh values, and prints the error of each that fails."""

import asyncio
import inspect
import json
import sys
import warnings
from contextlib import redirect_stdout

job = json.load(sys.stdin)
sys.path += job["borrowed"]
warnings.simplefilter("ignore")
errors = {}


async def awaited(result):
    await result


with redirect_stdout(sys.stderr):
    for snippet in job["snippets"]:
        variables = dict(job["constants"])
        exec(job["values"], variables)  # noqa: S102
        try:
            if inspect.isawaitable(result := eval(snippet, variables)):  # noqa: S307
                asyncio.run(awaited(result))
        except Exception as error:
            errors[snippet] = f"{type(error).__name__}: {error}"
print(json.dumps(errors))
