"""A BERT or RoBERTa encoder, as its makers publish it, made into a graph that ONNX Runtime can run.

The weights are rounded to whole numbers, which is much faster. The table of tokens, which is nine tenths of a
multilingual model, stays outside the graph and in its file, so that only the rows in use take memory.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import ml_dtypes  # noqa: F401  # teaches numpy bfloat16
import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

INPUT = "tokens"
ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "camembert")
_LARGEST = 63  # of a rounded weight. With an eighth bit, sums overflow on processors without VNNI
_TOKENS = "embeddings.word_embeddings.weight"
_HEAD = "classifier"
_FUSED = "com.microsoft"


class Weights:
    def __init__(self, file: Path, config: Mapping[str, Any]) -> None:
        kind, activation = config.get("model_type"), config.get("hidden_act")
        if kind not in ARCHITECTURES or activation != "gelu":
            raise ValueError(f"it is a {kind} model, which needs the file onnx/model.onnx")
        self.config = config
        self._file = cast(Any, safe_open(file, "numpy"))
        names = self._file.keys()
        self._prefix = next(name for name in names if name.endswith(_TOKENS)).removesuffix(_TOKENS)
        self._tokens = self._file.get_slice(self._prefix + _TOKENS)
        first = 0 if kind == "bert" else config["pad_token_id"] + 1
        self._positions = self["embeddings.position_embeddings.weight"][first:]
        self._types = self["embeddings.token_type_embeddings.weight"]

    def __getitem__(self, name: str) -> np.ndarray:
        return np.array(self._file.get_tensor(name if name.startswith(_HEAD) else self._prefix + name), np.float32)

    def embedded(self, ids: Sequence[int], types: list[int]) -> np.ndarray:
        """The graph's input for these tokens. Their types tell the two texts of a pair apart."""
        rows: np.ndarray = np.concatenate([self._tokens[each : each + 1] for each in ids]).astype(np.float32)
        rows += self._positions[: len(ids)] + self._types.take(types, axis=0, mode="clip")
        return rows[None]


def build(weights: Weights, *, first_token_only: bool, scoring: bool = False) -> bytes:
    """It gives the state of each token, or of the first. With `scoring`, what the model's head makes of that."""
    graph, layers = _Graph(weights), weights.config["num_hidden_layers"]
    state = graph.normalised("embeddings.LayerNorm", INPUT)
    for number in range(layers):
        state = graph.layer(f"encoder.layer.{number}", state, first_token_only and number == layers - 1)
    if scoring:
        is_bert = weights.config["model_type"] == "bert"
        inner, outer = ("pooler.dense", _HEAD) if is_bert else (f"{_HEAD}.dense", f"{_HEAD}.out_proj")
        state = graph.exact_dense(outer, graph.step("Tanh", [graph.exact_dense(inner, state)]))
    given = [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, [1, None, weights.config["hidden_size"]])]
    made = [helper.make_tensor_value_info(state, TensorProto.FLOAT, [1, None, None])]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", given, made, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    return bytes(model.SerializeToString())


class _Graph:
    """Each step returns the name of its result."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def layer(self, name: str, state: str, first_token_only: bool) -> str:
        others = [self.dense(f"{name}.attention.self.{part}", state) for part in ("key", "value")]
        if first_token_only:
            state = self.step("Gather", [state, self.constant(np.array([0]))], axis=1)
        parts = [self.dense(f"{name}.attention.self.query", state), *others]
        attended = self.step("MultiHeadAttention", parts, _FUSED, num_heads=self.weights.config["num_attention_heads"])
        change = self.dense(f"{name}.attention.output.dense", attended)
        state = self.normalised(f"{name}.attention.output.LayerNorm", self.step("Add", [change, state]))
        widened = self.step("Gelu", [self.levelled_dense(f"{name}.intermediate.dense", state)], _FUSED)
        change = self.levelled_dense(f"{name}.output.dense", widened)
        return self.normalised(f"{name}.output.LayerNorm", self.step("Add", [change, state]))

    def normalised(self, name: str, state: str) -> str:
        constants = [self.constant(self.weights[f"{name}.{part}"]) for part in ("weight", "bias")]
        return self.step("LayerNormalization", [state, *constants], epsilon=self.weights.config["layer_norm_eps"])

    def dense(self, name: str, state: str) -> str:
        return self.step("DynamicQuantizeMatMul", [state, *self.rounded(name), self.bias(name)], _FUSED)

    def exact_dense(self, name: str, state: str) -> str:
        product = self.step("MatMul", [state, self.constant(self.weights[f"{name}.weight"].T)])
        return self.step("Add", [product, self.bias(name)])

    def levelled_dense(self, name: str, state: str) -> str:
        """A text's values are rounded on one scale, and here one token's can be fifty times the others'."""
        lengths = self.step("ReduceL2", [state], axes=[-1])
        product = self.step("DynamicQuantizeMatMul", [self.step("Div", [state, lengths]), *self.rounded(name)], _FUSED)
        return self.step("Add", [self.step("Mul", [product, lengths]), self.bias(name)])

    def rounded(self, name: str) -> list[str]:
        matrix = self.weights[f"{name}.weight"].T
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-9) / _LARGEST
        parts = np.rint(matrix / scales).astype(np.int8), scales, np.zeros(len(scales), np.int8)
        return list(map(self.constant, parts))

    def bias(self, name: str) -> str:
        return self.constant(self.weights[f"{name}.bias"])

    def constant(self, values: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(values, name := f"constant{len(self.constants)}"))
        return name

    def step(self, operator: str, inputs: list[str], domain: str = "", **attributes: Any) -> str:
        name = f"step{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], domain=domain, **attributes))
        return name
