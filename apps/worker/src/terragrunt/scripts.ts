import type { VariableInputs } from '#engine/variables';

/** Every path is as the run sees it. */
export interface ScriptFacts {
  shell: string;
  terragrunt: string;
  engine: string;
  shim: string;
  /** Where the scripts note what Terragrunt did. */
  notes: string;
  repo: string;
  unit: string;
  dataDir: string;
  workspace: string;
  planFile: string;
  /** Set while a saved plan is applied: what the engine must be given again. */
  sealed: VariableInputs | null;
}

export const CACHE_DIR = '.terragrunt-cache';
export const OUTPUTS_FILE = '.outputs.json';

export const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

function preamble({ shell, sealed, ...values }: ScriptFacts): string {
  // Prefixed, since assigning to a variable that the run has exported would change it.
  const lines = Object.entries({ ...values, sealed: sealed ? 'yes' : '' }).map(
    ([name, value]) => `pl_${name}=${quote(value)}`,
  );
  return [`#!${shell}`, ...lines, 'refuse() { echo "Planlock: $1" >&2; exit 1; }'].join('\n');
}

/** The `terragrunt` on a run's PATH, for built-in and custom steps alike. */
export function launcherScript(facts: ScriptFacts): string {
  return `${preamble(facts)}
# These belong to this unit, and Terragrunt would hand them to its dependencies too.
unset TF_DATA_DIR TF_WORKSPACE
unset TERRAGRUNT_TFPATH TG_DOWNLOAD_DIR TERRAGRUNT_DOWNLOAD TG_PROVIDER_CACHE TERRAGRUNT_PROVIDER_CACHE
unset TG_DEPENDENCY_FETCH_OUTPUT_FROM_STATE TERRAGRUNT_FETCH_DEPENDENCY_OUTPUT_FROM_STATE
export TG_TF_PATH="$pl_shim" TG_NON_INTERACTIVE=true TG_TF_FORWARD_STDOUT=true TG_NO_COLOR=true
export TG_NO_AUTO_PROVIDER_CACHE_DIR=true TG_NO_TIPS=true
export TG_TELEMETRY_TRACE_EXPORTER=none TG_TELEMETRY_METRIC_EXPORTER=none
export TG_LOG_FORMAT="\${TG_LOG_FORMAT:-bare}" TG_LOG_LEVEL="\${TG_LOG_LEVEL:-error}"
if [ -n "$pl_sealed" ]; then export TG_NO_AUTO_RETRY=true; fi
if [ -n "$pl_sealed" ] || [ -e "$pl_notes/initialised" ]; then export TG_NO_AUTO_INIT=true; fi
mkdir -p "$pl_notes"

"$pl_terragrunt" "$@"
pl_status=$?

# Mock outputs are often allowed for plan alone. Then init is reached as the start of a plan.
if [ $pl_status != 0 ] && [ -n "$PLANLOCK_INIT_ARGS" ] && [ -d "$pl_notes/outputs" ] && [ ! -e "$pl_notes/dir" ]; then
  echo "Planlock: trying init again, with the mock outputs that plan may use."
  pl_output=$(TF_CLI_ARGS_init=$PLANLOCK_INIT_ARGS PLANLOCK_ONLY_INIT=yes "$pl_terragrunt" run -- plan 2>&1)
  if [ -e "$pl_notes/initialised" ]; then exit 0; fi
  printf '%s\\n' "$pl_output"
fi

# Terragrunt can be told to skip a unit or to ignore its errors, and hides a killed engine.
case "$pl_sealed: $* " in yes:*" apply "*)
  if [ -e "$pl_notes/apply" ]; then
    read -r pl_applied <"$pl_notes/apply"
    if [ "$pl_applied" != 0 ]; then exit "$pl_applied"; fi
  elif [ $pl_status = 0 ]; then
    refuse "Terragrunt did not apply the saved plan. Remove what excludes this unit from apply."
  fi
esac
exit $pl_status
`;
}

