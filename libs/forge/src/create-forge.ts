import type { ForgeSettings } from '#config/settings';
import type { Budget } from './budget.js';
import type { Forge } from './forge.js';
import type { ForgeUsers } from './forge-users.js';
import { GiteaForge } from './gitea/gitea-forge.js';
import { GiteaUsers } from './gitea/gitea-users.js';
import { GithubForge } from './github/github-forge.js';
import { GithubUsers } from './github/github-users.js';
import { GitlabForge } from './gitlab/gitlab-forge.js';
import { GitlabUsers } from './gitlab/gitlab-users.js';

const ADAPTERS = { gitea: GiteaForge, github: GithubForge, gitlab: GitlabForge };
const USER_ADAPTERS = { gitea: GiteaUsers, github: GithubUsers, gitlab: GitlabUsers };

export function createForge(settings: ForgeSettings, timeoutMs = 30_000, budget?: Budget): Forge {
  return new ADAPTERS[settings.kind](settings, timeoutMs, budget);
}

export function createForgeUsers(
  settings: ForgeSettings,
  timeoutMs = 10_000,
  budget?: Budget,
): ForgeUsers {
  return new USER_ADAPTERS[settings.kind](settings, timeoutMs, budget);
}
