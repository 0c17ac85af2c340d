import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { makeCertificate } from '../support/certificate.js';
import { API_SECRET, MANAGED_STATE, PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';
import { scratchDir } from '../support/scratch-dir.js';

it('serves HTTPS, with managed state, and metrics where and as repos.yaml and the flags say', async () => {
  const rig = await startGithubRig();
  const { certFile, keyFile } = makeCertificate(scratchDir());
  const server = new PlanlockProcess(rig, {
    repos: `${MANAGED_STATE}    apply_requirements: []\nmetrics: { prometheus: { endpoint: /stats } }`,
    flags: {
      'ssl-cert-file': certFile,
      'ssl-key-file': keyFile,
      'stats-namespace': 'atlantis',
      'metrics-secret': 'for-prometheus',
    },
  });
  onTestFinished(async () => {
    await server.destroy();
    await rig.stop();
  });
  await server.start();
  // The forge does not trust this certificate, so the API alone brings the pull to the server.
  rig.webhooks.sendTo(null);
  const call = async (path, token, body?) => {
    const sent = request(`${server.url.replace('http:', 'https:')}/${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { 'X-Atlantis-Token': token },
      ca: readFileSync(certFile),
      servername: 'planlock.example.test',
    });
    const [reply] = await once(sent.end(JSON.stringify(body)), 'response');
    return `${reply.statusCode} ${await text(reply)}`;
  };
  const repo = await rig.createRepo();
  const pull = await repo.openPull({ files: { 'main.tf': valueProject('one') } });
  const body = { Repository: repo.name, Ref: pull.branch, Type: 'Github', PR: 1, Paths: [{}] };

  expect(await call('api/plan', API_SECRET, body)).toMatch(/^200 .*1 to add/);
  expect(await call('api/apply', API_SECRET, body)).toMatch(/^200 .*Apply complete/);
  expect(await call('api/plan', API_SECRET, body)).toMatch(/^200 .*No changes/);
  expect(await call('api/apply', API_SECRET, body)).toMatch(/^200 .*nothing to apply/);
  expect(await call('status', '')).toMatch(
    /^200 {"shutting_down":false,"in_progress_operations":0,"version":"\d/,
  );
  const metrics = await call('stats', 'for-prometheus');
  expect(metrics).toContain('\natlantis_locks 1\n');
  expect(metrics).not.toContain('planlock_');
  expect(await call('stats', 'wrong')).toMatch(/^401/);
  expect(await call('api/plan', 'for-prometheus', body)).toMatch(/^401/);
  expect(await server.stop()).toBe(0);
});
