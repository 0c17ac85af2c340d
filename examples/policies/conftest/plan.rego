package main

# The input is the plan, as `tofu show -json` or `terraform show -json` prints it.

written contains resource if {
	some resource in input.resource_changes
	some action in resource.change.actions
	action in {"create", "update"}
}

deny contains message if {
	some resource in written
	resource.type == "local_file"
	regex.match(`[2367]$`, resource.change.after.file_permission)
	message := sprintf("%s can be written by everyone: set file_permission", [resource.address])
}

warn contains message if {
	some resource in written
	resource.type == "null_resource"
	message := sprintf("%s: use terraform_data, which needs no provider", [resource.address])
}
