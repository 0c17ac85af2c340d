import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { digestOf } from '#core/digest';
import type { ApplyResult, PlanResult, PlanRunSpec } from '#core/run-gateway';
import { checkoutPack } from '#git/checkout';
import { inputsOf, ownFilesOf, resourcesOf, type Tree } from './content.js';
import type { ApplyRecord, Ledger, PlanRecord } from './ledger.js';

export type ApplyEnding = 'applied' | 'failed' | 'not-started' | 'unknown' | 'rescued';

export async function readTree(pack: Readable, commit: string, dir: string): Promise<Tree> {
  await checkoutPack(pack, commit, dir);
  const paths = (await readdir(dir, { recursive: true })).filter((path) => /\.(tf|sh)$/.test(path));
  const read = async (path: string) => [path, await readFile(join(dir, path), 'utf8')];
  return Object.fromEntries(await Promise.all(paths.map(read)));
}

export function makePlan(ledger: Ledger, spec: PlanRunSpec, source: Tree): PlanRecord {
  const { dir } = spec.project;
  const plan = {
    name: `plan-${ledger.plans.length + 1}`,
    pull: spec.pull.number,
    dir,
    head: spec.pull.headSha,
    base: spec.pull.baseBranch,
    commit: spec.commitSha,
    inputs: inputsOf(source, dir),
    diff: ownFilesOf(source, spec.pull.headBranch),
    serial: ledger.states[dir].serial,
    from: ledger.states[dir].resources,
    to: resourcesOf(source, dir),
    madeAt: ledger.moment(),
  };
  ledger.plans.push(plan);
  return plan;
}

const UPDATE = {
  address: 'terraform_data.all',
  module: '',
  action: 'update',
  note: null,
  attributes: [],
  attributesOmitted: 0,
};

/** The text names the plan, so that the test can tell which one a comment publishes. */
export function planResult({ name, dir, from, to }: PlanRecord): PlanResult {
  const change = from === to ? 0 : 1;
  return {
    outcome: change ? 'changes' : 'no-changes',
    review: {
      counts: { add: 0, change, destroy: 0, import: 0, forget: 0 },
      resources: change ? [UPDATE] : [],
      outputs: [],
      findings: [],
      text: `[${name}] ${from} -> ${to}`,
    },
    state: { backend: 'http', locationDigest: digestOf(dir), throwAway: false, lineage: dir },
    contentDigest: digestOf([from, to]),
    verified: true,
  };
}

export function carryOut(ledger: Ledger, apply: ApplyRecord, ending: ApplyEnding): ApplyResult {
  const { dir, to } = apply.plan;
  apply.wrote = ending !== 'not-started';
  if (apply.wrote) ledger.write(dir, ending === 'applied' ? to : `half of ${to}`);
  return {
    outcome: ending === 'rescued' ? 'failed' : ending,
    output: '',
    completed: [],
    stateRescued: ending === 'rescued',
    lineage: dir,
  };
}
