import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { readText } from '#core/log-text';
import { LeaseLostError, RunGateway } from '#core/run-gateway';

/** The server's side, in memory. A test reads and changes the records in `runs`. */
export class TestGateway extends RunGateway {
  readonly runs = new Map();
  /** How many calls of `finish` fail before one is taken. */
  outages = 0;
  /** How many calls of `appendLog` are taken, and then fail. */
  lostAnswers = 0;
  onEnd = () => {};

  add(spec, pack, bundle = null) {
    const run = { spec, pack, bundle, live: [], claimed: false, stop: false, leaseLost: false };
    const ended = new Promise<any>((resolve) => Object.assign(run, { end: resolve }));
    this.runs.set(spec.lease.runId, run);
    return Object.assign(run, { ended });
  }

  async claim(runId, phase) {
    const run = this.runs.get(runId);
    if (run.claimed || run.spec.phase !== phase) return null;
    run.claimed = true;
    return run.spec;
  }

  async heartbeat(lease) {
    return this.held(lease).stop ? 'stop' : 'continue';
  }

  async begin(lease) {
    this.held(lease);
  }

  async renewIdentity(lease) {
    return this.held(lease).renewIdentity();
  }

  async readSource(lease) {
    return Readable.from([this.held(lease).pack]);
  }

  async readBundle(lease) {
    return Readable.from([this.held(lease).bundle]);
  }

  async writeBundle(lease, sealed) {
    this.held(lease).bundle = await buffer(sealed);
  }

  async writeRescuedState(lease, sealed) {
    this.held(lease).rescuedState = await buffer(sealed);
  }

  async appendLog(lease, from, lines) {
    const { live } = this.held(lease);
    live.push(...lines.slice(live.length - from));
    if (this.lostAnswers-- > 0) throw new Error('The answer was lost');
  }

  async finish(lease, report) {
    if (this.outages-- > 0) throw new Error('The server is down');
    const [log, shownLog] = [await readText(report.log), await readText(report.shownLog)];
    this.end(lease, { ...report, log, shownLog });
  }

  async release(lease) {
    this.end(lease, { released: true });
  }

  private end(lease, ending) {
    const run = this.held(lease);
    this.onEnd();
    run.end(Object.assign(run, ending));
  }

  private held(lease) {
    const run = this.runs.get(lease.runId);
    if (run.leaseLost) throw new LeaseLostError();
    return run;
  }
}
