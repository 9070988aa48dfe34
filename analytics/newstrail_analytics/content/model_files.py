"""Finds a model's files in a folder or on the hub, and converts them once if they need it."""

import os
import re
import tempfile
from collections.abc import Callable, Collection
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import xxhash

from newstrail_core.errors import UserError
from newstrail_core.settings.model_settings import ENGLISH_SENTENCES

Task = Literal["sentences", "entities"]
Progress = Callable[[str], None]

INT8_GRAPHS = ("onnx/model_quint8_avx2.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx")
FLOAT_GRAPHS = ("onnx/model.onnx", "model.onnx")
WEIGHTS = ("model.safetensors", "pytorch_model.bin")
ONNX_COPIES = {ENGLISH_SENTENCES: "Xenova/all-MiniLM-L6-v2"}
"""For hub mirrors that carry a maker's weights but not its ONNX files."""
HUB_TIMEOUT_SECONDS = 10


class ModelUnavailable(UserError):
    """The message says what is missing and how to get it."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f"The model {name} {problem}.")


@dataclass(frozen=True)
class ModelFiles:
    folder: Path
    """Holds `config.json`."""
    graph: Path
    tokenizer: Path


def find_model(name: str, task: Task, progress: Progress) -> ModelFiles:
    """Asks the hub only for a model that is not on this machine yet."""
    if Path(name).expanduser().is_dir():
        return _prepare(name, Path(name).expanduser(), task, progress)
    sources = [name, *([ONNX_COPIES[name]] if name in ONNX_COPIES else [])]
    for source in sources:
        if (folder := _downloaded(source)) and _is_usable(folder):
            return _prepare(name, folder, task, progress)
    return _prepare(name, _download(name, sources, progress), task, progress)


def _downloaded(source: str) -> Path | None:
    """Follows the hub cache's documented layout: importing the client takes longer than a small run."""
    from huggingface_hub.constants import HF_HUB_CACHE

    if not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", source):
        raise ModelUnavailable(source, "is no folder or hub name: correct it under [models]")
    home = Path(HF_HUB_CACHE, "--".join(["models", *source.split("/")]))
    main = home / "refs" / "main"
    return home / "snapshots" / main.read_text().strip() if main.exists() else None


def _is_usable(folder: Path) -> bool:
    """Not after a download that was cut short, or one made for another library."""
    files = _files_in(folder)
    exportable = _first(WEIGHTS, files) and (_converted(folder).exists() or _can_export())
    return "config.json" in files and bool(_has_onnx(files) or exportable)


def _download(name: str, sources: list[str], progress: Progress) -> Path:
    from httpx2 import HTTPError
    from huggingface_hub import hf_hub_download, model_info

    try:
        for source in sources:
            info = model_info(source, timeout=HUB_TIMEOUT_SECONDS)
            files = {sibling.rfilename for sibling in info.siblings or ()}
            if _has_onnx(files) or (source == sources[-1] and _can_export()):
                progress(f"Downloading the model {source}")
                for file in _wanted(files):
                    hf_hub_download(source, file)
                return Path(hf_hub_download(source, "config.json")).parent
    except (OSError, ValueError, HTTPError) as error:
        raise ModelUnavailable(
            name,
            f"could not be downloaded ({type(error).__name__}): run `newstrail models` where huggingface.co "
            "can be reached, or name another model or a folder under [models] in the settings",
        ) from None
    raise _needs_export(name)


def _wanted(files: set[str]) -> list[str]:
    """The large file comes last: once it is there, so is the rest."""
    small = sorted(file for file in files if file.endswith((".json", ".txt", ".model")))
    large = _first(INT8_GRAPHS + FLOAT_GRAPHS if _has_onnx(files) else WEIGHTS, files)
    return [*small, large] if large else small


def _prepare(name: str, folder: Path, task: Task, progress: Progress) -> ModelFiles:
    files = _files_in(folder)
    if "config.json" not in files:
        raise ModelUnavailable(name, "has no config.json: name the folder of a Transformers model")
    if (graph := _first(INT8_GRAPHS, files)) and "tokenizer.json" in files:
        return ModelFiles(folder, folder / graph, folder / "tokenizer.json")
    target = _converted(folder)
    if not target.exists():
        if not _has_onnx(files) and not _can_export():
            raise _needs_export(name)
        progress(f"Converting the model {name}, which is needed only once")
        try:
            _convert(folder, files, task, target)
        except Exception as error:  # Four libraries take part, each with errors of its own.
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise ModelUnavailable(name, f"could not be converted ({cause}): choose another") from None
    return ModelFiles(folder, target / "model.onnx", target / "tokenizer.json")


def _convert(folder: Path, files: set[str], task: Task, target: Path) -> None:
    """The target appears whole or not at all, even if two commands convert at once."""
    from newstrail_analytics.content.conversion import export, quantize

    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        (result := Path(scratch, "result")).mkdir()
        if _has_onnx(files):
            graph = folder / str(_first(FLOAT_GRAPHS, files))
        else:
            folder, graph = Path(scratch), export(folder, task, Path(scratch))
        quantize(graph, result / "model.onnx")
        (result / "tokenizer.json").write_bytes((folder / "tokenizer.json").read_bytes())
        try:
            result.rename(target)
        except OSError:
            if not target.exists():
                raise


def _converted(folder: Path) -> Path:
    """Named after the source files, so that a retrained model is converted again."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    sources = [folder / file for file in FLOAT_GRAPHS + WEIGHTS if (folder / file).exists()]
    stamps = [(os.fspath(file.resolve()), file.stat().st_size, int(file.stat().st_mtime)) for file in sources]
    return Path(HF_ASSETS_CACHE, "newstrail", xxhash.xxh3_64_hexdigest(repr(stamps).encode()))


def _files_in(folder: Path) -> set[str]:
    return {file.relative_to(folder).as_posix() for file in (*folder.glob("*"), *folder.glob("onnx/*"))}


def _first(choices: tuple[str, ...], files: Collection[str]) -> str | None:
    return next((choice for choice in choices if choice in files), None)


def _has_onnx(files: Collection[str]) -> bool:
    return "tokenizer.json" in files and bool(_first(INT8_GRAPHS + FLOAT_GRAPHS, files))


def _can_export() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers", "onnxscript"))


def _needs_export(name: str) -> ModelUnavailable:
    return ModelUnavailable(
        name,
        "comes without an ONNX file: install the export extra (`pip install '.[export]'` in Newstrail's "
        "folder) and run `newstrail models` once",
    )
