"""Kinesis, the functions that split by referral, and a Firehose for each channel."""

import aws_cdk as cdk
import jsii
from aws_cdk import aws_iam as iam
from aws_cdk import aws_kinesis as kinesis
from aws_cdk import aws_kinesisfirehose as firehose
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_lambda_event_sources as sources

from infra.access import DELETE, READ, WRITE, allow, service_role
from infra.data_stack import WORK_TIMEOUT, DataStack
from infra.functions import Functions, role_of
from infra.nag import excuse
from newstrail_core.deployment import ARCHIVE, OVERFLOW, ROUTES, STREAM_HOURS, UNREADABLE, firehose_name
from newstrail_core.settings.aws_settings import AwsSettings

FILE_MB = 16
"""Packs are already compressed: this is some 250,000 events."""
GATHER_SECONDS = 30


@jsii.implements(lambda_.IEventSourceDlq)
class _FailedBatches:
    """Of Lambda's destinations, only S3 keeps a batch's content. CDK's class would also grant deletes."""

    def __init__(self, bucket_arn: str) -> None:
        self._bucket_arn = bucket_arn

    def bind(
        self, target: lambda_.IEventSourceMapping, target_handler: lambda_.IFunction
    ) -> lambda_.DlqDestinationConfig:
        return lambda_.DlqDestinationConfig(destination=self._bucket_arn)


class StreamStack(cdk.Stack):
    def __init__(self, app: cdk.App, aws: AwsSettings, data: DataStack, functions: Functions) -> None:
        super().__init__(app, f"{aws.name}-stream", description="Newstrail: from Kinesis to the archive")
        self.stream = kinesis.Stream(
            self,
            "Stream",
            shard_count=aws.sizes.shards,
            retention_period=cdk.Duration.hours(STREAM_HOURS),
            encryption=kinesis.StreamEncryption.MANAGED,
            removal_policy=cdk.RemovalPolicy.DESTROY,
        )
        excuse(
            self.stream,
            "KDS3",
            "The AWS managed key encrypts as well, and only this account uses the stream.",
        )
        role = service_role(self, "FirehoseRole", "firehose")
        data.bucket.grant_listing(role)
        data.bucket.grant(role, READ + WRITE, f"{ARCHIVE}/*")
        self.firehoses = [self._firehose(aws, data, route, role) for route in ROUTES]

        self.split = functions.add(self, "Split", "channel_split.from_kinesis", WORK_TIMEOUT, memory_mb=1769)
        self.rejoin = functions.add(self, "Rejoin", "channel_split.from_overflow", WORK_TIMEOUT)
        for splitter in map(role_of, (self.split, self.rejoin)):
            for hose in self.firehoses:
                allow(splitter, "firehose", "PutRecordBatch", hose.attr_arn)
        data.transit.grant(role_of(self.split), WRITE, "*")  # Lambda checks its destination as a whole
        data.transit.grant(role_of(self.rejoin), READ + DELETE, f"{OVERFLOW}/*")
        data.transit.grant(role_of(self.rejoin), WRITE, f"{UNREADABLE}/*")

        self.split.add_event_source(
            sources.KinesisEventSource(
                self.stream,
                starting_position=lambda_.StartingPosition.TRIM_HORIZON,
                batch_size=1000,
                max_batching_window=cdk.Duration.seconds(min(GATHER_SECONDS, aws.buffer_seconds)),
                bisect_batch_on_error=True,
                retry_attempts=3,
                # Saved to S3 well before Kinesis would drop them.
                max_record_age=cdk.Duration.hours(STREAM_HOURS // 2),
                on_failure=_FailedBatches(data.transit.arn),
            )
        )
        self.rejoin.add_event_source(
            sources.SqsEventSource(data.overflow_queue, report_batch_item_failures=True, max_concurrency=5)
        )
        cdk.CfnOutput(self, "StreamName", value=self.stream.stream_name)

    def _firehose(
        self, aws: AwsSettings, data: DataStack, route: str, role: iam.Role
    ) -> firehose.CfnDeliveryStream:
        Hose = firehose.CfnDeliveryStream
        hose = Hose(
            self,
            f"Firehose-{route}",
            delivery_stream_name=firehose_name(aws.name, route),
            delivery_stream_encryption_configuration_input=Hose.DeliveryStreamEncryptionConfigurationInputProperty(
                key_type="AWS_OWNED_CMK"
            ),
            extended_s3_destination_configuration=Hose.ExtendedS3DestinationConfigurationProperty(
                bucket_arn=data.bucket.arn,
                role_arn=role.role_arn,
                prefix=f"{ARCHIVE}/{route}/",
                compression_format="UNCOMPRESSED",
                file_extension=".jsonl.gz",
                buffering_hints=Hose.BufferingHintsProperty(
                    interval_in_seconds=aws.buffer_seconds, size_in_m_bs=FILE_MB
                ),
            ),
        )
        hose.node.add_dependency(role)
        return hose
