"""The `[diversity]` section: the viewpoints and voices that a publisher tracks."""

from typing import Literal

from newstrail_core.settings.section import Section


class DiversitySettings(Section, frozen=True):
    """Each list holds names or tags. An article counts for those that its tags, title or text contain."""

    viewpoints: dict[str, tuple[str, ...]] = {}
    voices: dict[Literal["minority", "majority"], tuple[str, ...]] = {}
