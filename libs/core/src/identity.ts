export const IDENTITY_KINDS = ['aws', 'gcp', 'azure', 'oidc'] as const;

export type IdentityKind = (typeof IDENTITY_KINDS)[number];

export interface TokenTerms {
  audience: string;
  ttlMs: number;
}

/** Who a run is to each service. Each gets a token of its own, which no other would take. */
export interface Identities {
  aws?: TokenTerms & { roleArn: string; region?: string };
  gcp?: TokenTerms & { provider: string; serviceAccount?: string; project?: string };
  azure?: TokenTerms & { clientId: string; tenantId: string; subscriptionId?: string };
  oidc?: TokenTerms & { tokenEnv?: string };
}

export type IdentityTokens = Partial<Record<IdentityKind, string>>;

/** With a `problem`, the run fails before any step. */
export type IssuedIdentity = { tokens: IdentityTokens } | { problem: string };

/** Variables that a provider would prefer to the identity, or that it refuses beside it. */
export const RIVAL_VARIABLES: Record<IdentityKind, string[]> = {
  aws: ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN', 'AWS_PROFILE'],
  gcp: [
    'GOOGLE_APPLICATION_CREDENTIALS',
    'GOOGLE_CREDENTIALS',
    'GOOGLE_CLOUD_KEYFILE_JSON',
    'GCLOUD_KEYFILE_JSON',
    'GOOGLE_OAUTH_ACCESS_TOKEN',
  ],
  azure: [
    'ARM_CLIENT_ID',
    'ARM_CLIENT_SECRET',
    'ARM_CLIENT_SECRET_FILE_PATH',
    'ARM_CLIENT_CERTIFICATE',
    'ARM_CLIENT_CERTIFICATE_PATH',
    'ARM_OIDC_TOKEN',
  ],
  oidc: [],
};

export function termsOf(identities: Identities = {}): (TokenTerms & { kind: IdentityKind })[] {
  return IDENTITY_KINDS.flatMap((kind) => {
    const identity = identities[kind];
    return identity ? [{ kind, audience: identity.audience, ttlMs: identity.ttlMs }] : [];
  });
}

export function rivalsOf(identities?: Identities): string[] {
  return termsOf(identities).flatMap(({ kind }) => RIVAL_VARIABLES[kind]);
}
