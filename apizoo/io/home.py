"""Where caches and added catalogs are kept."""

import os
from pathlib import Path

_APPLICATION = "api-hallucination-bench"


def cache_folder() -> Path:
    if home := os.environ.get("BENCH_HOME"):
        return Path(home).expanduser() / "cache"
    from platformdirs import user_cache_path

    return user_cache_path(_APPLICATION)


def catalog_folder() -> Path:
    if home := os.environ.get("BENCH_HOME"):
        return Path(home).expanduser() / "catalogs"
    from platformdirs import user_data_path

    return user_data_path(_APPLICATION) / "catalogs"
