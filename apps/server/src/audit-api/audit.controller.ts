import { pipeline } from 'node:stream/promises';
import { BadRequestException, Controller, Header, NotFoundException, Res } from '@nestjs/common';
import type { Response } from 'express';
import type { Input, Output } from '#api/endpoints';
import { codeOf } from '#core/errors';
import { AuditLog } from '../audit/audit-log.js';
import { Given, Route } from '../auth/route.js';
import { ApplyStories } from './apply-stories.js';
import { AuditExports } from './audit-exports.js';
import { AuditSearch } from './audit-search.js';
import { ChainWatch } from './chain-watch.js';
import { criteriaOf } from './criteria.js';

const MEDIA_TYPES = { jsonl: 'application/x-ndjson', csv: 'text/csv; charset=utf-8' };

@Controller()
export class AuditController {
  constructor(
    private readonly audit: AuditLog,
    private readonly search: AuditSearch,
    private readonly stories: ApplyStories,
    private readonly chain: ChainWatch,
    private readonly exports: AuditExports,
  ) {}

  @Route('listAuditEvents')
  list(
    @Given() { cursor, limit, ...filter }: Input<'listAuditEvents'>,
  ): Promise<Output<'listAuditEvents'>> {
    if (cursor && !/^\d{1,15}$/.test(cursor)) {
      throw new BadRequestException('cursor: give the `next` of the page before.');
    }
    return this.search.page(criteriaOf(filter), cursor ? Number(cursor) : Infinity, limit);
  }

  @Route('getAuditFacets')
  async facets(): Promise<Output<'getAuditFacets'>> {
    return {
      repos: await this.search.valuesOf('repo'),
      actions: await this.search.valuesOf('action'),
    };
  }

  @Route('getApplyStory')
  async story(@Given() { id }: Input<'getApplyStory'>): Promise<Output<'getApplyStory'>> {
    const story = await this.stories.find(id);
    if (!story) throw new NotFoundException('The audit log has no apply with this run id.');
    return story;
  }

  @Route('getAuditChain')
  status(): Promise<Output<'getAuditChain'>> {
    return this.chain.ask();
  }

  @Route('exportAudit')
  async export(
    @Given() { format, ...filter }: Input<'exportAudit'>,
    @Res() response: Response,
  ): Promise<void> {
    response.setHeader('Content-Type', MEDIA_TYPES[format]);
    response.setHeader('Content-Disposition', `attachment; filename="planlock-audit.${format}"`);
    try {
      // A failure breaks the connection, so that a part is never taken for the whole.
      await pipeline(this.exports[format](criteriaOf(filter)), response);
    } catch (error) {
      if (codeOf(error) !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
    }
  }

  @Route('getAuditKey')
  @Header('Content-Type', 'text/plain')
  key(): string {
    return this.audit.publicKeyPem();
  }
}
