import { UserError } from '#core/errors';
import { joinTexts } from '#core/log-text';
import { MAX_DESTINATION_LENGTH, type NetworkRefusals, type RefusalReason } from '#core/network';
import type { RunLog, RunSpec } from '#core/run-gateway';
import type { Redactor } from '#review/redactor';
import { Egress } from '#sandbox/egress/egress';
import { readUpstreamProxy } from '#sandbox/egress/upstream-proxy';
import { Watchdog } from '#sandbox/limits/watchdog';
import type { RunHost } from '../run-host.js';

const WHY: Record<RefusalReason, string> = {
  'not-listed': 'it is not in network.allow',
  'guarded-address': 'it leads to a loopback, link-local or metadata address that is not named',
};

/** What holds for all the commands of one run, in whichever of its workspaces. */
export interface RunConfinement {
  egress: Egress | null;
  watchdog: Watchdog;
}

export function confine(
  host: RunHost,
  spec: Pick<RunSpec, 'phase' | 'network' | 'managedState'>,
): RunConfinement {
  const watchdog = new Watchdog(host.settings.limits, spec.phase);
  if (!spec.network) return { egress: null, watchdog };
  if (!host.sandbox.confines) {
    throw new UserError(
      'This project has a network rule, which a worker with --sandbox=none cannot enforce. ' +
        'Give the worker a sandbox, or remove the rule.',
    );
  }
  const { allow } = spec.network;
  const upstream = allow.length > 0 ? readUpstreamProxy(host.env) : null;
  const stateUrl = spec.managedState?.address ?? null;
  return { egress: new Egress({ allow, stateUrl, upstream }), watchdog };
}

/** Only in the final log: a run chooses the names, and its secrets are known only at its end. */
export function withRefusals(logs: RunLog, egress: Egress | null, redactor: Redactor): RunLog {
  if (!egress?.refusals.listed.length) return logs;
  const refusals: NetworkRefusals = {
    listed: egress.refusals.listed.map((one) => ({
      ...one,
      destination: redactDestination(one.destination, redactor),
    })),
    unlisted: egress.refusals.unlisted,
  };
  const lines = refusals.listed.map(
    ({ destination, reason, count }) =>
      `Refused ${destination}${count > 1 ? ` ${count} times` : ''}: ${WHY[reason]}.\n`,
  );
  if (refusals.unlisted > 0) lines.push(`Refused ${refusals.unlisted} more.\n`);
  const text = `--- network\n${lines.join('')}`;
  return { log: joinTexts([logs.log, text]), shownLog: joinTexts([logs.shownLog, text]), refusals };
}

/** Many clients put a host in lower case, where the redactor would not know a secret again. */
function redactDestination(destination: string, redactor: Redactor): string {
  const redacted = redactor.redact(destination);
  const lowered = redacted.toLowerCase();
  const holdsSecret = redactor.secrets.some(
    (secret) => secret.length >= 4 && lowered.includes(secret.toLowerCase()),
  );
  return holdsSecret ? '(redacted)' : redacted.slice(0, MAX_DESTINATION_LENGTH);
}
