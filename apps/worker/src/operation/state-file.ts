import { z } from 'zod';
import { lineageOf } from '#engine/lineage';

const members = z.record(z.string(), z.unknown());

const stateFile = z.object({
  version: z.literal(4),
  serial: z.int().nonnegative(),
  outputs: members.nullish(),
  resources: z
    .array(
      z.object({
        module: z.string().optional(),
        mode: z.string(),
        type: z.string(),
        name: z.string(),
        instances: z.array(
          z.object({
            index_key: z.union([z.string(), z.number()]).optional(),
            status: z.string().optional(),
            deposed: z.string().optional(),
            attributes: members.nullish(),
          }),
        ),
      }),
    )
    .nullish(),
});

export interface StateObject {
  tainted: boolean;
  attributes: Record<string, unknown>;
}

/** Nothing in it is masked. */
export interface StateFile {
  lineage: string | null;
  serial: number;
  /** By address. */
  objects: Map<string, StateObject>;
  outputs: Record<string, unknown>;
}

export const EMPTY_STATE: StateFile = { lineage: null, serial: 0, objects: new Map(), outputs: {} };

/** Null for anything but a state in the engines' format 4, such as an encrypted one. */
export function readStateFile(json: unknown): StateFile | null {
  const state = stateFile.safeParse(json).data;
  if (!state) return null;
  const objects = new Map<string, StateObject>();
  for (const { module, mode, type, name, instances } of state.resources ?? []) {
    const resource = [module, mode === 'data' && mode, type, name].filter(Boolean).join('.');
    for (const { index_key: key, status, deposed, attributes } of instances) {
      const index = key === undefined ? '' : `[${JSON.stringify(key)}]`;
      objects.set(`${resource}${index}${deposed ? ` (deposed object ${deposed})` : ''}`, {
        tainted: status === 'tainted',
        attributes: attributes ?? {},
      });
    }
  }
  return { lineage: lineageOf(json), serial: state.serial, objects, outputs: state.outputs ?? {} };
}
