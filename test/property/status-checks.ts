import { expect } from 'vitest';
import type { Holders } from './audit-checks.js';
import { DIRS, isIn, resourcesOf } from './content.js';
import type { Ledger, PullRecord } from './ledger.js';

/** Holds only once the server has heard of all that happened on the forge. */
export async function expectTrueStatuses(ledger: Ledger, holders: Holders): Promise<void> {
  for (const pull of ledger.pulls) {
    const { number } = pull.rig;
    const held = DIRS.filter((dir) => holders.get(dir) === number);
    // Whatever happens to a pull during its apply waits for the end.
    if (ledger.applies.some(({ plan, status }) => plan.pull === number && status === 'running')) {
      continue;
    }
    if (pull.state !== 'open') {
      if (!pull.flagged) expect(held, `the locks of the ${pull.state} pull #${number}`).toEqual([]);
      continue;
    }
    const statuses = await pull.rig.repo.statuses(pull.head);
    const plan = statuses['atlantis/plan'];
    const waitsFor = holderNamedIn(plan);
    if (waitsFor) {
      const others = [...holders.values()].filter((holder) => holder !== number);
      expect(others, `the holders that #${number} can wait for`).toContain(waitsFor);
    }
    const offered = DIRS.filter((dir) =>
      statuses[`atlantis/plan: ${dir}/default`]?.description.startsWith('Plan: '),
    );
    if (plan?.state === 'success') {
      expect(held, `the locks of #${number}, which offers plans`).toEqual(
        expect.arrayContaining(offered),
      );
    }
    if (statuses['atlantis/apply']?.state === 'success') expectApplied(ledger, pull);
  }
}

export function holderNamedIn(status?: { description: string }): number | undefined {
  const named = /(?:lock held by|This pull and) #(\d+)/.exec(status?.description ?? '');
  return named ? Number(named[1]) : undefined;
}

function expectApplied(ledger: Ledger, pull: PullRecord): void {
  const { number } = pull.rig;
  for (const dir of DIRS) {
    const changes = Object.keys(pull.own).some((path) => isIn(path, dir));
    const wrote = ledger.appliesOf(dir).some((apply) => apply.plan.pull === number && apply.wrote);
    if (!changes && !wrote) continue;
    const green = `while the apply status of #${number} is green`;
    expect(ledger.states[dir].resources, `the state of ${dir} ${green}`).toBe(
      resourcesOf(ledger.merged(pull), dir),
    );
    expect(ledger.appliesOf(dir, 'unresolved'), `unresolved applies ${green}`).toEqual([]);
  }
}
