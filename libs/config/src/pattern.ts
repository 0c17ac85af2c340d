import { RE2JS } from 're2js';
import { inlineCode } from '#core/comment/inline-code';
import { messageOf, UserError } from '#core/errors';
import type { Pattern } from './settings.js';

const MAX_LENGTH = 1024;
const MAX_PATTERNS = 1000;
const MAX_INSTRUCTIONS = 50_000;

/** Compiles one file's `/regex/` values, and bounds the work that they can cause together. */
export class PatternCompiler {
  private readonly compiled = new Map<string, Pattern>();
  private attempts = 0;
  private instructions = 0;

  /** Throws a `UserError` whose message continues a sentence about the value. */
  readonly compile = (text: string): Pattern => {
    const known = this.compiled.get(text);
    if (known) return known;
    if (text.length > MAX_LENGTH) throw new UserError(`is longer than ${MAX_LENGTH} characters`);
    const [, source] = /^\/(.*)\/$/s.exec(text) ?? [];
    if (source === undefined) {
      throw new UserError('must be a regular expression between slashes, such as `/^main$/`');
    }
    this.checkSize();
    this.attempts++;
    const program = compileProgram(source);
    this.instructions += program.programSize();
    this.checkSize();
    const pattern = { source, test: (subject: string) => program.test(subject) };
    this.compiled.set(text, pattern);
    return pattern;
  };

  private checkSize(): void {
    if (this.attempts > MAX_PATTERNS || this.instructions > MAX_INSTRUCTIONS) {
      throw new UserError(
        "makes the file's regular expressions too large. Use fewer or simpler ones",
      );
    }
  }
}

export function compileProgram(source: string): RE2JS {
  try {
    return RE2JS.compile(source);
  } catch (error) {
    throw new UserError(`is not a valid RE2 regular expression: ${inlineCode(messageOf(error))}`);
  }
}
