"""Splits texts into words and weighs them, in any language written with spaces or Han characters."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

STEM_LETTERS = 6
"""Cutting words short stands in for a stemmer, and suits Turkish suffixes as well as English ones."""
NAME_CAPITALIZED_SHARE = 0.8
"""Common words reach about half, by opening sentences and standing in headlines."""
NAME_WEIGHT = 1.7
"""Names tell events of one kind apart. Anything from 1.4 to 2 scores the same."""
RARITY_POWER = 1.5
"""Above TF-IDF's usual 1, since a beat's stock words (league, live, text) are shared by unrelated events."""
TEXTS_PER_STEP = 5000
"""Keeps the split words of a step within some 50 MB."""

_BETWEEN_WORDS = r"(?:['’]\p{Ll}+(?:[^\pL\pM\pN]|$)|[^\pL\pM\pN])+"
"""Anything but letters and digits, and endings after an apostrophe: Merkel's, Ankara'da."""
_ACCENTS = re.compile("[\u0300-\u036f]")
_TELLTALES = {
    "en": """after and are at be been by for from has have his it its new of on over said says that the their
             this to were will with you""",
    "tr": "ama bir bu cok daha degil gibi icin ile ise kadar olan olarak oldu sonra ve",
}
_MORE_STOP_WORDS = """
    about against all also am an any as because before being between both but can could did do does during
    each had he her here him how if in into is just me more most my no not now off one only or other our
    out say she should so some such than them then there these they those through too under until up very
    was we what when where which while who why would your
    ancak ardindan bile bunu da de dedi diye en etti gore hem ilgili kendi ki mi mu nasil ne neden nin nun
    oldugu oldugunu once su tarafindan uzere var veya ya yok
"""
STOP_WORDS = frozenset(" ".join([*_TELLTALES.values(), _MORE_STOP_WORDS]).split())


@dataclass(frozen=True)
class WordWeights:
    """The words of a corpus."""

    tf_idf: sparse.csr_array
    """A row for each text and a column for each stem."""
    is_name: np.ndarray
    """Whether each stem is nearly always capitalized."""
    spellings: np.ndarray
    """Each stem as it is most often written."""

    def unit_rows(self) -> sparse.csr_array:
        """Rows of length 1, in which a name counts more."""
        matrix = self.tf_idf.copy()
        matrix.data[self.is_name[matrix.indices]] *= NAME_WEIGHT
        matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
        return matrix


def fold(text: str) -> str:
    """Drops case and accents, so that İSTANBUL, Istanbul and istanbul are one word."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).replace("ı", "i")


def guess_language(texts: Sequence[str]) -> str:
    """`en`, `tr` or `other`, by common words. A few plain-ASCII headlines count as English."""
    sample = " ".join(text[:500] for text in texts[:: len(texts) // 500 + 1])
    written = re.findall(r"[^\W\d]+", sample)
    uses = Counter(fold(" ".join(written)).split())
    english, turkish = (sum(uses[word] for word in _TELLTALES[code].split()) for code in ("en", "tr"))
    foreign = sum(not word.isascii() for word in written)
    if english >= max(0.06 * len(written), foreign) or (len(written) < 200 and foreign < 0.04 * len(written)):
        return "en"
    return "tr" if turkish + len(re.findall("[ığşİ]", sample)) > 0.05 * len(written) else "other"


def weigh_words(texts: Sequence[str]) -> WordWeights:
    """Sublinear TF-IDF over stems."""
    counts, written = _count_spellings(texts)
    uses = counts.sum(axis=0)
    stem_of = np.array([_stem(word) for word in written], dtype=object)
    kept = np.flatnonzero(stem_of != "")
    kept = kept[np.argsort(-uses[kept], kind="stable")]
    _, commonest, columns = np.unique(stem_of[kept], return_index=True, return_inverse=True)
    to_stems = sparse.csr_array(
        (np.ones(len(kept), np.float32), np.array([kept, columns], np.int32)),
        shape=(len(written), len(commonest)),
    )
    capitalized = np.array([word != word.lower() for word in written], dtype=bool)
    is_name = (uses * capitalized) @ to_stems > NAME_CAPITALIZED_SHARE * (uses @ to_stems + 1)

    matrix = counts @ to_stems
    rarity = 1 + np.log((1 + len(texts)) / (1 + np.bincount(matrix.indices, minlength=len(commonest))))
    matrix.data = (1 + np.log(matrix.data)) * (rarity**RARITY_POWER).astype(np.float32)[matrix.indices]
    matrix.sort_indices()
    return WordWeights(matrix, is_name, np.array(written, dtype=object)[kept[commonest]])


def _count_spellings(texts: Sequence[str]) -> tuple[sparse.csr_array, list[str]]:
    """How often each text uses each word as written. The slow patterns see only distinct chunks."""
    steps = (
        pa.array(texts[start : start + TEXTS_PER_STEP]) for start in range(0, len(texts), TEXTS_PER_STEP)
    )
    counts, chunks_by_step = zip(*(_count(pc.utf8_split_whitespace(step)) for step in steps), strict=True)
    chunks = pa.concat_arrays(chunks_by_step)
    paired = pc.replace_substring_regex(chunks, r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}", r" \0 ")
    words_of_chunks, words = _count(pc.split_pattern_regex(paired, _BETWEEN_WORDS))
    bounds = pairwise(np.cumsum([0, *map(len, chunks_by_step)]))
    parts = [part @ words_of_chunks[start:end] for part, (start, end) in zip(counts, bounds, strict=True)]
    return sparse.vstack(parts, format="csr"), words.to_pylist()


def _count(lists: pa.Array) -> tuple[sparse.csr_array, pa.Array]:
    """A row for each list and a column for each distinct item, and those items."""
    items = lists.flatten().dictionary_encode()
    entries = np.ones(len(items), np.float32), np.array(items.indices), np.array(lists.offsets)
    return sparse.csr_array(entries, shape=(len(lists), len(items.dictionary))), items.dictionary


def _stem(word: str) -> str:
    """Empty for a word that says nothing."""
    folded = fold(word)
    if len(folded) < 2 or folded in STOP_WORDS:
        return ""
    if not folded.isalpha():
        return folded
    is_plural = len(folded) > 3 and folded.endswith("s") and not folded.endswith("ss")
    return (folded[:-1] if is_plural else folded)[:STEM_LETTERS]
