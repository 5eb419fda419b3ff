import pytest


@pytest.fixture(scope="session", autouse=True)
def data_folder(tmp_path_factory):
    """No test, and no process that one starts, reaches the studies of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVALCORE_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        patch.delenv("EVALCORE_KEEP_DAYS", raising=False)
        yield
