import { z } from 'zod';
import { RIVAL_VARIABLES, rivalsOf, type Identities } from '#core/identity';
import { parseJson } from '#core/json';
import type { Credentials, CredentialSource } from '#core/workflow';
import { looksLikeLabel, looksSecret, passwordsInUrls } from '#review/secret-names';

/** Something that lets a run in. */
export interface Held {
  name: string;
  /** Equal for two that let in as the same. Null if it cannot be seen from here. */
  value: string | null;
  /** It decides who the run is to a cloud. */
  isCloudLogin: boolean;
}

/** Null where the value cannot be had. */
export type Resolve = (source: CredentialSource) => string | null;

const CLOUD_LOGINS = new Set([
  ...Object.values(RIVAL_VARIABLES).flat(),
  'AWS_ROLE_ARN',
  'GOOGLE_IMPERSONATE_SERVICE_ACCOUNT',
]);
const PLACE = /(?:^|_)(?:addr|address|endpoint|url|host|port|(?:tenant|subscription|account)_id)$/i;
const serviceAccountKey = z.object({ client_email: z.string() });

/** A variable that is read from somewhere was set apart for a reason, whatever its name. */
function letsIn(name: string, value: string | null, isReference: boolean): boolean {
  if (CLOUD_LOGINS.has(name) || looksSecret(name) || name === 'PGPASSWORD') return true;
  if (passwordsInUrls(value ?? '').length > 0) return true;
  return isReference && !looksLikeLabel(name) && !PLACE.test(name);
}

function ofVariable(name: string, value: string | null, isReference: boolean): Held[] {
  if (!letsIn(name, value, isReference)) return [];
  // Two keys of one service account open the same doors.
  const account = serviceAccountKey.safeParse(parseJson(value ?? '')).data?.client_email;
  const isCloudLogin = CLOUD_LOGINS.has(name) || account !== undefined;
  return [{ name, value: account ?? value?.trim() ?? null, isCloudLogin }];
}

function ofIdentities({ aws, gcp, azure }: Identities = {}): Held[] {
  return Object.entries({
    'aws.role_arn': aws?.roleArn,
    'gcp.service_account': gcp?.serviceAccount,
    'azure.client_id': azure?.clientId.toLowerCase(),
  }).flatMap(([name, value]) => (value ? { name, value, isCloudLogin: true } : []));
}

/** What a run of one phase gets, put together as a worker does it. */
export function heldBy(
  { env, identities }: Credentials,
  passed: Record<string, string>,
  resolve: Resolve,
): Held[] {
  const replaced = [...rivalsOf(identities), ...Object.keys(env)];
  return [
    ...Object.entries(passed)
      .filter(([name]) => !replaced.includes(name))
      .flatMap(([name, value]) => (value ? ofVariable(name, value, false) : [])),
    ...ofIdentities(identities),
    ...Object.entries(env).flatMap(([name, source]) =>
      ofVariable(name, resolve(source), !('value' in source)),
    ),
  ].filter(({ value }) => value !== '');
}

/** Identities whose tokens differ only in their claims, which the other side must tell apart. */
export function toldApartElsewhere(plan: Identities = {}, apply: Identities = {}): string[] {
  const isDirect = ({ gcp }: Identities) => gcp !== undefined && !gcp.serviceAccount;
  return [
    ...(isDirect(plan) && isDirect(apply) && plan.gcp?.provider === apply.gcp?.provider
      ? ['gcp']
      : []),
    ...(plan.oidc && plan.oidc.audience === apply.oidc?.audience ? ['oidc'] : []),
  ];
}
