import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { wordsOfExtraArgs } from '#core/extra-args';
import type { PlanRunSpec } from '#core/run-gateway';
import { expandVariables } from '#engine/commands';
import { readBackendSettings, type BackendBlock } from '#projects/backend-block';
import type { Manifest } from '../bundle/format.js';
import { customStepVariables, type Env } from '../run/environment.js';
import type { Run } from '../run/run.js';
import { readPlainFile } from '../workspace/plain-files.js';

/** A configuration of nothing but a project's backend, and the arguments for its `init`. */
export type BackendAlone = NonNullable<Manifest['backend']>;

export const BACKEND_DIR = '.planlock-backend';

/** The others have no workspaces, make them as they go, or keep them on a service of their own. */
const WITH_WORKSPACES = ['s3', 'gcs', 'azurerm', 'pg', 'consul', 'kubernetes', 'cos', 'oss', 'oci'];

/** Null unless the checkout tells where the workspaces are without any of its code being run. */
export async function isolateBackend(
  run: Run,
  spec: PlanRunSpec,
): Promise<(BackendAlone & { encrypts: boolean }) | null> {
  const { backend, encrypts } = await findBackend(run);
  const values = literalBackendConfig(run, spec);
  if (!backend || !WITH_WORKSPACES.includes(backend.type) || !values) return null;
  const files = { [backend.file.name]: backend.file.text };
  const args: string[] = [];
  for (const value of values) {
    if (value.includes('=')) {
      args.push(`-backend-config=${value}`);
      continue;
    }
    const text = await readInCheckout(run, value);
    if (text === null) return null;
    const name = `config-${args.length + 1}.tfbackend${value.endsWith('.json') ? '.json' : ''}`;
    files[name] = text;
    args.push(`-backend-config=${name}`);
  }
  return { files, args, encrypts };
}

/** Call it before any process of the run. Returns the engine's argument that leads there. */
export async function layOut(run: Run, { files }: BackendAlone): Promise<string> {
  const dir = join(run.workspace.home, BACKEND_DIR);
  await mkdir(dir);
  for (const [name, text] of Object.entries(files)) await writeFile(join(dir, name), text);
  return `-chdir=${join(run.view.home, BACKEND_DIR)}`;
}

/** In the default workspace: on some backends, `init` in a missing one creates it. */
export function backendEnv(run: Run, env: Env): Env {
  const { TF_WORKSPACE: _, ...rest } = env;
  return { ...rest, TF_DATA_DIR: join(run.view.home, BACKEND_DIR, 'data') };
}

async function findBackend(run: Run): Promise<{ backend: BackendBlock | null; encrypts: boolean }> {
  const found = { backend: null as BackendBlock | null, encrypts: false };
  if (run.terragrunt) return found;
  for (const name of inEngineOrder(
    await readdir(run.onHost('.')),
    run.spec.engine.name === 'opentofu',
  )) {
    const text = (await readInCheckout(run, name)) ?? '';
    if (!/backend|encryption/.test(text)) continue;
    const settings = await readBackendSettings(name, text);
    if (!settings) return { backend: null, encrypts: false };
    found.backend = settings.backend ?? found.backend;
    found.encrypts ||= settings.encrypts;
  }
  return found;
}

/** Override files come last. To OpenTofu, `x.tofu` hides `x.tf`. */
function inEngineOrder(names: string[], isTofu: boolean): string[] {
  const isRead = (name: string) =>
    /^[^.].*\.tf(\.json)?$/.test(name)
      ? !(isTofu && names.includes(name.replace(/\.tf(?=(\.json)?$)/, '.tofu')))
      : isTofu && /^[^.].*\.tofu(\.json)?$/.test(name);
  const overrides = (name: string) => Number(/(^|_)override\.(tf|tofu)(\.json)?$/.test(name));
  return names
    .filter(isRead)
    .toSorted()
    .toSorted((a, b) => overrides(a) - overrides(b));
}

async function readInCheckout(run: Run, path: string): Promise<string | null> {
  const onHost = await run.locate(path);
  return (onHost && (await readPlainFile(onHost))?.toString()) ?? null;
}

/** Null if a step has a say in it. */
function literalBackendConfig(run: Run, spec: PlanRunSpec): string[] | null {
  const steps = spec.workflow.plan;
  const setBySteps = steps.flatMap((step) => ('name' in step ? step.name : []));
  const isScripted = steps.some((step) => 'command' in step && step.command.includes('backend'));
  if (isScripted || setBySteps.some((name) => /^TF_CLI_ARGS(_init)?$/.test(name))) return null;
  const init = steps.findLast((step) => step.kind === 'init');
  const items = init?.kind === 'init' ? init.extraArgs : [];
  const env = { ...run.env, ...customStepVariables(spec, run.projectDir) };
  const written = backendConfigIn(wordsOfExtraArgs(items)).join(' ');
  const used = Array.from(written.matchAll(/\$\{?(\w+)/g), ([, name = '']) => name);
  if (used.some((name) => !Object.hasOwn(env, name) || setBySteps.includes(name))) return null;
  return backendConfigIn(wordsOfExtraArgs(items, (text) => expandVariables(text, env)));
}

function backendConfigIn(args: string[]): string[] {
  return args.flatMap((arg, index) => {
    const [flag, value = args[index + 1]] = /^--?backend-config(?:=(.*))?$/s.exec(arg) ?? [];
    return flag === undefined || value === undefined ? [] : [value];
  });
}
