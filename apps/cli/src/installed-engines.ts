import type { DownloadSettings, EngineSettings } from '#config/engine-settings';
import { UserError } from '#core/errors';
import { findEngines, type InstalledEngine } from '#engine/find-engines';

const NO_ENGINE = 'Neither `terraform` nor `tofu` is on PATH. Install one of them.';

/** Throws if the worker could run nothing. */
export async function requireWorkerEngines(
  downloads: DownloadSettings,
): Promise<InstalledEngine[]> {
  const engines = await findEngines(process.env['PATH'] ?? '');
  if (engines.length === 0 && downloads.releaseSites === null) throw new UserError(NO_ENGINE);
  return engines;
}

/** Throws if a project that asks for no engine would get none. */
export async function requireEngines(settings: EngineSettings): Promise<InstalledEngine[]> {
  const { defaultEngine, defaultEngineVersion, downloads } = settings;
  const engines = await findEngines(process.env['PATH'] ?? '');
  if (defaultEngineVersion !== null && downloads.releaseSites !== null) return engines;
  if (engines.length === 0) throw new UserError(NO_ENGINE);
  const name =
    defaultEngine ?? (engines.some((one) => one.name === 'terraform') ? 'terraform' : 'opentofu');
  const versions = engines.filter((one) => one.name === name).map(({ version }) => version);
  if (versions.length === 0) {
    throw new UserError(
      `\`--default-tf-distribution\` is ${name}, which is not on PATH. Install it, or leave the flag out.`,
    );
  }
  if (defaultEngineVersion !== null && !versions.includes(defaultEngineVersion)) {
    throw new UserError(
      `\`--default-tf-version\` is ${defaultEngineVersion}, but of ${name} only ${versions.join(', ')} is on PATH. Install it, or switch \`--tf-download\` on.`,
    );
  }
  return engines;
}
