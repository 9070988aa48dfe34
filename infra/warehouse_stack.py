"""Redshift Serverless, with its users, schema and usage limit."""

import aws_cdk as cdk
from aws_cdk import aws_ec2 as ec2
from aws_cdk import aws_redshiftserverless as redshift

from infra.access import READ, WRITE, account_arn, allow, service_role
from infra.data_stack import DataStack
from infra.functions import Functions, role_of
from newstrail_core.deployment import DATABASE, EXCHANGE, PENDING
from newstrail_core.settings.aws_settings import AwsSettings

ADMIN = "newstrail_admin"


class WarehouseStack(cdk.Stack):
    def __init__(
        self, app: cdk.App, aws: AwsSettings, data: DataStack, functions: Functions, vpc: ec2.Vpc
    ) -> None:
        super().__init__(app, f"{aws.name}-warehouse", description="Newstrail: Redshift Serverless")
        role = service_role(self, "CopyRole", "redshift", "redshift-serverless")
        data.transit.grant_listing(role)
        data.transit.grant(role, READ, f"{PENDING}/*")
        data.transit.grant(role, READ + WRITE, f"{EXCHANGE}/*")
        namespace = redshift.CfnNamespace(
            self,
            "Namespace",
            namespace_name=aws.name,
            db_name=DATABASE,
            admin_username=ADMIN,
            manage_admin_password=True,
            iam_roles=[role.role_arn],
            default_iam_role_arn=role.role_arn,
        )
        namespace.apply_removal_policy(cdk.RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE)
        closed = ec2.SecurityGroup(self, "Closed", vpc=vpc, allow_all_outbound=False)
        workgroup = redshift.CfnWorkgroup(
            self,
            "Workgroup",
            workgroup_name=aws.name,
            namespace_name=namespace.ref,
            base_capacity=aws.sizes.redshift_rpus,
            # Once a workgroup has scaled above 4 RPUs, it does not come back to 4 by itself.
            max_capacity=aws.sizes.redshift_rpus,
            publicly_accessible=False,
            subnet_ids=[subnet.subnet_id for subnet in vpc.isolated_subnets],
            security_group_ids=[closed.security_group_id],
        )
        self._prepare(aws, data, functions, namespace.attr_namespace_namespace_arn, workgroup)

    def _prepare(
        self,
        aws: AwsSettings,
        data: DataStack,
        functions: Functions,
        namespace_arn: str,
        workgroup: redshift.CfnWorkgroup,
    ) -> None:
        function = functions.add(
            self, "Prepare", "custom_resources.prepare_warehouse", cdk.Duration.minutes(15)
        )
        role = role_of(function)
        data.grant_sql(role, data.writer_secret, data.reader_secret)
        admin_secret = account_arn("secretsmanager", f"secret:redshift!{aws.name}-{ADMIN}-*")
        allow(role, "secretsmanager", "GetSecretValue", admin_secret, "Redshift adds a random suffix.")
        allow(role, "redshift-serverless", "GetNamespace", namespace_arn)
        limits = "CreateUsageLimit ListUsageLimits UpdateUsageLimit"
        allow(role, "redshift-serverless", limits, "*", "Usage limits have no ARN in IAM.")
        properties = {
            "WorkgroupArn": workgroup.attr_workgroup_workgroup_arn,
            "RpuHours": aws.sizes.redshift_rpu_hours,
            # New code or settings may bring new views or time zones.
            "Bundle": cdk.FileSystem.fingerprint(str(functions.bundles.lambdas)),
        }
        cdk.CustomResource(self, "Prepared", service_token=function.function_arn, properties=properties)
