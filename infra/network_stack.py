"""One VPC with no NAT gateway, which would cost more than the collector."""

import aws_cdk as cdk
from aws_cdk import aws_ec2 as ec2

from infra.nag import excuse
from newstrail_core.settings.aws_settings import AwsSettings


class NetworkStack(cdk.Stack):
    def __init__(self, app: cdk.App, aws: AwsSettings) -> None:
        super().__init__(app, f"{aws.name}-network", description="Newstrail: the VPC")
        self.vpc = ec2.Vpc(
            self,
            "Vpc",
            max_azs=2,
            nat_gateways=0,
            subnet_configuration=[
                ec2.SubnetConfiguration(name="Public", subnet_type=ec2.SubnetType.PUBLIC),
                ec2.SubnetConfiguration(name="Isolated", subnet_type=ec2.SubnetType.PRIVATE_ISOLATED),
            ],
        )
        excuse(self.vpc, "VPC7", "Flow logs would store readers' IP addresses.")
