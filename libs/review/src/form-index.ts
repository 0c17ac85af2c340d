import { DISTINCTIVE_LENGTH, MIN_SECRET_LENGTH } from './secret-forms.js';

/** The engines wrap, indent and box their messages, so any such gap stands for any other. */
const GAP = /[\s│]+/y;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

export interface Match {
  start: number;
  /** Infinite if an unfinished text ends inside what may be a secret. */
  end: number;
}

/** Finds the printed forms of secrets. The cost of a text hardly grows with their number. */
export class FormIndex {
  private readonly forms = new Set<string>();
  private readonly firstCharacters = new Set<number>();
  private sorted: string[] = [];

  add(printed: string): void {
    const form = printed.replace(/[\s│]+/g, ' ').trim();
    if (form.length < MIN_SECRET_LENGTH) return;
    this.forms.add(form);
    this.firstCharacters.add(form.charCodeAt(0));
  }

  /** The longest match at each place, in order. They may overlap. */
  findIn(text: string, extent: 'whole' | 'unfinished'): Match[] {
    if (this.sorted.length < this.forms.size) this.sorted = [...this.forms].toSorted();
    const matches: Match[] = [];
    for (let start = 0; start < text.length; start++) {
      if (!this.firstCharacters.has(text.charCodeAt(start))) continue;
      const end = this.endOfMatch(text, start, extent);
      if (end > start) matches.push({ start, end });
    }
    return matches;
  }

  /** Narrows the sorted forms, character by character, to those that still fit the text. */
  private endOfMatch(text: string, start: number, extent: 'whole' | 'unfinished'): number {
    let longest = 0;
    let [low, high] = [0, this.sorted.length];
    for (let depth = 0, at = start; low < high; depth++) {
      if (this.sorted[low]?.length === depth) {
        const inWord = WORD_CHARACTER.test(text.charAt(start - 1) + text.charAt(at));
        if (depth >= DISTINCTIVE_LENGTH || !inWord) longest = at;
        low++;
      }
      if (at === text.length) return extent === 'unfinished' && low < high ? Infinity : longest;
      GAP.lastIndex = at;
      const isGap = GAP.test(text);
      const code = isGap ? 0x20 : text.charCodeAt(at);
      at = isGap ? GAP.lastIndex : at + 1;
      low = this.firstWithAtLeast(code, depth, low, high);
      high = this.firstWithAtLeast(code + 1, depth, low, high);
    }
    return longest;
  }

  private firstWithAtLeast(code: number, depth: number, from: number, to: number): number {
    let [low, high] = [from, to];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.sorted[middle]?.charCodeAt(depth) ?? 0) < code) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
