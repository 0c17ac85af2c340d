import { splitWords } from '#core/comment/shell-words';
import { UserError } from '#core/errors';
import type { Step } from '#core/workflow';
import type { RepoPermissions } from '../repos/repo-keys.js';
import { readWorkflows } from '../repos/workflows.js';
import type { Stages } from '../settings.js';
import type { YamlValue } from '../yaml/yaml-value.js';

/** A copy of the workflow is stored with every plan. */
const MAX_WORKFLOW_SIZE = 64 * 1024;

/** Version 2 split a command into words and joined them again, so its files quote twice. */
function unquoteOnce(steps: Step[], workflow: YamlValue): Step[] {
  return steps.map((step) => {
    if (step.kind !== 'run') return step;
    try {
      return { ...step, command: splitWords(step.command).join(' ') };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      workflow.refuse(
        'has a `run` with an unclosed quote or a last backslash, which version 2 cannot split. Mend it, or use `version: 3`',
      );
      return step;
    }
  });
}

/** The workflows that the repository defines itself. */
export function readOwnWorkflows(
  value: YamlValue,
  version: string | undefined,
  permissions: RepoPermissions,
): Map<string, Stages> {
  const places = value.entries();
  if (places.size > 0 && !permissions.customWorkflows) {
    value.refuse(
      "may not be defined by this repository. Move them to the server's `repos.yaml`, or set `allow_custom_workflows: true` there",
    );
  }
  const workflows = readWorkflows(value);
  for (const [name, place] of places) {
    const stages = workflows.get(name);
    if (!stages) continue;
    if (JSON.stringify(stages).length > MAX_WORKFLOW_SIZE) {
      place.refuse(`is larger than ${MAX_WORKFLOW_SIZE / 1024} KiB. Move its scripts into files`);
    }
    if (version !== '2') continue;
    const [plan, apply] = [unquoteOnce(stages.plan, place), unquoteOnce(stages.apply, place)];
    workflows.set(name, { ...stages, plan, apply });
  }
  return workflows;
}
