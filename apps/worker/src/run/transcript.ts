import { joinTexts, type LogText } from '#core/log-text';
import type { RunLog } from '#core/run-gateway';
import type { Redactor } from '#review/redactor';
import { SpooledOutput } from './spooled-output.js';
import { HIDDEN_OUTPUT } from './step-exposure.js';

interface Entry {
  title: string;
  output: LogText;
  hidden: boolean;
}

/** What a run's steps printed, not yet redacted. It outlasts the workspace, until the report is in. */
export class Transcript {
  private readonly entries: Entry[] = [];
  private readonly spools: SpooledOutput[] = [];

  /** A place on the disk of `dir` for one step's output. */
  async spoolIn(dir: string): Promise<SpooledOutput> {
    const spool = await SpooledOutput.open(dir);
    this.spools.push(spool);
    return spool;
  }

  add(title: string, output: LogText, hidden: boolean): void {
    this.entries.push({ title, output: asLines(output), hidden });
  }

  redactedBy(redactor: Redactor): RunLog {
    const textOf = (entries: Entry[]): LogText => {
      const raw = joinTexts(entries.flatMap(({ title, output }) => [`--- ${title}\n`, output]));
      if (typeof raw === 'string') return redactor.redact(raw);
      return { [Symbol.asyncIterator]: () => redactor.redactPieces(raw) };
    };
    const log = textOf(this.entries);
    if (!this.entries.some(({ hidden }) => hidden)) return { log, shownLog: log };
    const shown = this.entries.map((one) =>
      one.hidden ? { ...one, output: asLines(HIDDEN_OUTPUT) } : one,
    );
    return { log, shownLog: textOf(shown) };
  }

  async close(): Promise<void> {
    await Promise.all(this.spools.map((spool) => spool.close()));
  }
}

function asLines(output: LogText): LogText {
  if (typeof output === 'string') return `${output.trimEnd()}\n`;
  return {
    async *[Symbol.asyncIterator]() {
      let last = '';
      for await (const piece of output) if (piece !== '') yield (last = piece);
      if (!last.endsWith('\n')) yield '\n';
    },
  };
}
