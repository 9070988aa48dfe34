import gzip

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from newstrail_analytics.content.word_vectors import mean_word_vectors
from newstrail_analytics.content.words import RARITY_POWER, fold, guess_language, weigh_words
from newstrail_core.errors import UserError
from newstrail_core.settings import parse_settings
from tests.analytics.stories.news import TURKISH, news


def test_folding_is_right_for_turkish():
    assert {fold(word) for word in ("İSTANBUL", "Istanbul", "istanbul")} == {"istanbul"}
    assert fold("IĞDIR") == fold("Iğdır") == fold("ığdır")


def test_plain_words_weigh_as_in_scikit_learn():
    texts = ["ferry ferry ferry storm", "storm, bank", "bank rates 2027", ""]
    reference = TfidfVectorizer(sublinear_tf=True).fit(texts)
    reference.idf_ **= RARITY_POWER
    expected = reference.transform(texts).toarray()
    assert weigh_words(texts).unit_rows().toarray() == pytest.approx(expected)


def test_capitalized_words_are_names():
    words = weigh_words(["Storm hits Skagen"] * 9 + ["Skagen after the storm"] * 9)
    assert words.spellings[words.is_name].tolist() == ["Skagen"]


def test_endings_and_stop_words_are_dropped():
    words = weigh_words(["The bank's O'Hare branch", "Ankara'da depremin ve depremler, depremin", "東京地震"])
    assert sorted(words.spellings) == ["Ankara", "Hare", "bank", "branch", "depremin", "地震", "東京"]


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (news()["title"].tolist(), "en"),
        (["Etna erupts"], "en"),
        (["Wärtsilä and Ørsted sign deal for new ships"], "en"),
        (news(TURKISH)["title"].tolist(), "tr"),
        (["Die Fähre lief vor Rügen auf Grund, verletzt wurde niemand"], "other"),
        (["De veerboot is in de nacht bij Texel aan de grond gelopen"] * 30, "other"),
        (["Паром сел на мель"], "other"),
    ],
)
def test_guesses_the_language(texts, language):
    assert guess_language(texts) == language


def test_models_are_chosen_by_language():
    models = parse_settings({"models": {"sentences": {"TR": "./bert"}, "entities": "none"}}).models
    assert models.sentence_model("tr-TR") == "./bert"
    assert models.sentence_model("en_GB").endswith("/all-MiniLM-L6-v2")
    assert "multilingual" in models.sentence_model("de")
    assert models.entity_model("en") is None


def test_word_vectors_are_averaged(tmp_path):
    (file := tmp_path / "vectors.txt.gz").write_bytes(
        gzip.compress(b"3 2\nferry 1 0\n. . . 7 7\nOslo 0 3\n\n")
    )
    vectors = mean_word_vectors(["Ferry Oslo", "ferry unknown", ". .", ""], str(file))
    assert vectors.tolist() == [[0.5, 1.5], [0.5, 0], [0, 0], [0, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"\xff\xfe\x00", "not UTF-8"), (b"ferry 1 2\noslo 1 2 3", "differ in length"), (b"x 1 2", "none of")],
)
def test_bad_word_vectors_are_explained(tmp_path, content, message):
    (tmp_path / "vectors.txt").write_bytes(content)
    with pytest.raises(UserError, match=message):
        mean_word_vectors(["ferry oslo"], str(tmp_path / "vectors.txt"))
