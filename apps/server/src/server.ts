import 'reflect-metadata';
import { setTimeout as sleep } from 'node:timers/promises';
import type { INestApplication } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { codeOf, messageOf, UserError } from '#core/errors';
import type { RunGateway } from '#core/run-gateway';
import type { RunQueue } from '#queue/run-queue';
import { SYSTEM } from './audit/audit-event.js';
import { AuditLog } from './audit/audit-log.js';
import { followCertificate, readCertificate } from './common/certificate.js';
import { serverLogger } from './common/log-context.js';
import { nestLogger } from './common/nest-logger.js';
import type { Runtime } from './common/runtime.js';
import { WorkerRequests } from './common/worker-requests.js';
import { prepareHttp } from './console/prepare-http.js';
import { lockDataDir } from './database/data-dir-lock.js';
import { Database } from './database/database.js';
import { Fleet } from './fleet/fleet.js';
import { loadNodeId } from './fleet/node-id.js';
import { LocalGateway } from './gateway/local-gateway.js';
import { Readiness } from './health/readiness.js';
import { KeyWatch } from './master-keys/key-watch.js';
import { Dispatcher } from './outbox/dispatcher.js';
import { Housekeeper } from './reconciler/housekeeper.js';
import { Reconciler } from './reconciler/reconciler.js';
import { ServerModule } from './server.module.js';
import { openStorage } from './storage.js';
import { checkStore, markStore } from './vault/store-marker.js';

const LAST_MESSAGES_MS = 20_000;

/** `open`, then `start`, then `stop` once the workers have stopped: applies need it to the end. */
export class Server {
  readonly gateway: RunGateway;

  private constructor(
    readonly app: INestApplication,
    private readonly runtime: Runtime,
    private readonly workerRequests: WorkerRequests,
    private readonly releaseDataDir: () => void,
  ) {
    this.gateway = app.get(LocalGateway);
  }

  /** Takes the data dir for this process alone, and migrates it. */
  static async open(given: Omit<Runtime, 'nodeId'>, queue: RunQueue): Promise<Server> {
    const { dataDir } = given.settings.storage;
    const { release } = await lockDataDir(dataDir);
    try {
      const runtime = {
        ...given,
        logger: serverLogger(given.logger),
        nodeId: await loadNodeId(dataDir),
      };
      const storage = await openStorage(runtime.settings.storage, 'server', runtime.now());
      const markerId = await markStore(storage.database, storage.store);
      await checkStore(storage.store, markerId);
      const { tls } = runtime.settings.http;
      const app = await NestFactory.create<NestExpressApplication>(
        ServerModule.with(runtime, storage, queue, markerId),
        {
          bodyParser: false,
          httpsOptions: tls ? await readCertificate(tls) : undefined,
          abortOnError: false,
          forceCloseConnections: true,
          logger: nestLogger(runtime.logger),
        },
      );
      if (tls) followCertificate(app.getHttpServer(), tls, runtime.logger);
      prepareHttp(app, runtime);
      const workerRequests = new WorkerRequests();
      app.use('/internal', workerRequests.track);
      await app.init();
      return new Server(app, runtime, workerRequests, release);
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Returns the port. */
  async start(): Promise<number> {
    const { app, runtime } = this;
    await app.get(Fleet).checkIn();
    await app.get(KeyWatch).start();
    await this.listen();
    const details = {
      sandbox: runtime.settings.execution.sandbox,
      engines: runtime.engines.map(({ name, version }) => ({ name, version })),
    };
    await app
      .get(Database)
      .transaction((tx) =>
        app
          .get(AuditLog)
          .record(tx, { ...SYSTEM, action: 'server.start', outcome: 'ok', subject: {}, details }),
      );
    await app.get(Housekeeper).recoverOwnRuns();
    await app.get(Dispatcher).start();
    app.get(Reconciler).start();
    // A URL leaves out its scheme's usual port.
    return Number(new URL(await app.getUrl()).port) || runtime.settings.port;
  }

  /** Fails `/readyz` from now on, while it goes on answering. */
  announceStop(): void {
    this.app.get(Readiness).isStopping = true;
  }

  async stop(): Promise<void> {
    this.announceStop();
    const dispatcher = this.app.get(Dispatcher);
    const database = this.app.get(Database);
    const patience = sleep(LAST_MESSAGES_MS, undefined, { ref: false });
    await this.app.get(Reconciler).stop();
    await Promise.race([this.workerRequests.close(), patience]);
    // Whatever is not sent by then is sent by another server, or after the next start.
    await Promise.race([dispatcher.settled(), patience]);
    await dispatcher.stop();
    // The others notice its silence in any case.
    await this.app
      .get(Fleet)
      .leave({ id: this.runtime.nodeId, role: 'server' })
      .catch(() => {});
    await this.app.close();
    await database.close();
    this.releaseDataDir();
  }

  private async listen(): Promise<void> {
    const { host, port } = this.runtime.settings;
    try {
      await (host === null ? this.app.listen(port) : this.app.listen(port, host));
    } catch (error) {
      throw new UserError(
        `Cannot listen on ${host ?? 'all interfaces'}, port ${port} (${codeOf(error) ?? messageOf(error)}). Choose another --port or --host.`,
      );
    }
  }
}
