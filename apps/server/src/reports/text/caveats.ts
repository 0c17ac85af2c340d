import type { ExecutionSettings } from '#config/settings';
import { isPartialPlan, steersPlan } from '#core/comment/plan-args';
import type { Plan } from '../../plans/plan.entity.js';

// Where less holds than usual. Shown with every plan, in its comment and in the console.

export function serverCaveats({
  sandbox,
  passEnv,
}: Pick<ExecutionSettings, 'sandbox' | 'passEnv'>): string[] {
  return [
    sandbox === 'none' &&
      ':warning: This server runs plans and applies **without a sandbox** (`--sandbox=none`).',
    passEnv.length > 0 && ':warning: Plan and apply **share credentials** through `--pass-env`.',
  ].filter((caveat) => caveat !== false);
}

export function planCaveats(
  { verified, args, status, removal }: Pick<Plan, 'verified' | 'args' | 'status' | 'removal'>,
  { hasStatus } = { hasStatus: true },
): string[] {
  return [
    !verified &&
      ':warning: **Unverified:** this workflow does not apply the saved plan (`unverified_apply`).',
    hasStatus &&
      isPartialPlan(args) &&
      'This plan is partial, so applying it does not turn the apply status green.',
    status === 'no-changes' &&
      !removal &&
      steersPlan(args) &&
      !isPartialPlan(args) &&
      'Arguments can hide changes, so this does not turn the apply status green. Plan without them.',
  ].filter((caveat) => caveat !== false);
}
