"""The `[diversity]` section: the viewpoints and voices that a publisher tracks, and its grids."""

from typing import Literal

from newstrail_core.settings.section import Section


class DiversitySettings(Section, frozen=True):
    """An article counts for the viewpoints and voices whose names its tags, title or text contain."""

    viewpoints: dict[str, tuple[str, ...]] = {}
    voices: dict[Literal["minority", "majority"], tuple[str, ...]] = {}
    unordered_widgets: tuple[str, ...] = ()
    """Grids and shuffled lists, whose Fragmentation ignores the order of their articles."""
