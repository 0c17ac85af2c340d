import { z } from 'zod';
import type { Finding } from '#core/hazard';

const dependency = z.object({
  config_path: z.string().nullish(),
  enabled: z.boolean().nullish(),
  /** `skip_outputs` */
  skip: z.boolean().nullish(),
  mock_outputs: z.unknown(),
  mock_outputs_merge_with_state: z.boolean().nullish(),
  mock_outputs_merge_strategy_with_state: z.string().nullish(),
});

const hooks = z.record(z.string(), z.object({ commands: z.array(z.string()).nullish() })).nullish();

/** What is needed of `terragrunt render --format json`. */
export const renderedSchema = z.object({
  dependency: z.record(z.string(), dependency).nullish(),
  terraform: z
    .object({
      source: z.string().nullish(),
      before_hook: hooks,
      after_hook: hooks,
      error_hook: hooks,
    })
    .nullish(),
});

export type Rendered = z.infer<typeof renderedSchema>;

/** Their commands are left out, since they may hold secrets. */
export function findApplyHooks(
  { terraform }: Rendered,
  redact: (text: string) => string,
): Finding[] {
  return (['before_hook', 'after_hook', 'error_hook'] as const).flatMap((kind) =>
    Object.entries(terraform?.[kind] ?? {})
      .filter(([, { commands }]) => commands?.includes('apply'))
      .map(([name]) => ({
        rule: 'runs-code',
        address: `${kind}.${redact(name).slice(0, 100)}`,
        attribute: null,
        message:
          "Terragrunt runs this hook with the apply's credentials, and the plan does not show what it does.",
        fix: 'Read its `execute`, and every script that it calls.',
        snippet: null,
      })),
  );
}
