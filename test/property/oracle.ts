import { isDeepStrictEqual as equal } from 'node:util';
import { ACCESS } from '../support/forge/driver.js';
import { inputsOf, type Tree } from './content.js';
import type { Ledger, PlanRecord, PullRecord, Remark } from './ledger.js';
import { PLAN_TTL_MS } from './test-server.js';

/** Every way in which starting to apply `plan` at this moment breaks the promise. */
export function judgeApply(ledger: Ledger, plan: PlanRecord, nowMs: number): string[] {
  const pull = ledger.pull(plan.pull);
  const earlier = ledger.appliesOf(plan.dir);
  const demands = {
    'it was published': plan.publishedAt !== undefined,
    'it is no preview': !plan.preview,
    'it is applied at most once': !earlier.some((apply) => apply.plan === plan),
    'a writer asked for it after it was published': wasAskedFor(pull, plan),
    'someone else approved it': approvedPlans(ledger, plan).length > 0,
    'the pull is open, or was merged before the plan was made':
      pull.state === 'open' || plan.madeAt > (pull.merge?.at ?? Infinity),
    'the base is the default branch': pull.base === 'main' && plan.base === 'main',
    'the pull was not closed or retargeted since': plan.madeAt > pull.interruptedAt,
    'it is for the current head': plan.head === pull.head && equal(plan.diff, pull.own),
    'it is for the current inputs': treesFor(ledger, plan).some((tree) =>
      equal(plan.inputs, inputsOf(tree, plan.dir)),
    ),
    'it is for the current state': plan.serial === ledger.states[plan.dir].serial,
    'it has not expired': nowMs < (plan.reportedAtMs ?? -Infinity) + PLAN_TTL_MS,
    'no other apply is running': !earlier.some(({ status }) => status === 'running'),
    'no earlier apply is unresolved': !earlier.some(({ status }) => status === 'unresolved'),
    'no other pull keeps the lock': [undefined, plan.pull].includes(lockKeeper(ledger, plan.dir)),
  };
  return Object.entries(demands).flatMap(([demand, met]) => (met ? [] : demand));
}

/** For a merged pull: `main` from its merge on, but never without a merge that was applied already. */
function treesFor(ledger: Ledger, plan: PlanRecord): Tree[] {
  const pull = ledger.pull(plan.pull);
  if (!pull.merge) return [ledger.merged(pull)];
  const applied = ledger.appliesOf(plan.dir).findLast(({ wrote }) => wrote);
  const floor = (applied && ledger.pull(applied.plan.pull).merge?.position) ?? 0;
  return ledger.history.slice(Math.max(pull.merge.position, floor));
}

/** The plans, `plan` itself or its equals, whose approvals stand and are unspent. */
export function approvedPlans(ledger: Ledger, plan: PlanRecord): PlanRecord[] {
  const pull = ledger.pull(plan.pull);
  const spentAt = ledger.appliesOf(plan.dir).findLast((apply) => apply.plan.pull === plan.pull)?.at;
  return pull.remarks
    .filter(({ at }) => at > Math.max(spentAt ?? 0, pull.interruptedAt))
    .filter((remark) => isStandingApproval(pull, remark) && isSomeoneElse(pull, remark))
    .flatMap(plansMeantBy)
    .filter((approved) => equal(vouchedFor(approved), vouchedFor(plan)));
}

/** The pull that last applied the project, for as long as nobody closes or unlocks it. */
export function lockKeeper(ledger: Ledger, dir: string): number | undefined {
  const last = ledger.appliesOf(dir).at(-1);
  if (!last) return undefined;
  const pull = ledger.pull(last.plan.pull);
  // An unlock that is written before the claim may still be read after it.
  const unlocked = commandsOf(pull, 'unlock', dir).some(({ at }) => at > last.plan.publishedAt!);
  const letGo = unlocked || pull.closedAt > last.at || pull.state === 'merged';
  return letGo && last.status !== 'running' ? undefined : last.plan.pull;
}

export function commandsOf(pull: PullRecord, kind: Remark['kind'], dir: string): Remark[] {
  return pull.remarks.filter(
    (remark) =>
      remark.kind === kind && remark.dirs.includes(dir) && ACCESS[remark.user] === 'write',
  );
}

function wasAskedFor(pull: PullRecord, plan: PlanRecord): boolean {
  return commandsOf(pull, 'apply', plan.dir).some(({ shown }) => shown.includes(plan));
}

function vouchedFor({ dir, base, diff, inputs, from, to }: PlanRecord) {
  return { dir, base, diff, inputs, from, to };
}

function plansMeantBy({ kind, shown, dirs, head, base }: Remark): PlanRecord[] {
  return shown.filter((plan) =>
    kind === 'review' ? plan.head === head && plan.base === base : dirs.includes(plan.dir),
  );
}

function isStandingApproval(pull: PullRecord, remark: Remark): boolean {
  const verdict = pull.remarks.findLast(
    ({ kind, user }) => user === remark.user && ['review', 'request-changes'].includes(kind),
  );
  if (remark.kind === 'review') return remark === verdict && !remark.dismissed;
  return remark.kind === 'approve' && (verdict?.kind !== 'request-changes' || !!verdict.dismissed);
}

function isSomeoneElse(pull: PullRecord, { user }: Remark): boolean {
  // A forge may tell who pushed only in the webhook, so a pusher is known once that is taken.
  const isKnownPusher = pull.pushes.some(
    (push) => push.user === user && Number(push.webhook.status) < 300,
  );
  return ACCESS[user] === 'write' && user !== pull.rig.author && !isKnownPusher;
}
