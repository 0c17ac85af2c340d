import { eventually } from '../support/e2e/eventually.js';
import { type LoopbackServer, sendJson, serve } from '../support/forge/loopback.js';
import type { Phase } from '#core/workflow';

/** A wait for a run spans other runs, lock queues and the faults before. */
export const LONG_PATIENCE_MS = 300_000;

export interface Call {
  ticket: string;
  at: number;
}

export interface HeldRun {
  project: string;
  release(): void;
}

export function ticketsIn(text: string): string[] {
  return text.match(/ticket-[a-z]+-\d+/g) ?? [];
}

export function projectOf(ticket: string): string {
  return ticket.split('-')[1];
}

/**
 * Stands for the infrastructure. Each plan draws a ticket of its own here, which shows in its
 * comment, and a provisioner hands that ticket in when the plan is applied.
 */
export class Witness {
  readonly calls: Call[] = [];
  ticketsDrawn = 0;
  private readonly traps = new Map<string, (run: HeldRun) => void>();
  private server!: LoopbackServer;

  static async start(): Promise<Witness> {
    const witness = new Witness();
    witness.server = await serve(async ({ url = '' }, _body, response) => {
      const [, phase, name] = url.split('/');
      const ticket = phase === 'plan' ? `ticket-${name}-${++witness.ticketsDrawn}` : name;
      if (phase === 'apply') witness.calls.push({ ticket, at: performance.now() });
      await witness.spring(phase, projectOf(ticket));
      const outputs = { ticket: { value: ticket, type: 'string' } };
      sendJson(response, 200, { version: 4, serial: 1, lineage: 'witness', outputs });
    });
    return witness;
  }

  /** The whole of a project that needs no provider. */
  project(name: string): string {
    const { port } = new URL(this.server.url);
    const request = String.raw`printf 'GET /apply/%s HTTP/1.0\\r\\n\\r\\n' $TICKET >&3`;
    return `
data "terraform_remote_state" "witness" {
  backend = "http"
  config  = { address = "${this.server.url}/plan/${name}" }
}

resource "terraform_data" "change" {
  triggers_replace = data.terraform_remote_state.witness.outputs.ticket
  provisioner "local-exec" {
    interpreter = ["bash", "-c"]
    environment = { TICKET = self.triggers_replace }
    command     = "exec 3<>/dev/tcp/127.0.0.1/${port} && ${request} && read -r answer <&3"
  }
}
`;
  }

  /** Keeps the next engine of this phase waiting, in the middle of its work. */
  holdNext(phase: Phase): Promise<HeldRun> {
    let held: HeldRun | undefined;
    this.traps.set(phase, (run) => (held = run));
    return eventually(
      () => held,
      () => `No ${phase} has begun.`,
      LONG_PATIENCE_MS,
    );
  }

  close(): Promise<void> {
    return this.server.close();
  }

  private async spring(phase: string, project: string): Promise<void> {
    const trap = this.traps.get(phase);
    this.traps.delete(phase);
    if (trap) await new Promise<void>((release) => trap({ project, release }));
  }
}
