import type { Delivery } from '../support/forge/webhook-relay.js';
import { commandsOf, type History } from './oracle.js';
import type { Strike } from './saboteur.js';

/** What a run amounted to, so that one which showed little cannot pass. */
export function figuresOf(
  { pulls, calls, writes, audit }: History,
  strikes: Strike[],
  plans: number,
  webhooks: Delivery[],
) {
  const events = (action: string, outcome?: string) =>
    audit.filter((event) => event.action === action && event.outcome === (outcome ?? event.outcome))
      .length;
  const inFlight = strikes.filter(({ runsInFlight }) => runsInFlight > 0);
  return {
    faults: strikes.length,
    faultsInFlight: inFlight.length,
    kindsInFlight: new Set(inFlight.map(({ kind }) => kind)).size,
    pulls: pulls.length,
    commands: pulls.flatMap(commandsOf).length,
    webhooks: webhooks.length,
    webhooksLost: webhooks.filter(({ status }) => status !== 200).length,
    plans,
    applies: calls.length,
    appliesInBackend: new Set(writes.map(({ ticket }) => ticket)).size,
    refusedAsUnapproved: pulls
      .flatMap(({ comments }) => comments)
      .filter(({ body }) => /^## Apply refused.*\*\*Not approved/s.test(body)).length,
    lockWaits: events('lock.wait'),
    lostPlans: events('run.lose') - events('run.lose', 'unknown'),
    lostApplies: events('run.lose', 'unknown'),
    resolves: events('project.resolve'),
    auditEvents: audit.length,
  };
}
