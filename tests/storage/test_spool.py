import itertools
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newstrail_storage.local.spool import SpoolWriter, is_sealed, list_segments, parse_segment, read_segment

LINES = [b'{"a":1}\n', b'{"b":2}\n{"c":3}\n', b'{"d":4}\n']


def written_segment(folder):
    writer = SpoolWriter(folder)
    ends = []
    for lines in LINES:
        writer.append(lines)
        [segment] = list_segments(folder)
        ends.append(segment.stat().st_size)
    assert not is_sealed(segment)
    writer.close()
    assert is_sealed(segment)
    return segment, ends


def test_a_write_torn_at_any_byte_leaves_the_whole_frames(tmp_path):
    segment, ends = written_segment(tmp_path)
    content = segment.read_bytes()
    for cut in range(len(content) + 1):
        segment.write_bytes(content[:cut])
        assert read_segment(segment).lines == b"".join(
            lines for lines, end in zip(LINES, ends, strict=True) if end <= cut
        )


@given(st.binary(max_size=60))
def test_garbage_after_the_last_frame_costs_nothing(garbage):
    with tempfile.TemporaryDirectory() as folder:
        segment, _ = written_segment(Path(folder))
        segment.write_bytes(segment.read_bytes() + garbage)
        assert read_segment(segment).lines == b"".join(LINES)


def test_a_damaged_frame_is_named_and_costs_only_itself(tmp_path):
    segment, _ = written_segment(tmp_path)
    segment.write_bytes(segment.read_bytes().replace(b'"b":2', b'"b":7'))
    assert read_segment(segment).lines == LINES[0] + LINES[2]
    assert read_segment(segment).lost == 2


def test_no_changed_byte_loses_a_record_in_silence(tmp_path):
    segment, _ = written_segment(tmp_path)
    content = segment.read_bytes()
    for position, mask in itertools.product(range(len(content)), (1, 8, 64)):
        changed = content[:position] + bytes([content[position] ^ mask]) + content[position + 1 :]
        found = parse_segment("", changed)
        assert found.lines == b"".join(LINES) or found.lost


def test_failed_writes_leave_no_files_and_keep_what_was_acknowledged(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError

    writer = SpoolWriter(tmp_path)
    writer.append(LINES[0])
    with monkeypatch.context() as broken:
        broken.setattr(os, "fsync", fail)
        for _ in range(3):
            with pytest.raises(OSError):
                writer.append(LINES[1])
    [segment] = (tmp_path / "spool").iterdir()
    assert read_segment(segment).lines.startswith(LINES[0])
