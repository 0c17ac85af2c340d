import type { FrozenSecret } from '#core/plan-review';
import { findVariableOptions } from '#engine/variables';
import { findFrozenSecrets } from '#review/frozen-secrets';
import type { PlanJson } from '#review/plan-json';
import { looksLikeLabel, secretsOfVariable } from '#review/secret-names';
import type { Env } from '../run/environment.js';
import { signatureOf } from '../run/run-identity.js';
import type { Run } from '../run/run.js';
import { readBackendRecord } from './find-state.js';

const MOST_NAMED = 20;

/** `variables` are those of `env` steps, and `options` the arguments of `plan`. */
export async function frozenSecretsOf(
  run: Run,
  plan: PlanJson,
  { variables, options }: { variables: Env; options: string[] },
): Promise<FrozenSecret[]> {
  const env = { ...run.env, ...variables };
  const fetched = Object.entries(run.spec.credentials.env).flatMap(([name, source]) =>
    'value' in source || looksLikeLabel(name) ? [] : (run.env[name] ?? []),
  );
  const named = Object.entries(env)
    .filter(([name]) => !/^TF_VAR_|_(?:FILE|PATH)$/.test(name))
    .flatMap((entry) => secretsOfVariable(...entry));
  const found = findFrozenSecrets({
    plan,
    backendConfig: (await readBackendRecord(run.workspace.data))?.config,
    credentials: [...fetched, ...named, ...run.identity.tokens],
    givenVariables: [
      ...Object.keys(env).flatMap((name) => /^TF_VAR_(.+)/.exec(name)?.[1] ?? []),
      ...findVariableOptions(options).flatMap(({ flag, value }) =>
        flag === 'var' ? value.split('=', 1) : [],
      ),
    ],
  });
  return found
    .slice(0, MOST_NAMED)
    .map(({ via, name }) => ({ via, name: run.redactor.redact(name).slice(0, 100) }));
}

/** What the apply must redact. A token stays out of the bundle, unless the plan already holds it. */
export function secretsForApply(run: Run, planJson: string | null): string[] {
  const leftOut = run.identity.tokens
    .filter((token) => !planJson?.includes(signatureOf(token)))
    .flatMap((token) => [token, signatureOf(token)]);
  return run.redactor.secrets.filter((secret) => !leftOut.includes(secret));
}
