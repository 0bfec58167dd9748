"""The embedder "local": IBM's Granite Embedding 107M Multilingual (Apache-2.0), run by NumPy.

It is a six-layer XLM-RoBERTa encoder, and a text's vector is that of its first token.
"""

import functools
import json
import os
import threading
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError
from numpy.typing import NDArray
from tokenizers import Tokenizer

from filrouge.memory.vectors import Floats

MODEL = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
FOLDER_VARIABLE = "FILROUGE_EMBEDDER_FOLDER"  # a copy of its files, for a machine with no network
MAX_TOKENS = 256
_FILES = ["config.json", "model.safetensors", "tokenizer.json"]
_WORDS = "embeddings.word_embeddings.weight"
_loading = threading.Lock()


def _mapped_tensors(path: Path) -> dict[str, NDArray[np.uint16]]:
    """The `safetensors` package would refuse them: NumPy has no bfloat16."""
    data = np.asarray(np.memmap(path, mode="r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    entries = json.loads(data[8:start].tobytes())
    entries.pop("__metadata__", None)
    if any(entry["dtype"] != "BF16" for entry in entries.values()):
        raise ValueError(f"{path} is not the file of {MODEL}")
    return {
        name: data[start:][slice(*entry["data_offsets"])].view("<u2").reshape(entry["shape"])
        for name, entry in entries.items()
    }


def _floats(halves: NDArray[np.uint16]) -> Floats:
    """A bfloat16 is the upper half of a float32."""
    return (halves.astype(np.uint32) << 16).view(np.float32)


class _Encoder:
    """The model of a folder. Its vocabulary, which is most of it, stays on disk."""

    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        tensors = _mapped_tensors(folder / "model.safetensors")
        self._words = tensors.pop(_WORDS)
        # A layer's matrix is turned once, here, which makes a short text a third quicker.
        self._weights = {
            name: _floats(tensor.T.copy() if name.startswith("encoder.") else tensor)
            for name, tensor in tensors.items()
        }
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)

    def _dense(self, x: Any, name: str) -> Any:
        return x @ self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]

    def _norm(self, x: Any, name: str) -> Any:
        x = x - x.mean(-1, keepdims=True)
        x /= np.sqrt((x * x).mean(-1, keepdims=True) + self._config["layer_norm_eps"])
        return (
            x * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]
        )

    def _attention(self, x: Any, name: str, texts: int) -> Any:
        shape = texts, len(x) // texts, self._config["num_attention_heads"], -1
        query, key, value = (
            self._dense(x, f"{name}.self.{part}").reshape(shape).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) * query.shape[-1] ** -0.5
        scores = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = (scores / scores.sum(-1, keepdims=True) @ value).swapaxes(1, 2).reshape(x.shape)
        return self._norm(x + self._dense(mixed, f"{name}.output.dense"), f"{name}.output")

    def encode(self, tokens: NDArray[np.int64]) -> Any:
        """Texts of one length, which need no padding and no mask."""
        texts, length = tokens.shape
        first = self._config["pad_token_id"] + 1
        x = (
            _floats(self._words[tokens])
            + self._weights["embeddings.token_type_embeddings.weight"][0]
        )
        x += self._weights["embeddings.position_embeddings.weight"][first : first + length]
        x = self._norm(x, "embeddings").reshape(texts * length, -1)
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            x = self._attention(x, f"{layer}.attention", texts)
            wide = self._dense(x, f"{layer}.intermediate.dense")
            wide *= 0.5 * (1 + np.tanh(0.7978845608 * wide * (1 + 0.044715 * wide * wide)))  # GELU
            x = self._norm(x + self._dense(wide, f"{layer}.output.dense"), f"{layer}.output")
        return x[::length]


def _downloaded() -> Path:
    """Once it is in the hub's cache, no request is made."""
    fetch = functools.partial(snapshot_download, MODEL, revision=REVISION, allow_patterns=_FILES)
    try:
        folder = Path(fetch(local_files_only=True))
        if all((folder / file).exists() for file in _FILES):
            return folder
    except LocalEntryNotFoundError:
        pass
    return Path(fetch())


@functools.cache
def _encoder(folder: str | None) -> _Encoder:
    return _Encoder(Path(folder).expanduser() if folder else _downloaded())


def embed(texts: list[str]) -> list[Floats]:
    with _loading:
        encoder = _encoder(os.environ.get(FOLDER_VARIABLE))
    tokens = [encoder.tokenizer.encode(text).ids for text in texts]
    by_length = defaultdict(list)
    for index, ids in enumerate(tokens):
        by_length[len(ids)].append(index)
    vectors: dict[int, Floats] = {}
    for indexes in by_length.values():
        encoded = encoder.encode(np.array([tokens[index] for index in indexes]))
        vectors.update(zip(indexes, encoded, strict=True))
    return [vectors[index] for index in range(len(texts))]
