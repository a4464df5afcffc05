# The demo's rules for endpoints, less its limit, which needs state that OPA does not keep.
package interlock

host := data.hosts[input.request.target.value]

operation := data.operations[input.request.operation_ref]

permits contains "isolate-endpoints" if operation.action == "endpoint.isolate"

permits contains "release-endpoints" if operation.action == "endpoint.lift_isolation"

forbids contains "never-domain-controllers" if {
	operation.action == "endpoint.isolate"
	host.role == "domain_controller"
}

reviews contains "only-workstations-unattended" if {
	operation.action == "endpoint.isolate"
	host.role != "workstation"
}

reviews contains "review-unless-compromised" if {
	input.request.operation_ref == "isolate.corroborated"
	not host.compromise == "compromised"
}

default decision := {"state": "DENIED"}

decision := {"state": "DENIED", "rules": forbids} if {
	count(forbids) > 0
} else := {"state": "PENDING_APPROVAL", "rules": reviews} if {
	count(reviews) > 0
} else := {"state": "ELIGIBLE", "rules": permits} if {
	host
	count(permits) > 0
}
