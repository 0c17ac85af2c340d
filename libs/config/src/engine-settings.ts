import type { InitAccess } from '#core/sources';
import type { EngineName } from '#core/workflow';

export interface DownloadSettings {
  dir: string;
  /** Null if engines are not downloaded. */
  releaseSites: Record<EngineName, string> | null;
  /** Armoured. Null means the makers' keys. */
  releaseKeys: string | null;
  /** By host name, the address to ask. Null switches the provider cache off. */
  registries: Map<string, string> | null;
}

export interface EngineSettings {
  /** Null means whichever is installed, Terraform if both are. */
  defaultEngine: EngineName | null;
  defaultEngineVersion: string | null;
  downloads: DownloadSettings;
  initAccess: InitAccess;
}
