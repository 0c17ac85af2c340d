import { UserError } from './errors.js';

export const LIMIT_FLAG_OF = {
  memory: 'max-run-memory',
  processes: 'max-run-processes',
  fileSize: 'max-run-file-size',
  disk: 'max-run-disk',
  bundle: 'max-run-bundle',
  output: 'max-run-output',
} as const;

export type LimitName = keyof typeof LIMIT_FLAG_OF;

/** In bytes, except `processes`. `Infinity` means no limit. */
export type RunLimits = Record<LimitName, number>;

const EXCESS: Record<LimitName, (amount: string) => string> = {
  memory: (amount) => `used more than ${amount} of memory`,
  processes: (amount) => `had more than ${amount} processes`,
  fileSize: (amount) => `made a file larger than ${amount}`,
  disk: (amount) => `used more than ${amount} of disk`,
  bundle: (amount) => `left more than ${amount} of files for the apply`,
  output: (amount) => `printed more than ${amount}`,
};

/** The largest unit that divides it, so that it reads as it was set. */
function formatSize(bytes: number): string {
  const units = ['bytes', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = units.findLastIndex((_, index) => bytes % 1024 ** index === 0);
  return `${bytes / 1024 ** power} ${units[power]}`;
}

/** Continues a sentence whose subject is the run. */
export function describeExcess(name: LimitName, limits: RunLimits): string {
  const amount = name === 'processes' ? String(limits[name]) : formatSize(limits[name]);
  return `${EXCESS[name](amount)}, the limit that --${LIMIT_FLAG_OF[name]} sets`;
}

export class LimitError extends UserError {
  readonly excess: string;

  constructor(name: LimitName, limits: RunLimits) {
    const excess = describeExcess(name, limits);
    super(`The run ${excess}.`);
    this.excess = excess;
  }
}
