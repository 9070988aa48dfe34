"""What pages are made of. Each block is drawn by the template of its `kind`, and has rows for the twins."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from markupsafe import Markup

from newstrail_web.report.report_tables import Table

Record = dict[str, Any]


@dataclass(frozen=True)
class Link:
    """One of several choices."""

    label: str
    url: str
    current: bool = False


@dataclass(kw_only=True)
class Block:
    """`records` are its figures as they were counted, for CSV and JSON."""

    kind: ClassVar[str] = "remark"
    key: str
    title: str = ""
    note: str = ""
    records: list[Record] = field(default_factory=list)


@dataclass(frozen=True)
class Figure:
    """A metric over the whole range. `change` is relative, and for a rate the difference."""

    metric: str
    value: float | None
    change: float | None
    url: str
    current: bool


@dataclass(kw_only=True)
class Figures(Block):
    """The totals at the head of a page."""

    kind = "figures"
    figures: list[Figure]


@dataclass(frozen=True)
class Row:
    """A value of a dimension. `url` is what a click on it does, and `page` a further link to its own page."""

    name: str
    values: list[float | None]
    url: str | None = None
    page: str | None = None
    change: float | None = None


@dataclass(kw_only=True)
class Panel(Block):
    """Metrics by one dimension. The bars show the column at `lead`."""

    kind = "panel"
    heading: str
    metrics: list[str]
    rows: list[Row]
    lead: int = 0
    tabs: list[Link] = field(default_factory=list)
    sorting: list[Link] = field(default_factory=list)
    more: Link | None = None
    wide: bool = False


@dataclass(frozen=True)
class Line:
    """A value for each step of a chart; None where there is none."""

    label: str
    values: list[float | None]


@dataclass(kw_only=True)
class Chart(Block):
    """A line, and perhaps another to compare it with."""

    kind = "chart"
    metric: str
    steps: list[str]
    lines: list[Line]


@dataclass(kw_only=True)
class Cohorts(Block):
    """New readers by week, and how many came back in each later one."""

    kind = "cohorts"


@dataclass(kw_only=True)
class Variants(Block):
    """One widget's experiment: the verdicts, and a column of figures for each variant."""

    kind = "variants"
    verdicts: list[Markup]
    table: Table


@dataclass(kw_only=True)
class Page:
    """`facts` stand under the title, each with a link or none."""

    title: str
    blocks: list[Block]
    kicker: str = ""
    facts: list[tuple[str, str | None]] = field(default_factory=list)
    has_range: bool = True
