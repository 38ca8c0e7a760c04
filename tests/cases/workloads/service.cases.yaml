base:
  apiVersion: v1
  kind: Service
  metadata: {name: gateway}
  spec:
    selector: {app: gateway}
    ports: [{name: https, port: 443}]
cases:
  - name: its type, ports and selector are free
    new: {spec.type: NodePort, "spec.ports[0].port": 8443, spec.selector.app: edge}
    expect: {notChecked: [], nearMiss: [workloads/cluster-ip]}
  - name: kubectl cannot be trusted with one port for two protocols
    new: {"spec.ports[1]": {name: quic, port: 443, protocol: UDP}}
    expect: {notChecked: ["*"], says: [share a merge key]}
  - name: it cannot become headless
    new: &headless {spec.clusterIP: None}
    expect: {deny: [workloads/cluster-ip], paths: [spec.clusterIP]}
  - name: except from an ExternalName
    old: {spec.type: ExternalName, spec.externalName: gateway.example.test}
    new: {<<: *headless, spec.type: null, spec.externalName: null}
    expect: {}
  - name: a headless one stays so when None is left out
    old: *headless
    new: {spec.clusterIP: null}
    expect: {warn: [workloads/kept-value]}
  - name: so it cannot become a LoadBalancer
    old: *headless
    new: {spec.clusterIP: null, spec.type: LoadBalancer}
    expect: {deny: [workloads/leftover-value]}
  - name: an address is fixed
    old: &pinned {spec.clusterIP: 10.96.4.2}
    new: {spec.clusterIP: 10.96.4.3}
    expect: {deny: [workloads/cluster-ip]}
  - name: an empty one keeps it
    old: *pinned
    new: {spec.clusterIP: ""}
    expect: {notChecked: []}
  - name: pinning one passes only if it is the assigned one
    new: *pinned
    expect: {warn: [workloads/assigned-value], notChecked: [workloads/assigned-value]}
  - name: the primary family is fixed
    old: {spec.ipFamilies: [IPv4]}
    new: {spec.ipFamilies: [IPv6]}
    expect: {deny: [workloads/ip-families]}
  - name: a manifest with none does not show it
    new: {spec.ipFamilies: [IPv6]}
    expect: {notChecked: [workloads/ip-families]}
  - name: the second is not dropped while the policy is dual-stack
    old: &dual {spec.ipFamilies: [IPv4, IPv6], spec.ipFamilyPolicy: RequireDualStack}
    new: {spec.ipFamilies: [IPv4]}
    expect: {deny: [workloads/ip-families]}
  - name: a list that the API server completed is refused with any later change
    old: {spec.ipFamilies: [IPv4], spec.ipFamilyPolicy: RequireDualStack}
    new: {spec.selector.app: edge}
    expect: {warn: [workloads/ip-families]}
  - name: it is dropped with SingleStack
    old: *dual
    new: {spec.ipFamilies: [IPv4], spec.ipFamilyPolicy: SingleStack}
    expect: {nearMiss: [workloads/ip-families]}
  - name: a load balancer keeps its class
    old: {spec.type: LoadBalancer}
    new: {spec.loadBalancerClass: example.test/metal}
    expect: {deny: [workloads/load-balancer]}
  - name: a new one may choose it
    new: {spec.type: LoadBalancer, spec.loadBalancerClass: example.test/metal}
    expect: {nearMiss: [workloads/load-balancer]}
  - name: its health check port is fixed
    old: {spec.type: LoadBalancer, spec.externalTrafficPolicy: Local, spec.healthCheckNodePort: 31000}
    new: {spec.healthCheckNodePort: 31001}
    expect: {deny: [workloads/load-balancer]}
