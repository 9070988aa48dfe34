import time
from pathlib import Path

import numpy as np
import pytest

from newstrail_analytics.content.cache import KEPT_DAYS, ContentCache
from newstrail_analytics.content.model_files import ModelUnavailable
from newstrail_analytics.content.names import NameModel
from newstrail_analytics.content.sentences import SentenceModel
from newstrail_core.settings.model_settings import ENGLISH_SENTENCES

TEXTS = ["A man is eating food.", "Someone has a meal.", "Shares fell sharply. " * 500]


def test_a_vector_depends_on_its_own_text_alone(tmp_path):
    together = SentenceModel(ENGLISH_SENTENCES, tmp_path / "a").embed(TEXTS)
    alone = SentenceModel(ENGLISH_SENTENCES, tmp_path / "b").embed(TEXTS[1:2])
    assert np.array_equal(together[1], alone[0])
    assert (together @ together[0]).tolist() == pytest.approx([1, 0.65, 0], abs=0.12)


def test_a_rerun_computes_only_new_texts(toy, tmp_path):
    first = SentenceModel(toy, tmp_path / "cache").embed(["Oslo", "Angela"])
    said = []
    second = SentenceModel(toy, tmp_path / "cache", said.append).embed(["Angela", "York", "York", "Oslo"])
    assert np.array_equal(second[[3, 0]], first)
    assert said == [f"Reading new articles with {toy}: 0 of 1"]


def test_models_and_tasks_share_no_results(toy, tmp_path):
    cache = tmp_path / "cache"
    assert SentenceModel(toy, cache).embed(["Oslo"]).shape == (1, 7)
    assert SentenceModel(ENGLISH_SENTENCES, cache).embed(["Oslo"]).shape == (1, 384)
    assert NameModel(toy, cache).recognize(["Oslo"])[0]["location"] == ["Oslo"]


def test_a_damaged_cache_changes_no_result(toy, tmp_path):
    (tmp_path / "cache").write_bytes(b"not a database" * 100)
    for cache in (tmp_path / "cache", tmp_path / "cache" / "below-a-file"):
        assert NameModel(toy, cache).recognize(["Oslo"])[0]["location"] == ["Oslo"]


def test_entries_go_when_nothing_asks_for_them(tmp_path, monkeypatch):
    ContentCache(tmp_path / "cache").put({b"used": b"1", b"idle": b"2"})
    later = time.time() + (KEPT_DAYS + 1) * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    ContentCache(tmp_path / "cache").get([b"used"])
    assert ContentCache(tmp_path / "cache").get([b"used", b"idle"]) == {b"used": b"1"}


def test_unusable_models_are_explained(toy, tmp_path, monkeypatch):
    monkeypatch.setattr("newstrail_analytics.content.model_files._can_export", lambda: False)
    with pytest.raises(ModelUnavailable, match="no folder or hub name"):
        SentenceModel(str(tmp_path / "absent"))
    with pytest.raises(ModelUnavailable, match="choose an NER model"):
        NameModel(ENGLISH_SENTENCES)
    graph = Path(toy, "model.onnx")
    graph.write_bytes(b"cut short")
    with pytest.raises(ModelUnavailable, match="could not be converted"):
        SentenceModel(toy)
    graph = graph.rename(Path(toy, "model_quantized.onnx"))
    with pytest.raises(ModelUnavailable, match="damaged files"):
        SentenceModel(toy)
    graph.rename(Path(toy, "model.safetensors"))
    with pytest.raises(ModelUnavailable, match="export extra"):
        SentenceModel(toy)
