"""Finds the layout of nginx's and Apache's lines, which each publisher changes a little.

A line needs an address, a time, a quoted request and a status. Each further field is told by what its
values look like over many lines. Whatever does not look like one of them is left alone.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from newstrail_importers.events.logs.format_strings import PREFIX
from newstrail_importers.events.logs.quoted_lines import Cut, Layout, QuotedLines

SAMPLE_LINES = 60
MAX_QUOTES = 80
MAX_WORDS = 12
"""Of the unquoted words in one piece, only so many are looked at."""
SAMPLE_CHARACTERS = 600

_ADDRESS = r"(?:\d{1,3}(?:\.\d{1,3}){3}|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*)"
_HOST = r"[\w-]+(?:\.[\w-]+)*\.[a-zA-Z][\w-]+"
_ISO_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z| ?[+-]\d\d:?\d\d)?"
_SENDER = (
    rf"^\s*{PREFIX}?(?:{_ISO_TIME} +|\[[^\]]*\] +|- )?"
    rf"(?:(?P<host>{_HOST})(?::\d+)? +|\S+:\d+ +|[a-z_][\w-]* +)??"
    rf"(?:(?P<ip>{_ADDRESS})(?::\d+)?(?:[, \t]|$)|(?P<name>[\w.:-]+) \S+ \S+ $)"
)
_TIME = r"(?P<time>[^\]\[]{0,30}\d\d:\d\d:\d\d[^\]\[]{0,20}|\d{10}(?:\.\d+)?)"
_STATUS = r"^\s*(?P<request_id>(?:status=)?(?P<status>\d{3})(?:\s.*?)?)\s*$"
_BARE_AGENT = r"(?P<user_agent>\S.*?)(?: +(?:-|[\d.,:]+|\w+=\S*))*\s*$"
_AFTER_STATUS = r"^\s*\d{3} +\S+ +(?:(?:-|\w[\w-]*://\S*) +)?"
_QUOTED = "(?P<{}>.*)"

_REQUEST = re.compile(r"[A-Z]{3,} \S")
_BROWSER = re.compile(r"Mozilla/|Opera/")
_LOOKS = {
    "user_agent": re.compile(r"(?!\w+://|HTTP/|TLS)(?:[A-Za-z][\w .-]*/v?\d.*|.*(?:[Bb]ot|[Ss]pider)\b.*)"),
    "referrer": re.compile(r"[a-z][\w-]*://(?![\d.]+:\d+$).*"),
    "forwarded_for": re.compile(rf"(?![\d:]{{8}}$){_ADDRESS}(?:,.*)?"),
    "host": re.compile(rf"(?!.*\.(?:local|internal|lan|svc|sock|php|html?)\b){_HOST}(?::\d+)?"),
    "content_type": re.compile(r"(?:text|image|application|font|video)/[\w.+-]+(?:;.*)?"),
}
_PRIVATE = re.compile(r"10\.|127\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.|::1$")

Sample = Sequence[Sequence[str]]
"""For each piece, its text in some of the lines."""


@dataclass(frozen=True)
class _Candidate:
    """A place where a further field may be. The template has `{}` for the field's name."""

    place: int
    template: str
    values: Sequence[str]
    may_be_host: bool = True
    """Not where a user's name or a referrer usually is, either of which may look like one."""

    @cached_property
    def given(self) -> list[str]:
        return [value for value in self.values if value not in ("", "-")]

    @property
    def is_quoted(self) -> bool:
        return self.template == _QUOTED

    def looks_like(self, field: str) -> bool:
        if field == "host" and not (self.may_be_host and 2 * len(self.given) > len(self.values)):
            return False
        return _mostly(map(_LOOKS[field].fullmatch, self.given))

    def cut(self, field: str) -> Cut:
        return Cut(self.place, self.template.replace("{}", field))


