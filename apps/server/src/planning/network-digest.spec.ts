import { expect, it } from 'vitest';
import { resolveProject } from '#config/resolve';
import { canonicalJson } from '#core/digest';
import { ProjectConfig } from './project-config.js';

it('has the network rule in the config digest only when it is set', () => {
  const config = Object.assign(Object.create(ProjectConfig.prototype), {
    installation: { keyedDigest: canonicalJson },
    runtime: { settings: { execution: {} } },
  });
  const settings = resolveProject({ repos: [] }, 'host/a/b', { dir: '.', workspace: 'default' });
  const digestWith = (network) => config.digest({ ...settings, network }, { projectKey: 'key' });
  const rules = [undefined, { allow: [] }, { allow: [{ host: 'a.test', port: null }] }];

  expect(digestWith(undefined)).not.toContain('network');
  expect(new Set(rules.map(digestWith)).size).toBe(3);
});
