import { Readable } from 'node:stream';
import { Controller, Get, Header, StreamableFile } from '@nestjs/common';
import { Access } from '../auth/access.js';
import { AuditLog } from './audit-log.js';

@Controller('api/v1/audit')
export class AuditController {
  constructor(private readonly audit: AuditLog) {}

  @Get('export')
  @Access('audit')
  export(): StreamableFile {
    return new StreamableFile(Readable.from(this.audit.export()), { type: 'application/x-ndjson' });
  }

  @Get('key')
  @Access('audit')
  @Header('Content-Type', 'text/plain')
  key(): string {
    return this.audit.publicKeyPem();
  }
}
