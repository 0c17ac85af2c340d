import { stripVTControlCharacters } from 'node:util';
import { FormIndex } from './form-index.js';
import type { PlanJson } from './plan-json.js';
import { outputAttributeMask } from './plan-text.js';
import { formsOf } from './secret-forms.js';
import { resourcesThatEchoSecrets, sensitiveValuesOfPlan } from './sensitive-values.js';

const MASK = '(redacted)';

/** Without colours, which could stand in the middle of a secret. */
export function plainText(raw: string): string {
  return stripVTControlCharacters(raw).replaceAll('\r\n', '\n').replaceAll('\0', '');
}

/**
 * Removes known secrets from text. Give it whole outputs, or what `settledLength` allows: a secret
 * may be written in pieces.
 */
export class Redactor {
  private readonly known = new Set<string>();
  private readonly forms = new FormIndex();
  private readonly echoingResources = new Set<string>();

  get secrets(): string[] {
    return [...this.known];
  }

  learn(secrets: Iterable<string>): void {
    for (const secret of secrets) {
      if (this.known.has(secret)) continue;
      this.known.add(secret);
      for (const form of formsOf(secret)) this.forms.add(form);
    }
  }

  learnFromPlan(plan: PlanJson): void {
    this.learn(sensitiveValuesOfPlan(plan));
    for (const address of resourcesThatEchoSecrets(plan)) this.echoingResources.add(address);
  }

  redact(raw: string): string {
    return this.maskForms(outputAttributeMask(this.echoingResources)(plainText(raw)));
  }

  /** The same as `redact` of the whole, wherever that is cut. Only what is undecided is held. */
  async *redactPieces(raw: AsyncIterable<string>): AsyncGenerator<string> {
    const maskOutputs = outputAttributeMask(this.echoingResources);
    let unfinishedLine = '';
    let unsettled = '';
    let lookAgainAt = 0;
    for await (const piece of raw) {
      const lineEnd = piece.lastIndexOf('\n') + 1;
      if (lineEnd > 0)
        unsettled += maskOutputs(plainText(unfinishedLine + piece.slice(0, lineEnd)));
      unfinishedLine = lineEnd > 0 ? piece.slice(lineEnd) : unfinishedLine + piece;
      if (unsettled.length <= lookAgainAt) continue;
      const settled = this.settledLength(unsettled);
      yield this.maskForms(unsettled.slice(0, settled));
      unsettled = unsettled.slice(settled);
      // A text that never settles must not be searched again for every piece.
      lookAgainAt = unsettled.length * 2;
    }
    yield this.maskForms(unsettled + maskOutputs(plainText(unfinishedLine)));
  }

  /** How much of these whole, plain lines can be redacted by itself, whatever comes after them. */
  settledLength(lines: string): number {
    let length = lines.length;
    for (const { start, end } of this.forms.findIn(lines, 'unfinished').toReversed()) {
      if (start < length && end > length) length = lines.lastIndexOf('\n', start) + 1;
    }
    return length;
  }

  private maskForms(text: string): string {
    let result = '';
    let doneUpTo = 0;
    for (const { start, end } of this.forms.findIn(text, 'whole')) {
      if (end <= doneUpTo) continue;
      if (start >= doneUpTo) result += text.slice(doneUpTo, start) + MASK;
      doneUpTo = end;
    }
    return result + text.slice(doneUpTo);
  }
}
