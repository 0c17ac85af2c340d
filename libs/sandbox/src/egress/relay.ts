import { setMaxListeners } from 'node:events';
import {
  createServer,
  request as httpRequest,
  type ClientRequest,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
} from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Server, Socket } from 'node:net';
import { addAbortSignal, type Duplex } from 'node:stream';
import { codeOf, messageOf } from '#core/errors';
import { splitAuthority } from '#core/network';
import type { Destination } from './address-rules.js';
import { RefusedError, type Egress } from './egress.js';

/** The worker's descriptors are shared by all its runs. */
const MAX_CONNECTIONS = 512;
const HOP_BY_HOP = /^(?:connection|keep-alive|proxy-.*|te|trailer|upgrade|host|expect)$/;

const ignore = () => {};

/** Serves one command's listeners from outside its sandbox. All that arrives here is untrusted. */
export class Relay {
  private readonly ended = new AbortController();
  private connections = 0;
  /** Counted apart, because one connection can send many requests without waiting. */
  private requests = 0;
  private readonly proxy = createServer({ requestTimeout: 0 })
    .on('request', (request, response) => {
      if (this.requests >= MAX_CONNECTIONS) return void request.socket.destroy();
      this.requests++;
      response.once('close', () => this.requests--);
      this.pass(request, response).catch((error: unknown) => fail(response, error));
    })
    .on('connect', (request, client, head) => {
      this.tunnel(request, client, head).catch((error: unknown) => {
        client.resume().end(`HTTP/1.1 ${statusOf(error).join(' ')}\r\nContent-Length: 0\r\n\r\n`);
      });
    });

  constructor(
    private readonly egress: Egress,
    private readonly proxyUrl: string,
  ) {
    setMaxListeners(0, this.ended.signal);
  }

  serve(listener: Server, forwardsTo: Destination | null): void {
    const { signal } = this.ended;
    if (signal.aborted) return void listener.close();
    signal.addEventListener('abort', () => listener.close());
    listener.on('error', ignore).on('connection', (client) => {
      if (this.connections >= MAX_CONNECTIONS) return void client.destroy();
      this.connections++;
      this.own(client.setNoDelay()).on('close', () => this.connections--);
      if (forwardsTo === null) return void this.proxy.emit('connection', client);
      client.allowHalfOpen = true;
      this.connect(forwardsTo.host, forwardsTo.port, client).then(
        (remote) => splice(client, remote),
        () => client.destroy(),
      );
    });
  }

  close(): void {
    this.ended.abort();
  }

  private own(socket: Socket): Socket {
    return addAbortSignal(this.ended.signal, socket.on('error', ignore));
  }

  /** The connection lasts no longer than `user`, so hanging up gains a run no further ones. */
  private async connect(
    host: string,
    port: number,
    user: Duplex | ServerResponse,
  ): Promise<Socket> {
    const gone = new AbortController();
    user.once('close', () => gone.abort());
    const remote = this.own(await this.egress.connect(host, port, gone.signal));
    if (gone.signal.aborted) remote.destroy();
    else user.once('close', () => remote.destroySoon());
    return remote;
  }

  private async tunnel(request: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const target = splitAuthority(request.url ?? '');
    if (!target?.port) throw new RefusedError('CONNECT takes host:port');
    client.allowHalfOpen = true;
    const remote = await this.connect(target.host, target.port, client);
    client.write('HTTP/1.1 200 Connected\r\n\r\n');
    remote.write(head);
    splice(client, remote);
  }

  private async pass(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, url = '' } = request;
    const headers = endToEnd(request.headers);
    const [, authority, rest = ''] = /^(?:http:\/\/([^/?#]*))?(.*)$/i.exec(url) ?? [];
    if (authority === undefined || `http://${authority}` === this.proxyUrl) {
      const state = this.stateUrlFor(rest);
      const send = state.protocol === 'https:' ? httpsRequest : httpRequest;
      return exchange(
        request,
        send(state, { method, headers, agent: false, signal: this.ended.signal }),
        response,
      );
    }
    const target = splitAuthority(authority);
    if (target === null) throw new RefusedError('The URL names no host');
    const remote = await this.connect(target.host, target.port ?? 80, response);
    const outgoing = httpRequest({
      method,
      path: rest.startsWith('/') ? rest : `/${rest}`,
      // The host that was checked, whatever the run's own header says.
      headers: { ...headers, host: authority },
      createConnection: () => remote,
    });
    exchange(request, outgoing, response);
  }

  /** Only the query is the run's to choose, so nothing else of the server can be reached. */
  private stateUrlFor(pathAndQuery: string): URL {
    const { stateUrl } = this.egress.options;
    const url = stateUrl === null ? null : new URL(stateUrl);
    const [path, ...query] = pathAndQuery.split('?');
    if (url === null || path !== url.pathname) throw new RefusedError('Not the state endpoint');
    url.search = query.join('?');
    return url;
  }
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}

function exchange(request: IncomingMessage, outgoing: ClientRequest, response: ServerResponse) {
  response.once('close', () => outgoing.destroy());
  outgoing.on('error', (error) => fail(response, error));
  outgoing.on('response', (answer) => {
    try {
      response.writeHead(answer.statusCode ?? 502, endToEnd(answer.headers));
      answer.on('error', () => response.destroy()).pipe(response);
    } catch {
      // A status or header that Node will read but not write.
      response.destroy();
    }
  });
  request.on('error', ignore).pipe(outgoing);
}

function splice(client: Duplex, remote: Duplex): void {
  remote.allowHalfOpen = true;
  remote.on('error', () => client.destroy());
  client.pipe(remote).pipe(client);
}

/** Programs show the reason phrase, and seldom the body. */
function statusOf(error: unknown): [number, string] {
  if (error instanceof RefusedError) return [403, error.message];
  const cause = (codeOf(error) ?? messageOf(error)).replace(/[^ -~]/g, ' ');
  return [502, `Planlock could not connect: ${cause}`];
}

function fail(response: ServerResponse, error: unknown): void {
  if (response.headersSent) return void response.destroy();
  const [status, reason] = statusOf(error);
  response.writeHead(status, reason, { connection: 'close' }).end(`${reason}\n`);
}
