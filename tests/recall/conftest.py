import time

import pytest

from vaulttools.errors import VaultError
from vaulttools.index.model import DEFAULT, load_model, model_folder
from vaulttools.recall import Searcher


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The real default model. Its tests are skipped only where it cannot be downloaded."""
    try:
        return load_model(tmp_path_factory.mktemp("empty"), DEFAULT)
    except VaultError as error:
        if any(model_folder().rglob("model_quantized.onnx")):
            raise
        pytest.skip(str(error))


@pytest.fixture
def search():
    def run(vault, query, **options):
        return Searcher(vault.root).search(query, time.time(), **{"touch": False} | options)

    return run


@pytest.fixture
def paths(search):
    return lambda *args, **options: [result.path for result in search(*args, **options).results]
