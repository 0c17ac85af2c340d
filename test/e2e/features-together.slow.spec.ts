import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ask, botSays, planned, replanned, statusBecomes } from '../support/e2e/conversation.js';
import { applied, auditOf, backendRule, refusal, starting } from '../support/e2e/gate.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';
import { StateBackend } from '../support/state-backend.js';

let rig;
let server;
let backend;

beforeAll(async () => {
  [rig, backend] = await Promise.all([startGithubRig(), StateBackend.start()]);
  const repos = [
    {
      id: '/.*/',
      allowed_overrides: ['workflow'],
      allow_custom_workflows: true,
      pre_workflow_hooks: [{ run: 'test ! -e generate.sh || sh generate.sh', commands: 'plan' }],
      rules: [backendRule(backend), { dir: 'guarded', approvals: { on_destroy: 2 } }],
    },
  ];
  server = await new PlanlockProcess(rig, { repos: JSON.stringify({ repos }) }).start();
});

afterAll(async () => {
  await server?.destroy();
  await Promise.all([rig?.stop(), backend?.close()]);
});

const remote = (name, value = name) => valueProject(value, backend.block(name));
const repoFile = (keys) => ({ 'atlantis.yaml': JSON.stringify({ version: 3, ...keys }) });
const openPull = async (base, files) => (await rig.createRepo(base)).openPull({ files });

describe.concurrent('a pull', { timeout: 600_000 }, () => {
  it('is not merged while an unchanged project has yet to see what its dependency applied', async () => {
    const projects = [
      { name: 'net', dir: 'net' },
      { name: 'app', dir: 'app', depends_on: ['net'] },
    ];
    const pull = await openPull(repoFile({ automerge: true, projects }), {
      'net/main.tf': remote('net'),
      'app/main.tf': backend.block('app'),
    });
    await planned(pull);
    await ask(pull, 'atlantis approve', 'bob');
    await replanned(pull, () => applied(pull));
    await botSays(pull, /^Locks were released/);
    const actions = (await server.auditEvents(pull.repo.id)).map(({ action }) => action);
    expect(actions.lastIndexOf('plan.publish')).toBeLessThan(actions.indexOf('pull.automerge'));
  });

  it('loses its approval when a hook writes another script, but not another project', async () => {
    const pull = await openPull(
      {
        'generate.sh': 'mkdir -p bin other; cp tool.txt bin/tool; cp other.txt other/main.tf',
        'tool.txt': 'one',
        'other.txt': '# one',
      },
      { 'app/main.tf': remote('scripted') },
    );
    const planOn = async (files) => {
      await pull.repo.push('main', files);
      await replanned(pull, () => pull.comment('atlantis plan'));
    };
    await planned(pull);
    await ask(pull, 'atlantis approve', 'bob');
    await planOn({ 'other.txt': '# two' });
    expect(await auditOf(server, pull, 'approval.carry-over')).toHaveLength(1);
    await planOn({ 'tool.txt': 'two' });
    expect(await refusal(pull)).toEqual([starting('**Not approved.**')]);
  });

  it('cannot delete a directory unnoticed whose backend a hook writes', async () => {
    const pull = await openPull(
      {
        'generate.sh': 'for dir in */; do cp backend.txt "$dir/backend.tf"; done',
        'backend.txt': backend.block('generated'),
        'guarded/main.tf': valueProject('guarded'),
        'kept/main.tf': valueProject('kept'),
      },
      { guarded: null },
    );
    await statusBecomes(pull, 'atlantis/plan', 'failure');
    await botSays(pull, /cannot tell what is left in its state/);
    // Nobody knows what it would destroy, so `on_destroy` holds.
    await ask(pull, 'atlantis abandon -d guarded', 'bob');
    expect(await auditOf(server, pull, 'project.abandon')).toMatchObject([{ outcome: 'pending' }]);
    await statusBecomes(pull, 'atlantis/apply', 'pending');
  });

  it('cannot hide a change by dropping its project, or by a workflow with -target', async () => {
    const pull = await openPull(
      {
        ...repoFile({ projects: [{ dir: 'app' }, { dir: 'kept' }] }),
        'app/main.tf': remote('hidden'),
        'kept/main.tf': valueProject('kept'),
      },
      { ...repoFile({ projects: [{ dir: 'kept' }] }), 'app/main.tf': remote('hidden', 'new') },
    );
    await statusBecomes(pull, 'atlantis/plan', 'failure');
    await botSays(pull, /changes `app` and also takes it out/);

    const steps = ['init', { plan: { extra_args: ['-target', 'terraform_data.none'] } }];
    const narrowed = repoFile({
      projects: [{ dir: 'app', workflow: 'narrow' }, { dir: 'kept' }],
      workflows: { narrow: { plan: { steps } } },
    });
    expect(await replanned(pull, () => pull.push(narrowed))).toContain('**No changes.**');
    await statusBecomes(pull, 'atlantis/apply', 'pending', /workflow plans only a part/);
  });
});
