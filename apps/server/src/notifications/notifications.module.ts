import { Module } from '@nestjs/common';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { RepositoriesModule } from '../repositories/repositories.module.js';
import { Announcer } from './announcer.js';
import { NewsSender } from './news-sender.js';

@Module({
  imports: [ProposalsModule, RepositoriesModule],
  providers: [Announcer, NewsSender],
  exports: [Announcer],
})
export class NotificationsModule {}
