import { rm, writeFile } from 'node:fs/promises';
import { UserError } from '#core/errors';
import { wordsOfExtraArgs } from '#core/extra-args';
import type { StateEdit } from '#core/operation';
import type { PlanRunSpec } from '#core/run-gateway';
import type { Step } from '#core/workflow';
import { expandVariables } from '#engine/commands';
import { importBlock, importPreviewArgs, stateRmPreviewArgs } from '#engine/operations';
import { findVariableOptions, type VariableOption } from '#engine/variables';
import { PlanRules } from '../plan/plan-rules.js';
import { customStepVariables, type Env } from '../run/environment.js';
import type { Run } from '../run/run.js';
import type { EngineStep } from '../run/stage.js';
import { isLinkFree } from '../workspace/plain-files.js';
import { commentArgsOf } from './operation-stages.js';
import { readStateVersion, type StateVersion } from './state-version.js';

const IMPORT_FILE = 'zz_planlock_import.tf';

/** Turns the stage's built-in step into one that only looks. */
export class PreviewRules extends PlanRules {
  /** Read before the preview, so that a write in between makes it stale. */
  version: StateVersion | null = null;
  variableOptions: VariableOption[] = [];

  constructor(
    run: Run,
    spec: PlanRunSpec,
    private readonly operation: StateEdit,
  ) {
    super(run, spec);
  }

  override async engineArgs(step: EngineStep, extraArgs: string[]): Promise<string[]> {
    const { run, spec, operation } = this;
    if (step.kind === 'init') return super.engineArgs(step, extraArgs);
    if (operation.kind === 'state-rm') return stateRmPreviewArgs(extraArgs, operation.addresses);

    // An import needs the variables that a plan needs.
    const env = { ...run.env, ...customStepVariables(spec, run.projectDir) };
    const ofPlan = spec.workflow.plan.flatMap((one) => (one.kind === 'plan' ? one.extraArgs : []));
    this.variableOptions = findVariableOptions([
      ...(spec.workflow.import
        ? []
        : wordsOfExtraArgs(ofPlan, (text) => expandVariables(text, env))),
      ...extraArgs,
      ...operation.args,
      ...(await this.workspaceVarFile()),
    ]);
    const options = this.variableOptions.map(({ flag, value }) => `-${flag}=${value}`);
    await this.refuseOutsideVarFiles(options);
    await this.removeTraces();
    await writeFile(run.onHost(IMPORT_FILE), importBlock(operation), { flag: 'wx' });
    return importPreviewArgs(run.planFile, options, operation.address);
  }

  override async beforeCommand(step: Step, given: Env): Promise<Env> {
    const env = await super.beforeCommand(step, given);
    if (step.kind === 'import' || step.kind === 'state_rm')
      this.version = await readStateVersion(this.run, env);
    return { ...env, COMMENT_ARGS: commentArgsOf(this.operation) };
  }

  /** The import block and its plan are for the preview alone. */
  async removeTraces(): Promise<void> {
    if (!(await isLinkFree(this.run.onHost('.'))))
      throw new UserError("A step has moved the project's directory.");
    for (const path of [this.run.onHost(IMPORT_FILE), this.run.planFileOnHost])
      await rm(path, { recursive: true, force: true });
  }
}
