import { stripVTControlCharacters } from 'node:util';
import type { PlanJson } from './plan-json.js';
import { maskOutputAttributes } from './plan-text.js';
import { DISTINCTIVE_LENGTH, formsOf, MIN_SECRET_LENGTH } from './secret-forms.js';
import { resourcesThatEchoSecrets, sensitiveValuesOfPlan } from './sensitive-values.js';

const MASK = '(redacted)';
/** The engines wrap, indent and box their messages, so any such gap stands for any other. */
const GAP = /[\s│]+/y;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

/**
 * Removes known secrets from text. Give it whole outputs, after the run: a secret may be written
 * in pieces, and be known only later.
 */
export class Redactor {
  private readonly known = new Set<string>();
  /** By their first characters, so that the cost of a text hardly grows with their number. */
  private readonly forms = new Map<string, Set<string>>();
  private readonly echoingResources = new Set<string>();

  get secrets(): string[] {
    return [...this.known];
  }

  learn(secrets: Iterable<string>): void {
    for (const secret of secrets) {
      if (this.known.has(secret)) continue;
      this.known.add(secret);
      for (const form of formsOf(secret)) this.index(form.replace(/[\s│]+/g, ' ').trim());
    }
  }

  learnFromPlan(plan: PlanJson): void {
    this.learn(sensitiveValuesOfPlan(plan));
    for (const address of resourcesThatEchoSecrets(plan)) this.echoingResources.add(address);
  }

  /** Also removes colours, which could stand in the middle of a secret. */
  redact(raw: string): string {
    const plain = stripVTControlCharacters(raw).replaceAll('\r\n', '\n').replaceAll('\0', '');
    const text = maskOutputAttributes(plain, this.echoingResources);
    if (this.forms.size === 0) return text;
    let result = '';
    let doneUpTo = 0;
    for (let start = 0; start < text.length; start++) {
      const end = this.endOfSecretAt(text, start);
      if (end <= Math.max(start, doneUpTo)) continue;
      if (start >= doneUpTo) result += text.slice(doneUpTo, start) + MASK;
      doneUpTo = end;
    }
    return result + text.slice(doneUpTo);
  }

  private index(form: string): void {
    if (form.length < MIN_SECRET_LENGTH) return;
    const key = keyAt(form, 0);
    this.forms.set(key, (this.forms.get(key) ?? new Set<string>()).add(form));
  }

  private endOfSecretAt(text: string, start: number): number {
    let longest = 0;
    for (const form of this.forms.get(keyAt(text, start)) ?? []) {
      const end = endOfMatch(text, start, form);
      const inWord = () => WORD_CHARACTER.test(text.charAt(start - 1) + text.charAt(end));
      if (end > longest && (form.length >= DISTINCTIVE_LENGTH || !inWord())) longest = end;
    }
    return longest;
  }
}

/** The first few characters from `start`, or those before a gap. */
function keyAt(text: string, start: number): string {
  const key = text.slice(start, start + MIN_SECRET_LENGTH);
  const gap = key.search(/[\s│]/);
  return gap === -1 ? key : key.slice(0, gap);
}

/** Zero if `form` is not there. */
function endOfMatch(text: string, start: number, form: string): number {
  let at = start;
  for (let index = 0; index < form.length; index++) {
    if (form[index] === ' ') {
      GAP.lastIndex = at;
      if (!GAP.test(text)) return 0;
      at = GAP.lastIndex;
    } else if (text[at++] !== form[index]) {
      return 0;
    }
  }
  return at;
}
