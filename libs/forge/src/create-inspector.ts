import type { ForgeSettings } from '#config/settings';
import { GiteaInspector } from './gitea/gitea-inspector.js';
import { GithubInspector } from './github/github-inspector.js';
import { GitlabInspector } from './gitlab/gitlab-inspector.js';
import type { ForgeInspector } from './inspector.js';

const INSPECTORS = { gitea: GiteaInspector, github: GithubInspector, gitlab: GitlabInspector };

export function createInspector(settings: ForgeSettings, timeoutMs: number): ForgeInspector {
  return new INSPECTORS[settings.kind](settings, timeoutMs);
}
