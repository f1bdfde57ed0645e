"""Running a model's files on the processor. These libraries are slow to import.

Each class serves any number of threads, each of which uses one core. Whatever the libraries raise is passed on.
"""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from tokenizers import Encoding, Tokenizer

from catalog.meaning.models import graph
from catalog.meaning.models.releases import CONFIG, POOLING, TOKENIZER

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or the runtime reports to its makers. It is read at import
import onnxruntime

TOKENS = 256  # read from a text. A passage seldom has as many
MAX_CHARACTERS = 10 * TOKENS

Run = Callable[[Encoding], Any]


class Encoder:
    """A text's vector."""

    def __init__(self, weights: Path, folder: Path) -> None:
        self._tokens = _vocabulary(folder / TOKENIZER)
        self._by_first_token = _settings(folder / POOLING).get("pooling_mode_cls_token", False)
        self._run = _exported(weights) if weights.suffix == ".onnx" else _published(weights, self._by_first_token)

    def vector(self, text: str) -> np.ndarray:
        """Of length 1. One text at a time: in a batch, the rounding of each would depend on the others."""
        states = self._run(self._tokens.of(text))
        pooled: np.ndarray = states[0] if self._by_first_token else states.mean(axis=0)
        pooled /= np.linalg.norm(pooled)
        return pooled


class PairReader:
    """One number for two texts, from a cross-encoder. `folder` has its vocabulary."""

    def __init__(self, weights: Path, folder: Path) -> None:
        self._tokens = _vocabulary(folder / TOKENIZER)
        self._run = _exported(weights) if weights.suffix == ".onnx" else _published(weights, True, scoring=True)

    def score(self, first: str, second: str) -> float:
        return float(self._run(self._tokens.of(first, second)).item())


class _Vocabulary:
    def __init__(self, file: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(file))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(TOKENS)

    def of(self, text: str, second: str | None = None) -> Encoding:
        return self._tokenizer.encode(_readable(text), second and _readable(second))


def _readable(text: str) -> str:
    return text[:MAX_CHARACTERS].encode(errors="replace").decode()


_vocabularies: WeakValueDictionary[tuple[Path, int], _Vocabulary] = WeakValueDictionary()


def _vocabulary(file: Path) -> _Vocabulary:
    key = file, file.stat().st_ctime_ns
    return _vocabularies.get(key) or _vocabularies.setdefault(key, _Vocabulary(file))


def _settings(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes()) if file.exists() else {}


def _published(file: Path, by_first_token: bool, *, scoring: bool = False) -> Run:
    weights = graph.Weights(file, _settings(file.with_name(CONFIG)))
    session = _session(graph.build(weights, first_token_only=by_first_token, scoring=scoring))
    return lambda text: session.run(None, {graph.INPUT: weights.embedded(text.ids, text.type_ids)})[0][0]


def _exported(file: Path) -> Run:
    session = _session(file)
    names = [each.name for each in session.get_inputs()]

    def run(text: Encoding) -> Any:
        inputs = {"input_ids": text.ids, "attention_mask": text.attention_mask, "token_type_ids": text.type_ids}
        return session.run(None, {name: [inputs[name]] for name in names})[0][0]

    return run


def _session(model: Path | bytes) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
