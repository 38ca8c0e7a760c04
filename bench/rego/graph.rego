# The peer: three of the dgd policy's rules, for v1alpha1 only. It does less work than the policy.
package graph

size(service) := 1 if not service.multinode

size(service) := object.get(service.multinode, "nodeCount", 2)

faults(old, new) := union({resized(old, new), renamed(old, new), switched(old, new)})

resized(old, new) := {sprintf("service %q changes its node count", [name]) |
	some name, before in old.services
	size(before) != size(new.services[name])
}

renamed(old, new) := {"a service is added or removed" | object.keys(old.services) != object.keys(new.services)}

switched(old, new) := {"the backend changes" |
	object.get(old, "backendFramework", null) != object.get(new, "backendFramework", null)
}
