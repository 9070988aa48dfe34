"""Apache and nginx access logs: the common and combined formats, and those that add to them.

[host[:port]] address ident user [time] "request" status size ["referrer" "agent" ["forwarded for"]]
"""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from newstrail_importers.events.arrays import in_threads, with_columns
from newstrail_importers.events.import_state import Reading
from newstrail_importers.events.page_requests import passed_on, raw_events, request_labels, target_labels
from newstrail_importers.tables.cell_text import blank_to_null, where
from newstrail_importers.tables.input_files import line_blocks
from newstrail_importers.tables.times import TIME

LINE = re.compile(rb'^\S+ [^"\n]{0,400}\[[^\]"\n]{10,40}\] [^"\n]{0,300}".*" \d{3} ', re.MULTILINE)
BLOCK_BYTES = 4 << 20
_CACHED_BYTES = 1 << 18

_START, _REQUEST, _REPLY, _REFERRER, _AGENT, _FORWARDED_FOR = 0, 1, 2, 3, 5, 7
_SENDER = (
    r"^\s*(?:(?P<host>[\w.-]*[a-zA-Z][\w.-]*)(?::\d+)? +|\S+:\d+ +)?"
    r"(?P<ip>[\d.]{7,15}|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*)[, ]|^\s*(?P<name>\S+)"
)


class QuotedLines:
    """Cuts lines at their quotes without copying them. Servers escape each quote inside a field."""

    def __init__(self, block: bytes) -> None:
        if not block.isascii():
            block = block.decode(errors="replace").encode()
        if b"\n" not in block:
            block = block.replace(b"\r", b"\n")
        self._block = block if block.endswith(b"\n") else block + b"\n"
        content = np.frombuffer(self._block, np.uint8)
        marks = _quotes_and_line_ends(content)
        doubtful = np.flatnonzero((content[marks - 1] == ord("\\")) & (content[marks] == ord('"')))
        marks = np.delete(marks, [place for place in doubtful if _is_escaped(self._block, marks[place])])
        self._offsets = np.zeros(2 * len(marks) + 1, np.int32)
        self._offsets[1::2], self._offsets[2::2] = marks, marks + 1
        self._pieces = pa.StringArray.from_buffers(
            2 * len(marks), pa.py_buffer(self._offsets), pa.py_buffer(self._block)
        )
        self.quotes = np.diff(np.flatnonzero(content[marks] == ord("\n")), prepend=-1) - 1
        self._first = np.cumsum(self.quotes + 1) - self.quotes - 1

    def field(self, place: int, lines: np.ndarray) -> pa.Array:
        """The text after that many quotes; null in a line that has fewer."""
        absent = self.quotes[lines] < place
        return self._pieces.take(pa.array(2 * (self._first[lines] + place), mask=absent))

    def text(self, line: int) -> str:
        first, last = self._first[line], self._first[line] + self.quotes[line]
        return self._block[self._offsets[2 * first] : self._offsets[2 * last + 1]].decode()


def _quotes_and_line_ends(content: np.ndarray) -> np.ndarray:
    """A piece at a time, which keeps the comparisons in the processor's cache."""
    pieces = (
        (start, content[start : start + _CACHED_BYTES]) for start in range(0, len(content), _CACHED_BYTES)
    )
    return np.concatenate(
        [start + np.flatnonzero((piece == ord('"')) | (piece == ord("\n"))) for start, piece in pieces]
    )


def _is_escaped(block: bytes, position: int) -> bool:
    start = position
    while block[start - 1] == ord("\\"):
        start -= 1
    return (position - start) % 2 == 1


def _unescaped(urls: pa.Array) -> pa.Array:
    """Servers write the bytes of a URL that are not ASCII as \\xE7."""
    escaped = pc.any(pc.match_substring_regex(urls, r"\\x")).as_py()
    return pc.replace_substring_regex(urls, r"\\x([\dA-Fa-f]{2})", r"%\1") if escaped else urls


