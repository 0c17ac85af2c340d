import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { eventually } from './eventually.js';

const EMPTY_STATE = JSON.stringify({
  version: 4,
  terraform_version: '1.0.0',
  serial: 1,
  lineage: 'latch',
  outputs: {},
  resources: [],
});

/**
 * A point in a real run where it waits for the test, and is counted. A new latch holds every run
 * that gets there. It keeps no process alive, so a test need not close it.
 */
export class Latch {
  /** How often a run has got here, held or not. */
  arrivals = 0;
  private holding = true;
  private readonly held = new Set<ServerResponse>();

  private readonly server = createServer((_request, response) => {
    this.arrivals++;
    if (!this.holding) return pass(response);
    this.held.add(response);
    response.on('close', () => this.held.delete(response));
  });

  static async start(): Promise<Latch> {
    const latch = new Latch();
    await once(latch.server.listen(0, '127.0.0.1').unref(), 'listening');
    return latch;
  }

  /** A latch that holds nothing until `hold`, and only counts. */
  static async counter(): Promise<Latch> {
    const latch = await Latch.start();
    latch.release();
    return latch;
  }

  /** The runs that are held now. One that is killed stops counting. */
  get waiting(): number {
    return this.held.size;
  }

  /** For a `run` step or a `local-exec`. It has no double quote or `$`. In YAML, quote it. */
  get command(): string {
    const connect = `exec 3<>/dev/tcp/127.0.0.1/${this.port}`;
    const request = String.raw`printf GET\\x20/\\x20HTTP/1.0\\r\\n\\r\\n >&3`;
    return `bash -c '${connect} && ${request} && read -r answer <&3'`;
  }

  /** A resource that gets here while it is created. A new `trigger` has it replaced. */
  inApply(name = 'latch', trigger = ''): string {
    return [
      `resource "terraform_data" "${name}" {`,
      `  triggers_replace = ${JSON.stringify(trigger)}`,
      '  provisioner "local-exec" {',
      `    command = ${JSON.stringify(this.command)}`,
      '  }',
      '}\n',
    ].join('\n');
  }

  /**
   * A data source that gets here once in each plan, with any workflow, and never in an apply.
   * The engines do not interrupt its read, so a stopped plan ends at `release` or when it is killed.
   */
  inPlan(name = 'latch'): string {
    return [
      `data "terraform_remote_state" "${name}" {`,
      '  backend = "http"',
      `  config  = { address = "http://127.0.0.1:${this.port}/" }`,
      '}\n',
    ].join('\n');
  }

  /** Waits until runs have got here `count` times in all. */
  async reached(count = 1): Promise<void> {
    await eventually(
      () => this.arrivals >= count,
      () => `The latch was reached ${this.arrivals} times, not ${count}.`,
    );
  }

  /** Waits until the runs that were held have been ended by something else. */
  async abandoned(): Promise<void> {
    await eventually(
      () => this.waiting === 0,
      () => `${this.waiting} runs still wait at the latch.`,
    );
  }

  /** Lets the held runs go on, and later ones pass. */
  release(): void {
    this.holding = false;
    for (const response of this.held) pass(response);
    this.held.clear();
  }

  /** Holds later runs again. */
  hold(): void {
    this.holding = true;
  }

  async close(): Promise<void> {
    this.server.closeAllConnections();
    await once(this.server.close(), 'close');
  }

  private get port(): number {
    return (this.server.address() as AddressInfo).port;
  }
}

function pass(response: ServerResponse): void {
  response.writeHead(200, { connection: 'close' }).end(EMPTY_STATE);
}
