import pytest

from support.data import ROOT


@pytest.fixture(scope="session")
def kept_home():
    """Where the real releases are kept between runs."""
    return str(ROOT / ".test-environment-drift")
