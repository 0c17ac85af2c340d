import type { EngineVersion } from '#core/workflow';

const UNATTENDED = ['-input=false', '-no-color'];

export const STATE_PULL_ARGS = ['state', 'pull'];

export function initArgs(extra: string[]): string[] {
  return ['init', ...UNATTENDED, ...extra];
}

/** Without a state lock a plan needs no write access. The saved plan's serial keeps that safe. */
export function planArgs(planFile: string, extra: string[]): string[] {
  return ['plan', ...UNATTENDED, '-lock=false', '-detailed-exitcode', `-out=${planFile}`, ...extra];
}

export function applyArgs(planFile: string, extra: string[]): string[] {
  return ['apply', ...UNATTENDED, '-lock-timeout=5m', ...extra, planFile];
}

export function showArgs(planFile: string): string[] {
  return ['show', '-json', '-no-color', planFile];
}

export function checkArgs(check: 'fmt' | 'validate', extra: string[]): string[] {
  return [check, '-no-color', ...(check === 'fmt' ? ['-check', '-diff'] : []), ...extra];
}

export function programOf(engine: EngineVersion): 'terraform' | 'tofu' {
  return engine.name === 'opentofu' ? 'tofu' : 'terraform';
}

/** Scripts written for Atlantis say `terraform`, and must reach the project's engine all the same. */
export function namesOnPath(engine: EngineVersion): string[] {
  const programs = [...new Set(['terraform', programOf(engine)])];
  return programs.flatMap((program) => [program, `${program}${engine.version}`]);
}

/** `$NAME` and `${NAME}`, as Atlantis expands them in `extra_args`. No shell is involved. */
export function expandVariables(arg: string, env: Record<string, string>): string {
  return arg.replace(/\$(?:\{(\w+)\}|(\w+))/g, (_match, braced?: string, bare?: string) => {
    const name = braced ?? bare ?? '';
    return Object.hasOwn(env, name) ? (env[name] ?? '') : '';
  });
}
