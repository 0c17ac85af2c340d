import { Problems } from '#config/problems';
import { readWorkflows } from '#config/repos/workflows';
import { YamlValue } from '#config/yaml/yaml-value';
import { namesWorkspace } from '#core/engine-workspace';
import { usesSavedPlan } from '#worker/run/workflow-checks';

type Keys = Map<string, YamlValue>;
type Note = (value: YamlValue | undefined, text: string) => void;

const BOTH_SIDES = [
  'plan_requirements',
  'apply_requirements',
  'import_requirements',
  'repo_locks',
  'repo_locking',
  'policy_check',
  'custom_policy_check',
  'silence_pr_comments',
];

const itemsOf = (value: YamlValue | undefined) => value?.list((item) => item) ?? [];
const holds = (value: YamlValue | undefined, word: string) =>
  itemsOf(value).some((item) => item.text() === word);

function noteRequirements(keys: Keys, note: Note): void {
  if (holds(keys.get('plan_requirements'), 'approved')) {
    note(
      keys.get('plan_requirements'),
      '`approved` takes a review of the very commit to be planned.',
    );
  }
  if (holds(keys.get('apply_requirements'), 'approved')) {
    note(
      keys.get('apply_requirements'),
      '`approved` takes an approval given after the plan, by a writer who did not push it.',
    );
  }
}

function noteWorkflows(value: YamlValue | undefined, note: Note): void {
  if (!value) return;
  const places = value.entries();
  for (const [name, { plan, apply }] of readWorkflows(value)) {
    if ([...plan, ...apply].some((step) => 'command' in step)) {
      note(
        places.get(name),
        "Its commands run in a sandbox, without the server's environment. Give them variables with `rules[].credentials` or `--pass-env`, and programs with `--sandbox-mount`.",
      );
    }
    if (plan.some(({ kind }) => kind === 'run') && !namesWorkspace(plan)) {
      note(
        places.get(name),
        "No step selects a workspace, so Atlantis keeps every project's state in `default`. If projects have another `workspace`, begin the `plan` stage with `env: { name: TF_WORKSPACE, value: default }`.",
      );
    }
    if ([...plan, ...apply].some((step) => step.kind === 'run' && step.output === 'hide')) {
      note(
        places.get(name),
        "A step with `output: hide` stays hidden when it fails, so its errors are only in the operator's log.",
      );
    }
    if ([...plan, ...apply].some((step) => 'name' in step && step.name === 'TF_CLI_CONFIG_FILE')) {
      note(
        places.get(name),
        'It sets `TF_CLI_CONFIG_FILE`, so its plans are refused. Use `--provider-mirror`, and `TF_TOKEN_<host>` in a credentials rule.',
      );
    }
    if (!apply.some(usesSavedPlan)) {
      note(
        places.get(name),
        'Its `apply` stage never uses `$PLANFILE`, so its plans are refused unless a rule sets `unverified_apply: true`.',
      );
    }
  }
}

function noteOverrides(keys: Keys, note: Note): void {
  for (const key of BOTH_SIDES) {
    note(
      keys.get(key),
      "The stricter of the base branch's value and the pull request's holds, so a looser one counts only once it is merged.",
    );
  }
}

function noteProject(keys: Keys, note: Note): void {
  noteOverrides(keys, note);
  noteRequirements(keys, note);
  if (!holds(keys.get('apply_requirements'), 'approved')) {
    note(
      keys.get('apply_requirements'),
      "An approval is still needed, unless the server's `repos.yaml` says `apply_requirements: []`.",
    );
  }
  note(
    keys.get('autoplan')?.entries().get('when_modified'),
    'A change to a local module that the project uses plans it too, unless the server has `--autoplan-modules=false`.',
  );
  note(
    keys.get('depends_on'),
    'Once a dependency is applied, the project is planned again, and needs a new approval if its plan differs.',
  );
  note(
    keys.get('branch'),
    "Only pull requests into the default branch can be applied, unless the server's `repos.yaml` sets `branch`.",
  );
}

function noteRepoEntry(entry: YamlValue, note: Note): void {
  const keys = entry.entries();
  const requirements = keys.get('apply_requirements');
  noteRequirements(keys, note);
  if (requirements?.shape === 'list' && itemsOf(requirements).length === 0) {
    note(requirements, '`[]` clears the list of an earlier entry, and lets authors apply alone.');
  } else if (!holds(requirements, 'approved')) {
    note(
      requirements ?? entry,
      'One approval is needed, unless `apply_requirements` is exactly `[]` or a rule sets a count.',
    );
  }
  if (!keys.has('branch')) {
    note(
      entry,
      'Unless a matching entry sets `branch`, only pull requests into the default branch can be applied.',
    );
  }
  if (BOTH_SIDES.some((key) => holds(keys.get('allowed_overrides'), key))) {
    note(
      keys.get('allowed_overrides'),
      "An override is the stricter of the base branch's value and the pull request's, and never does away with the approval.",
    );
  }
  for (const key of ['pre_workflow_hooks', 'post_workflow_hooks']) {
    note(itemsOf(keys.get(key))[0], "Hooks run in a sandbox, without the server's environment.");
  }
}

/** The places in a valid `atlantis.yaml` or `repos.yaml` where Atlantis acts otherwise, a line each. */
export function findDifferences(text: string, fileName: string): string[] {
  const root = YamlValue.parse(text, fileName, new Problems({ columns: true }));
  const keys: Keys = root?.entries() ?? new Map();
  const places = new Map<string, Set<string>>();
  const note: Note = (value, difference) => {
    if (!value || value.shape === 'absent') return;
    places.set(difference, (places.get(difference) ?? new Set<string>()).add(value.where));
  };
  noteOverrides(keys, note);
  for (const project of itemsOf(keys.get('projects'))) noteProject(project.entries(), note);
  for (const entry of itemsOf(keys.get('repos'))) noteRepoEntry(entry, note);
  noteWorkflows(keys.get('workflows'), note);
  const lines = Array.from(places, ([difference, [first, ...others]]) => {
    const also = others.map((where) => where.slice(fileName.length + 1)).join(', ');
    return `${first}: ${difference}${also && ` Also at ${also}.`}`;
  });
  return lines.toSorted(new Intl.Collator('en', { numeric: true }).compare);
}
