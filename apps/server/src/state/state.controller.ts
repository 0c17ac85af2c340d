import {
  BadRequestException,
  ConflictException,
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
import { messageOf } from '#core/errors';
import { STATE_PATH } from '#core/worker-protocol';
import { Access } from '../auth/access.js';
import { readBody } from '../common/read-body.js';
import { Database } from '../database/database.js';
import type { RunToken } from '../run-tokens/run-token.entity.js';
import { RunTokens } from '../run-tokens/run-tokens.js';
import { ManagedStates, type LockConflict } from './managed-states.js';
import { readStateFile, STATE_LIMIT, type StateFile } from './state-file.js';
import { stateWriteText } from './write-text.js';

const LOCK_INFO_LIMIT = 64 * 1024;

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
    const refusal = await this.states.write(token, state);
    if (refusal && 'kind' in refusal) throw new ConflictException(stateWriteText(refusal));
    answer(response, refusal);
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
    return readStateFile(content);
  } catch (error) {
    throw new BadRequestException(messageOf(error));
  }
}

function answer(response: Response, conflict: LockConflict | null): void {
  if (conflict) response.status(HttpStatus.CONFLICT).type('json').end(conflict.info);
  else response.status(HttpStatus.OK).end();
}
