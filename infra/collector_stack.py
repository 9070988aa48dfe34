"""The collector on Elastic Beanstalk, behind its own certificate or CloudFront."""

import aws_cdk as cdk
from aws_cdk import aws_ec2 as ec2
from aws_cdk import aws_elasticbeanstalk as beanstalk
from aws_cdk import aws_iam as iam
from aws_cdk import aws_kinesis as kinesis
from aws_cdk import aws_s3_assets as assets

from infra.access import WRITE, allow, excuse_managed_policy, service_role
from infra.bundles import Bundles
from infra.data_stack import DataStack
from infra.edge import add_distribution, origin_secret
from infra.functions import Functions, role_of
from infra.nag import excuse
from newstrail_core.deployment import COLLECTOR_PORT, OVERFLOW
from newstrail_core.settings import Settings
from newstrail_core.settings.aws_settings import AwsSettings

Options = dict[str, dict[str, object]]
"""Beanstalk's options, by namespace less its `aws:`."""


class CollectorStack(cdk.Stack):
    def __init__(
        self,
        app: cdk.App,
        settings: Settings,
        data: DataStack,
        functions: Functions,
        bundles: Bundles,
        vpc: ec2.Vpc,
        stream: kinesis.Stream,
    ) -> None:
        aws = settings.aws
        super().__init__(app, f"{aws.name}-collector", description="Newstrail: the collector")
        if not settings.sites:
            cdk.Annotations.of(self).add_warning_v2(
                "newstrail:sites", "newstrail.toml lists no [[sites]], so only pages on localhost will count."
            )
        role = service_role(self, "InstanceRole", "ec2")
        stream.grant(role, "kinesis:PutRecords")
        data.transit.grant(role, WRITE, f"{OVERFLOW}/*")
        variables: dict[str, object] = {
            "AWS_DEFAULT_REGION": self.region,
            "NEWSTRAIL_STREAM": stream.stream_name,
            "NEWSTRAIL_TRANSIT_BUCKET": data.transit.name,
        }
        secret = None if aws.certificate_arn else origin_secret(self)
        if secret:
            secret.grant_read(role)
            variables["NEWSTRAIL_ORIGIN_SECRET"] = secret.secret_arn
        options = self._hosting(vpc, role) | _scaling(aws) | _listeners(aws)
        options["elasticbeanstalk:application:environment"] = variables
        self.beanstalk = self._environment(aws, functions, bundles, options)
        excuse(self.beanstalk, "EB4", "Its logs are streamed to CloudWatch instead.")
        self.beanstalk.node.add_dependency(role, vpc.internet_connectivity_established)

        balancer = self.beanstalk.attr_endpoint_url
        host = add_distribution(self, balancer, secret).distribution_domain_name if secret else aws.domain
        cdk.CfnOutput(self, "ScriptTag", value=f'<script defer src="https://{host}/clicks.js"></script>')
        if aws.domain:
            cdk.CfnOutput(self, "Cname", value=balancer, description=f"Point {aws.domain} here")

    def _environment(
        self, aws: AwsSettings, functions: Functions, bundles: Bundles, options: Options
    ) -> beanstalk.CfnEnvironment:
        application = beanstalk.CfnApplication(self, "Application", application_name=aws.name)
        bundle = assets.Asset(self, "Bundle", path=str(bundles.collector))
        source = beanstalk.CfnApplicationVersion.SourceBundleProperty(
            s3_bucket=bundle.s3_bucket_name, s3_key=bundle.s3_object_key
        )
        version = beanstalk.CfnApplicationVersion(
            self, "Version", application_name=application.ref, source_bundle=source
        )
        return beanstalk.CfnEnvironment(
            self,
            "Environment",
            application_name=application.ref,
            version_label=version.ref,
            platform_arn=aws.platform_arn or self._newest_platform(functions),
            option_settings=[
                beanstalk.CfnEnvironment.OptionSettingProperty(
                    namespace=f"aws:{namespace}",
                    option_name=name,
                    value=str(value).lower() if isinstance(value, bool) else str(value),
                )
                for namespace, values in options.items()
                for name, value in values.items()
            ],
        )

    def _newest_platform(self, functions: Functions) -> str:
        """Found once; managed updates keep the platform patched from then on."""
        function = functions.add(
            self, "FindPlatform", "custom_resources.find_platform", cdk.Duration.minutes(1)
        )
        allow(role_of(function), "elasticbeanstalk", "ListPlatformVersions", "*", "A listing has no ARN.")
        return cdk.CustomResource(self, "Platform", service_token=function.function_arn).get_att_string("Arn")

    def _hosting(self, vpc: ec2.Vpc, role: iam.Role) -> Options:
        service = service_role(self, "ServiceRole", "elasticbeanstalk")
        for holder, policy in (
            (role, "AWSElasticBeanstalkWebTier"),
            (service, "service-role/AWSElasticBeanstalkEnhancedHealth"),
            (service, "AWSElasticBeanstalkManagedUpdatesCustomerRolePolicy"),
        ):
            holder.add_managed_policy(iam.ManagedPolicy.from_aws_managed_policy_name(policy))
            excuse_managed_policy(holder, policy)
        profile = iam.InstanceProfile(self, "InstanceProfile", role=role)
        group = ec2.SecurityGroup(self, "Instances", vpc=vpc)
        subnets = vpc.public_subnets
        for subnet in subnets:
            group.add_ingress_rule(ec2.Peer.ipv4(subnet.ipv4_cidr_block), ec2.Port.tcp(COLLECTOR_PORT))
        subnet_ids = ",".join(subnet.subnet_id for subnet in subnets)
        return {
            "ec2:vpc": {
                "VPCId": vpc.vpc_id,
                "Subnets": subnet_ids,
                "ELBSubnets": subnet_ids,
                "AssociatePublicIpAddress": True,
            },
            # The last two make Beanstalk use a launch template, as newer accounts require.
            "autoscaling:launchconfiguration": {
                "IamInstanceProfile": profile.instance_profile_name,
                "SecurityGroups": group.security_group_id,
                "DisableIMDSv1": True,
                "RootVolumeType": "gp3",
            },
            "elasticbeanstalk:environment": {
                "EnvironmentType": "LoadBalanced",
                "LoadBalancerType": "application",
                "ServiceRole": service.role_arn,
            },
            # Straight to the collector, past the platform's nginx, which would log readers' addresses.
            "elasticbeanstalk:environment:process:default": {
                "Port": COLLECTOR_PORT,
                "HealthCheckPath": "/health",
            },
            "elasticbeanstalk:healthreporting:system": {"SystemType": "enhanced"},
            "elasticbeanstalk:cloudwatch:logs": {"StreamLogs": True, "RetentionInDays": 30},
            "elasticbeanstalk:managedactions": {
                "ManagedActionsEnabled": True,
                "PreferredStartTime": "Sun:03:00",
                "ServiceRoleForManagedUpdates": service.role_arn,
            },
            "elasticbeanstalk:managedactions:platformupdate": {"UpdateLevel": "minor"},
        }


