"""The monthly AWS bill, from measured bytes and CPU per event. docs/aws-cost.md states the assumptions."""

import argparse
from dataclasses import dataclass
from math import ceil

from benchmarks.aws_usage import EVENTS_PER_REQUEST, Usage, measure_usage
from benchmarks.measure import print_table
from newstrail_collector.kinesis import PACE_SECONDS
from newstrail_core.deployment import ROUTES
from newstrail_core.settings.aws_settings import PRESETS, Sizes

HOURS = 730
SECONDS = HOURS * 3600
GB = 2**30

# On-demand list prices in US dollars for us-east-1, as of 2025.
BALANCER_HOUR, BALANCER_UNIT_HOUR, PUBLIC_ADDRESS_HOUR = 0.0225, 0.008, 0.005
T3_SMALL_HOUR, SURPLUS_VCPU_HOUR, DISK_MONTH = 0.0208, 0.05, 8 * 0.08
SHARD_HOUR, KINESIS_UNIT = 0.015, 0.014e-6
LAMBDA_GB_SECOND, LAMBDA_GB = 0.0000166667, 1769 / 1024
FIREHOSE_GB, S3_GB_MONTH, S3_PUT = 0.029, 0.023, 0.005e-3
RPU_HOUR, REDSHIFT_GB_MONTH = 0.375, 0.024
C5_2XLARGE_HOUR = 0.34
CLOUDFRONT_REQUEST, CLOUDFRONT_ORIGIN_GB, CLOUDFRONT_FREE_REQUESTS = 1e-6, 0.02, 10e6
MONITORING_MONTH = 3 + 20 * 0.10 + 4 * 0.40 + 1  # the dashboard, alarm metrics, secrets; logs and queues

# Not measured.
HEADER_BYTES = 1000
PEAK_TO_MEAN = 2
FIREHOSE_CALL_SECONDS = 0.03
EVENTS_PER_RPU_SECOND = 10_000
EVENTS_PER_JOB_HOUR = 100e6
PAPER_VISITS = 300e6


