import type { StateBackend } from './state-backend.js';

/** Keeps its variable `value`, and gives it out as `id`. */
export const ECHO_MODULE = `variable "value" {}
resource "terraform_data" "kept" { input = var.value }
output "id" { value = var.value }
`;

/** Gives each unit the state that is named after its directory. */
export function rootConfig(backend: StateBackend): string {
  return `locals { address = "${backend.address('')}\${path_relative_to_include()}" }
remote_state {
  backend  = "http"
  generate = { path = "state.tf", if_exists = "overwrite" }
  config   = { address = local.address, lock_address = local.address, unlock_address = local.address }
}
`;
}

/** `value` is HCL. `dependencies` has paths by name, each with a mock output for `plan` alone. */
export function unit(
  value: string,
  dependencies: Record<string, string> = {},
  source = '${get_repo_root()}/modules//echo',
): string {
  const blocks = Object.entries(dependencies).map(
    ([name, path]) => `dependency "${name}" {
  config_path                             = "${path}"
  mock_outputs                            = { id = "mock" }
  mock_outputs_allowed_terraform_commands = ["plan"]
}
`,
  );
  return `include "root" { path = find_in_parent_folders("root.hcl") }
terraform { source = "${source}" }
${blocks.join('')}inputs = { value = ${value} }
`;
}
