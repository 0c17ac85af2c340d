import { posix } from 'node:path';
import type { Expression } from './expression.js';
import { callFunction, type Surroundings } from './functions.js';
import type { UnitFile } from './unit-file.js';
import { joinText, memberOf, UNKNOWN, type Members, type Value } from './values.js';

const MAX_STEPS = 20_000;
const MAX_DEPTH = 200;
const MAX_LIST = 1000;

/** What the files of one unit share. */
export interface Evaluation extends Pick<Surroundings, 'unitDir' | 'exists'> {
  /** Null if there is no such file. One scope stands for each path and `dir`. */
  open(path: string, dir: string): Scope | null;
  spent: { steps: number; depth: number };
}

/** Evaluates the expressions of one file, as seen from the directory `dir`. Nothing is executed. */
export class Scope {
  private readonly locals = new Map<string, Value>();
  private readonly surroundings: Surroundings;

  constructor(
    readonly path: string,
    readonly dir: string,
    readonly file: UnitFile,
    private readonly evaluation: Evaluation,
  ) {
    this.surroundings = {
      unitDir: evaluation.unitDir,
      dir,
      exists: (wanted) => evaluation.exists(wanted),
      config: (wanted) => evaluation.open(wanted, posix.dirname(wanted))?.exposed,
      includeDir: (name) => {
        if (file.includes.length === 0) return posix.dirname(path);
        const included = this.included(name ?? file.includes[0]?.name ?? '');
        return included ? posix.dirname(included.path) : undefined;
      },
    };
  }

  evaluate(expression: Expression): Value {
    const { spent } = this.evaluation;
    if (++spent.steps > MAX_STEPS || spent.depth > MAX_DEPTH) return UNKNOWN;
    spent.depth++;
    const value = this.compute(expression);
    spent.depth--;
    return Array.isArray(value) && value.length > MAX_LIST ? UNKNOWN : value;
  }

  /** Every value that it may have: the items of a list, and both sides of an open choice. */
  alternatives(expression: Expression): Value[] {
    if (expression.is === 'list')
      return expression.items.flatMap((item) => this.alternatives(item));
    if (expression.is !== 'choice') return [this.evaluate(expression)].flat();
    const test = this.evaluate(expression.test);
    const { yes, no } = expression;
    const sides = typeof test === 'boolean' ? [test ? yes : no] : [yes, no];
    return sides.flatMap((side) => this.alternatives(side));
  }

  private readonly local: Members = (name) => {
    const expression = this.file.locals.get(name);
    if (expression && !this.locals.has(name)) {
      // What a local that refers to itself finds.
      this.locals.set(name, UNKNOWN);
      this.locals.set(name, this.evaluate(expression));
    }
    return this.locals.get(name);
  };

  readonly exposed: Members = (key) => (key === 'locals' ? this.local : UNKNOWN);

  private included(name: string): Scope | null {
    const block = this.file.includes.find((one) => one.name === name);
    const path = block && this.evaluate(block.path);
    if (typeof path !== 'string') return null;
    return this.evaluation.open(posix.resolve(this.dir, path), this.dir);
  }

  private compute(expression: Expression): Value {
    const each = (items: Expression[]) => items.map((item) => this.evaluate(item));
    switch (expression.is) {
      case 'literal':
        return expression.value;
      case 'template':
        return joinText(each(expression.items));
      case 'list':
        return each(expression.items);
      case 'map': {
        const keys = each(expression.entries.map(([key]) => key));
        const otherwise = keys.every((key) => typeof key === 'string') ? undefined : UNKNOWN;
        return (key) => {
          const entry = expression.entries[keys.lastIndexOf(key)];
          return entry ? this.evaluate(entry[1]) : otherwise;
        };
      }
      case 'member':
        return memberOf(this.evaluate(expression.of), this.evaluate(expression.key));
      case 'name':
        if (expression.name === 'local') return this.local;
        if (expression.name !== 'include') return UNKNOWN;
        return this.included('')?.exposed ?? ((name) => this.included(name)?.exposed);
      case 'call':
        return callFunction(expression.name, each(expression.args), this.surroundings);
      case 'choice': {
        const test = this.evaluate(expression.test);
        if (typeof test !== 'boolean') return UNKNOWN;
        return this.evaluate(test ? expression.yes : expression.no);
      }
      case 'other':
        return UNKNOWN;
    }
  }
}
