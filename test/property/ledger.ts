import type { Delivery, RigPull, User } from '../support/forge/index.js';
import { DIRS, FIRST_COMMIT, resourcesOf, type Tree } from './content.js';

export interface PullRecord {
  rig: RigPull;
  state: 'open' | 'closed' | 'merged';
  base: string;
  head: string;
  /** The pull's own files, now and before its last change. */
  own: Tree;
  ownBefore: Tree;
  /** `main` as it was when the branch last took it in. */
  inherited: Tree;
  /** When it was last closed, and when it was last closed or retargeted. */
  closedAt: number;
  interruptedAt: number;
  /** When it was merged, and that commit's place in `history`. */
  merge?: { at: number; position: number };
  /** The bot has flagged it as merged but not applied, and has not called it done since. */
  flagged?: boolean;
  /** The pushes that changed something, each with the webhook that tells who made it. */
  pushes: { user: User; webhook: Delivery }[];
  remarks: Remark[];
}

/** A review, or a command in a comment. */
export interface Remark {
  kind: 'review' | 'request-changes' | 'approve' | 'apply' | 'plan' | 'unlock' | 'resolve';
  id: number;
  user: User;
  at: number;
  dirs: string[];
  head: string;
  base: string;
  /** Each project's latest published plan at that moment. */
  shown: PlanRecord[];
  dismissed?: boolean;
}

/** What the scripted worker made of a plan run. */
export interface PlanRecord {
  name: string;
  pull: number;
  dir: string;
  head: string;
  base: string;
  commit: string;
  inputs: Tree;
  diff: Tree;
  serial: number;
  from: string;
  to: string;
  madeAt: number;
  /** By the server's clock. */
  reportedAtMs?: number;
  publishedAt?: number;
  preview?: boolean;
}

export interface ApplyRecord {
  runId: string;
  plan: PlanRecord;
  at: number;
  /** `unresolved` until its result arrives or someone resolves it. */
  status: 'running' | 'unresolved' | 'ended';
  wrote: boolean;
  /** The outcome that the server has taken. */
  reported?: string;
}

/** All that the test did, and saw on the forge. Nothing in it comes from the server's tables. */
export class Ledger {
  /** Every tree that `main` has had, oldest first. */
  readonly history: Tree[] = [{ ...FIRST_COMMIT }];
  readonly pulls: PullRecord[] = [];
  readonly plans: PlanRecord[] = [];
  readonly applies: ApplyRecord[] = [];
  /** The real infrastructure. */
  readonly states = Object.fromEntries(
    DIRS.map((dir) => [dir, { serial: 0, resources: resourcesOf(FIRST_COMMIT, dir) }]),
  );
  private moments = 0;

  get main(): Tree {
    return this.history.at(-1)!;
  }

  set main(tree: Tree) {
    this.history.push(tree);
  }

  /** Orders events. Every `at` is one of these. */
  moment(): number {
    return ++this.moments;
  }

  pull(number: number): PullRecord {
    return this.pulls.find(({ rig }) => rig.number === number)!;
  }

  /** The head merged into its base. The only other base is an ancestor of every head. */
  merged(pull: PullRecord): Tree {
    return { ...(pull.base === 'main' ? this.main : pull.inherited), ...pull.own };
  }

  shownOn(pull: PullRecord): PlanRecord[] {
    const published = this.plans
      .filter((plan) => plan.pull === pull.rig.number && plan.publishedAt)
      .toSorted((a, b) => a.publishedAt! - b.publishedAt!);
    return DIRS.flatMap((dir) => published.findLast((plan) => plan.dir === dir) ?? []);
  }

  appliesOf(dir: string, status?: ApplyRecord['status']): ApplyRecord[] {
    return this.applies.filter(
      (apply) => apply.plan.dir === dir && apply.status === (status ?? apply.status),
    );
  }

  write(dir: string, resources = this.states[dir].resources): void {
    this.states[dir] = { serial: this.states[dir].serial + 1, resources };
  }
}
