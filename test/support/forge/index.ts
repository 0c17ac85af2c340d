import { startRig } from './forge-rig.js';
import { GiteaDriver } from './gitea/gitea-driver.js';
import { GithubDriver } from './github/github-driver.js';
import { startGitlabDriver } from './gitlab/gitlab-driver.js';

export { BOT, type User } from './driver.js';
export type { Files } from './files.js';
export type { ForgeRig } from './forge-rig.js';
export type { RigPull } from './rig-pull.js';
export type { RigRepo } from './rig-repo.js';
export type { Delivery } from './webhook-relay.js';

/** A real Gitea. */
export function startGiteaRig({ pageSize = 50 } = {}) {
  return startRig('gitea', (hook) => GiteaDriver.start(hook, pageSize));
}

/** A stand-in for GitHub Enterprise Server, with real git repositories. */
export function startGithubRig({ pageSize = 100 } = {}) {
  return startRig('github', (hook) => GithubDriver.start(hook, pageSize));
}

/** A stand-in for GitLab, whose projects are in a nested group. `host` must lead to loopback. */
export function startGitlabRig({ pageSize = 100, host = '127.0.0.1' } = {}) {
  const options = { host, subgroup: 'cloud/eu/', secretPrefix: 'whsec_' };
  return startRig('gitlab', (hook) => startGitlabDriver(hook, pageSize, host), options);
}
