import { code, listed, shortened } from './comment/markdown.js';

/** What a comment can ask to have done to a state. */
export type StateOperation =
  | { kind: 'import'; address: string; id: string; args: string[] }
  | { kind: 'state-rm'; addresses: string[] };

/**
 * A write that is no saved plan. It stands in its project's place as a plan does, and is previewed,
 * approved and applied like one. A plan run proposes `create-workspace` by itself.
 */
export type Operation = StateOperation | { kind: 'create-workspace' };

export const OPERATION_TITLES: Record<Operation['kind'], string> = {
  import: 'Import',
  'state-rm': 'State removal',
  'create-workspace': 'Workspace creation',
};

export function stateOperationOf(operation: Operation | null): StateOperation | null {
  return operation?.kind === 'create-workspace' ? null : operation;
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
    case 'create-workspace':
      return `create the workspace ${code(workspace)} in the backend`;
  }
}