/** What Terragrunt takes for the engine. It tells the unit from its dependencies by directory. */
export function shimScript(facts: ScriptFacts): string {
  return `${preamble(facts)}
case $1 in -version | --version | version) exec "$pl_engine" "$@" ;; esac
pl_here=$(pwd -P)
pl_owner=\${pl_here%%/${CACHE_DIR}/*}

if [ "$pl_owner" != "$pl_unit" ]; then
  case "$pl_owner/:$1" in "$pl_repo"/*:init | "$pl_repo"/*:output) ;; *)
    refuse "a run is for one unit, but Terragrunt ran $1 in $pl_here. Remove --all, --working-dir or download_dir." ;;
  esac
  pl_name=\${pl_owner#"$pl_repo"}
  pl_outputs=$pl_notes/outputs$pl_name/${OUTPUTS_FILE}
  # Each dependency is read once, while planning. An apply gets the same answer, and reads no other state.
  if [ ! -e "$pl_outputs" ]; then
    if [ -n "$pl_sealed" ]; then refuse "the plan did not read the outputs of .$pl_name. Plan again."; fi
    export TF_DATA_DIR="$pl_notes/data$pl_name/.terraform"
    if [ "$1" = init ]; then exec "$pl_engine" "$@"; fi
    if [ "$pl_workspace" != default ] && "$pl_engine" workspace list | cut -c3- | grep -qxF -- "$pl_workspace"; then
      export TF_WORKSPACE="$pl_workspace"
    fi
    mkdir -p "$pl_notes/outputs$pl_name"
    "$pl_engine" output -json >"$pl_outputs.part" || exit
    mv "$pl_outputs.part" "$pl_outputs"
  fi
  if [ "$1" = output ]; then cat "$pl_outputs"; fi
  exit
fi

export TF_DATA_DIR="$pl_dataDir" TF_WORKSPACE="$pl_workspace"
# The engines refuse to select under TF_WORKSPACE. Later commands get it again, whatever was chosen.
if [ "$1 $2" = "workspace select" ]; then unset TF_WORKSPACE; fi
printf %s "$pl_here" >"$pl_notes/dir"
# Not at init, whose tokens no later step may find.
case $1 in plan | apply | import | state) env -0 >"$pl_notes/env" ;; esac
case $pl_sealed:$1 in
  :init) "$pl_engine" "$@" && : >"$pl_notes/initialised" ;;
  :plan)
    if [ -n "$PLANLOCK_ONLY_INIT" ]; then exit 1; fi
    shift
    printf '%s\\0' "$@" >"$pl_notes/plan"
    exec "$pl_engine" plan -lock=false "$@" ;;
  yes:init) ;;
  yes:plan | yes:destroy | yes:refresh) refuse "only the saved plan is applied. Remove $1 from the apply stage." ;;
  yes:apply)
    shift
    case " $* " in *" $pl_planFile "*) ;; *) refuse 'only the saved plan is applied. Run "terragrunt apply $PLANFILE".' ;; esac
    if [ -e "$pl_notes/apply" ]; then refuse "a plan is applied at most once."; fi
    echo 137 >"$pl_notes/apply"
    ${repeatInputs(facts.sealed)}
    "$pl_engine" apply -lock-timeout=5m "$@"
    pl_status=$?
    echo $pl_status >"$pl_notes/apply"
    exit $pl_status ;;
  *) exec "$pl_engine" "$@" ;;
esac
`;
}

/** Terragrunt works its inputs out again, and one such as `timestamp()` would then differ. */
function repeatInputs(inputs: VariableInputs | null): string {
  const variables = Object.entries(inputs?.env ?? {})
    .filter(([name]) => /^\w+$/.test(name))
    .map(([name, value]) => (value === null ? `unset ${name}` : `export ${name}=${quote(value)}`));
  const options = (inputs?.options ?? []).map(({ flag, value }) => quote(`-${flag}=${value}`));
  return [...variables, `set -- ${options.join(' ')} "$@"`].join('\n');
}
