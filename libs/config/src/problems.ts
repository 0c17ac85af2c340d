import { UserError } from '#core/errors';

const MAX_SHOWN = 25;
/** Reading stops here, since describing a problem costs far more than causing one. */
const MAX_COLLECTED = 1000;

function limited(lines: Set<string>): string[] {
  const shown = [...lines].slice(0, MAX_SHOWN);
  return lines.size > MAX_SHOWN ? [...shown, 'There are more like these.'] : shown;
}

/** Collects what is wrong with some configuration, so that one attempt shows all of it. */
export class Problems {
  private readonly errors = new Set<string>();
  private readonly notes = new Set<string>();

  /** With `columns`, a place in a file is `file:line:column`. */
  constructor(readonly options: { columns: boolean } = { columns: false }) {}

  add(where: string, message: string): void {
    this.errors.add(`${where}: ${message}`);
    if (this.errors.size >= MAX_COLLECTED) this.throwIfAny();
  }

  warn(where: string, message: string): void {
    this.notes.add(`${where}: ${message}`);
  }

  get warnings(): string[] {
    return limited(this.notes);
  }

  throwIfAny(): void {
    if (this.errors.size > 0) throw new UserError(limited(this.errors).join('\n'));
  }
}
