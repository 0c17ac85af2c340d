import {
  BadRequestException,
  ConflictException,
  Controller,
  ForbiddenException,
  Req,
  Res,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import type { Input, Output } from '#api/endpoints';
import { messageOf } from '#core/errors';
import { findStateWriteBlockers } from '#core/gate/state-write';
import {
  stateSubject,
  StateWrites,
  type StateProject,
  type WriteResult,
} from '../applying/state-writes.js';
import { AuditLog } from '../audit/audit-log.js';
import { Caller, type Principal } from '../auth/principal.js';
import { Given, Route } from '../auth/route.js';
import { readBody } from '../common/read-body.js';
import { Database } from '../database/database.js';
import { readUploadedState, STATE_LIMIT } from '../state/state-file.js';
import { StateVersions } from '../state/state-versions.js';
import { StateVersion } from '../state/state.entities.js';
import { stateWriteText } from '../state/write-text.js';
import { originOf } from './acting-user.js';
import { mapPage, queryPage } from './paging.js';
import { StateReader, viewVersion } from './state-reader.js';

@Controller()
export class StatesController {
  constructor(
    private readonly database: Database,
    private readonly reader: StateReader,
    private readonly versions: StateVersions,
    private readonly writes: StateWrites,
    private readonly audit: AuditLog,
  ) {}

  @Route('getState')
  async get(
    @Caller() caller: Principal,
    @Given() { id }: Input<'getState'>,
  ): Promise<Output<'getState'>> {
    const project = await this.reader.project(caller, id);
    const actor = await actorOf(caller, project, { fresh: false });
    return this.database.read(async (tx) => {
      const facts = await this.writes.facts(tx, project);
      const blockers = findStateWriteBlockers({ ...facts, actor, request: null });
      return {
        managed: facts.isManaged,
        current: facts.current && (await viewVersion(tx, facts.current)),
        blockers: blockers.map((one) => ({ kind: one.kind, message: stateWriteText(one) })),
      };
    });
  }

  @Route('listStateVersions')
  async list(@Caller() caller: Principal, @Given() input: Input<'listStateVersions'>) {
    const { stateKey } = await this.reader.project(caller, input.id);
    return this.database.read(async (tx) => {
      const page = await queryPage(input, (range) =>
        tx.find(StateVersion, { ...range, where: { stateKey }, order: { version: 'DESC' } }),
      );
      return mapPage(page, (row) => viewVersion(tx, row));
    });
  }

  @Route('listStateResources')
  async resources(@Caller() caller: Principal, @Given() input: Input<'listStateResources'>) {
    const project = await this.reader.project(caller, input.id);
    return this.reader.resources(await this.reader.version(project, input.version), input);
  }

  @Route('downloadState')
  async download(
    @Caller() caller: Principal,
    @Given() { id, version, reason }: Input<'downloadState'>,
    @Res() response: Response,
  ): Promise<void> {
    const project = await this.reader.project(caller, id);
    const row = await this.reader.version(project, version);
    const { canWrite } = await actorOf(caller, project, { fresh: true });
    await this.database.transaction((tx) =>
      this.audit.record(tx, {
        ...originOf(caller),
        action: 'state.download',
        outcome: canWrite ? 'ok' : 'refused',
        subject: stateSubject(project),
        details: { version, serial: row.serial, lineage: row.lineage, reason },
      }),
    );
    if (!canWrite) throw new ForbiddenException(stateWriteText({ kind: 'not-a-writer' }));
    const content = await this.versions.open(row);
    response
      .attachment(`version-${version}.tfstate`)
      .type('bin')
      .setHeader('Cache-Control', 'no-store');
    response.end(content);
  }

  @Route('restoreState')
  async restore(@Caller() caller: Principal, @Given() input: Input<'restoreState'>) {
    const project = await this.reader.project(caller, input.id);
    const from = await this.reader.version(project, input.version);
    return this.answer(await this.writes.restore(await requestOf(caller, project, input), from));
  }

  @Route('moveStateIn')
  async moveIn(
    @Caller() caller: Principal,
    @Given() input: Input<'moveStateIn'>,
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
  ) {
    const project = await this.reader.project(caller, input.id);
    const file = parseUpload(await readBody(request, response, STATE_LIMIT));
    return this.answer(await this.writes.moveIn(await requestOf(caller, project, input), file));
  }

  private answer(result: WriteResult) {
    if ('written' in result) return this.database.read((tx) => viewVersion(tx, result.written));
    const message = result.blockers.map(stateWriteText).join(' ');
    const isDenied = result.blockers.some(({ kind }) => kind === 'not-a-writer');
    throw isDenied ? new ForbiddenException(message) : new ConflictException(message);
  }
}

async function actorOf(caller: Principal, { repoId }: StateProject, options: { fresh: boolean }) {
  return {
    isAdmin: caller.permissions.includes('admin'),
    canWrite: (await caller.accessTo(repoId, options)) === 'write',
  };
}

async function requestOf(
  caller: Principal,
  project: StateProject,
  { expectedVersion, reason }: { expectedVersion: number; reason: string },
) {
  const actor = await actorOf(caller, project, { fresh: true });
  return { project, actor, origin: originOf(caller), expectedVersion, reason };
}

function parseUpload(content: Buffer) {
  try {
    return readUploadedState(content);
  } catch (error) {
    throw new BadRequestException(messageOf(error));
  }
}
