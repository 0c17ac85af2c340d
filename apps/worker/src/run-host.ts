import type { Logger } from 'pino';
import type { ExecutionSettings } from '#config/settings';
import type { Phase } from '#core/workflow';
import type { InstalledEngine } from '#engine/find-engines';
import type { Sandbox } from '#sandbox/sandbox';
import type { Stores } from './sources/stores.js';
import type { Workspaces } from './workspace/workspaces.js';

/** What this machine has for runs. */
export class RunHost {
  constructor(
    readonly phases: Phase[],
    readonly settings: ExecutionSettings,
    readonly engines: InstalledEngine[],
    readonly env: NodeJS.ProcessEnv,
    readonly sandbox: Sandbox,
    readonly workspaces: Workspaces,
    readonly graceMs: Record<Phase, number>,
    readonly logger: Logger,
    readonly stores: Stores,
  ) {}
}