def sampled(lines: QuotedLines, numbers: np.ndarray) -> Sample:
    """Of lines that have the same number of quotes."""
    some = numbers[:: -(-len(numbers) // SAMPLE_LINES)]
    places = range(lines.quotes[some[0]] + 1)
    return [[text[:SAMPLE_CHARACTERS] for text in lines.piece(place, some).to_pylist()] for place in places]


def find_layout(sample: Sample) -> Layout | None:
    """None unless most of the lines have all that a line needs."""
    if len(sample) < 3 or len(sample) % 2 == 0:
        return None
    quoted = range(1, len(sample), 2)
    request = next((place for place in quoted if any(map(_REQUEST.match, sample[place]))), 1)
    time = _first_fitting(sample, _time_cuts(request))
    status = _first_fitting(sample, _status_cuts(request, len(sample)))
    if not time or not status:
        return None
    senders = [Cut(0, _SENDER, "before"), *(Cut(place, _SENDER) for place in range(request))]
    if not (sender := _first_fitting(sample, senders)):
        return None
    if time.side == "within":  # reading the time checks it well enough
        time = Cut.whole(time.place, "time", "within")
    needed = [Cut.whole(request, "request"), status, time, sender]
    return [*needed, *_further_cuts(sample, request, sender, status)]


def captured_cuts(sample: Sample, place: int) -> Layout:
    """HAProxy writes the headers that it was told to capture as {one|another}, without their names."""
    templates = (rf"(?:\{{(?:[^|}}]*\|){{{before}}}(?P<{{}}>[^|}}]*)|$)" for before in range(MAX_WORDS))
    candidates = [found for template in templates if (found := _candidate(sample, place, template))]
    return [candidate.cut(field) for field, candidate in _assigned(candidates).items()]


def _time_cuts(request: int) -> Iterator[Cut]:
    for place in range(0, request + 2, 2):
        yield Cut(place, f"^{_TIME}$", "within")
        yield Cut(place, rf"\[{_TIME}\]")
    for place in range(request):
        yield Cut(place, rf"^{PREFIX}?(?:.*?[ =])??(?P<time>{_ISO_TIME})")


def _status_cuts(request: int, pieces: int) -> Iterator[Cut]:
    yield Cut(request - 1, r"\] (?P<status>[1-5]\d\d) $")  # as nginx's oldest example has it
    yield Cut(request + 1, _STATUS)
    if request + 2 < pieces:
        yield Cut(request + 2, r"^(?P<status>\d{3})$")


def _first_fitting(sample: Sample, cuts: Iterable[Cut]) -> Cut | None:
    return next((cut for cut in cuts if _mostly(_matches(sample, cut))), None)


def _matches(sample: Sample, cut: Cut) -> list[re.Match[str] | None]:
    texts = sample[cut.place]
    if cut.side == "before":
        texts = [text.rsplit("[", 1)[0] for text in texts]
    elif cut.side == "within":
        texts = [text.rpartition("[")[2].partition("]")[0] if "[" in text else "" for text in texts]
    return list(map(re.compile(cut.pattern).search, texts))


def _mostly(outcomes: Iterable[object]) -> bool:
    held = list(map(bool, outcomes))
    return 2 * sum(held) >= len(held) > 0


def _further_cuts(sample: Sample, request: int, sender: Cut, status: Cut) -> list[Cut]:
    senders = [found["ip"] or "" for found in _matches(sample, sender) if found]
    candidates = list(_candidates(sample, request, status))
    assigned = _assigned([found for found in candidates if not _is_own_address(found, senders)])
    if bare := _bare_agent(sample, request):
        return [bare, *(found.cut(field) for field, found in assigned.items() if field == "referrer")]
    _add_blank_fields(assigned, [found for found in candidates if found.is_quoted and found.place > request])
    return [candidate.cut(field) for field, candidate in assigned.items()]


def _candidates(sample: Sample, request: int, status: Cut) -> Iterator[_Candidate]:
    for place in range(1, len(sample), 2):
        if place not in (request, status.place):
            is_referrers_place = place == request + 2 and len(sample) == place + 4
            yield _Candidate(place, _QUOTED, sample[place], not is_referrers_place)
    for place in range(0, len(sample), 2):
        # Before the time, only what follows the address: a syslog prefix names a server, not the site.
        start = rf"(?:^|\s){_ADDRESS} " if place == 0 else r"^\s*"
        for before in range(min(max(len(text.split()) for text in sample[place]), MAX_WORDS)):
            word = rf"(?:{start}(?:\S+\s+){{{before}}}(?:\w+=)?\(?(?P<{{}}>[^\s)]*)|$)"
            if found := _candidate(sample, place, word):
                yield replace(found, may_be_host=place > 0 or before == 0)


def _candidate(sample: Sample, place: int, template: str) -> _Candidate | None:
    matches = _matches(sample, Cut(place, template.replace("{}", "value")))
    values = [found["value"] for found in matches if found and found["value"] is not None]
    return _Candidate(place, template, values) if values else None


def _assigned(candidates: Sequence[_Candidate]) -> dict[str, _Candidate]:
    """For each field, the first candidate that looks like it. An agent has spaces, so a word is none."""
    assigned: dict[str, _Candidate] = {}
    for candidate in candidates:
        field = next(filter(candidate.looks_like, _LOOKS), None)
        if field and (field != "user_agent" or r"\s" not in candidate.template):
            assigned.setdefault(field, candidate)
    return assigned


def _is_own_address(candidate: _Candidate, senders: Sequence[str]) -> bool:
    """Whether it is a server's: private while the senders are not, or the same while they differ."""
    if not candidate.looks_like("forwarded_for"):
        return False
    if _mostly(map(_PRIVATE.match, candidate.given)) and not _mostly(map(_PRIVATE.match, senders)):
        return True
    is_constant = len(set(candidate.values)) == 1
    return is_constant and len(set(senders)) > 1 and not _mostly(map(_PRIVATE.match, senders))


def _bare_agent(sample: Sample, request: int) -> Cut | None:
    for place in range(request + 1, len(sample), 2):
        if any(map(_BROWSER.search, sample[place])):
            start = _AFTER_STATUS if place == request + 1 else r"^\s*"
            return Cut(place, start + _BARE_AGENT)
    return None


def _add_blank_fields(assigned: dict[str, _Candidate], quoted: Sequence[_Candidate]) -> None:
    """Where a few lines show nothing, the first two quoted fields are taken as in the combined format."""
    if len(quoted) < 2:
        return
    free = [candidate for candidate in quoted[:2] if candidate not in assigned.values()]
    if "user_agent" not in assigned and quoted[1] in free and not _are_numbers(quoted[1]):
        assigned["user_agent"] = free.pop()
    is_combined = free == [quoted[0]] and assigned.get("user_agent") == quoted[1]
    if (
        free
        and not _are_numbers(free[0])
        and ("referrer" not in assigned or (is_combined and not free[0].given))
    ):
        assigned["referrer"] = free[0]


def _are_numbers(candidate: _Candidate) -> bool:
    return _mostly(re.fullmatch(r"[\d.]+", value) for value in candidate.given)
