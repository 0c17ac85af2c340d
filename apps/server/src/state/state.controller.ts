import {
  BadRequestException,
  Controller,
  ForbiddenException,
  Get,
  HttpStatus,
  Lock,
  Post,
  Req,
  Res,
  UnauthorizedException,
  Unlock,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import { z } from 'zod';
import { STATE_PATH } from '#core/worker-protocol';
import { Access } from '../auth/access.js';
import { readBody } from '../common/read-body.js';
import { Database } from '../database/database.js';
import type { RunToken } from '../run-tokens/run-token.entity.js';
import { RunTokens } from '../run-tokens/run-tokens.js';
import { ManagedStates, type LockConflict, type StateFile } from './managed-states.js';

const STATE_LIMIT = 256 * 1024 * 1024;
const LOCK_INFO_LIMIT = 64 * 1024;

const stateHeader = z.object({ serial: z.int().nonnegative(), lineage: z.string().max(200) });

/** The engines' `http` backend protocol. The token, not the path, says whose state it is. */
@Controller(STATE_PATH)
export class StateController {
  constructor(
    private readonly database: Database,
    private readonly runTokens: RunTokens,
    private readonly states: ManagedStates,
  ) {}

  @Get()
  @Access('self-checked')
  async read(@Req() request: Request, @Res() response: Response): Promise<void> {
    const state = await this.states.read(await this.authenticate(request, 'read'));
    if (state) response.type('json').end(state);
    else response.status(HttpStatus.NO_CONTENT).end();
  }

  @Post()
  @Access('self-checked')
  async write(@Req() request: Request, @Res() response: Response): Promise<void> {
    const token = await this.authenticate(request, 'write');
    const state = parseState(await readBody(request, response, STATE_LIMIT));
    answer(response, await this.states.write(token, state));
  }

  @Lock()
  @Access('self-checked')
  async lock(@Req() request: Request, @Res() response: Response): Promise<void> {
    const token = await this.authenticate(request, 'write');
    const info = await readBody(request, response, LOCK_INFO_LIMIT);
    answer(response, await this.states.lock(token, info.toString()));
  }

  @Unlock()
  @Access('self-checked')
  async unlock(@Req() request: Request, @Res() response: Response): Promise<void> {
    await this.states.unlock(await this.authenticate(request, 'write'));
    answer(response, null);
  }

  private async authenticate(request: Request, need: 'read' | 'write'): Promise<RunToken> {
    const basic = /^Basic (.+)$/.exec(request.header('authorization') ?? '')?.[1] ?? '';
    const password = Buffer.from(basic, 'base64').toString().split(':')[1] ?? '';
    const token = await this.database.transaction((tx) => this.runTokens.find(tx, password));
    if (!token) throw new UnauthorizedException('Only a run can reach managed state.');
    if (need === 'write' && !token.canWrite)
      throw new ForbiddenException('A plan can only read state.');
    return token;
  }
}

function parseState(content: Buffer): StateFile {
  try {
    return { ...stateHeader.parse(JSON.parse(content.toString())), content };
  } catch {
    // The parser's own message would quote the state.
    throw new BadRequestException('The body is not a state file with a serial and a lineage.');
  }
}

function answer(response: Response, conflict: LockConflict | null): void {
  if (conflict) response.status(HttpStatus.CONFLICT).type('json').end(conflict.info);
  else response.status(HttpStatus.OK).end();
}
