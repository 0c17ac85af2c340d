package main

deny contains message if {
	some resource in input.resource_changes
	resource.name == "forbidden"
	message := sprintf("<b data-injected>%s</b> has a forbidden name", [resource.address])
}
