import type { Reference } from './configuration.js';

/** Without a bound, one value that joins many blocks to many others would cost their product. */
const MOST_ENDS = 25;

/** Follows references to their ends, and works out each place on the way only once. */
export class ReferenceFollower {
  private readonly ends = new Map<string, Reference[]>();

  /** `next` says where a target leads, or gives undefined for an end. */
  constructor(private readonly next: (target: string) => Reference[] | undefined) {}

  follow(references: Reference[]): Reference[] {
    // Chains can be longer than the call stack is deep.
    const stack: { target: string; onward?: Reference[] }[] = references.map(({ target }) => ({
      target,
    }));
    for (let step = stack.pop(); step; step = stack.pop()) {
      const { target } = step;
      if (step.onward) {
        this.ends.set(target, this.gather(step.onward).slice(0, MOST_ENDS));
        continue;
      }
      const onward = this.ends.has(target) ? undefined : this.next(target);
      if (!onward) continue;
      this.ends.set(target, []);
      stack.push({ target, onward });
      for (const reference of onward) stack.push({ target: reference.target });
    }
    return this.gather(references);
  }

  private gather(references: Reference[]): Reference[] {
    const ends = references.flatMap((reference) => this.ends.get(reference.target) ?? reference);
    return [...new Map(ends.map((end) => [JSON.stringify(end), end])).values()];
  }
}
