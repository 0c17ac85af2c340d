import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { jwtVerify } from 'jose';
import type { Site } from './model.js';
import { ApiError, type Call, notFound } from './routes.js';
import { appSetupRoutes, installationSettingsJson } from './setup.js';

export const APP_BOT = 'planlock-app[bot]';

interface Grant {
  owner: string;
  repositories?: string[];
  permissions?: Record<string, string>;
}

/** A GitHub App, installed on every repository of the owners in `installations`. */
export class App {
  readonly id = 4242;
  readonly slug = 'planlock-app';
  readonly installations = new Map([['acme', 7]]);
  /** The tokens that are still good. */
  readonly grants = new Map<string, Grant>();
  readonly issued: (Grant & { token: string })[] = [];
  /** Newest first. */
  readonly deliveries: { id: bigint; [field: string]: unknown }[] = [];
  /** Codes from registrations that have not been exchanged yet. */
  readonly codes = new Set<string>();
  onRedeliver: (delivery: any) => unknown = () => {};
  private readonly keys = generateKeyPairSync('rsa', { modulusLength: 2048 });
  readonly pem = this.keys.privateKey.export({ type: 'pkcs1', format: 'pem' }) as string;

  async hasSigned(jwt: string): Promise<boolean> {
    const rules = { issuer: String(this.id), algorithms: ['RS256'], maxTokenAge: '10m' };
    const verified = await jwtVerify(jwt, this.keys.publicKey, rules).catch(() => null);
    return verified !== null && verified.payload.exp! <= Date.now() / 1000 + 600;
  }

  /** True for any token that is not the App's. */
  allows(token: string, repo: string, writes: boolean): boolean {
    const grant = this.grants.get(token);
    if (!grant) return true;
    const [owner, name] = repo.toLowerCase().split('/');
    const isReadOnly = grant.permissions && !Object.values(grant.permissions).includes('write');
    const reaches = owner === grant.owner && (grant.repositories?.includes(name) ?? true);
    return reaches && !(writes && isReadOnly);
  }
}

function installationOf(site: Site, owner: string) {
  const id = site.app!.installations.get(owner) ?? notFound();
  return { id, app_slug: site.app!.slug, ...installationSettingsJson(site) };
}

/** These take the App's signature, and no token. */
export const APP_ROUTES: Record<string, (call: Call) => unknown> = {
  'GET /repos/:owner/:repo/installation': ({ site, params: { owner, repo } }) =>
    site.repos.has(`${owner}/${repo}`) ? installationOf(site, owner) : notFound(),
  'GET /orgs/:org/installation': ({ site, params }) => installationOf(site, params.org),
  'POST /app/installations/:id/access_tokens': ({ site: { app, repos }, params, input }) => {
    const [owner] = [...app!.installations].find(([, id]) => id === +params.id) ?? notFound();
    if (input.repositories?.some((name) => !repos.has(`${owner}/${name}`))) {
      throw new ApiError(422, 'There is at least one repository that does not exist');
    }
    const token = `ghs_${randomBytes(30).toString('hex')}`;
    app!.grants.set(token, { owner, ...input });
    app!.issued.push({ owner, ...input, token });
    return { token, expires_at: new Date(Date.now() + 3_600_000).toISOString() };
  },
  ...appSetupRoutes(),
  'GET /app/hook/deliveries': ({ site }) => site.app!.deliveries,
  'POST /app/hook/deliveries/:id/attempts': async ({ site: { app }, params }) => {
    const first = app!.deliveries.find(({ id }) => String(id) === params.id) ?? notFound();
    const status_code = (await app!.onRedeliver(first)) ?? 200;
    const id = app!.deliveries[0].id + 1n;
    app!.deliveries.unshift({ ...first, id, redelivery: true, status_code });
    return {};
  },
};

export function convertManifest({ site: { app, url }, params }: Call) {
  if (!app?.codes.delete(params.code)) notFound();
  const { id, slug, pem } = app!;
  return { id, slug, pem, html_url: `${url}/github-apps/${slug}`, webhook_secret: 'hook-secret' };
}
