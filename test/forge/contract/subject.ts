import type { Forge } from '#forge/forge';
import type { ForgeRig, RigRepo } from '../../support/forge/index.js';
import type { GITHUB_LIKE } from './dialects.js';

/** Far below what the adapters ask for, so that nearly every list has several pages. */
export const PAGE_SIZE = 2;

/** Filled in before the first test runs. */
export interface Subject {
  rig: ForgeRig;
  forge: Forge;
  dialect: typeof GITHUB_LIKE;
  /** Shared by the tests that leave its settings alone. */
  repo: RigRepo;
}
