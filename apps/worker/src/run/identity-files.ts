import { join } from 'node:path';
import type { Identities, IdentityKind, IdentityTokens } from '#core/identity';

export const GCP_CONFIG_FILE = 'gcp.json';

export const tokenFileName = (kind: IdentityKind) => `${kind}.jwt`;

export interface IdentityFacts {
  identities: Identities;
  tokens: IdentityTokens;
  /** Where the files are, as the run sees it. */
  dir: string;
  /** Shown in the cloud's own audit trail. */
  sessionName: string;
}

/** The names that each cloud's provider, state backend and SDKs look for. */
export function identityVariables(facts: IdentityFacts): Record<string, string> {
  const { aws, gcp, azure, oidc } = facts.identities;
  const fileOf = (kind: IdentityKind) => join(facts.dir, tokenFileName(kind));
  const variables = {
    ...(aws && {
      AWS_ROLE_ARN: aws.roleArn,
      AWS_WEB_IDENTITY_TOKEN_FILE: fileOf('aws'),
      AWS_ROLE_SESSION_NAME: facts.sessionName,
      AWS_REGION: aws.region,
    }),
    ...(gcp && {
      GOOGLE_APPLICATION_CREDENTIALS: join(facts.dir, GCP_CONFIG_FILE),
      CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE: join(facts.dir, GCP_CONFIG_FILE),
      GOOGLE_PROJECT: gcp.project,
    }),
    ...(azure && {
      ARM_USE_OIDC: 'true',
      // Otherwise the backend asks for the storage account's key, which can write.
      ARM_USE_AZUREAD: 'true',
      ARM_CLIENT_ID: azure.clientId,
      ARM_TENANT_ID: azure.tenantId,
      ARM_SUBSCRIPTION_ID: azure.subscriptionId,
      ARM_OIDC_TOKEN_FILE_PATH: fileOf('azure'),
      AZURE_CLIENT_ID: azure.clientId,
      AZURE_TENANT_ID: azure.tenantId,
      AZURE_FEDERATED_TOKEN_FILE: fileOf('azure'),
    }),
    ...(oidc && { PLANLOCK_OIDC_TOKEN_FILE: fileOf('oidc') }),
    ...(oidc?.tokenEnv && { [oidc.tokenEnv]: facts.tokens.oidc }),
  };
  return Object.fromEntries(
    Object.entries(variables).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}

/** Google's "external account" file. It holds no secret, only the way to the token. */
export function gcpConfig({ provider, serviceAccount }: Required<Identities>['gcp'], dir: string) {
  return {
    type: 'external_account',
    audience: `//iam.googleapis.com/${provider}`,
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: 'https://sts.googleapis.com/v1/token',
    credential_source: { file: join(dir, tokenFileName('gcp')), format: { type: 'text' } },
    ...(serviceAccount && {
      service_account_impersonation_url: `https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/${serviceAccount}:generateAccessToken`,
    }),
  };
}
