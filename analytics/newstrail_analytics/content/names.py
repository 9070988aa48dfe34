"""Named-entity recognition: the people, organizations and places in an article's opening."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from newstrail_analytics.content.inference import Model, silent
from newstrail_analytics.content.model_files import ModelUnavailable, Progress

KINDS = ("person", "organization", "location")
MAX_TOKENS = 80
"""The headline and lead name whom an article is about, and cost a tenth of the whole."""
MAX_CHARACTERS = 600
"""Enough for that many tokens. An edit further down then costs no new run."""

_KIND_OF_LABEL = {"PER": "person", "ORG": "organization", "LOC": "location", "GPE": "location"}
_WORD_OR_MARK = re.compile(r"\w+|[^\w\s]")
_UNENDED_LINE = re.compile(r"(?<=\w)\s*\n")
"""Gets a full stop, or the model would read a headline's last name and the text's first as one."""
_DATELINE = re.compile(r"^[^\n()]{0,40}\([^\n()]{2,20}\) ?[-–—]+ ", re.MULTILINE)
"""As in `PARIS (Reuters) - `, which says who reported from where, not what about."""
_SUFFIX = re.compile(r"(?<=\w\w)['’][^\WA-Z]*$")
"""English and Turkish both hang endings on a name with an apostrophe: Merkel's, Ankara'da."""

Names = dict[str, list[str]]
"""The names of each kind, in order of appearance."""


class NameModel(Model):
    """Runs a model that labels tokens as PER, ORG or LOC."""

    task = "entities"
    recipe = f"names in {MAX_TOKENS} tokens"

    def __init__(self, name: str, cache: Path | None = None, progress: Progress = silent) -> None:
        super().__init__(name, cache, progress)
        labels = self._config("config.json").get("id2label", {})
        self._labels = {int(number): _parse_label(label) for number, label in labels.items()}
        if not any(kind for _, kind in self._labels.values()):
            raise ModelUnavailable("model_without_labels", name)

    def recognize(self, texts: Sequence[str]) -> list[Names]:
        """The names in each text's opening."""
        openings = [_UNENDED_LINE.sub(".\n", _DATELINE.sub("", text[:MAX_CHARACTERS])) for text in texts]
        return [json.loads(names) for names in self._results(openings)]

    def _compute(self, text: str) -> bytes:
        names: Names = {kind: [] for kind in KINDS}
        for kind, start, end in self._spans(text):
            name = _SUFFIX.sub("", " ".join(text[start:end].split()))
            if len(name) > 1 and name not in names[kind]:
                names[kind].append(name)
        return json.dumps(names).encode()

    def _spans(self, text: str) -> list[tuple[str, int, int]]:
        """Joins labelled words into names."""
        spans: list[tuple[str, int, int]] = []
        for word, (begins, kind) in self._labelled_words(text):
            if not kind:
                continue
            last_kind, start, end = spans[-1] if spans else (None, 0, 0)
            between = text[end : word.start()]
            if last_kind == kind and (not between or (between == " " and not begins)):
                spans[-1] = kind, start, word.end()
            else:
                spans.append((kind, *word.span()))
        return spans

    def _labelled_words(self, text: str) -> Iterator[tuple[re.Match[str], tuple[bool, str | None]]]:
        """A word takes the label of its first token, as in training."""
        *ids, closing = self._tokenizer.encode("").ids
        first_tokens = {}
        for word in _WORD_OR_MARK.finditer(text):
            tokens = self._tokenizer.encode(f" {word[0]}", add_special_tokens=False).ids
            if len(ids) + len(tokens) >= MAX_TOKENS:
                break
            if tokens:
                first_tokens[word] = len(ids)
                ids += tokens
        best = self._run([*ids, closing]).argmax(axis=1)
        return ((word, self._labels[best[place]]) for word, place in first_tokens.items())


def _parse_label(label: str) -> tuple[bool, str | None]:
    """Whether a label such as `B-PER` begins a name, and of what kind."""
    position, _, kind = label.upper().rpartition("-")
    return position in ("B", "S", "U"), _KIND_OF_LABEL.get(kind[:3])
