import { StringDecoder } from 'node:string_decoder';
import { parseProgressLine } from './progress-line.js';
import { plainText, type Redactor } from './redactor.js';

/**
 * What of a step's output is safe before the run has ended and all its secrets are known.
 * `keyless-progress` also hides the keys in addresses, which are values of a plan not yet read.
 */
export type Exposure = 'nothing' | 'init' | 'keyless-progress' | 'progress' | 'everything';

export const HELD_BACK = '(Other output of this step may hold secrets. It follows at the end.)';
export const TOO_MUCH = '(This step prints too much to follow. The rest comes at the end.)';

const MAX_STEP_BYTES = 8 * 1024 * 1024;
/** From these lines on, the engines print values, and a value can look like any other line. */
const VALUES_FOLLOW = /^(?:(?:│ )?Error: |Outputs:$|\w+ will perform the following actions:$)/;
const DIAGNOSTIC = /^(?:│ )?(?:Error|Warning): |^There are some problems/;

/** Turns one step's bytes into redacted, whole lines. */
export class LiveFilter {
  private readonly decoder = new StringDecoder('utf8');
  private bytes = 0;
  private unfinishedLine = '';
  /** Whole lines, of which the last may be the start of a secret. */
  private unsettled = '';
  private hasNews = false;
  private isClosed: boolean;
  private hasHeldBack = false;

  constructor(
    private readonly redactor: Redactor,
    private readonly exposure: Exposure,
  ) {
    this.isClosed = exposure === 'nothing';
  }

  write(chunk: Buffer): void {
    if (this.isClosed) return;
    const room = Math.max(MAX_STEP_BYTES - this.bytes, 0);
    this.bytes += chunk.length;
    this.unfinishedLine += this.decoder.write(chunk.subarray(0, room));
    this.hasNews = true;
  }

  /** The lines that have become safe since the last call. */
  take(moment: 'running' | 'ended'): string[] {
    if (this.isClosed || (moment === 'running' && !this.hasNews)) return [];
    this.hasNews = false;
    const overflowed = this.bytes > MAX_STEP_BYTES;
    const text = moment === 'ended' && !overflowed ? this.takeAll() : this.takeSettled();
    const lines = text === '' ? [] : this.redactor.redact(text).replace(/\n$/, '').split('\n');
    const shown = lines.flatMap((line) => this.admit(line));
    this.isClosed ||= overflowed;
    return overflowed ? [...shown, TOO_MUCH] : shown;
  }

  private takeAll(): string {
    return this.unsettled + plainText(this.unfinishedLine + this.decoder.end());
  }

  private takeSettled(): string {
    const whole = this.unfinishedLine.lastIndexOf('\n') + 1;
    const lines = this.unsettled + plainText(this.unfinishedLine.slice(0, whole));
    const settled = this.redactor.settledLength(lines);
    this.unfinishedLine = this.unfinishedLine.slice(whole);
    this.unsettled = lines.slice(settled);
    return lines.slice(0, settled);
  }

  private admit(line: string): string[] {
    const { exposure } = this;
    if (exposure === 'everything') return [parseProgressLine(line)?.text ?? line];
    this.isClosed ||= (exposure === 'init' ? DIAGNOSTIC : VALUES_FOLLOW).test(line);
    const safe = this.isClosed ? undefined : safePart(line, exposure);
    if (safe !== undefined) return [safe];
    if (this.hasHeldBack || line.trim() === '') return [];
    this.hasHeldBack = true;
    return [HELD_BACK];
  }
}

function safePart(line: string, exposure: Exposure): string | undefined {
  // OpenTofu lets a variable into a module's source.
  if (exposure === 'init') return line.replace(/^Downloading .* for /, 'Downloading ');
  const text = parseProgressLine(line)?.text;
  return exposure === 'progress' ? text : text?.replace(/\["(?:[^"\\]|\\.)*"\]/g, '["…"]');
}
