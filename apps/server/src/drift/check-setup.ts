import type { DriftRule } from '#config/repos/drift';
import type { Workflow } from '#core/workflow';
import type { Target } from '../planning/survey.js';
import { NEEDS_HOOKS } from './branch-reader.js';
import type { Standing } from './project-history.js';

export interface SetupFacts {
  target: Target;
  workflow: Workflow;
  rule: DriftRule | null;
  hasPreHooks: boolean;
  standing: Standing;
}

/** Why a plan of the project would say nothing about drift. */
export function whyNotCheckable(facts: SetupFacts): string | null {
  const { target, workflow, rule, hasPreHooks, standing } = facts;
  if (hasPreHooks && !rule?.skipHooks) return NEEDS_HOOKS;
  if (standing.isUnresolved)
    return 'Its last apply has an unknown outcome or rescued state, so the state cannot be trusted. Resolve that first.';
  // The built-in step gets `-refresh=true` last, which a command need not pass on.
  if (workflow.plan.some((step) => 'command' in step && /-refresh=false\b/.test(step.command)))
    return "A step of the project's workflow plans with -refresh=false, which sees no drift.";
  if (target.problem === null) return null;
  return {
    missing: 'The directory has no configuration files.',
    symlink: 'The directory is a symbolic link, or lies behind one.',
    cycle: `The project depends on itself: ${target.cycle?.join(', ')}.`,
    source: target.sourceProblem ?? 'The server does not allow its source.',
    'no-engine': target.engineProblem ?? 'No engine fits the project.',
  }[target.problem];
}
