import { createSecureContext } from 'node:tls';
import { codeOf } from '#core/errors';
import type { HttpSettings } from '../http-settings.js';
import type { ForgeSettings, ServerRepoConfig } from '../settings.js';
import type { FlagValues } from './flag-values.js';
import { readTeamAllowlists } from './read-team-allowlists.js';
import { readWebhooks } from './read-webhooks.js';

async function readTls(values: FlagValues): Promise<HttpSettings['tls']> {
  const [hasCert, hasKey] = [values.isGiven('ssl-cert-file'), values.isGiven('ssl-key-file')];
  if (hasCert && !hasKey) values.refuse('ssl-cert-file', 'needs `--ssl-key-file`.');
  if (hasKey && !hasCert) values.refuse('ssl-key-file', 'needs `--ssl-cert-file`.');
  const [cert, key] = [await values.file('ssl-cert-file'), await values.file('ssl-key-file')];
  if (!cert || !key) return null;
  try {
    // Node takes an empty text for none given.
    createSecureContext({ cert: cert.text || '\n', key: key.text || '\n' });
  } catch (error) {
    values.refuse(
      'ssl-cert-file',
      `and \`--ssl-key-file\` must name a PEM certificate and its unencrypted key (${codeOf(error)}).`,
    );
  }
  return { certFile: cert.path, keyFile: key.path };
}

function readMetricsPrefix(values: FlagValues): string {
  const prefix = values.text('stats-namespace').replaceAll(/[.-]/g, '_');
  if (!/^[a-z_]\w*$/i.test(prefix)) {
    values.refuse(
      'stats-namespace',
      'must start with a letter, and hold only those, digits and `_.-`.',
    );
  }
  return prefix;
}

export async function readHttp(
  values: FlagValues,
  forges: ForgeSettings[],
  repoConfig: ServerRepoConfig,
): Promise<HttpSettings> {
  return {
    tls: await readTls(values),
    globalApplyLock: !values.boolean('disable-global-apply-lock'),
    metricsPrefix: readMetricsPrefix(values),
    metricsSecret: values.text('metrics-secret') || null,
    outgoingWebhooks: readWebhooks(values),
    teamAllowlists: readTeamAllowlists(values, forges, repoConfig),
  };
}
