import { Global, Module } from '@nestjs/common';
import { Dispatcher } from './dispatcher.js';
import { Outbox } from './outbox.js';

@Global()
@Module({ providers: [Dispatcher, Outbox], exports: [Dispatcher, Outbox] })
export class OutboxModule {}
