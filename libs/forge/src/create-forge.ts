import type { ForgeSettings } from '#config/settings';
import type { Forge } from './forge.js';
import { GiteaForge } from './gitea/gitea-forge.js';
import { GithubForge } from './github/github-forge.js';

const ADAPTERS = { gitea: GiteaForge, github: GithubForge };

export function createForge(settings: ForgeSettings, timeoutMs = 30_000): Forge {
  return new ADAPTERS[settings.kind](settings, timeoutMs);
}
