import gc
import os
import shutil
from tempfile import TemporaryDirectory

import pytest
import small_book

from iclbook.running.runner import shared_settings


def pytest_configure(config):
    """Like pages, the tests and the kernels that they start share what JAX compiles, and seldom collect."""
    gc.set_threshold(20_000)
    if not hasattr(config, "workerinput"):
        scratch = TemporaryDirectory()
        config.add_cleanup(scratch.cleanup)
        os.environ.update(shared_settings(scratch.name), OPENBLAS_NUM_THREADS="1")


@pytest.fixture(scope="session")
def built_book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small") / "a bóok"
    folder.mkdir()
    small_book.create(folder)
    shutil.copytree(folder, folder.with_name("pristine"))
    return folder


@pytest.fixture
def book(built_book):
    """The small book, just built. It stays at one path, so that Sphinx's own cache is warm too."""
    yield built_book
    shutil.rmtree(built_book)
    shutil.copytree(built_book.with_name("pristine"), built_book)
