import { UserError } from '#core/errors';
import { showArgs } from '#engine/commands';
import { parsePlanJson, type PlanJson } from '#review/plan-json';
import { sensitiveValuesOfState } from '#review/sensitive-values';
import type { Env } from '../run/environment.js';
import { aftermathTimeout, pullState, queryEngine } from '../run/query-engine.js';
import type { Run } from '../run/run.js';
import type { StageResult } from '../run/stage.js';
import { isPlainFile } from '../workspace/plain-files.js';
import { channelEnvOf } from './provider-links.js';
import { unhashedProvidersEnv } from './unhashed-providers.js';

/** Reads the saved plan, and teaches the run's redactor its secrets. */
export async function showPlan(
  run: Run,
  variables: Env,
  stop: AbortSignal,
): Promise<{ plan: PlanJson; json: string }> {
  // Of the steps' variables only those that open an encrypted plan: others could steer the engine.
  const keys = Object.entries(variables).filter(([name]) => /^TF_(?:VAR_|ENCRYPTION$)/.test(name));
  const env = { ...(await channelEnvOf(run)), ...run.env, ...Object.fromEntries(keys) };
  const show = async (extra: Env | null) => {
    const answer = await queryEngine(run, showArgs(run.planFile), { ...env, ...extra }, stop);
    const json = answer.captured ?? '';
    return {
      plan: answer.exitCode === 0 ? parsePlanJson(json) : null,
      json,
      output: answer.output,
    };
  };
  const shortcut = await unhashedProvidersEnv(run);
  const first = await show(shortcut);
  // The shortcut must never be why a plan fails, whatever version the engine has.
  const { plan, json, output } = first.plan || !shortcut || stop.aborted ? first : await show(null);
  if (plan === null) {
    throw new UserError(`${output.trim()}\n\nThe engine could not read the saved plan.`.trim());
  }
  run.redactor.learnFromPlan(plan);
  return { plan, json };
}

/** A failed stage has printed things too. Its secrets are in a partial plan, or else in the state. */
export async function learnSecretsOfFailure(run: Run, stage: StageResult): Promise<void> {
  const onlyInitRan = stage.executed.every(({ step }) => step.kind === 'init');
  if (onlyInitRan) return;
  const partialPlan = (await isPlainFile(run.planFileOnHost))
    ? await showPlan(run, stage.variables, aftermathTimeout()).catch(() => null)
    : null;
  if (partialPlan && !partialPlan.plan.errored) return;
  run.redactor.learn(sensitiveValuesOfState(await pullState(run, stage.variables)));
  if (partialPlan) return;
  // Nothing says which variables are sensitive, so all that came from outside the repository are.
  const inputs = await run.terragrunt?.notes.env();
  const given = Object.entries({ ...run.env, ...stage.variables, ...inputs });
  run.redactor.learn(
    given.filter(([name]) => name.startsWith('TF_VAR_')).map(([, value]) => value),
  );
}
