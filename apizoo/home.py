"""Where caches and added catalogs are kept."""

import os
from pathlib import Path

import platformdirs

_APPLICATION = "api-hallucination-bench"


def cache_folder() -> Path:
    home = os.environ.get("BENCH_HOME")
    return Path(home).expanduser() / "cache" if home else platformdirs.user_cache_path(_APPLICATION)


def catalog_folder() -> Path:
    home = os.environ.get("BENCH_HOME")
    return (Path(home).expanduser() if home else platformdirs.user_data_path(_APPLICATION)) / "catalogs"
