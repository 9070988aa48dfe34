"""Exports real models from their weights, which `make test-models` has downloaded."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import try_to_load_from_cache

from newstrail_analytics.content.entities import find_entities
from newstrail_analytics.content.sentences import SentenceModel
from newstrail_analytics.content.word_vectors import mean_word_vectors
from newstrail_core.settings.model_settings import ModelSettings

pytestmark = pytest.mark.models


def without_onnx(name, folder):
    """The hub's files for the model, less any ONNX graph, so that it has to be exported."""
    folder.mkdir()
    for file in Path(try_to_load_from_cache(name, "model.safetensors")).parent.iterdir():
        if "onnx" not in file.name:
            (folder / file.name).symlink_to(file)
    return str(folder)


@pytest.mark.parametrize("exported", [False, True], ids=["built from its weights", "exported"])
def test_the_multilingual_model_agrees_with_pytorch(tmp_path, monkeypatch, exported):
    from transformers import AutoModel, AutoTokenizer

    if exported:
        monkeypatch.setattr("newstrail_analytics.content.model_files._is_plain_bert", lambda *_: False)
    folder = without_onnx(ModelSettings().sentence_model("tr"), tmp_path / "model")
    texts = ["İzmir'de deprem oldu", "An earthquake struck Izmir", "Faiz kararı açıklandı. " * 12]
    vectors = SentenceModel(folder, tmp_path / "cache").embed(texts)
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    for text, vector in zip(texts, vectors, strict=True):
        expected = model(**tokenizer(text, return_tensors="pt"))[0][0].mean(0).detach().numpy()
        assert vector @ expected / np.linalg.norm(expected) > 0.98
    assert vectors[0] @ vectors[1] > 0.8 > 0.3 > vectors[0] @ vectors[2]


def test_the_ner_model_finds_each_kind_of_entity(tmp_path):
    folder = without_onnx(ModelSettings().entity_model("en"), tmp_path / "model")
    article = {
        "article_id": "a",
        "title": "Merkel's last visit to Siemens",
        "text": "BERLIN (Reuters) - Angela Merkel toured a Siemens plant in New York. New York welcomed her.",
    }
    found = find_entities(
        pd.DataFrame([article]), models=ModelSettings(entities=folder), cache=tmp_path / "c"
    )
    assert found.articles.to_numpy().tolist() == [["a", "Angela Merkel", "Siemens", "New York"]]


def test_word_vectors_come_from_a_spacy_model(tmp_path):
    import spacy

    pipeline = spacy.blank("en")
    pipeline.vocab.set_vector("ferry", np.array([1, 0], np.float32))
    pipeline.vocab.set_vector("Oslo", np.array([0, 3], np.float32))
    pipeline.to_disk(tmp_path / "spacy")
    assert mean_word_vectors(["Ferry Oslo"], str(tmp_path / "spacy")).tolist() == [[0.5, 1.5]]
