import type { ServerSettings } from '#config/settings';
import { passwordsInUrls } from '#review/secret-names';
import type { Finding } from './finding.js';

/** A shorter one would blank out ordinary words. */
const SHORTEST_SECRET = 8;

export function secretsOf(settings: ServerSettings, env: NodeJS.ProcessEnv): string[] {
  const { forges, storage, redisUrl, apiSecret, workerTokens } = settings;
  return [
    ...forges.flatMap(({ token, webhookSecret }) => [token, webhookSecret]),
    ...[storage.databaseUrl, redisUrl].flatMap((url) => passwordsInUrls(url ?? '')),
    ...workerTokens.plan,
    ...workerTokens.apply,
    apiSecret,
    env['AWS_SECRET_ACCESS_KEY'],
    env['AWS_SESSION_TOKEN'],
  ].flatMap((secret) => (secret && secret.length >= SHORTEST_SECRET ? secret : []));
}

/** No check prints a secret, but each may quote a service that does. */
export function hideSecrets(findings: Finding[], secrets: string[]): Finding[] {
  const hide = (text: string) =>
    secrets.reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), text);
  return findings.map((finding) => ({
    ...finding,
    message: hide(finding.message),
    remedy: finding.remedy && hide(finding.remedy),
  }));
}
