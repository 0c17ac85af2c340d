import { UserError } from '#core/errors';
import type { StateStamp } from '#core/gate/state-write';
import { isTree, memberOf, parseJson } from '#core/json';

export const STATE_LIMIT = 256 * 1024 * 1024;

export interface StateFile extends StateStamp {
  /** Instances, data sources included. Null if the engine has encrypted the state. */
  resources: number | null;
  content: Buffer;
}

/** OpenTofu leaves only the serial and the lineage readable. */
export function isEncrypted(state: unknown): boolean {
  return memberOf(state, 'encrypted_data') !== undefined;
}

export function listOf(value: unknown, key: string): unknown[] {
  const list = memberOf(value, key);
  return Array.isArray(list) ? list : [];
}

/** What an engine sends. No error here or below quotes the content. */
export function readStateFile(content: Buffer, state = parseJson(content.toString())): StateFile {
  const [serial, lineage] = [memberOf(state, 'serial'), memberOf(state, 'lineage')];
  const hasSerial = typeof serial === 'number' && Number.isSafeInteger(serial) && serial >= 0;
  if (!hasSerial || typeof lineage !== 'string' || lineage.length > 200)
    throw new UserError('That is not a state file with a serial and a lineage.');
  const instances = listOf(state, 'resources').flatMap((one) => listOf(one, 'instances'));
  return { serial, lineage, resources: isEncrypted(state) ? null : instances.length, content };
}

/** What a person sends. */
export function readUploadedState(content: Buffer): StateFile {
  const state = parseJson(content.toString());
  const remedy = 'Send the output of "state pull", as UTF-8.';
  if (!isTree(state)) throw new UserError(`The file is not JSON. ${remedy}`);
  if ('format_version' in state)
    throw new UserError(`The file is the output of "show -json", not a state. ${remedy}`);
  if (!isEncrypted(state) && (state['version'] !== 4 || !Array.isArray(state['resources'])))
    throw new UserError(`The file is not a state of format version 4. ${remedy}`);
  const file = readStateFile(content, state);
  if (!/^[\w.-]{1,128}$/.test(file.lineage))
    throw new UserError(`The file's lineage is not one that an engine makes. ${remedy}`);
  if (!listOf(state, 'resources').every(isResource))
    throw new UserError(`A resource in the file lacks its mode, type, name or provider. ${remedy}`);
  return file;
}

function isResource(value: unknown): boolean {
  return ['mode', 'type', 'name', 'provider'].every(
    (key) => typeof memberOf(value, key) === 'string',
  );
}

/** Edits the text: parsing and printing it would round large numbers. */
export function withSerial(file: StateFile, serial: number): StateFile {
  if (serial === file.serial) return file;
  const text = file.content.toString();
  for (const { 0: found, index } of text.matchAll(/"serial"\s*:\s*\d+/g)) {
    const edited = `${text.slice(0, index)}"serial": ${serial}${text.slice(index + found.length)}`;
    if (memberOf(parseJson(edited), 'serial') === serial)
      return { ...file, serial, content: Buffer.from(edited) };
  }
  throw new UserError("That version's serial is not written as an engine writes it.");
}
