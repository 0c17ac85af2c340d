import { Module } from '@nestjs/common';
import { ApplyStories } from './apply-stories.js';
import { AuditExports } from './audit-exports.js';
import { AuditSearch } from './audit-search.js';
import { AuditController } from './audit.controller.js';
import { ChainWatch } from './chain-watch.js';

@Module({
  controllers: [AuditController],
  providers: [ApplyStories, AuditExports, AuditSearch, ChainWatch],
})
export class AuditApiModule {}
