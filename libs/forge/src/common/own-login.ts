import { whenRefused } from './failures.js';

/** Asks whose the token is until the forge has answered once. `given` stands in if it will not say. */
export function rememberLogin(given: string, ask: () => Promise<string>): () => Promise<string> {
  let known: string | undefined;
  return async () => (known ??= await ask().catch(whenRefused([403, 404], given)));
}
