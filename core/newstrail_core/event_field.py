"""What the declaration of an event field can say. `records.Record` holds the declarations."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from newstrail_core.field_cleaners import clean_label

Stored = Literal["text", "integer", "time"]


@dataclass(frozen=True)
class Field:
    """One column of `events`. Without `sent`, Newstrail derives it and no sender can give it."""

    sent: Any = None
    """The type that a sender gives, with its limits."""
    wire: str = ""
    """Its place in the wire format, such as `article.title`, if that is not its name."""
    clean: Callable[[Any], str | None] | None = clean_label
    """For text, from any input. It must leave its own output as it is, for it also runs on stored values."""
    in_key: bool = False
    """Imported rows that differ in it are different events. Live, any difference makes another event."""
    required: bool = False
    on_page_views: bool = True
    flaw_rejects: Literal["always", "unless page view", "never"] = "never"
    """Where a wrong value does not reject the event, text is cut to its limit and the rest is left out."""
    own_step: bool = False
    """`Admission` needs the site or other fields to read it, and cleans it in that step."""
    stored: Stored = "text"
    name: str = ""

    @cached_property
    def limits(self) -> Any:
        """msgspec's description of `sent`. Of a union, the first type counts."""
        described = msgspec.inspect.type_info(self.sent)
        return getattr(described, "types", [described])[0]

    @property
    def group(self) -> str:
        """The object of the wire format that holds it: `article`, `campaign`, or none."""
        return self.wire.rpartition(".")[0]

    @property
    def wire_name(self) -> str:
        """Its name within that object."""
        return self.wire.rpartition(".")[2]

    @property
    def when_missing(self) -> str:
        """A reject's `detail` for a required field. In a table, an unreadable time is missing too."""
        return f"bad {self.wire}" if self.stored == "time" else f"{self.wire} is missing"


def declared_fields(record: type) -> dict[str, Field]:
    """Each attribute's declaration, completed from its name and Python type."""
    fields = {}
    for name, hint in get_type_hints(record, include_extras=True).items():
        kind, field = get_args(hint) if get_origin(hint) is Annotated else (hint, Field(clean=None))
        if int in (kind, *get_args(kind)) and field.stored == "text":
            field = replace(field, stored="integer")
        is_free_text = field.stored == "text" and get_origin(field.sent) is not Literal
        fields[name] = replace(
            field, name=name, wire=field.wire or name, clean=field.clean if is_free_text else None
        )
    return fields
