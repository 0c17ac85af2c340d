import { join } from 'node:path';
import { Readable } from 'node:stream';
import { printable, shortened } from '#core/comment/markdown';
import { sha256 } from '#core/digest';
import { UserError } from '#core/errors';
import { encodeGenerated } from '#core/generated-files';
import { keepsFiles, type Hook, type HookOrder, type HooksResult } from '#core/hooks';
import type { RunGateway } from '#core/run-gateway';
import { LiveFilter } from '#review/live-filter';
import { takeSnapshot, type Snapshot } from '../bundle/snapshot.js';
import { customStepVariables, type Env } from '../run/environment.js';
import { howInterrupted, howItEnded } from '../run/faults.js';
import type { Run } from '../run/run.js';
import { shellCommand } from '../run/shell-command.js';
import { uploadBundle } from '../run/transfers.js';
import { readPlainFile } from '../workspace/plain-files.js';
import { collectGenerated } from './collect-generated.js';

const STATUS_CHARACTERS = 139;
const FAILURE_CHARACTERS = 4000;

/** A hook has no project, and may run the engine in several. */
const OF_A_PROJECT = [
  'PLANFILE',
  'SHOWFILE',
  'POLICYCHECKFILE',
  'REPO_REL_DIR',
  'WORKSPACE',
  'TF_WORKSPACE',
  'TF_DATA_DIR',
];

/** Runs hooks in the root of the checkout, up to the first that fails. */
export async function runHooks(
  run: Run,
  order: HookOrder,
  gateway: RunGateway,
): Promise<HooksResult> {
  await run.prepare(gateway);
  const before = keepsFiles(order) ? await takeSnapshot(run.workspace) : null;
  const ends: HooksResult['ends'] = [];
  for (const [index, hook] of order.hooks.entries()) {
    const end = await runHook(run, order, hook, `hook-status-${index}`);
    ends.push(end);
    if (!end.succeeded) break;
  }
  const filesDigest = before && (await uploadFiles(run, before, gateway));
  return { outcome: 'hooks-ran', ends, filesDigest };
}

async function runHook(run: Run, order: HookOrder, hook: Hook, statusFile: string) {
  const { redactor } = run;
  const env = { ...environmentOf(run, order), OUTPUT_STATUS_FILE: join(run.view.data, statusFile) };
  run.live.write(redactor.redact(`--- ${hook.description}`));
  const filter = new LiveFilter(redactor, 'everything');
  const { exitCode, output } = await run.live.follow(filter, () =>
    run.exec(shellCommand(hook), env, { onOutput: (chunk) => filter.write(chunk) }),
  );
  run.record(hook.description, output);
  if (run.stop.aborted) throw new UserError(`The hook ${howInterrupted(run.stop)}.`);
  if (exitCode !== 0) {
    const verdict = `The hook ${howItEnded(exitCode)}.`;
    run.record('end', verdict);
    const end = redactor.redact(output).trimEnd().slice(-FAILURE_CHARACTERS);
    return { succeeded: false, text: `${end}\n${verdict}`.trimStart() };
  }
  const status = (await readPlainFile(join(run.workspace.data, statusFile)))?.toString() ?? '';
  const line = redactor.redact(status).replaceAll(/\s+/g, ' ').trim();
  return { succeeded: true, text: printable(shortened(line, STATUS_CHARACTERS)) };
}

function environmentOf(run: Run, { when, command, projectName, hasErrors }: HookOrder): Env {
  const all = Object.entries({ ...run.env, ...customStepVariables(run.spec, run.projectDir) });
  return {
    ...Object.fromEntries(all.filter(([name]) => !OF_A_PROJECT.includes(name))),
    COMMAND_NAME: command,
    PROJECT_NAME: projectName ?? '',
    ...(when === 'post' && { COMMAND_HAS_ERRORS: String(hasErrors) }),
  };
}

async function uploadFiles(run: Run, before: Snapshot, gateway: RunGateway) {
  const checkout = { onHost: run.workspace.repo, asRunSeesIt: run.view.repo };
  const { files, leftOut } = await collectGenerated(checkout, before);
  if (leftOut.length > 0) run.record('Not passed on to the runs', leftOut.join('\n'));
  if (files.length === 0) return null;
  const bytes = encodeGenerated(files);
  await uploadBundle(run, gateway, () => Readable.from([bytes]));
  return sha256(bytes);
}
