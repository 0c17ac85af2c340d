import { actionOf } from './changes.js';
import type { ResourceChangeJson } from './plan-json.js';

const REASONS = new Map(
  Object.entries({
    replace_because_cannot_update: 'A changed attribute cannot be updated in place.',
    replace_because_tainted: 'It is tainted.',
    replace_by_request: 'Its replacement was asked for with -replace.',
    replace_by_triggers: 'Something in its replace_triggered_by changes.',
    delete_because_no_resource_config: 'It is no longer in the configuration.',
    delete_because_no_module: 'Its module is no longer in the configuration.',
    delete_because_no_move_target: 'It was moved to an address that is not in the configuration.',
    delete_because_wrong_repetition: 'Its key no longer fits the use of count or for_each.',
    delete_because_count_index: 'Its index is out of range for count.',
    delete_because_each_key: 'Its key is no longer in for_each.',
    delete_because_enabled_false: 'It is no longer enabled.',
    read_because_config_unknown: 'Its configuration is known only during the apply.',
    read_because_dependency_pending: 'It depends on something that changes.',
    read_because_check_nested: 'It belongs to a check block.',
  }),
);

/** Not redacted. */
export function noteOf(resource: ResourceChangeJson): string | null {
  const { address, previous_address: previous = address, action_reason: reason, change } = resource;
  const sentences = [
    actionOf(resource) === 'unknown' && `The engine calls this ${change.actions.join(', ')}.`,
    previous !== address && `Moved from ${previous}.`,
    Boolean(change.importing) && 'It exists already, and is imported.',
    resource.deposed !== undefined && 'It is left over from an earlier replacement.',
    // The engines give a forgotten resource the reason of a deleted one.
    change.actions.includes('forget')
      ? 'It leaves the state, and is not destroyed.'
      : reason !== undefined && (REASONS.get(reason) ?? `The engine's reason is ${reason}.`),
    change.actions.join() === 'create,delete' && 'The new one is created first.',
  ];
  return sentences.filter(Boolean).join(' ') || null;
}
