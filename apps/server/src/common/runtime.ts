import { Inject } from '@nestjs/common';
import type { Logger } from 'pino';
import type { ServerSettings } from '#config/settings';
import type { EngineVersion } from '#core/workflow';

/** What the server is given from outside. */
export interface Runtime {
  settings: ServerSettings;
  /** Of this release. */
  version: string;
  /** Names this server among the others. */
  nodeId: string;
  /** The engines that its embedded workers can run. */
  engines: readonly EngineVersion[];
  logger: Logger;
  /** Epoch milliseconds. */
  now: () => number;
}

export const RUNTIME = Symbol('Runtime');

export const InjectRuntime = () => Inject(RUNTIME);