def _scaling(aws: AwsSettings) -> Options:
    sizes = aws.sizes
    return {
        "ec2:instances": {"InstanceTypes": sizes.instance_type},
        "autoscaling:asg": {"MinSize": sizes.min_instances, "MaxSize": sizes.max_instances},
        "autoscaling:trigger": {
            "MeasureName": "CPUUtilization",
            "Unit": "Percent",
            "LowerThreshold": 15,
            "UpperThreshold": 50,
        },
        "autoscaling:updatepolicy:rollingupdate": {
            "RollingUpdateEnabled": True,
            "RollingUpdateType": "Health",
            "MinInstancesInService": sizes.min_instances,
        },
        "elasticbeanstalk:command": {
            "DeploymentPolicy": "RollingWithAdditionalBatch",
            "BatchSizeType": "Percentage",
            "BatchSize": 25,
        },
    }


def _listeners(aws: AwsSettings) -> Options:
    if not aws.certificate_arn:
        return {}
    return {
        "elbv2:listener:default": {"ListenerEnabled": False},
        "elbv2:listener:443": {
            "Protocol": "HTTPS",
            "SSLCertificateArns": aws.certificate_arn,
            "SSLPolicy": "ELBSecurityPolicy-TLS13-1-2-2021-06",
        },
    }
