import type { Server } from 'node:http';
import { isIPv6 } from 'node:net';
import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { ManagedStateAccess } from '#core/run-gateway';
import { STATE_PATH } from '#core/worker-protocol';
import type { Transaction } from '../database/database.js';
import { Plan } from '../plans/plan.entity.js';
import { RunTokens } from '../run-tokens/run-tokens.js';
import type { Run } from '../runs/run.entity.js';
import { LoopbackListener } from './loopback-listener.js';
import { ownStateKey } from './rename-rules.js';
import { acceptRename, findHomeOfPlan } from './state-homes.js';

export function stateKeyOf(plan: Plan): string {
  return plan.stateHome?.key ?? ownStateKey(plan);
}

@Injectable()
export class StateAccess {
  constructor(
    private readonly runTokens: RunTokens,
    private readonly host: HttpAdapterHost,
    private readonly loopback: LoopbackListener,
  ) {}

  /** Making a plan fixes which state is meant. An apply gets here only through the gate. */
  async grant(tx: Transaction, run: Run, plan: Plan): Promise<ManagedStateAccess> {
    if (!plan.state) {
      plan.stateHome = await findHomeOfPlan(tx, plan);
      await tx.update(Plan, plan.id, { stateHome: plan.stateHome });
    }
    if (run.phase === 'apply') await acceptRename(tx, plan);
    const grant = { runId: run.id, stateKey: stateKeyOf(plan), canWrite: run.phase === 'apply' };
    const password = await this.runTokens.issue(tx, grant);
    return { address: `${this.localOrigin()}/${STATE_PATH}`, username: 'planlock', password };
  }

  /** A remote worker puts its own `--server-url` in its place. */
  private localOrigin(): string {
    const server: Server = this.loopback.server ?? this.host.httpAdapter.getHttpServer();
    const bound = server.address();
    if (bound === null || typeof bound === 'string')
      throw new Error('The server is not listening.');
    const address = ['::', '0.0.0.0'].includes(bound.address) ? '127.0.0.1' : bound.address;
    return `http://${isIPv6(address) ? `[${address}]` : address}:${bound.port}`;
  }
}
