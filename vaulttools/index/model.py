"""The embedding model. It is downloaded once, and after that loads without the network."""

import functools
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vaulttools.config import Embedding, require_known
from vaulttools.disk import system_cache_folder
from vaulttools.errors import VaultError

if TYPE_CHECKING:
    from fastembed import TextEmbedding
    from numpy.typing import NDArray

DEFAULT = Embedding().model

_MAX_THREADS = 4
_DEFAULT_FILE = "onnx/model_quantized.onnx"
_MODEL_FILES = (_DEFAULT_FILE, "onnx/model.onnx", "model_quantized.onnx", "model.onnx")


class NotDownloadedError(VaultError):
    pass


class Model:
    """Vectors are bytes: one signed byte for each dimension."""

    def __init__(self, embedding: "TextEmbedding") -> None:
        self._embedding = embedding

    def embed(self, texts: list[str]) -> list[bytes]:
        """One text at a time on each core, since a quantized model's answer depends on the rest of its batch."""
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
            return list(pool.map(lambda text: as_bytes(*self._embedding.passage_embed([text])), texts))

    def embed_query(self, text: str) -> bytes:
        return as_bytes(*self._embedding.query_embed(text))


def as_bytes(vector: "NDArray[Any]") -> bytes:
    return bytes((vector * (127 / abs(vector).max())).round().astype("int8"))


def model_folder() -> Path:
    """Shared by all vaults, and kept when the index is deleted or moved."""
    return system_cache_folder() / "models"


def load_model(root: Path, name: str, *, download: bool = True) -> Model:
    """`name` is the `embedding.model` setting. A folder is taken from the vault's root."""
    folder = root / os.path.expanduser(name)
    try:
        return _load(str(folder) if folder.is_dir() else name, folder.is_dir(), download)
    except Exception as error:  # The hub, the tokenizer and the runtime share no class of error.
        cause = " ".join(str(error).split())[:300] or type(error).__name__
        kind = NotDownloadedError if isinstance(error, NotDownloadedError) else VaultError
        raise kind(f"The model {name} cannot be loaded: {cause}") from None


@functools.cache
def _load(name: str, is_folder: bool, download: bool) -> Model:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    def known() -> dict[str, dict[str, object]]:
        return {model["model"]: model for model in TextEmbedding.list_supported_models()}

    if (is_folder or name == DEFAULT) and name not in known():
        file = _model_file(Path(name)) if is_folder else _DEFAULT_FILE
        TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), 384, file)
    require_known(name, list(known()), "model")
    folder = name if is_folder else _fetch(name, download)
    return Model(TextEmbedding(name, str(model_folder()), threads=1, specific_model_path=folder))


def _model_file(folder: Path) -> str:
    for file in _MODEL_FILES:
        if (folder / file).is_file():
            return file
    raise VaultError(f"the folder has none of {', '.join(_MODEL_FILES)}")


def _fetch(name: str, download: bool) -> str:
    """fastembed would do this too, but offline it sleeps between retries and then hides the cause."""
    from fastembed import TextEmbedding
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    model = next(model for model in TextEmbedding.list_supported_models() if model["model"] == name)
    repository, cache = model["sources"]["hf"], model_folder()
    files = ["config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"]
    for file in [*files, *model["additional_files"], model["model_file"]]:
        if not isinstance(try_to_load_from_cache(repository, file, cache), str):
            if not download:
                raise NotDownloadedError("it is not downloaded; `memory index --embed` fetches it")
            hf_hub_download(repository, file, cache_dir=cache)
    return str(Path(str(try_to_load_from_cache(repository, files[0], cache))).parent)
