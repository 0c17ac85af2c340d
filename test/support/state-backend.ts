import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface StateRequest {
  user: 'reader' | 'writer' | null;
  method: string;
  /** The state's name: its path without the leading slash. */
  name: string;
  status: number;
}

const newUser = (username: 'reader' | 'writer') => ({
  username,
  password: `${username}-${randomBytes(12).toString('hex')}`,
});

/** The engines' `http` backend on loopback, with a state at every path. Close it when done. */
export class StateBackend {
  readonly reader = newUser('reader');
  readonly writer = newUser('writer');
  readonly requests: StateRequest[] = [];
  readonly states = new Map<string, string>();
  /** Every state that was stored, with the lock that was held then. */
  readonly writes: { state: string; lock: string | undefined; at: number }[] = [];
  readonly locks = new Map<string, string>();
  /** Refuses to store states, with a status that the engines do not retry. Locks still work. */
  failWrites = false;

  private readonly server = createServer((request, response) => {
    text(request).then(
      (body) => {
        const [status, reply] = this.handle(request, body);
        response.writeHead(status).end(reply);
      },
      () => response.destroy(),
    );
  });

  static async start(): Promise<StateBackend> {
    const backend = new StateBackend();
    await once(backend.server.listen(0, '127.0.0.1'), 'listening');
    return backend;
  }

  address(name: string): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/${name}`;
  }

  /** A `terraform` block that keeps its state here, and leaves the user to `TF_HTTP_*`. */
  block(name: string): string {
    const settings = ['address', 'lock_address', 'unlock_address']
      .map((key) => `    ${key} = "${this.address(name)}"\n`)
      .join('');
    return `terraform {\n  backend "http" {\n${settings}  }\n}\n`;
  }

  state(name: string) {
    return JSON.parse(this.states.get(name) ?? 'null');
  }

  /** As if someone else had written the state. */
  bumpSerial(name: string): void {
    const state = this.state(name);
    this.states.set(name, JSON.stringify({ ...state, serial: state.serial + 1 }));
  }

  async close(): Promise<void> {
    this.server.closeAllConnections();
    await once(this.server.close(), 'close');
  }

  private handle(request: IncomingMessage, body: string): [number, string?] {
    const { method = '', url = '/', headers } = request;
    const name = url.slice(1).replace(/\?.*/, '');
    const known = [this.reader, this.writer].find(
      ({ username, password }) =>
        headers.authorization === `Basic ${btoa(`${username}:${password}`)}`,
    );
    const user = known?.username ?? null;
    const answer = this.answer(user, method, name, body);
    this.requests.push({ user, method, name, status: answer[0] });
    return answer;
  }

  private answer(
    user: string | null,
    method: string,
    name: string,
    body: string,
  ): [number, string?] {
    if (user === null) return [401];
    if (method === 'GET') return this.states.has(name) ? [200, this.states.get(name)] : [404];
    if (user !== 'writer') return [403];
    switch (method) {
      case 'LOCK':
        if (this.locks.has(name)) return [423, this.locks.get(name)];
        this.locks.set(name, body);
        return [200];
      case 'UNLOCK':
        this.locks.delete(name);
        return [200];
      case 'POST':
        if (this.failWrites) return [400];
        this.states.set(name, body);
        this.writes.push({ state: body, lock: this.locks.get(name), at: performance.now() });
        return [200];
      default:
        return [405];
    }
  }
}
