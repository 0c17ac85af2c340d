import type { StateEdit } from '#core/operation';

type Import = Extract<StateEdit, { kind: 'import' }>;

const LOCKED = ['-no-color', '-lock-timeout=5m'];

export function importBlock({ address, id }: Import): string {
  const literal = JSON.stringify(id).replace(/([$%])\{/g, '$1$1{');
  return `import {\n  to = ${address}\n  id = ${literal}\n}\n`;
}

/** Plans the import block, which reads the object as `import` would and writes nothing. */
export function importPreviewArgs(planFile: string, options: string[], address: string): string[] {
  const looking = ['-input=false', '-no-color', '-lock=false', '-refresh=false'];
  return ['plan', ...looking, `-target=${address}`, `-out=${planFile}`, ...options];
}

/** Of an option that is given twice the last counts, so `extra` cannot make this write. */
export function stateRmPreviewArgs(extra: string[], addresses: string[]): string[] {
  return ['state', 'rm', '-no-color', ...extra, '-lock=false', '-dry-run', ...addresses];
}

export function operationArgs(operation: StateEdit, extra: string[]): string[] {
  if (operation.kind === 'state-rm')
    return ['state', 'rm', ...LOCKED, ...extra, ...operation.addresses];
  const others = operation.args.filter((arg) => !arg.startsWith('-var'));
  return [
    'import',
    '-input=false',
    ...LOCKED,
    ...extra,
    ...others,
    operation.address,
    operation.id,
  ];
}

/** Without `-force`, so the engine checks lineage and serial again, under the lock. */
export function statePushArgs(file: string): string[] {
  return ['state', 'push', ...LOCKED, file];
}

/** A first push to an empty backend gets a new lineage, which only a forced one puts right. */
export function lineagePushArgs(file: string): string[] {
  return ['state', 'push', ...LOCKED, '-force', file];
}

/** From the output of `state rm -dry-run`. */
export function findRemovals(output: string): string[] {
  return Array.from(output.matchAll(/^Would remove (.+)$/gm), ([, address = '']) => address.trim());
}

export const WORKSPACE_LIST_ARGS = ['workspace', 'list', '-no-color'];

export function newWorkspaceArgs(workspace: string): string[] {
  return ['workspace', 'new', ...LOCKED, workspace];
}

export function findWorkspaces(output: string): string[] {
  return Array.from(output.matchAll(/^[* ] (\S+)$/gm), ([, name = '']) => name);
}