@dataclass(frozen=True)
class Bill:
    usage: Usage
    requests_per_second: float
    sizes: Sizes

    @property
    def events(self) -> float:
        return self.requests_per_second * EVENTS_PER_REQUEST * SECONDS

    @property
    def request_gb(self) -> float:
        return self.events * (self.usage.body_bytes + HEADER_BYTES / EVENTS_PER_REQUEST) / GB

    def balancer(self, requests_per_connection: int) -> float:
        """It bills the larger of 25 new connections a second and a GB an hour."""
        units = max(self.requests_per_second / requests_per_connection / 25, self.request_gb / HOURS)
        return HOURS * (BALANCER_HOUR + 2 * PUBLIC_ADDRESS_HOUR + units * BALANCER_UNIT_HOUR)

    def ingestion(self) -> dict[str, float]:
        """Everything between the balancer and S3."""
        vcpus = self.events * self.usage.collector_cpu / SECONDS
        instances = max(self.sizes.min_instances, ceil(vcpus))  # two vCPUs each, scaled at half load
        surplus = max(0.0, vcpus - 0.4 * instances)
        writes = min(self.requests_per_second, 2 * instances / PACE_SECONDS)
        requests_per_pack = max(1, round(self.requests_per_second / (writes or 1)))
        pack_bytes = self.usage.kinesis_bytes(requests_per_pack) * requests_per_pack * EVENTS_PER_REQUEST
        shards = max(self.sizes.shards, ceil(PEAK_TO_MEAN * writes * pack_bytes / 2**20))
        firehose_calls = len(ROUTES) * min(writes, shards / 30) * SECONDS
        lambda_seconds = self.events * self.usage.lambda_cpu + firehose_calls * FIREHOSE_CALL_SECONDS
        archive_gb = self.events * self.usage.archive_bytes / GB
        files = len(ROUTES) * SECONDS / 300 + archive_gb * 64 if self.events else 0
        instance = HOURS * (T3_SMALL_HOUR + PUBLIC_ADDRESS_HOUR) + DISK_MONTH
        return {
            "Collector instances": instances * instance + surplus * HOURS * SURPLUS_VCPU_HOUR,
            "Kinesis": shards * HOURS * SHARD_HOUR
            + writes * SECONDS * ceil(pack_bytes / 25_600) * KINESIS_UNIT,
            "Lambda": lambda_seconds * LAMBDA_GB * LAMBDA_GB_SECOND,
            "Firehose": (archive_gb + firehose_calls * 5120 / GB) * FIREHOSE_GB,
            "S3": archive_gb * S3_GB_MONTH + 2 * files * S3_PUT,
        }

    def analysis(self) -> dict[str, float]:
        """Each hourly load wakes Redshift for at least a minute. A daily job takes ten minutes."""
        shortest = 60 * self.sizes.redshift_rpus if self.events else 0
        load_rpu_seconds = max(shortest, self.events / HOURS / EVENTS_PER_RPU_SECOND)
        stored_gb = self.events * self.usage.column_bytes / GB
        return {
            "Redshift": HOURS * load_rpu_seconds / 3600 * RPU_HOUR + stored_gb * REDSHIFT_GB_MONTH,
            "Batch": (31 / 6 + self.events / EVENTS_PER_JOB_HOUR) * C5_2XLARGE_HOUR,
            "Monitoring and secrets": MONITORING_MONTH,
        }

    def cloudfront(self) -> float:
        """Net of what it saves at the balancer by reusing connections."""
        paid_requests = max(0.0, self.requests_per_second * SECONDS - CLOUDFRONT_FREE_REQUESTS)
        saved = self.balancer(1) - self.balancer(1000)
        return paid_requests * CLOUDFRONT_REQUEST + self.request_gb * CLOUDFRONT_ORIGIN_GB - saved

    def lines(self) -> dict[str, float]:
        ingestion, analysis = {"Load balancer": self.balancer(1)} | self.ingestion(), self.analysis()
        to_s3 = sum(ingestion.values())
        return {
            **ingestion,
            "**From load balancer to S3**": to_s3,
            "The same, at two requests a connection": to_s3 - self.balancer(1) + self.balancer(2),
            **analysis,
            "**Whole bill, with a certificate**": to_s3 + sum(analysis.values()),
            "Added by CloudFront, without one": self.cloudfront(),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visits", type=int, default=20_000, help="in the simulated day that is measured")
    usage = measure_usage(parser.parse_args().visits)
    measured = {
        "Request body, bytes": usage.body_bytes,
        "In Kinesis, one request a pack, bytes": usage.kinesis_bytes(1),
        "In Kinesis, 25 requests a pack, bytes": usage.kinesis_bytes(25),
        "In Firehose and S3, bytes": usage.archive_bytes,
        "In compressed columns, bytes": usage.column_bytes,
        "Collector, CPU µs": usage.collector_cpu * 1e6,
        "Split and staging, CPU µs": usage.lambda_cpu * 1e6,
    }
    print_table(("For one event", "Measured"), [(name, round(value)) for name, value in measured.items()])
    paper_rate = PAPER_VISITS * usage.events_per_visit / EVENTS_PER_REQUEST / SECONDS
    bills = {
        "Idle": Bill(usage, 0, PRESETS["small"]),
        **{f"{rate:,}/s": Bill(usage, rate, PRESETS["small"]) for rate in (10, 100, 1000)},
        f"Paper ({paper_rate:.0f}/s)": Bill(usage, paper_rate, PRESETS["paper"]),
    }
    columns = [bill.lines() for bill in bills.values()]
    print_table(("$ a month", *bills), [(name, *(f"{c[name]:,.0f}" for c in columns)) for name in columns[0]])


if __name__ == "__main__":
    main()
