"""AWS Batch on EC2: the monthly analysis, analyses on demand, and the daily upkeep."""

import json

import aws_cdk as cdk
from aws_cdk import aws_batch as batch
from aws_cdk import aws_ec2 as ec2
from aws_cdk import aws_ecs as ecs
from aws_cdk import aws_events as events
from aws_cdk import aws_events_targets as targets
from aws_cdk import aws_s3_assets as assets

from infra.access import allow, excuse_managed_policy, service_role
from infra.bundles import Bundles, pinned
from infra.data_stack import DataStack
from infra.functions import log_group
from newstrail_core.deployment import PYTHON
from newstrail_core.settings import Settings

IMAGE = f"python:{PYTHON}.7-bookworm"
BOOTSTRAP = """set -e
cd "$(mktemp -d)"
pip install --quiet {boto3}
python -c 'import boto3, sys; boto3.client("s3").download_file(*sys.argv[1:])' "$BUCKET" "$KEY" job.zip
python -m zipfile --extract job.zip job
cd job
pip install --quiet --no-compile --constraint constraints.txt .
exec python -P -m newstrail.batch "$1"
"""
"""Makes a job of a public Python image, so that no image has to be built."""


class AnalysisStack(cdk.Stack):
    def __init__(
        self, app: cdk.App, settings: Settings, data: DataStack, bundles: Bundles, vpc: ec2.Vpc
    ) -> None:
        aws = settings.aws
        super().__init__(app, f"{aws.name}-analysis", description="Newstrail: analyses on AWS Batch")
        self.queue = batch.JobQueue(self, "Queue", job_queue_name=aws.name)
        self.queue.add_compute_environment(self._instances(vpc, aws.sizes.job_disk_gb), 1)
        self._definition = batch.EcsJobDefinition(
            self,
            "Job",
            job_definition_name=aws.name,
            container=self._container(data, bundles),
            timeout=cdk.Duration.hours(12),
            retry_attempts=2,
        )
        # By the 2nd, the month has ended in every time zone.
        monthly = events.Schedule.cron(day="2", hour="4", minute="0")
        for site in settings.sites:
            self._schedule(f"Monthly-{site.host}", monthly, "analyze", "last-month", f"--site={site.host}")
        # Every job first imports the articles that were posted, so this one has work even with no command.
        upkeep = ["expire"] if settings.retention.days else []
        self._schedule("Daily", events.Schedule.cron(hour="2", minute="0"), *upkeep)

    def _instances(self, vpc: ec2.Vpc, disk_gb: int) -> batch.ManagedEc2EcsComputeEnvironment:
        disk = ec2.BlockDeviceVolume.ebs(disk_gb, encrypted=True, volume_type=ec2.EbsDeviceVolumeType.GP3)
        template = ec2.LaunchTemplate(
            self,
            "Template",
            block_devices=[ec2.BlockDevice(device_name="/dev/xvda", volume=disk)],
            require_imdsv2=True,
        )
        instances = batch.ManagedEc2EcsComputeEnvironment(
            self,
            "Instances",
            vpc=vpc,
            vpc_subnets=ec2.SubnetSelection(subnet_type=ec2.SubnetType.PUBLIC),
            instance_types=[ec2.InstanceType("c5.2xlarge"), ec2.InstanceType("c5.4xlarge")],
            use_optimal_instance_classes=False,
            images=[batch.EcsMachineImage(image_type=batch.EcsMachineImageType.ECS_AL2023)],
            launch_template=template,
            minv_cpus=0,
            maxv_cpus=32,
        )
        resource = instances.node.default_child
        assert isinstance(resource, batch.CfnComputeEnvironment)
        # Or Batch would keep the first version, and a new disk size would never apply.
        resource.add_property_override(
            "ComputeResources.LaunchTemplate.Version", template.latest_version_number
        )
        excuse_managed_policy(instances, "service-role/AmazonEC2ContainerServiceforEC2Role")
        return instances

    def _container(self, data: DataStack, bundles: Bundles) -> batch.EcsEc2ContainerDefinition:
        bundle = assets.Asset(self, "Bundle", path=str(bundles.job))
        role = service_role(self, "JobRole", "ecs-tasks")
        data.grant_commands(role)
        allow(role, "s3", "GetObject", bundle.bucket.arn_for_objects(bundle.s3_object_key))
        return batch.EcsEc2ContainerDefinition(
            self,
            "Container",
            image=ecs.ContainerImage.from_registry(IMAGE),
            command=["sh", "-c", BOOTSTRAP.format(boto3=pinned("boto3")), "bootstrap", "Ref::arguments"],
            # One job fills a c5.2xlarge, less what the system keeps; two at once may share a c5.4xlarge.
            cpu=8,
            memory=cdk.Size.gibibytes(14),
            job_role=role,
            logging=ecs.LogDriver.aws_logs(stream_prefix="job", log_group=log_group(self, "JobLog")),
            environment={
                "AWS_DEFAULT_REGION": self.region,
                "NEWSTRAIL_DATA": data.location,
                "BUCKET": bundle.s3_bucket_name,
                "KEY": bundle.s3_object_key,
            },
        )

    def _schedule(self, name: str, schedule: events.Schedule, *arguments: str) -> None:
        job = targets.BatchJob(
            self.queue.job_queue_arn,
            self.queue,
            self._definition.job_definition_arn,
            self._definition,
            job_name=name.partition("-")[0].lower(),
            event=events.RuleTargetInput.from_object({"Parameters": {"arguments": json.dumps(arguments)}}),
        )
        events.Rule(self, name, schedule=schedule, targets=[job])
