import { code, listed, shortened } from './comment/markdown.js';
import type { RecoveryOperation, StateSource } from './recovery.js';

/** Changes single resources in a state. */
export type StateEdit =
  | { kind: 'import'; address: string; id: string; args: string[] }
  | { kind: 'state-rm'; addresses: string[] };

/** What a comment can ask to have done to a state. */
export type StateOperation = StateEdit | RecoveryOperation;

/**
 * A write that is no saved plan. It stands in its project's place as a plan does, and is previewed,
 * approved and applied like one. A plan run proposes `create-workspace` by itself.
 */
export type Operation = StateOperation | { kind: 'create-workspace' };

export const OPERATION_TITLES: Record<Operation['kind'], string> = {
  import: 'Import',
  'state-rm': 'State removal',
  'state-push': 'State push',
  'state-unlock': 'Lock release',
  'show-lock': 'Lock check',
  'create-workspace': 'Workspace creation',
};

export function stateOperationOf(operation: Operation | null): StateOperation | null {
  return operation?.kind === 'create-workspace' ? null : operation;
}

export function isMoveOut(operation?: Operation | null): boolean {
  return operation?.kind === 'state-push' && operation.source.kind === 'managed';
}

export function isRecovery(operation?: Operation | null): operation is RecoveryOperation {
  return operation?.kind === 'state-push' || isAboutLock(operation);
}

/** It leaves what the state holds as it is. */
export function isAboutLock(operation?: Operation | null): boolean {
  return operation?.kind === 'state-unlock' || operation?.kind === 'show-lock';
}

function sourcePhrase(source: StateSource): string {
  if (source.kind === 'managed') return `version ${source.version} of the managed state`;
  return `the state that run ${code(source.runId)} could not save`;
}

/** Markdown that follows "will" or "to". */
export function operationPhrase(operation: Operation, workspace: string): string {
  switch (operation.kind) {
    case 'import': {
      const { id, address, args } = operation;
      const given = args.length > 0 ? `, with ${code(shortened(args.join(' '), 1000))}` : '';
      return `import ${code(id)} into the state as ${code(address)}${given}`;
    }
    case 'state-rm':
      return `remove ${listed(operation.addresses.map(code))} from the state`;
    case 'state-push':
      return `push to the backend ${sourcePhrase(operation.source)}`;
    case 'state-unlock':
      return `release the state lock ${code(operation.lockId)}`;
    case 'show-lock':
      return 'find out who holds the state lock';
    case 'create-workspace':
      return `create the workspace ${code(workspace)} in the backend`;
  }
}
