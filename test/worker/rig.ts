import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { onTestFinished, vi } from 'vitest';
import { DEFAULT_WORKFLOW } from '#core/workflow';
import { findEngines } from '#engine/find-engines';
import { InProcessQueue } from '#queue/in-process-queue';
import { newSealKey } from '#seal/cipher';
import { prepareWorker } from '#worker/worker';
import { createOrigin, GIT_ENV } from '../support/git-origin.js';
import { scratchDir } from '../support/scratch-dir.js';
import { StateBackend } from '../support/state-backend.js';
import { tools } from '../support/tools.js';
import { TestGateway } from './test-gateway.js';

export const engines = await findEngines(tools.path);
export const ENGINE_NAMES = ['opentofu', 'terraform'];

export const [INIT, PLAN] = DEFAULT_WORKFLOW.plan;
export const [APPLY] = DEFAULT_WORKFLOW.apply;
export const sh = (command, output = 'show') => ({ kind: 'run', command, output });
export const workflow = (plan, apply = [APPLY]) => ({ workflow: { plan, apply } });

export const ONE_RESOURCE = 'resource "terraform_data" "one" { input = "one" }\n';

export const EXECUTION = {
  sandbox: 'bubblewrap',
  sandboxMounts: [],
  providerMirror: tools.providerMirror,
  passEnv: [],
  hiddenPaths: [],
  poolSize: 2,
  limits: {
    memory: 2 ** 33,
    processes: 512,
    fileSize: 2 ** 33,
    disk: 2 ** 35,
    bundle: 2 ** 33,
    output: 2 ** 28,
  },
};

const PULL = {
  number: 7,
  url: 'http://forge.test/acme/infra/pulls/7',
  author: 'ada',
  baseRepo: 'acme/infra',
  baseBranch: 'main',
  headRepo: 'acme/infra',
  headBranch: 'change',
  headSha: 'a'.repeat(40),
};

/** A real worker, a repository with a project in `app`, and a state backend, for one test. */
export async function startRig({ engine = 'opentofu', execution = {}, env = {}, ...options } = {}) {
  const workDir = join(scratchDir(), 'work');
  const origin = createOrigin();
  const backend = await StateBackend.start();
  onTestFinished(() => backend.close());
  const gateway = new TestGateway();
  const queue = new InProcessQueue();
  const prepared = await prepareWorker({
    execution: { ...EXECUTION, ...execution },
    workDir,
    engines,
    env: { PATH: tools.path, STATE_WRITE: backend.writer.password, ...env },
    logger: pino({ level: 'silent' }),
    ...options,
  });
  const worker = await prepared.start(gateway, queue);
  onTestFinished(async () => {
    for (const run of gateway.runs.values()) run.stop = true;
    await worker.stop();
  });

  const leftAtEnd: string[] = [];
  gateway.onEnd = () => leftAtEnd.push(...readdirSync(workDir));
  const login = (user, password) => ({
    env: { TF_HTTP_USERNAME: { value: user.username }, TF_HTTP_PASSWORD: password },
  });
  const enqueue = (spec, pack, bundle?) => {
    const lease = { runId: randomUUID(), token: randomUUID() };
    const run = gateway.add({ ...spec, lease }, pack, bundle);
    void queue.add(spec.phase, lease.runId);
    return run;
  };

  /** Commits `files` beside the backend block, and queues a plan of that commit. */
  function startPlan(files, overrides = {}) {
    const commitSha = origin.commit({ 'app/backend.tf': backend.block('app'), ...files });
    const pack = execFileSync('git', ['pack-objects', '--revs', '--stdout', '--quiet'], {
      cwd: origin.dir,
      env: GIT_ENV,
      input: `--shallow ${commitSha}\n${commitSha}\n`,
    });
    const { name, version } = engines.find((one) => one.name === engine);
    const spec = {
      phase: 'plan',
      project: { dir: 'app', workspace: 'default', name: null },
      pull: PULL,
      actor: 'grace',
      commitSha,
      workspaceId: 'pull-7-app',
      engine: { name, version },
      workflow: DEFAULT_WORKFLOW,
      unverifiedApply: false,
      credentials: login(backend.reader, { value: backend.reader.password }),
      withheld: { variables: ['STATE_WRITE'], files: [] },
      managedState: null,
      timeoutMs: null,
      bundleKey: newSealKey(`bundle of ${commitSha}`),
      args: [],
      sourceChanges: null,
      ...overrides,
    };
    return enqueue(spec, pack);
  }

  function startApply(planned, { bundle = planned.bundle, ...overrides } = {}) {
    const spec = {
      ...planned.spec,
      phase: 'apply',
      credentials: login(backend.writer, { fromEnv: 'STATE_WRITE' }),
      rescuedStateKey: newSealKey('rescued state'),
      ...overrides,
    };
    return enqueue(spec, planned.pack, bundle);
  }

  /** Waits until a step has made `name` in its home directory. */
  const reached = (name) =>
    vi.waitUntil(
      () => readdirSync(workDir).some((run) => namesIn(join(workDir, run, 'home')).includes(name)),
      { timeout: 120_000 },
    );

  return {
    origin,
    backend,
    gateway,
    worker,
    workDir,
    leftAtEnd,
    reached,
    startPlan,
    startApply,
    plan: (files, overrides?) => startPlan(files, overrides).ended,
    apply: (planned, overrides?) => startApply(planned, overrides).ended,
  };
}

function namesIn(dir) {
  try {
    return readdirSync(dir);
  } catch {
    return [];
  }
}
