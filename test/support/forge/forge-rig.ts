import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ForgeSettings } from '#config/settings';
import { BOT, type ForgeDriver, OWNER, type User } from './driver.js';
import { FaultProxy } from './fault-proxy.js';
import type { Files } from './files.js';
import { RigRepo } from './rig-repo.js';
import { WebhookRelay } from './webhook-relay.js';
import { WorkCopy } from './work-copy.js';

export interface WebhookTarget {
  url: string;
  secret: string;
}

/** A forge on loopback, with the organisation `acme` and the users of `ACCESS`. */
export interface ForgeRig<Driver extends ForgeDriver = ForgeDriver> {
  /** The bot's. Its address is that of `api`. */
  settings: ForgeSettings;
  webhooks: WebhookRelay;
  api: FaultProxy;
  /** For what only this forge has. */
  driver: Driver;
  /** `files` are the first commit on `main`. */
  createRepo(files?: Files): Promise<RigRepo>;
  /** The bot can see the team. It gives no access to any repository. */
  createTeam(name: string, members: User[]): Promise<void>;
  stop(): Promise<void>;
}

export async function startRig<Driver extends ForgeDriver>(
  kind: ForgeSettings['kind'],
  startDriver: (hook: WebhookTarget) => Promise<Driver>,
  { host = '127.0.0.1', subgroup = '', secretPrefix = '' } = {},
): Promise<ForgeRig<Driver>> {
  const webhookSecret = secretPrefix + randomBytes(16).toString('hex');
  const webhooks = await WebhookRelay.start();
  const driver = await startDriver({ url: webhooks.url, secret: webhookSecret }).catch(
    async (error) => {
      await webhooks.close();
      throw error;
    },
  );
  const api = await FaultProxy.start(driver.url);
  const dir = await mkdtemp(join(tmpdir(), 'planlock-rig-'));
  let repoCount = 0;

  return {
    settings: {
      kind,
      baseUrl: api.url.replace('127.0.0.1', host),
      user: BOT,
      token: driver.tokenOf(BOT),
      webhookSecret,
    },
    webhooks,
    api,
    driver,
    async createRepo(files = { 'README.md': '# Infrastructure\n' }) {
      const shortName = `${subgroup}infra-${++repoCount}`;
      const name = `${OWNER}/${shortName}`;
      const work = new WorkCopy(join(dir, `infra-${repoCount}`), driver);
      const sha = await work.commit(null, files, 'alice');
      await driver.createRepo(shortName, () => work.push(name, sha, 'refs/heads/main', 'alice'));
      return new RigRepo(name, `${host}/${name}`, driver, work, webhooks, () => api.writesTo(name));
    },
    createTeam: (name, members) => driver.createTeam(name, members),
    async stop() {
      await driver.stop();
      await Promise.all([api.close(), webhooks.close(), rm(dir, { recursive: true, force: true })]);
    },
  };
}
