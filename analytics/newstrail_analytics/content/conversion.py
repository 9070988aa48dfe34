"""Turns a model's weights into an 8-bit ONNX graph. Only `export` needs PyTorch."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx

from newstrail_analytics.content.model_files import Task


def export(source: Path, task: Task, folder: Path) -> Path:
    """Writes a float graph for one text of any length, and `tokenizer.json`, into `folder`."""
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    kind = transformers.AutoModel if task == "sentences" else transformers.AutoModelForTokenClassification
    graph = folder / "model.onnx"
    with _quiet():
        tokenizer = transformers.AutoTokenizer.from_pretrained(source)
        tokenizer.save_pretrained(folder)
        model = kind.from_pretrained(source, attn_implementation="eager").eval()
        example = tokenizer("An example to trace the model with.", return_tensors="pt").input_ids
        shapes = ({1: torch.export.Dim.DYNAMIC},)
        torch.onnx.export(
            model, (example,), graph, input_names=["input_ids"], dynamic_shapes=shapes, verbose=False
        )
    return graph


def quantize(graph: onnx.ModelProto, target: Path) -> None:
    """Weights keep 7 bits, because 8 overflow the integer kernels of processors without VNNI."""
    from onnxruntime.quantization import quantize_dynamic

    with _quiet():
        quantize_dynamic(
            graph, target, op_types_to_quantize=["MatMul", "Gather"], per_channel=True, reduce_range=True
        )


@contextmanager
def _quiet() -> Iterator[None]:
    """These libraries' advice is for people who build models."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
