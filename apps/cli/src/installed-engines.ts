import { UserError } from '#core/errors';
import type { EngineName } from '#core/workflow';
import { findEngines, type InstalledEngine } from '#engine/find-engines';

/** Throws if a worker could not run anything with them. */
export async function requireEngines(defaultEngine: EngineName | null): Promise<InstalledEngine[]> {
  const engines = await findEngines(process.env['PATH'] ?? '');
  if (engines.length === 0) {
    throw new UserError('Neither `terraform` nor `tofu` is on PATH. Install one of them.');
  }
  if (defaultEngine && !engines.some(({ name }) => name === defaultEngine)) {
    throw new UserError(
      `\`--default-tf-distribution\` is ${defaultEngine}, which is not on PATH. Install it, or leave the flag out.`,
    );
  }
  return engines;
}
