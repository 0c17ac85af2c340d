import { relative } from 'node:path';
import { refusalOf } from '#config/source-rules';
import { digestOf } from '#core/digest';
import { UserError } from '#core/errors';
import type { Finding } from '#core/hazard';
import { parseJson } from '#core/json';
import { isRemoteSource } from '#core/terragrunt-source';
import { inputsToRepeat } from '#engine/variables';
import type { PlanJson } from '#review/plan-json';
import { sensitiveValuesOfState } from '#review/sensitive-values';
import type { Manifest } from '../bundle/format.js';
import { contentsOf } from '../plan/content-digest.js';
import { customStepVariables, type Env } from '../run/environment.js';
import type { Run } from '../run/run.js';
import { findMocked } from './mock-outputs.js';
import { findApplyHooks, renderedSchema, type Rendered } from './rendered.js';
import { CACHE_DIR } from './scripts.js';
import type { TerragruntUnit } from './unit.js';

const MAX_RENDERED_BYTES = 64 * 1024 * 1024;
const DOWNLOAD_ROOT = /^.*?\/\.terragrunt-cache\/[^/]+\/[^/]+/;

export interface PlannedUnit {
  /** The dependencies for which the plan had only mock outputs. */
  mocked: string[];
  /** Its part of the fingerprint. */
  digest: string;
  hooks(): Finding[];
  manifest(plan: PlanJson | null): NonNullable<Manifest['terragrunt']>;
}

/** After the plan stage, however it ended: a dependency's secrets may have been printed. */
export async function learnDependencySecrets({ terragrunt, redactor }: Run): Promise<void> {
  for (const json of (await terragrunt?.notes.outputs())?.values() ?? []) {
    redactor.learn(sensitiveValuesOfState({ outputs: parseJson(json) }));
  }
}

/** Null unless the plan stage ran the engine through Terragrunt. It runs the unit's code. */
export async function inspectUnit(run: Run, variables: Env): Promise<PlannedUnit | null> {
  const unit = run.terragrunt;
  const workingDir = await unit?.notes.workingDir();
  if (!unit?.digest) return null;
  if (!workingDir) return refuseUnseenRun(run);
  const program = unit.digest;
  const [env, args] = [await unit.notes.env(), await unit.notes.planArgs()];
  const read = await unit.notes.outputs();
  const rendered = await render(run, unit, variables);
  refuseForbiddenSource(run, rendered.terraform?.source ?? '');
  const mocked = findMocked(rendered, read, { repo: run.view.repo, unit: run.projectDir });
  const source = await sourceContents(run, workingDir, rendered);
  const outputs = [...(await unit.notes.outputs())];
  return {
    mocked,
    digest: digestOf({ program, mocked, source, dir: relative(run.view.repo, workingDir) }),
    hooks: () => findApplyHooks(rendered, (text) => run.redactor.redact(text)),
    manifest: (plan) => ({
      digest: program,
      outputs,
      variables: plan ? inputsToRepeat(run.spec.engine, plan, args, env) : { options: [], env: {} },
    }),
  };
}

function refuseForbiddenSource({ spec }: Run, source: string): void {
  const modules = isRemoteSource(source) ? [source] : [];
  const refusal = refusalOf(spec.sources ?? {}, { providers: [], modules }, spec.engine.name);
  if (refusal !== null) throw new UserError(refusal);
}

async function refuseUnseenRun(run: Run): Promise<null> {
  const cache = await contentsOf(run.onHost(CACHE_DIR), () => false);
  if (cache.length === 0 || run.spec.unverifiedApply) return null;
  throw new UserError(
    'Terragrunt ran another engine than the one that Planlock gave it. Call it as plain ' +
      '"terragrunt", without a path or --tf-path.',
  );
}

async function render(run: Run, unit: TerragruntUnit, variables: Env): Promise<Rendered> {
  const env = { ...run.env, ...customStepVariables(run.spec, run.projectDir), ...variables };
  const { exitCode, output, captured } = await run.exec(
    [unit.launcher, 'render', '--format', 'json'],
    env,
    { captureBytes: MAX_RENDERED_BYTES },
  );
  // `run_cmd` prints to the same stream.
  const json = /\{"dependencies":.*/.exec(captured?.trimEnd().split('\n').at(-1) ?? '')?.[0];
  const rendered = renderedSchema.safeParse(parseJson(json ?? ''));
  if (exitCode === 0 && rendered.success) return rendered.data;
  throw new UserError(
    `${output.trim()}\n\n"terragrunt render" failed, so nothing shows whether the plan rests on mock outputs.`.trim(),
  );
}

/** All of a download. A local source is among the inputs, and its root may be the whole repository. */
async function sourceContents(run: Run, workingDir: string, { terraform }: Rendered) {
  const isLocal = !isRemoteSource(terraform?.source ?? '');
  const root = isLocal ? workingDir : (DOWNLOAD_ROOT.exec(workingDir)?.[0] ?? workingDir);
  const onHost = await run.locate(root);
  if (onHost === null) throw new UserError('Terragrunt ran the engine outside the repository.');
  return contentsOf(onHost, (path) => /(?:^|\/)\.(?:git|terragrunt-[^/]*)$|\.tfplan$/.test(path));
}
