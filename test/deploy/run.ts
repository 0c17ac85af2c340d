import { execFile, type ExecFileOptions } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const inRepo = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Gives a program's standard output, or rejects with all that it printed. */
export function run(file: string, args: string[], options: ExecFileOptions, input = '') {
  return new Promise<string>((resolve, reject) => {
    const child = execFile(file, args, { ...options, encoding: 'utf8' }, (error, out, err) =>
      error ? reject(new Error(`${file} failed (${error.code}):\n${err}${out}`)) : resolve(out),
    );
    child.stdin!.on('error', () => {}).end(input);
  });
}
