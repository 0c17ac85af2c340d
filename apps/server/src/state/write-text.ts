import type { StateWriteBlocker } from '#core/gate/state-write';

/** Plain text, with the next step. */
export function stateWriteText(blocker: StateWriteBlocker): string {
  switch (blocker.kind) {
    case 'not-admin':
      return 'This needs the admin role.';
    case 'not-a-writer':
      return 'This needs write access to the repository.';
    case 'not-managed':
      return 'The project does not use managed state. Set managed_state for its repository, and have a pull request without its backend block planned first.';
    case 'apply-open':
      return blocker.unresolved
        ? `An apply from #${blocker.pullNumber} is unresolved. Resolve it first.`
        : `An apply from #${blocker.pullNumber} is running. Wait for it to end.`;
    case 'state-locked':
      return `Run ${blocker.runId} holds the state's lock. It is freed when that run ends or is resolved.`;
    case 'frozen':
      return `Applies are frozen by ${blocker.by} (${blocker.reason}). Lift the freeze first.`;
    case 'version-changed':
      return `The current version is ${blocker.current}, not ${blocker.expected}. Look at it, then try again.`;
    case 'already-current':
      return 'That version is the current one.';
    case 'encrypted':
      return 'The engine has encrypted that version, so Planlock cannot raise its serial. Download it, raise the serial with the key, and move it in.';
    case 'other-lineage':
      return `It is another state: its lineage is ${blocker.offered}, and this project's is ${blocker.current}. Check that it comes from this project.`;
    case 'lower-serial':
      return `It is older: its serial is ${blocker.offered}, and the current one is ${blocker.current}. To go back, restore an earlier version.`;
    case 'same-serial':
      return `The current version has serial ${blocker.serial} too. If the file has changes, raise its serial.`;
  }
}
