import { expect } from 'vitest';
import type { ForgeRig, RigPull } from '../forge/index.js';
import type { StateBackend } from '../state-backend.js';
import { botSays, replyTo } from './conversation.js';
import { eventually } from './eventually.js';
import type { PlanlockProcess } from './planlock-process.js';

type Fact = 'pull' | 'reviews' | 'access';
type Stall = ReturnType<ForgeRig['api']['stall']>;

export const APPLY_COMMENT = /^## Appl/;

/** Tests that run side by side each take about as long as their whole file. */
export const SIDE_BY_SIDE = { timeout: 400_000 };

/** A rule that gives every project the backend's reader for plans and its writer for applies. */
export function backendRule({ reader, writer }: StateBackend) {
  const as = ({ username, password }: StateBackend['reader']) => ({
    env: { TF_HTTP_USERNAME: username, TF_HTTP_PASSWORD: password },
  });
  return { dir: '**', credentials: { plan: as(reader), apply: as(writer) } };
}

/** Asks for an apply and returns its report, whatever plans are published meanwhile. */
export function apply(pull: RigPull, flags = ''): Promise<string> {
  return replyTo(pull, () => pull.comment(`atlantis apply ${flags}`.trim()), APPLY_COMMENT);
}

/** Every reason in the report of an apply that was refused altogether. */
export function blockersIn(report: string): string[] {
  expect(report).toMatch(/^## Apply refused/);
  return [...report.matchAll(/^- (.*)/gm)].map(([, reason]) => reason);
}

export async function refusal(pull: RigPull, flags = ''): Promise<string[]> {
  return blockersIn(await apply(pull, flags));
}

/** Fails unless all that was asked for is applied. */
export async function applied(pull: RigPull, flags = ''): Promise<string> {
  const report = await apply(pull, flags);
  expect(report).toMatch(/^## Applied (\d+) of \1 project/);
  return report;
}

export async function auditOf(server: PlanlockProcess, pull: RigPull, action: string) {
  return (await server.auditEvents(pull.repo.id)).filter(
    (event) => event.action === action && event.subject.pull === pull.number,
  );
}

/** Keeps the server from following the pull or reading its commands, as late webhooks would. */
export function stallFollowing(rig: ForgeRig, { ref }: RigPull) {
  const path = new RegExp(`/${ref.repo}/issues/${ref.number}/comments`);
  return rig.api.stall({ method: 'GET', path });
}

/**
 * Asks for an apply that passes the gate, and holds its claim just before it reads `fact`. Whoever
 * else reads that fact is held too, as a run that stays queued is offered to a worker again.
 */
export async function holdAtClaim(
  rig: ForgeRig,
  server: PlanlockProcess,
  pull: RigPull,
  fact: Fact,
) {
  const { repo, number } = pull.ref;
  const paths = {
    pull: `pulls/${number}$`,
    reviews: `pulls/${number}/reviews`,
    access: 'assignees',
  };
  const earlier = (await auditOf(server, pull, 'apply.request')).length;
  const reads = stallEvery(rig, new RegExp(`/${repo}/${paths[fact]}`));
  await pull.comment('atlantis apply');
  // The request reads the same things as the claim, and only the audit log tells them apart.
  await eventually(
    async () => {
      const held = [...reads.held];
      if (held.length === 0) return false;
      if ((await auditOf(server, pull, 'apply.request')).length > earlier) return true;
      for (const stall of held) reads.pass(stall);
      return false;
    },
    async () => `No claim came. ${(await pull.botComments()).at(-1)}`,
  );
  return reads;
}

function stallEvery(rig: ForgeRig, path: RegExp) {
  const held = new Set<Stall>();
  let next: Stall;
  let released = false;
  const arm = () => {
    const stall = rig.api.stall({ method: 'GET', path });
    next = stall;
    void stall.reached.then(() => {
      if (released) return;
      held.add(stall);
      arm();
    });
  };
  arm();
  return {
    held,
    pass(stall: Stall) {
      held.delete(stall);
      stall.release();
    },
    release() {
      released = true;
      for (const stall of [...held, next]) stall.release();
    },
  };
}

/**
 * The reasons for which an apply is refused when `change` comes between its request and its claim,
 * and the claim is the first to learn of it.
 */
export async function refusalAtClaim(
  rig: ForgeRig,
  server: PlanlockProcess,
  pull: RigPull,
  change: () => unknown,
  fact: Fact = 'pull',
): Promise<string[]> {
  const since = (await pull.botComments()).length;
  const earlier = (await auditOf(server, pull, 'apply.start')).length;
  const claim = await holdAtClaim(rig, server, pull, fact);
  const following = stallFollowing(rig, pull);
  await change();
  claim.release();
  const start = await eventually(
    async () => (await auditOf(server, pull, 'apply.start'))[earlier],
    () => 'The apply was never claimed.',
  );
  following.release();
  expect(start.outcome).toBe('refused');
  return blockersIn(await botSays(pull, APPLY_COMMENT, since));
}

/** Matches a text that begins so. */
export function starting(text: string) {
  return expect.stringMatching(new RegExp(`^${text.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&')}`));
}
