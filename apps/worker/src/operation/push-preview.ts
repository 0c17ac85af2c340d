import { isDeepStrictEqual } from 'node:util';
import { UserError } from '#core/errors';
import type { StateFile, StateObject } from './state-file.js';

/**
 * What pushing `pushed` over `current` would do. A state file does not mark what a provider calls
 * sensitive, so this names what differs and shows no value. Throws if the push could lose anything.
 */
export function previewPush(current: StateFile, pushed: StateFile, baseSerial?: number): string {
  const addresses = new Set([...current.objects.keys(), ...pushed.objects.keys()]);
  const differences = [
    ...[...addresses]
      .toSorted()
      .flatMap((one) => objectLine(one, current.objects.get(one), pushed.objects.get(one))),
    ...differingNames(current.outputs, pushed.outputs).map((name) => {
      const sign = !(name in current.outputs) ? '+' : name in pushed.outputs ? '~' : '-';
      return `${sign} output.${name}`;
    }),
  ];
  refuseUnsafe(current, pushed, differences.length > 0, baseSerial);
  return [
    `In the backend: ${current.lineage === null ? 'no state' : versionOf(current)}`,
    `To be pushed:   ${versionOf(pushed)}`,
    '',
    ...(differences.length > 0 ? differences : ['Both have the same resources and outputs.']),
  ].join('\n');
}

function refuseUnsafe(
  current: StateFile,
  pushed: StateFile,
  differs: boolean,
  baseSerial = pushed.serial - 1,
): void {
  const isUnwritten = current.lineage === null && current.objects.size === 0;
  if (isUnwritten) return;
  const remedy = 'Import what the backend lacks instead.';
  if (current.lineage !== pushed.lineage) {
    throw new UserError(
      `The state to push has the lineage ${pushed.lineage}, and the backend's has ${current.lineage}, so they are unrelated. See whether this is the right backend. If it is, nothing is pushed over another lineage. ${remedy}`,
    );
  }
  // Each failed save raises the serial, so a kept state can be ahead of a write that came after it.
  if (pushed.serial < current.serial || (current.serial > baseSerial && differs)) {
    throw new UserError(
      `The state to push has the serial ${pushed.serial}, and the backend's has ${current.serial}. The backend was written since, and a push would undo that. ${remedy}`,
    );
  }
}

function versionOf({ serial, lineage }: StateFile): string {
  return `serial ${serial}, lineage ${lineage}`;
}

function objectLine(address: string, before?: StateObject, after?: StateObject): string[] {
  if (!after) return [`- ${address}`];
  if (!before) return [`+ ${address}${after.tainted ? ' (tainted)' : ''}`];
  const changes = [
    ...differingNames(before.attributes, after.attributes),
    ...(before.tainted === after.tainted ? [] : [after.tainted ? '(tainted)' : '(untainted)']),
  ];
  return changes.length > 0 ? [`~ ${address}: ${changes.join(', ')}`] : [];
}

function differingNames(before: Record<string, unknown>, after: Record<string, unknown>): string[] {
  const names = Object.keys({ ...before, ...after }).toSorted();
  return names.filter((name) => !isDeepStrictEqual(before[name], after[name]));
}
