"""The `[aws]` section: sizes and options of the stacks."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from newstrail_core.settings.section import Section

Count = Annotated[int, Meta(ge=1)]


class Sizes(Struct, frozen=True):
    instance_type: str
    min_instances: int
    max_instances: int
    shards: int
    redshift_rpus: int
    redshift_rpu_hours: int
    """The monthly limit, past which Redshift refuses queries."""
    job_disk_gb: int


PRESETS = {
    "small": Sizes("t3.small", 2, 4, shards=1, redshift_rpus=4, redshift_rpu_hours=400, job_disk_gb=100),
    "paper": Sizes("t3.small", 4, 20, shards=30, redshift_rpus=32, redshift_rpu_hours=4000, job_disk_gb=1000),
}


class AwsSettings(Section, frozen=True):
    name: Annotated[str, Meta(pattern=r"^[a-z][a-z0-9-]{2,22}[a-z0-9]$")] = "newstrail"
    """Begins the names of the stacks; one account can hold several deployments."""
    preset: Literal["small", "paper"] = "small"
    # Each of these overrides the preset.
    instance_type: str | None = None
    min_instances: Count | None = None
    max_instances: Count | None = None
    shards: Count | None = None
    redshift_rpus: Count | None = None
    redshift_rpu_hours: Count | None = None
    job_disk_gb: Annotated[int, Meta(ge=30)] | None = None

    domain: str | None = None
    """The collector's host name, which `certificate_arn` covers."""
    certificate_arn: str | None = None
    platform_arn: str | None = None
    """A Beanstalk platform version, in place of the newest one at the first deployment."""
    alarm_email: str | None = None
    buffer_seconds: Annotated[int, Meta(ge=0, le=900)] = 300
    """How long Firehose gathers events for one file."""
    load_minutes: Annotated[int, Meta(ge=5, le=1440)] = 60

    def __post_init__(self) -> None:
        if bool(self.domain) != bool(self.certificate_arn):
            raise ValueError("give both domain and certificate_arn, or neither")
        sizes = self.sizes
        if sizes.min_instances >= sizes.max_instances:
            raise ValueError(
                f"max_instances must exceed min_instances ({sizes.min_instances}), for rolling updates"
            )
        if sizes.redshift_rpus != 4 and sizes.redshift_rpus % 8:
            raise ValueError("redshift_rpus must be 4 or a multiple of 8")

    @property
    def sizes(self) -> Sizes:
        given = {name: value for name, value in asdict(self).items() if value is not None}
        overrides = {name: given[name] for name in Sizes.__struct_fields__ if name in given}
        return replace(PRESETS[self.preset], **overrides)
