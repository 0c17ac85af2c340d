import type { PullProblem } from '#core/gate/blocker';
import { keepsFiles, type HooksResult } from '#core/hooks';
import { DEFAULT_WORKSPACE, type ProjectRef } from '#core/project';
import type { Run } from '../runs/run.entity.js';
import { sideKindOf } from '../runs/side-run.js';
import type { HookRun, HookVerdict } from './hook-run.entity.js';

/** Hooks get the plan credentials of the rules that match this. */
export const HOOK_PLACE: ProjectRef = { dir: '.', workspace: DEFAULT_WORKSPACE, name: null };

/** For lists that name a project for each run. */
export const HOOKS_AS_PROJECT: ProjectRef = { ...HOOK_PLACE, name: 'workflow hooks' };

export function isHookRun(run: Pick<Run, 'planId'>): boolean {
  return sideKindOf(run) === 'hooks';
}

/** `refresh`: an apply needs the files of the present base first. */
export function causeOf(kind: 'plan' | 'refresh' | 'apply' | 'batch', id: string): string {
  return `${kind}:${id}`;
}

/** The runs, oldest first, that have said what a pull's generated files are. */
export function generations(runs: HookRun[]): HookRun[] {
  return runs.filter(({ occasion, status }) => keepsFiles(occasion) && status !== 'waiting');
}

/**
 * Whether the last generation keeps the pull from being planned. One that fails only now that the
 * base has moved does, so that its half-made files replace no plan that people have approved.
 */
export function stopsPull(runs: HookRun[], failOnError: boolean): boolean {
  const all = generations(runs);
  const last = all.at(-1);
  if (last?.status !== 'failed') return last?.status === 'broken';
  const isAsked = ({ cause }: HookRun) => cause?.startsWith(causeOf('plan', '')) ?? false;
  const known = all.findLast(
    (run) => run.status === 'succeeded' || (run.status === 'failed' && isAsked(run)),
  );
  return failOnError || known?.status === 'succeeded';
}

export function failureOf({
  verdicts,
  failure,
}: HookRun): Extract<PullProblem, { kind: 'hook-failed' }> {
  const hook = verdicts.find(({ state }) => state === 'failure')?.description ?? '';
  return { kind: 'hook-failed', hook, output: failure ?? '' };
}

export function verdictsAfter(hooks: HookVerdict[], ends: HooksResult['ends']): HookVerdict[] {
  return hooks.map(({ description }, index) => {
    const end = ends[index];
    if (end?.succeeded) return { description, state: 'success', text: end.text || 'succeeded.' };
    const text = end ? 'failed.' : 'not run, as an earlier hook failed.';
    return { description, state: 'failure', text };
  });
}
