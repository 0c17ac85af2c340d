import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ServerSettings } from '#config/settings';
import { describeEngine } from '#core/engine-releases';
import type { EngineVersion } from '#core/workflow';
import { assertGitVersion } from '#git/version';
import { openSandbox } from '#sandbox/open-sandbox';
import { whyTooOld } from '#server/fleet/engine-choice';
import { isLive } from '#server/fleet/fleet-rules';
import type { FleetNode } from '#server/fleet/node.entity';
import { requireEngines } from '../installed-engines.js';
import { listed, ok, unchecked, warning, type Verdict } from './finding.js';

export async function checkGit(): Promise<Verdict[]> {
  await assertGitVersion();
  return [ok('git is on PATH, and new enough.')];
}

export function judgeEngines(engines: EngineVersion[], defaultVersion: string | null): Verdict[] {
  const verdicts = engines
    .filter((engine) => whyTooOld(engine) !== null)
    .map((engine) =>
      warning(`${describeEngine(engine)} is too old for Planlock.`, 'Install a newer one.'),
    );
  const usable = engines.filter((engine) => whyTooOld(engine) === null);
  if (usable.length > 0) verdicts.push(ok(`On PATH: ${listed(usable.map(describeEngine))}.`));
  if (defaultVersion !== null && !engines.some(({ version }) => version === defaultVersion)) {
    verdicts.push(
      unchecked(`Version ${defaultVersion} is downloaded at need, which is not tried.`),
    );
  }
  return verdicts;
}

export async function checkEngines(settings: ServerSettings): Promise<Verdict[]> {
  if (!settings.embeddedWorkers) return [unchecked('The engines are on the remote workers.')];
  return judgeEngines(await requireEngines(settings), settings.defaultEngineVersion);
}

export async function checkSandbox(settings: ServerSettings, env: NodeJS.ProcessEnv) {
  const { sandbox: kind, sandboxMounts: mounts, providerMirror, hiddenPaths } = settings.execution;
  if (kind === 'none') {
    const message = "With --sandbox=none a plan can read its worker's secrets, of either phase.";
    return [warning(message, 'Install bubblewrap, and remove the flag.')];
  }
  if (!settings.embeddedWorkers) {
    return [unchecked('The sandbox is on the remote workers. Each tests it as it starts.')];
  }
  // Not the work dir, which belongs to the running server.
  const scratchDir = await mkdtemp(join(tmpdir(), 'planlock-doctor-'));
  const searchPath = env['PATH'] ?? '';
  await openSandbox({ kind, mounts, providerMirror, hiddenPaths, searchPath, scratchDir }).finally(
    () => rm(scratchDir, { recursive: true, force: true }),
  );
  return [ok('bubblewrap confined a test command.')];
}

/** A pool may scale to zero, so a role without workers is no failure. */
export function judgeWorkers(
  { workerTokens, leaseTimeoutMs }: Pick<ServerSettings, 'workerTokens' | 'leaseTimeoutMs'>,
  nodes: FleetNode[],
  now: number,
): Verdict[] {
  const roles = (['plan', 'apply'] as const).filter((role) => workerTokens[role].length > 0);
  return roles.map((role) => {
    const live = nodes.filter((one) => one.role === role && isLive(one, { now, leaseTimeoutMs }));
    if (live.length === 0) {
      const remedy = `Start \`planlock worker --role ${role}\`, or read its log.`;
      return warning(`No ${role} worker is checking in.`, remedy);
    }
    const engines =
      listed(live.flatMap((node) => node.engines.map(describeEngine))) || 'no engine on PATH';
    return ok(`Live ${role} workers: ${live.length}, with ${engines}.`);
  });
}
