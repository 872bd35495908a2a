import json
import os
from pathlib import Path

from app.workers.threads import ONE_THREAD

os.environ.update(ONE_THREAD)

import pytest
from hypothesis import HealthCheck, settings

from tests.support import serve_in_process

settings.register_profile(
    "booksum",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("booksum")


@pytest.fixture(scope="session", autouse=True)
def _clean_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in [
            n for n in os.environ if n.startswith("BOOKSUM_") and n != "BOOKSUM_TEST_DATA"
        ]:
            patch.delenv(name)
        # As in this process, a numerical warning in a worker fails the test.
        patch.setenv("PYTHONWARNINGS", "error::RuntimeWarning")
        yield


@pytest.fixture(scope="session")
def api():
    with serve_in_process() as served:
        yield served


@pytest.fixture(scope="session")
def shared():
    folder = os.environ.get("BOOKSUM_TEST_DATA")
    if not folder:
        pytest.skip("BOOKSUM_TEST_DATA is unset, so there are no reference answers or real odds")
    return Path(folder)


@pytest.fixture(scope="session")
def reference(shared):
    return lambda name: json.loads((shared / "reference" / f"{name}.json").read_text())
