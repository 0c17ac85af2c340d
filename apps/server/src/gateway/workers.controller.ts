import { PassThrough, pipeline, type Readable } from 'node:stream';
import {
  Controller,
  Delete,
  ForbiddenException,
  Get,
  Post,
  Put,
  Req,
  Res,
  UseFilters,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import { messageOf, UnavailableError } from '#core/errors';
import type { Lease } from '#core/run-gateway';
import { LEASE_HEADER, RUNS_PATH, workerFacts, WORKERS_PATH } from '#core/worker-protocol';
import { Access } from '../auth/access.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { Fleet } from '../fleet/fleet.js';
import { Run } from '../runs/run.entity.js';
import { LocalGateway } from './local-gateway.js';
import { WorkerErrorFilter } from './worker-error.filter.js';
import { BODY_LIMITS, logBatch, readMessage, runReport } from './worker-messages.js';
import { WorkerTokens } from './worker-tokens.js';

const RUN = `${RUNS_PATH}/:id`;
const WITH_BODY = { passthrough: true };

/** The `RunGateway` for remote workers. A token opens one role's runs, and a lease one run of those. */
@Controller()
@UseFilters(WorkerErrorFilter)
export class WorkersController {
  constructor(
    private readonly database: Database,
    private readonly tokens: WorkerTokens,
    private readonly fleet: Fleet,
    private readonly gateway: LocalGateway,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  @Post(WORKERS_PATH)
  @Access('self-checked')
  async checkIn(@Req() request: Request, @Res(WITH_BODY) response: Response) {
    await this.fleet.checkInWorker(await this.readFacts(request, response));
    return { leaseTimeoutMs: this.runtime.settings.leaseTimeoutMs };
  }

  @Delete(`${WORKERS_PATH}/:id`)
  @Access('self-checked')
  async leave(@Req() request: Request): Promise<void> {
    await this.fleet.leave({ role: this.tokens.roleOf(request), id: idOf(request) });
  }

  @Post(`${RUN}/claim`)
  @Access('self-checked')
  async claim(@Req() request: Request, @Res(WITH_BODY) response: Response) {
    const worker = await this.readFacts(request, response);
    this.fleet.admit(worker);
    // A plan that is spent for a worker, or a proxy, that has hung up would end as "outcome unknown".
    const stillAwaited = async () => {
      if (request.socket.destroyed) throw new UnavailableError('The worker has hung up.');
    };
    const claim = () => this.gateway.claim(idOf(request), worker.role, worker);
    return { spec: await this.database.fenced(stillAwaited, claim) };
  }

  @Post(`${RUN}/heartbeat`)
  @Access('self-checked')
  async heartbeat(@Req() request: Request) {
    return { answer: await this.gateway.heartbeat(await this.leaseOf(request)) };
  }

  @Post(`${RUN}/begin`)
  @Access('self-checked')
  async begin(@Req() request: Request): Promise<void> {
    await this.gateway.begin(await this.leaseOf(request));
  }

  @Post(`${RUN}/identity`)
  @Access('self-checked')
  async renewIdentity(@Req() request: Request) {
    return this.gateway.renewIdentity(await this.leaseOf(request));
  }

  @Get(`${RUN}/source`)
  @Access('self-checked')
  async readSource(@Req() request: Request, @Res() response: Response): Promise<void> {
    this.send(await this.gateway.readSource(await this.leaseOf(request)), response);
  }

  @Get(`${RUN}/bundle`)
  @Access('self-checked')
  async readBundle(@Req() request: Request, @Res() response: Response): Promise<void> {
    this.send(await this.gateway.readBundle(await this.leaseOf(request)), response);
  }

  @Put(`${RUN}/bundle`)
  @Access('self-checked')
  async writeBundle(@Req() request: Request): Promise<void> {
    await this.gateway.writeBundle(await this.leaseOf(request), bodyOf(request));
  }

  @Put(`${RUN}/rescued-state`)
  @Access('self-checked')
  async writeRescuedState(@Req() request: Request): Promise<void> {
    await this.gateway.writeRescuedState(await this.leaseOf(request), bodyOf(request));
  }

  @Post(`${RUN}/log`)
  @Access('self-checked')
  async appendLog(@Req() request: Request, @Res(WITH_BODY) response: Response): Promise<void> {
    const lease = await this.leaseOf(request);
    const { from, lines } = await readMessage(logBatch, BODY_LIMITS.log, request, response);
    await this.gateway.appendLog(lease, from, lines);
  }

  @Post(`${RUN}/report`)
  @Access('self-checked')
  async finish(@Req() request: Request, @Res(WITH_BODY) response: Response): Promise<void> {
    const lease = await this.leaseOf(request);
    const report = await readMessage(runReport, BODY_LIMITS.report, request, response);
    await this.gateway.finish(lease, report);
  }

  @Post(`${RUN}/release`)
  @Access('self-checked')
  async release(@Req() request: Request): Promise<void> {
    await this.gateway.release(await this.leaseOf(request));
  }

  private async readFacts(request: Request, response: Response) {
    const role = this.tokens.roleOf(request);
    const worker = await readMessage(workerFacts, BODY_LIMITS.facts, request, response);
    if (worker.role === role) return worker;
    throw new ForbiddenException(
      `This --worker-token is for ${role} workers. Give the worker a --${worker.role}-worker-token of the server.`,
    );
  }

  private async leaseOf(request: Request): Promise<Lease> {
    const role = this.tokens.roleOf(request);
    const runId = idOf(request);
    const run = await this.database.read((tx) => tx.findOneBy(Run, { id: runId }));
    if (run && run.phase !== role) throw new ForbiddenException(`This is not a ${role} run.`);
    return { runId, token: request.header(LEASE_HEADER) ?? '' };
  }

  /** A fault cuts the connection, so that the worker never takes a part for the whole. */
  private send(stream: Readable, response: Response): void {
    pipeline(stream, response.type('application/octet-stream'), (error) => {
      if (error) this.runtime.logger.warn(`A transfer to a worker failed: ${messageOf(error)}`);
    });
  }
}

function idOf(request: Request): string {
  return String(request.params['id']);
}

/** A store that fails destroys its source, which must not be the connection that is to say why. */
function bodyOf(request: Request): Readable {
  const body = new PassThrough().on('error', () => request.resume());
  const cutOff = () => request.complete || body.destroy(new Error('The upload was cut off.'));
  if (request.destroyed) body.destroy(new Error('The upload was cut off.'));
  return request.on('close', cutOff).pipe(body);
}
