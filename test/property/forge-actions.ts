import { isDeepStrictEqual as equal } from 'node:util';
import { DIRS, isIn, pick, remarkFile, SHARED_MODULE, type Tree, valueFile } from './content.js';
import type { PullRecord, Remark } from './ledger.js';
import type { World } from './world.js';

/** What people do on the forge. An act that the forge would refuse is left out. */
export const FORGE_ACTIONS = {
  /** Opens the slot's pull if it has none. */
  async push(world: World, { slot, change, dir, user = 'alice' }) {
    const pull = world.slots[slot];
    if (!pull || pull.state === 'merged') return open(world, slot, dir);
    if (pull.state !== 'open') return;
    if (change === 'merge-base') return mergeBase(world, pull, user);
    const own = changed(pull, change, dir, world.ledger.moment());
    const removed = Object.fromEntries(Object.keys(pull.own).map((path) => [path, null]));
    pull.head = await pull.rig[change === 'amend' ? 'amend' : 'push']({ ...removed, ...own }, user);
    if (equal(own, pull.own)) return;
    Object.assign(pull, { own, ownBefore: pull.own });
    const webhook = world.repo.deliveries().findLast((sent) => pull.rig.isEvent(sent, /^synchro/))!;
    pull.pushes.push({ user, webhook });
  },

  async moveBase({ ledger, repo }: World, { change, dir }) {
    const value = ledger.moment();
    const files = {
      resources: { [`${dir}/base.tf`]: valueFile(value) },
      remark: { [`${dir}/remark.tf`]: remarkFile(value) },
      module: { [SHARED_MODULE]: valueFile(value) },
      unrelated: { 'README.md': remarkFile(value) },
    }[change];
    await repo.push('main', files);
    ledger.main = { ...ledger.main, ...files };
  },

  async review(world: World, { slot, user = 'bob', verdict = 'review' }) {
    const pull = world.slots[slot];
    if (pull?.state !== 'open') return;
    await say(world, pull, { kind: verdict, user, dirs: DIRS }, () =>
      verdict === 'review' ? pull.rig.approve(user) : pull.rig.requestChanges(user),
    );
  },

  async dismiss({ slots }: World, { slot }) {
    const pull = slots[slot];
    const review = pull?.remarks.findLast(({ kind }) => /^(review|request-changes)$/.test(kind));
    if (!review || review.dismissed || pull.state !== 'open') return;
    await pull.rig.dismiss(review.id);
    review.dismissed = true;
  },

  async comment(world: World, { slot, command, user = 'alice', only = null }) {
    const { ledger, slots } = world;
    const pull = slots[slot];
    if (!pull) return;
    const dirs = only ? [only] : DIRS;
    for (const dir of command === 'resolve' ? dirs : []) {
      // Whoever resolves an apply has repaired its state first.
      if (ledger.appliesOf(dir, 'unresolved').length > 0) ledger.write(dir);
    }
    await say(world, pull, { kind: command, user, dirs }, () =>
      pull.rig.comment(`atlantis ${command}${only ? ` -d ${only}` : ''}`, user),
    );
  },

  async close({ ledger, slots }: World, { slot }) {
    const pull = slots[slot];
    if (pull?.state !== 'open') return;
    await pull.rig.close();
    end(pull, 'closed', ledger.moment());
  },

  async reopen({ slots }: World, { slot }) {
    const pull = slots[slot];
    if (pull?.state !== 'closed') return;
    await pull.rig.reopen();
    pull.state = 'open';
  },

  async merge({ ledger, slots }: World, { slot }) {
    const pull = slots[slot];
    if (pull?.state !== 'open' || pull.base !== 'main' || equal(pull.own, {})) return;
    await pull.rig.merge();
    ledger.main = ledger.merged(pull);
    const at = ledger.moment();
    const merge = { at, position: ledger.history.length - 1 };
    Object.assign(pull, { state: 'merged', closedAt: at, merge });
  },

  /** Gives up a merged pull, which may have left its slot. */
  async giveUp(world: World, { number }) {
    const pull = world.ledger.pull(number);
    await say(world, pull, { kind: 'unlock', user: 'alice', dirs: DIRS }, () =>
      pull.rig.comment('atlantis unlock'),
    );
  },

  async retarget({ ledger, slots }: World, { slot, base }) {
    const pull = slots[slot];
    if (pull?.state !== 'open' || pull.base === base) return;
    await pull.rig.retarget(base);
    Object.assign(pull, { base, interruptedAt: ledger.moment() });
  },
};

async function open({ ledger, repo, slots }: World, slot: number, dir: string): Promise<void> {
  const branch = `pull${ledger.pulls.length + 1}`;
  const own = { [`${dir}/${branch}.tf`]: valueFile(ledger.moment()) };
  const rig = await repo.openPull({ branch, files: own });
  slots[slot] = {
    rig,
    state: 'open',
    base: 'main',
    head: await rig.head(),
    own,
    ownBefore: {},
    inherited: ledger.main,
    closedAt: 0,
    interruptedAt: 0,
    pushes: [],
    remarks: [],
  };
  ledger.pulls.push(slots[slot]);
}

function changed({ rig, own, ownBefore }: PullRecord, change, dir: string, value: number): Tree {
  const file = (where: string) => ({ [`${where}/${rig.branch}.tf`]: valueFile(value) });
  return {
    resources: { ...own, ...file(dir) },
    'both-projects': Object.assign({ ...own }, ...DIRS.map(file)),
    script: { ...own, [`scripts/${rig.branch}.sh`]: remarkFile(value) },
    amend: own,
    undo: ownBefore,
    revert: pick(own, (path) => !isIn(path, dir)),
  }[change];
}

async function mergeBase({ ledger }: World, pull: PullRecord, user): Promise<void> {
  if (pull.base !== 'main') return;
  pull.head = await pull.rig.mergeBase(user);
  pull.inherited = ledger.main;
}

async function say(world: World, pull: PullRecord, words, send: () => Promise<number>) {
  const { ledger } = world;
  const { head, base } = pull;
  const seen = { at: ledger.moment(), head, base, shown: ledger.shownOn(pull) };
  pull.remarks.push({ ...words, ...seen, id: await send() } satisfies Remark);
}

function end(pull: PullRecord, state: PullRecord['state'], at: number): void {
  Object.assign(pull, { state, closedAt: at, interruptedAt: at });
}
