"""A text's vector, from a model in a folder, on the processor. These libraries are slow to import."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from catalog.meaning import graph

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or the runtime reports to its makers. It is read at import
import onnxruntime

TOKENS = 256  # read from a text. A passage seldom has as many
MAX_CHARACTERS = 10 * TOKENS

Run = Callable[[Sequence[int]], Any]


class Encoder:
    """For any number of threads, each of which uses one core. Whatever the libraries raise is passed on."""

    def __init__(self, folder: Path, weights: str) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(TOKENS)
        self._by_first_token = _settings(folder / "1_Pooling/config.json").get("pooling_mode_cls_token", False)
        file = folder / weights
        self._run = _exported(file) if file.suffix == ".onnx" else _published(file, self._by_first_token)

    def vector(self, text: str) -> np.ndarray:
        """Of length 1. One text at a time: in a batch, the rounding of each would depend on the others."""
        states = self._run(self._tokenizer.encode(text[:MAX_CHARACTERS].encode(errors="replace").decode()).ids)
        pooled: np.ndarray = states[0] if self._by_first_token else states.mean(axis=0)
        pooled /= np.linalg.norm(pooled)
        return pooled


def _settings(file: Path) -> dict[str, Any]:
    return json.loads(file.read_bytes()) if file.exists() else {}


def _published(file: Path, by_first_token: bool) -> Run:
    weights = graph.Weights(file, _settings(file.with_name("config.json")))
    session = _session(graph.build(weights, first_token_only=by_first_token))
    return lambda ids: session.run(None, {graph.INPUT: weights.embedded(ids)})[0][0]


def _exported(file: Path) -> Run:
    session = _session(file)
    names = [each.name for each in session.get_inputs()]

    def run(ids: Sequence[int]) -> Any:
        inputs = {"input_ids": ids, "attention_mask": [1] * len(ids), "token_type_ids": [0] * len(ids)}
        return session.run(None, {name: [inputs[name]] for name in names})[0][0]

    return run


def _session(model: Path | bytes) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
