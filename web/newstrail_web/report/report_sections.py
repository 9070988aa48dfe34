"""The report's sections. Each template in `templates/sections` is one, and sets its `label` and `place`."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup


@dataclass(frozen=True)
class Section:
    """A drawn section."""

    id: str
    label: str
    """Its name in the report's menu."""
    html: Markup


@pass_context
def sections(context: Context) -> list[Section]:
    """Draws those that have anything to show, in order of place, with the caller's variables."""
    names = context.environment.list_templates(filter_func=lambda name: name.startswith("sections/"))
    drawn = {
        PurePosixPath(name).stem: context.environment.get_template(name).make_module(context.get_all())
        for name in names
    }
    in_order = sorted(drawn.items(), key=lambda item: vars(item[1])["place"])
    return [
        Section(name, vars(module)["label"], Markup(module))
        for name, module in in_order
        if str(module).strip()
    ]
