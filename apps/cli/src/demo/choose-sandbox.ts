import type { ExecutionSettings } from '#config/settings';
import { openSandbox, SandboxUnavailableError } from '#sandbox/open-sandbox';

/** Runs the server's own self-test, as an installed bubblewrap may still be denied its namespaces. */
export async function chooseSandbox(
  searchPath: string,
  scratchDir: string,
): Promise<ExecutionSettings['sandbox']> {
  const view = { mounts: [], providerMirror: null, hiddenPaths: [] };
  try {
    await openSandbox({ kind: 'bubblewrap', ...view, searchPath, scratchDir });
    return 'bubblewrap';
  } catch (error) {
    if (!(error instanceof SandboxUnavailableError)) throw error;
    console.log(
      `${error.finding}.\nSo the demo uses --sandbox=none: whatever is pushed to its repository runs with your rights.`,
    );
    return 'none';
  }
}
