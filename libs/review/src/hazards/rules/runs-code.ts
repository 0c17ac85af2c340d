import { entriesOf, memberOf } from '#core/json';
import { PROGRAM_SOURCES } from '#core/source-changes';
import { blockOf } from '../../configuration.js';
import { does } from '../actions.js';
import type { Facts, Found, Rule } from '../rule.js';
import { code, listOf } from '../wording.js';

const FIX = 'Read the command and every script that it calls. Prefer a resource that does the job.';
const UNSEEN = "with the run's credentials, and the plan does not show what it does.";

export const runsCode: Rule = (facts) => [
  ...(facts.source
    ? facts.source.newCode.map(({ address, what }) => ({
        address,
        message: `The ${what} is new or changed. It runs ${UNSEEN}`,
        fix: FIX,
      }))
    : inPlan(facts)),
  ...facts.invoked.map((address) => ({
    address,
    message: `The apply invokes this action. It runs ${UNSEEN}`,
    fix: 'Read its `action` block, and check what triggers it.',
  })),
];

/** With no base to compare with, whatever this plan runs. */
function inPlan({ changes, configuration }: Facts): Found[] {
  const created = new Set(
    changes.filter((one) => does(one, 'create')).map(({ address }) => blockOf(address)),
  );
  return [...configuration.resources].flatMap(([address, block]) => {
    const type = String(memberOf(block, 'type'));
    const attribute = PROGRAM_SOURCES.get(type);
    if (memberOf(block, 'mode') === 'data' && attribute) {
      const message = `This ${code(type)} data source runs a program at every plan, ${UNSEEN}`;
      return { address, attribute, message, fix: FIX };
    }
    const types = entriesOf(memberOf(block, 'provisioners')).map(([, provisioner]) =>
      code(String(memberOf(provisioner, 'type'))),
    );
    if (types.length === 0 || !created.has(address)) return [];
    const message = `It has a provisioner (${listOf([...new Set(types)])}). That runs ${UNSEEN}`;
    return { address, attribute: 'provisioner', message, fix: FIX };
  });
}
