"""Rewrite the frozen verdicts, and count those that changed: `python tests/refreeze.py`.

A changed verdict or reason needs a higher JUDGE_VERSION; new answers in the corpus do not. To refreeze again before
that version is released, first restore the two `tests/frozen/*_verdicts.txt` files from the last release.
"""

import os

from bench.judge import JUDGE_VERSION
from support.data import SHARED
from support.frozen_verdicts import CORPUS, RECORDED, refreeze

if __name__ == "__main__":
    os.environ["GORILLA_DIR"] = str(SHARED / "gorilla")
    if not SHARED.is_dir():
        print("recorded: left as it is, since it needs the public data sets in ../shared")
    refreeze([CORPUS, RECORDED] if SHARED.is_dir() else [CORPUS], JUDGE_VERSION)
