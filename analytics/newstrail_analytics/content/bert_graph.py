"""Builds the ONNX graph of a BERT encoder from its weights, so that sentence models need no PyTorch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

OPSET = 20
"""The first with the Gelu operator."""


def build_bert(folder: Path) -> onnx.ModelProto:
    """From `input_ids`, of one text, to a vector for each token."""
    config = json.loads((folder / "config.json").read_bytes())
    weights = {
        name.removeprefix("bert."): value for name, value in load_file(folder / "model.safetensors").items()
    }
    graph = _Graph(weights, config)
    states = graph.embeddings("input_ids")
    for layer in range(config["num_hidden_layers"]):
        states = graph.layer(states, f"encoder.layer.{layer}")
    described = helper.make_graph(
        graph.nodes,
        "bert",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])],
        [helper.make_tensor_value_info(states, TensorProto.FLOAT, [1, "tokens", config["hidden_size"]])],
        graph.constants,
    )
    return helper.make_model_gen_version(described, opset_imports=[helper.make_opsetid("", OPSET)])


class _Graph:
    """Each method adds the nodes of one part of the model, and returns the name of its output."""

    def __init__(self, weights: dict[str, np.ndarray], config: dict[str, Any]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._weights = weights
        self._config = config

    def embeddings(self, ids: str) -> str:
        words = self._node("Gather", self._weight("embeddings.word_embeddings.weight"), ids)
        length = self._node("Shape", ids, start=1)
        # A single text has only the first token type, so that is added to the positions here.
        first_type = self._weight("embeddings.token_type_embeddings.weight")[0]
        positions = self._weight("embeddings.position_embeddings.weight") + first_type
        placed = self._node("Add", words, self._node("Slice", positions, np.array([0]), length))
        return self._normalized(placed, "embeddings")

    def layer(self, states: str, name: str) -> str:
        attended = self._attention(states, f"{name}.attention.self")
        states = self._added(states, attended, f"{name}.attention.output")
        widened = self._node("Gelu", self._dense(states, f"{name}.intermediate.dense"))
        return self._added(states, widened, f"{name}.output")

    def _attention(self, states: str, name: str) -> str:
        heads, width = self._config["num_attention_heads"], self._config["hidden_size"]

        def by_head(part: str, order: list[int]) -> str:
            shape = np.array([1, -1, heads, width // heads])
            return self._node(
                "Transpose", self._node("Reshape", self._dense(states, f"{name}.{part}"), shape), perm=order
            )

        scores = self._node("MatMul", by_head("query", [0, 2, 1, 3]), by_head("key", [0, 2, 3, 1]))
        shares = self._node(
            "Softmax", self._node("Mul", scores, np.array((width // heads) ** -0.5, np.float32))
        )
        mixed = self._node("MatMul", shares, by_head("value", [0, 2, 1, 3]))
        return self._node(
            "Reshape", self._node("Transpose", mixed, perm=[0, 2, 1, 3]), np.array([1, -1, width])
        )

    def _added(self, states: str, change: str, name: str) -> str:
        return self._normalized(self._node("Add", self._dense(change, f"{name}.dense"), states), name)

    def _dense(self, states: str, name: str) -> str:
        product = self._node("MatMul", states, self._weight(f"{name}.weight").T)
        return self._node("Add", product, self._weight(f"{name}.bias"))

    def _normalized(self, states: str, name: str) -> str:
        scale, shift = (self._weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self._node("LayerNormalization", states, scale, shift, epsilon=self._config["layer_norm_eps"])

    def _weight(self, name: str) -> np.ndarray:
        return self._weights.pop(name).astype(np.float32, copy=False)

    def _node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], output, **attributes))
        return output

    def _constant(self, value: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant_{len(self.constants)}"))
        return self.constants[-1].name
