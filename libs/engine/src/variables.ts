import type { EngineVersion } from '#core/workflow';
import type { PlanJson } from '#review/plan-json';

export interface VariableOption {
  flag: 'var' | 'var-file';
  value: string;
}

/** How a plan's variables were given. In `env`, null stands for a variable that was not set. */
export interface VariableInputs {
  options: VariableOption[];
  env: Record<string, string | null>;
}

export function findVariableOptions(args: string[]): VariableOption[] {
  return args.flatMap((arg, index): VariableOption[] => {
    const [, flag, value = args[index + 1]] = /^--?(var|var-file)(?:=(.*))?$/s.exec(arg) ?? [];
    return (flag === 'var' || flag === 'var-file') && value !== undefined ? [{ flag, value }] : [];
  });
}

/**
 * From 1.11, OpenTofu reads variables again at apply and fails if one differs from the plan's,
 * even where `-var-file` merely overrode `terraform.tfvars`. So it gets the plan's inputs again,
 * but for ephemeral variables, which may differ by phase. Terraform keeps the planned values.
 */
export function inputsToRepeat(
  engine: EngineVersion,
  plan: PlanJson,
  args: string[],
  env: Record<string, string>,
): VariableInputs {
  const [major = 0, minor = 0] = engine.version.split('.').map(Number);
  if (engine.name !== 'opentofu' || (major === 1 && minor < 11)) return { options: [], env: {} };
  const frozen = Object.entries(plan.configuration.root_module?.variables ?? {})
    .filter(([, declared]) => !declared.ephemeral)
    .map(([name]) => `TF_VAR_${name}`);
  return {
    options: findVariableOptions(args),
    env: Object.fromEntries(frozen.map((name) => [name, env[name] ?? null])),
  };
}

export function withRepeatedInputs(
  env: Record<string, string>,
  inputs: VariableInputs,
): Record<string, string> {
  const entries = Object.entries({ ...env, ...inputs.env });
  return Object.fromEntries(
    entries.filter((entry): entry is [string, string] => entry[1] !== null),
  );
}
