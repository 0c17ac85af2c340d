import { describe, expect, it } from 'vitest';
import { DEFAULT_POLICY_STEPS, DEFAULT_WORKFLOW } from '#core/workflow';
import { loadServerSettings } from '../load-settings.js';
import { resolveProject } from '../resolve.js';

const cost = { name: 'cost', path: '/policies/cost', source: 'local' };

async function load(config, flags = {}) {
  const given = {
    'repo-allowlist': '*',
    'gh-user': 'bot',
    'gh-token': 'token',
    'gh-webhook-secret': 'secret',
    'repo-config-json': JSON.stringify(config),
    'enable-policy-checks': 'true',
    ...flags,
  };
  const { settings, warnings } = await loadServerSettings(given, { HOME: '/nonexistent' });
  const project = (repo = 'host/acme/infra') =>
    resolveProject(settings.repoConfig, repo, { dir: '.', workspace: 'default' });
  return { settings, warnings, project };
}

describe('policies', () => {
  it("add up owners, and let a set's own keys win", async () => {
    const { project } = await load({
      policies: {
        conftest_version: 'v0.62.0',
        owners: { users: ['ada'], teams: ['platform'] },
        approve_count: 2,
        sticky_policy_approvals: true,
        policy_item_regex: '(?m)^FAIL.*',
        policy_sets: [
          cost,
          {
            name: 'own',
            owners: { users: ['bob'] },
            approve_count: 1,
            sticky_policy_approvals: false,
            prevent_self_approve: true,
          },
        ],
      },
    });
    const { sets, ...rest } = project().policies;

    expect(rest).toMatchObject({
      conftestVersion: '0.62.0',
      custom: false,
      steps: DEFAULT_POLICY_STEPS,
    });
    expect(sets[0].rule).toMatchObject({
      users: ['ada'],
      approveCount: 2,
      preventSelfApprove: false,
    });
    expect(sets[0].rule.stickyItems('FAIL a\nWARN b\nFAIL c')).toEqual(['FAIL a', 'FAIL c']);
    expect(sets[1].rule).toEqual({
      users: ['ada', 'bob'],
      teams: ['platform'],
      approveCount: 1,
      preventSelfApprove: true,
      stickyItems: null,
    });
  });

  it('hold for every repository that does not opt out', async () => {
    const { project, settings } = await load({
      repos: [{ id: 'host/acme/sandbox', policy_check: false }],
      policies: { policy_sets: [cost] },
    });

    expect(project().policies.sets).toHaveLength(1);
    expect(project('host/acme/sandbox').policies).toBeNull();
    expect(settings.allowedCommands).toContain('approve_policies');
  });

  it('leave no trace but a warning without the flag', async () => {
    const config = {
      policies: { policy_sets: [cost] },
      workflows: { default: { policy_check: { steps: ['policy_check'] } } },
    };
    const { project, settings, warnings } = await load(config, { 'enable-policy-checks': 'false' });

    expect(project().policies).toBeNull();
    expect(project().workflow).toStrictEqual(DEFAULT_WORKFLOW);
    expect(settings.allowedCommands).not.toContain('approve_policies');
    expect(warnings).toEqual([expect.stringContaining('are not checked')]);
  });

  it.each([
    [{}, 'has nothing to check'],
    [{ policy_sets: [{ ...cost, source: 'github' }] }, 'must be `local`'],
    [{ policy_sets: [{ ...cost, path: 'policy' }] }, 'never come from the pull'],
    [{ policy_sets: [{ ...cost, name: '../a' }] }, 'name` must be up to 100'],
    [{ policy_sets: [cost, cost] }, 'is the name of an earlier set'],
    [{ policy_sets: [cost], approve_count: 0 }, 'must be 1 or more'],
    [{ policy_sets: [cost], policy_item_regex: '(' }, 'not a valid RE2'],
    [{ policy_sets: [cost], conftest_version: 'latest' }, 'must be a full version'],
  ])('are refused as %j', async (policies, message) => {
    await expect(load({ policies })).rejects.toThrow(message);
  });
});