def read_access_log(path: Path, reading: Reading) -> Iterator[pa.Table]:
    """A broken line keeps its time, or gets one from nearby, so that it is counted in the right period."""
    lines_before, time = 0, None
    for events, broken, lines in in_threads(partial(_read_block, reading), line_blocks(path, BLOCK_BYTES)):
        time = events["time"][0].as_py() if len(events) else time
        # What comes before the time names the reader.
        texts = [text.partition("[" if "[" in text else " ")[2] for _, text in broken]
        own_times = _stamps(pa.array([text.partition("]")[0] for text in texts], pa.string())).to_pylist()
        for (line, _), text, own_time in zip(broken, texts, own_times, strict=True):
            reading.reject(path, f"line {lines_before + line + 1} is no log line", text, own_time or time)
        lines_before += lines
        yield events


def _read_block(reading: Reading, block: bytes) -> tuple[pa.Table, list[tuple[int, str]], int]:
    """The raw events, the broken lines with their places, and the number of lines."""
    lines = QuotedLines(block)
    requests = all_requests(lines)
    kept = passed_on(requests["label"])
    wanted = with_senders(requests.filter(kept), lines, reading)
    timed = wanted.filter(wanted["time"].is_valid())
    reading.skip(requests["label"].filter(pc.invert(kept)))
    reading.skip(timed["label"])
    broken = np.ones(len(lines.quotes), bool)
    broken[requests["line"].filter(pc.invert(kept))] = broken[timed["line"]] = False
    texts = ((line, lines.text(line)) for line in np.flatnonzero(broken).tolist())
    return raw_events(timed, reading), [entry for entry in texts if entry[1].strip()], len(broken)


def all_requests(lines: QuotedLines) -> pa.Table:
    """What it takes to tell page views from the rest, for each line that is whole."""
    whole = np.flatnonzero((lines.quotes >= 2) & (lines.quotes % 2 == 0))
    replies = pc.ascii_trim_whitespace(lines.field(_REPLY, whole))
    answered = pc.match_substring_regex(replies, r"^\d{3} +(\d|-)")
    whole, replies = whole[answered.to_numpy(zero_copy_only=False)], replies.filter(answered)
    asked = lines.field(_REQUEST, whole).dictionary_encode()
    words = pc.split_pattern(pc.binary_join_element_wise(asked.dictionary, "", " "), " ", max_splits=1)
    targets = pc.replace_substring_regex(_unescaped(pc.list_element(words, 1)), r"( HTTP/[\d.]+)? $", "")
    methods, by_target = (
        pc.list_element(words, 0).take(asked.indices),
        target_labels(targets).take(asked.indices),
    )
    labels = request_labels(methods, pc.utf8_slice_codeunits(replies, 0, 3), by_target)
    return pa.table(
        {
            "line": whole,
            "label": labels,
            "reply": replies,
            "target": pa.DictionaryArray.from_arrays(asked.indices, targets),
        }
    )


def with_senders(requests: pa.Table, lines: QuotedLines, reading: Reading) -> pa.Table:
    """Adds the fields that are worth reading for page views only."""
    numbers = requests["line"].to_numpy()
    start = pc.split_pattern(
        pc.binary_join_element_wise(lines.field(_START, numbers), "[", ""), "[", max_splits=1
    )
    senders = pc.list_element(start, 0).dictionary_encode()
    host, ip, name = map(blank_to_null, pc.extract_regex(senders.dictionary, _SENDER).flatten())
    added = {
        "time": _times(
            pc.list_element(pc.split_pattern(pc.list_element(start, 1), "]", max_splits=1), 0), reading
        ),
        "host": where(pc.match_substring(host, "."), host).take(senders.indices),
        "ip": pc.coalesce(ip, name).take(senders.indices),
        "referrer": _unescaped(lines.field(_REFERRER, numbers)),
        "user_agent": lines.field(_AGENT, numbers),
        "forwarded_for": lines.field(_FORWARDED_FOR, numbers),
    }
    return with_columns(requests, **added)


def _stamps(written: pa.Array) -> pa.Array:
    times = pc.strptime(written, "%d/%b/%Y:%H:%M:%S %z", "us", error_is_null=True).cast(TIME)
    return where(pc.match_substring_regex(written, r"/(19|20)\d\d:"), times)


def _times(written: pa.Array, reading: Reading) -> pa.Array:
    encoded = written.dictionary_encode()
    times = _stamps(encoded.dictionary)
    if times.null_count == len(times):  # another format throughout, such as nginx's $time_iso8601
        times = reading.times(encoded.dictionary, "time")
    return times.take(encoded.indices)
