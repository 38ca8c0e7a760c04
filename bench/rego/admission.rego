# What OPA answers at POST /.
package system

faults := data.graph.faults(input.request.oldObject.spec, input.request.object.spec)

response := {"uid": input.request.uid, "allowed": faults == set(), "status": {"message": concat("\n", faults)}}

main := {"apiVersion": input.apiVersion, "kind": input.kind, "response": response}
