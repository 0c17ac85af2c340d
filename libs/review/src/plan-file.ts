import { constants } from 'node:buffer';
import { UserError } from '#core/errors';
import { isTree, parseJson } from '#core/json';
import { toPlanJson, type PlanJson } from './plan-json.js';

export const HOW_TO_MAKE_ONE =
  'Run `terraform plan -out=tfplan`, then `terraform show -json tfplan > plan.json` (or the same with `tofu`), and review plan.json.';

const PLAN_KEYS = [
  'planned_values',
  'resource_changes',
  'output_changes',
  'resource_drift',
  'errored',
];

/** Reads a file that a person says is a plan's JSON. No error quotes it: it may hold secrets. */
export function readPlanFile(bytes: Buffer, name: string): PlanJson {
  if (bytes.length > constants.MAX_STRING_LENGTH) {
    throw new UserError(`${name} is too large to read. Split the project, or plan with -target.`);
  }
  const text = decode(bytes);
  const json = parseJson(text);
  const plan = PLAN_KEYS.some((key) => has(json, key)) ? toPlanJson(json) : null;
  if (!plan) throw new UserError(`${name} ${whatItIs(text, json)}. ${HOW_TO_MAKE_ONE}`);
  if (plan.errored) {
    throw new UserError(
      `${name} is of a plan that failed, so it lists only some of the changes. Mend the errors that the engine reported, and plan again.`,
    );
  }
  return plan;
}

/** Windows PowerShell's `>` writes UTF-16. The decoders drop a byte order mark. */
function decode(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || second === 0) {
    return new TextDecoder('utf-16le').decode(bytes);
  }
  return new TextDecoder(first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8').decode(bytes);
}

function whatItIs(text: string, json: unknown): string {
  if (text.trim() === '') return 'is empty';
  if (text.startsWith('PK\x03\x04')) return 'is a binary plan file, not its JSON';
  if (has(json, 'encrypted_data')) return "is an encrypted plan or state file, not a plan's JSON";
  if (has(parseJson(text.trimStart().split('\n', 1)[0] ?? ''), '@level')) {
    return 'is the event stream of `plan -json`, which has no attribute values';
  }
  if (json === undefined) {
    return text.trimStart().startsWith('{')
      ? 'is not valid JSON: it may be cut off, or have other output mixed in'
      : 'is not JSON';
  }
  const isEmptyState = has(json, 'format_version') && Object.keys(json).length === 1;
  return has(json, 'lineage') || has(json, 'values') || isEmptyState
    ? 'is a state, not a plan'
    : 'is JSON, but not a plan';
}

function has(json: unknown, key: string): json is object {
  return isTree(json) && Object.hasOwn(json, key);
}
