"""Rewrite the frozen verdicts and digests of the judge, and count what changed: `python tests/refreeze.py`.

A changed verdict or reason needs a higher JUDGE_VERSION; new answers in the corpus do not. So does any change to the
judge's code, data or libraries, unless `--same-verdicts` says that it cannot change the verdict of any answer at all.
To refreeze again before a version is released, first restore `tests/frozen` from the last release.
"""

import argparse
import os
import sys

from bench.judge import JUDGE_VERSION
from support import judge_source
from support.data import SHARED
from support.frozen_verdicts import CORPUS, RECORDED, refreeze

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--same-verdicts", action="store_true", help="The judge's code was only rearranged.")
    if not parser.parse_args().same_verdicts and judge_source.needs_higher_version(JUDGE_VERSION):
        sys.exit(f"Nothing was written: the judge has changed, so JUDGE_VERSION ({JUDGE_VERSION}) must be raised.")
    os.environ["GORILLA_DIR"] = str(SHARED / "gorilla")
    if not SHARED.is_dir():
        print("recorded: left as it is, since it needs the public data sets in ../shared")
    refreeze([CORPUS, RECORDED] if SHARED.is_dir() else [CORPUS], JUDGE_VERSION)
    judge_source.freeze(JUDGE_VERSION)
