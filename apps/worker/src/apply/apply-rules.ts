import { UserError } from '#core/errors';
import type { Step } from '#core/workflow';
import { applyArgs, initArgs, planArgs } from '#engine/commands';
import { withRepeatedInputs } from '#engine/variables';
import type { Manifest } from '../bundle/format.js';
import type { Env } from '../run/environment.js';
import type { Run } from '../run/run.js';
import type { EngineStep, StageRules } from '../run/stage.js';
import type { Foreknowledge } from '../run/step-exposure.js';
import { usesSavedPlan } from '../run/workflow-checks.js';
import { digestOfPlainFile, isPlainFile } from '../workspace/plain-files.js';

export function readsStateAfterwards({ lineage, expectsNewSecrets }: Manifest): boolean {
  return lineage === null || expectsNewSecrets;
}

export class ApplyRules implements StageRules {
  private hasUsedPlan = false;

  constructor(
    private readonly run: Run,
    private readonly manifest: Manifest,
  ) {}

  get foreknowledge(): Foreknowledge {
    if (this.manifest.planDigest === null) return 'none';
    return readsStateAfterwards(this.manifest) ? 'plan' : 'all';
  }

  async engineArgs(step: EngineStep, extraArgs: string[]): Promise<string[] | null> {
    const { planFile } = this.run;
    if (step.kind === 'apply') {
      return applyArgs(planFile, [
        ...extraArgs,
        ...(await repeatedOptions(this.run, this.manifest)),
      ]);
    }
    // A second `init` could fetch other modules, and a second plan is one that nobody has seen.
    if (this.manifest.planDigest !== null) return null;
    return step.kind === 'init' ? initArgs(extraArgs) : planArgs(planFile, extraArgs);
  }

  async beforeCommand(step: Step, env: Env): Promise<Env> {
    const { planDigest, variables } = this.manifest;
    if (planDigest === null || !usesSavedPlan(step)) return env;
    const found = await digestOfPlainFile(this.run.planFileOnHost);
    const cleanedUp = found === null && this.hasUsedPlan;
    if (found !== planDigest && !cleanedUp) {
      throw new UserError('An earlier step changed $PLANFILE, so it is not the approved plan.');
    }
    this.hasUsedPlan = true;
    return withRepeatedInputs(env, variables);
  }
}

/** Without a var file that the plan stage has since removed. */
export async function repeatedOptions(run: Run, { variables }: Manifest): Promise<string[]> {
  const args: string[] = [];
  for (const { flag, value } of variables.options) {
    // One outside the checkout got past the plan because `--var-file-allowlist` covers it.
    const file = flag === 'var-file' ? await run.locate(value) : null;
    const isListed = file === null && value.startsWith('/');
    if (flag === 'var' || isListed || (file && (await isPlainFile(file))))
      args.push(`-${flag}=${value}`);
  }
  return args;
}
