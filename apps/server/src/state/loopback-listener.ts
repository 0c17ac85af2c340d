import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { STATE_PATH } from '#core/worker-protocol';
import { InjectRuntime, type Runtime } from '../common/runtime.js';

/**
 * With TLS on, embedded workers reach managed state here: an engine would not accept the server's
 * certificate for a loopback address.
 */
@Injectable()
export class LoopbackListener implements OnModuleInit, OnModuleDestroy {
  server: Server | null = null;

  constructor(
    private readonly host: HttpAdapterHost,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async onModuleInit(): Promise<void> {
    const { http, embeddedWorkers } = this.runtime.settings;
    if (http.tls === null || !embeddedWorkers) return;
    const serve = this.host.httpAdapter.getInstance<RequestListener>();
    this.server = createServer((request, response) => {
      if (request.url?.split('?')[0] === `/${STATE_PATH}`) serve(request, response);
      else response.writeHead(404).end();
    });
    await once(this.server.listen(0, '127.0.0.1').unref(), 'listening');
  }

  onModuleDestroy(): void {
    this.server?.close().closeAllConnections();
  }
}
