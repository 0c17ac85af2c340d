import type { Identities, IdentityKind, TokenTerms } from '#core/identity';
import { parseDuration } from '../flags/duration.js';
import type { YamlValue } from '../yaml/yaml-value.js';

const MINUTE_MS = 60_000;
const TTL_MS = { least: 5000, usual: 15 * MINUTE_MS, most: 12 * 60 * MINUTE_MS };
const TERMS = ['audience', 'token_ttl'] as const;

const ROLE_ARN = /^arn:aws[a-z-]*:iam::\d{12}:role\/[!-~]+$/;
const POOL_PROVIDER =
  /^projects\/\d+\/locations\/global\/workloadIdentityPools\/[a-z0-9-]+\/providers\/[a-z0-9-]+$/;
const GUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const EXAMPLE_GUID = '00000000-0000-0000-0000-000000000000';

function optional(value: YamlValue, form: RegExp, example: string): string | undefined {
  return value.checked((text) => (form.test(text) ? null : `must look like \`${example}\``));
}

/** After a refusal the config is never used, so any text will do. */
function required(value: YamlValue, form: RegExp, example: string): string {
  return optional(value.required(example), form, example) ?? '';
}

function readTerms(
  field: (key: (typeof TERMS)[number]) => YamlValue,
  audience: string,
  usualTtlMs = TTL_MS.usual,
): TokenTerms {
  const ttlMs = field('token_ttl').parsed((text) => {
    const ms = parseDuration(text) ?? 0;
    if (ms >= TTL_MS.least && ms <= TTL_MS.most) return ms;
    return field('token_ttl').refuse('needs a duration from 5s to 12h, such as `30m`');
  });
  return {
    audience: optional(field('audience'), /^[!-~]{1,255}$/, audience) ?? audience,
    ttlMs: ttlMs ?? usualTtlMs,
  };
}

function readAws(value: YamlValue): Identities['aws'] {
  const field = value.fields(['role_arn', 'region', ...TERMS]);
  return {
    roleArn: required(field('role_arn'), ROLE_ARN, 'arn:aws:iam::111122223333:role/plan'),
    region: optional(field('region'), /^[a-z]+(?:-[a-z]+)+-\d+$/, 'eu-west-1'),
    ...readTerms(field, 'sts.amazonaws.com'),
  };
}

function readGcp(value: YamlValue): Identities['gcp'] {
  const field = value.fields(['provider', 'service_account', 'project', ...TERMS]);
  const example = 'projects/123456/locations/global/workloadIdentityPools/POOL/providers/NAME';
  const provider = required(field('provider'), POOL_PROVIDER, example);
  return {
    provider,
    serviceAccount: optional(
      field('service_account'),
      /^[\w.-]+@[\w.-]+\.gserviceaccount\.com$/,
      'plan@acme.iam.gserviceaccount.com',
    ),
    project: optional(field('project'), /^[a-z0-9.:-]+$/, 'acme-prod'),
    ...readTerms(field, `https://iam.googleapis.com/${provider}`),
  };
}

function readAzure(value: YamlValue): Identities['azure'] {
  const field = value.fields(['client_id', 'tenant_id', 'subscription_id', ...TERMS]);
  return {
    clientId: required(field('client_id'), GUID, EXAMPLE_GUID),
    tenantId: required(field('tenant_id'), GUID, EXAMPLE_GUID),
    subscriptionId: optional(field('subscription_id'), GUID, EXAMPLE_GUID),
    // The provider and the backend read the file only as they start, and so miss renewals.
    ...readTerms(field, 'api://AzureADTokenExchange', 60 * MINUTE_MS),
  };
}

function readOidc(value: YamlValue): Identities['oidc'] {
  const field = value.fields(['token_env', ...TERMS]);
  field('audience').required('audience: vault');
  return {
    tokenEnv: optional(field('token_env'), /^[A-Za-z_][\w-]*$/, 'TERRAFORM_VAULT_AUTH_JWT'),
    ...readTerms(field, 'vault'),
  };
}

export function readIdentities(field: (kind: IdentityKind) => YamlValue): Identities {
  const isGiven = (kind: IdentityKind) => field(kind).shape !== 'absent';
  return {
    ...(isGiven('aws') && { aws: readAws(field('aws')) }),
    ...(isGiven('gcp') && { gcp: readGcp(field('gcp')) }),
    ...(isGiven('azure') && { azure: readAzure(field('azure')) }),
    ...(isGiven('oidc') && { oidc: readOidc(field('oidc')) }),
  };
}
