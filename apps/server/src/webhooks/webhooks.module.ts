import { Module } from '@nestjs/common';
import { InboxModule } from '../inbox/inbox.module.js';
import { ProposalsModule } from '../proposals/proposals.module.js';
import { RepositoriesModule } from '../repositories/repositories.module.js';
import { WebhookReceiver } from './webhook-receiver.js';
import { WebhooksController } from './webhooks.controller.js';

@Module({
  imports: [InboxModule, ProposalsModule, RepositoriesModule],
  controllers: [WebhooksController],
  providers: [WebhookReceiver],
})
export class WebhooksModule {}
