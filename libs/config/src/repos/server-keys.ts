import { unimplementedTable } from '../unimplemented.js';
import type { YamlValue } from '../yaml/yaml-value.js';

const STATSD = unimplementedTable([
  ['statsd', { remedy: 'Remove it, and have your agent scrape `/metrics`.' }],
]);

const TAKEN_PATH =
  /^\/(api|apply|assets|auth|events|healthz|readyz|status|internal|hooks|jobs|locks?|account|audit|plans|projects|pulls|runs|workers|\.well-known)(\/|$)/i;

function endpointProblem(path: string): string | null {
  if (!/^(\/[\w.~-]+)+\/?$/.test(path)) return 'must be a path such as `/metrics`';
  return TAKEN_PATH.test(path) ? 'is a path that Planlock uses. Choose another' : null;
}

/** `metrics`: the further path at which Prometheus finds them. */
export function readMetricsPath(value: YamlValue): string | undefined {
  const prometheus = value.fields(['prometheus'], STATSD)('prometheus');
  if (prometheus.shape === 'absent') return undefined;
  const endpoint = prometheus.fields(['endpoint'])('endpoint');
  return endpoint.required('endpoint: /metrics').checked(endpointProblem);
}

/** `team_authz`: the command and its arguments as one line for the shell, as in Atlantis. */
export function readTeamAuthz(value: YamlValue): string | undefined {
  if (value.shape === 'absent') return undefined;
  const field = value.fields(['command', 'args']);
  const command = field('command')
    .required('command: /etc/planlock/authorize.sh')
    .checked((text) => (text.trim() === '' ? 'is empty' : null));
  const args = field('args').list((item) => item.text()) ?? [];
  return command && [command.trim(), ...args].join(' ').trim();
}
