"""A SQLite file that cannot be written."""

import os
import tempfile
from pathlib import Path

import pytest

from benchmarks.stress.processes import Worker
from filrouge import Store
from tests.stress import workers
from tests.stress.workers import ALICE, NOBODY


@pytest.mark.parametrize("how", ["file size", "page count"])
async def test_a_full_disk_is_a_clear_error_and_loses_nothing(tmp_path, how):
    path = tmp_path / "store.db"
    with Worker(workers.fill_the_disk, path, how) as worker:
        failed_at, error, state_while_full = worker.receive()
    assert error.startswith("StoreUnavailable") and str(path) in error and "full" in error
    assert state_while_full == {"n": failed_at - 1}
    async with Store(path) as store:
        session = await store.get_session(**ALICE, session_id="s")
    assert [event.actions.state_delta["n"] for event in session.events] == [
        *range(1, failed_at + 1)
    ]


@pytest.fixture
def folder():
    """Not `tmp_path`, which only its owner may enter."""
    with tempfile.TemporaryDirectory() as name:
        if os.geteuid() == 0:
            os.chown(name, NOBODY, -1)
        yield Path(name)


@pytest.mark.parametrize("locked", ["file", "folder"])
async def test_a_read_only_store_is_a_clear_error_until_it_is_mended(folder, locked):
    path = folder / "store.db"
    async with Store(path) as store:
        await store.create_session(**ALICE)
    os.chown(path, folder.stat().st_uid, -1)
    target = path if locked == "file" else folder
    with Worker(workers.write_on_request, path) as worker:
        target.chmod(0o500)
        worker.send("write")
        error = worker.receive()
        assert error.startswith("StoreUnavailable") and str(path) in error and "read-only" in error
        target.chmod(0o700)
        worker.send("write")
        assert worker.receive() is None
    async with Store(path) as store:
        assert len((await store.list_sessions(**ALICE)).sessions) == 2


def test_a_folder_that_refuses_a_new_store_is_a_clear_error(folder):
    folder.chmod(0o500)
    with Worker(workers.write_on_request, folder / "store.db") as worker:
        worker.send("write")
        error = worker.receive()
    assert error.startswith("StoreUnavailable") and "Permission denied" in error
