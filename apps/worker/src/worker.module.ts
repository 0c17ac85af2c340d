import { Module, type DynamicModule } from '@nestjs/common';
import { RunGateway } from '#core/run-gateway';
import { RunQueue } from '#queue/run-queue';
import { RunConsumer } from './run-consumer.js';
import { RunExecutor } from './run-executor.js';
import { RunHost } from './run-host.js';

@Module({ providers: [RunConsumer, RunExecutor] })
export class WorkerModule {
  static using(host: RunHost, gateway: RunGateway, queue: RunQueue): DynamicModule {
    return {
      module: WorkerModule,
      providers: [
        { provide: RunHost, useValue: host },
        // Wrapped, because Nest would call the lifecycle hooks of objects that their owner manages.
        { provide: RunGateway, useValue: withoutLifecycle(gateway) },
        { provide: RunQueue, useValue: withoutLifecycle(queue) },
      ],
    };
  }
}

const LIFECYCLE_HOOK = /^(?:on|before)(?:Module|Application)/;

function withoutLifecycle<T extends object>(borrowed: T): T {
  return new Proxy(borrowed, {
    get(target, name) {
      const member: unknown = LIFECYCLE_HOOK.test(String(name)) ? null : Reflect.get(target, name);
      return typeof member === 'function' ? member.bind(target) : member;
    },
  });
}
