import { type IRole, PolicyDocument, type PolicyStatement, Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import type { Construct } from "constructs";

interface RoleSpec {
  readonly service: string;
  readonly policyName: string;
  readonly statements: PolicyStatement[];
}

/** A role that has these statements and no others. */
export function sealedRole(scope: Construct, id: string, { service, policyName, statements }: RoleSpec): IRole {
  const { roleArn } = new Role(scope, id, {
    assumedBy: new ServicePrincipal(service),
    inlinePolicies: { [policyName]: new PolicyDocument({ statements }) },
  });
  // Given by its ARN, the role gets none of the CDK's own grants, and no needless `DependsOn`.
  return Role.fromRoleArn(scope, `${id}Sealed`, roleArn, { mutable: false });
}
