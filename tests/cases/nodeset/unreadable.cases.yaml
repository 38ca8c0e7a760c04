base: metal.yaml
cases:
  - name: a quoted preProvisioned is an error, not bare metal
    new: {spec.preProvisioned: "true"}
    expect: {errors: [spec.preProvisioned]}
  - name: a list of nodes is an error, not a removal
    new: {spec.nodes: [alder, birch]}
    expect: {errors: [spec.nodes]}
  - name: a hostName that is a number is an error, not a rename
    new: {spec.nodes.birch.hostName: 7}
    expect: {errors: [spec.nodes.birch.hostName]}
  - name: a network needs a name
    new: {'spec.nodeTemplate.networks[1].name': null}
    expect: {errors: ['spec.nodeTemplate.networks[1].name']}
  - name: an unreadable value hides no denial
    new: {spec.services: nova, spec.nodes.alder: null}
    expect: {errors: [spec.services], deny: [nodeset/host-removed]}
  - name: a new node is read whole
    new: {spec.nodes.fir: {ansible: {ansiblePort: ssh}}}
    expect: {errors: [spec.nodes.fir.ansible.ansiblePort]}
  - name: so is a new NodeSet
    operation: CREATE
    new: {spec.tlsEnabled: "no"}
    expect: {errors: [spec.tlsEnabled]}
  - name: an unreadable old value does not block its repair
    source: admission
    old: {spec.nodes.birch.hostName: 7}
    new: {spec.nodes.birch.hostName: birch}
    expect: {notChecked: ["*"]}
  - name: nor does an unreadable old preProvisioned
    source: admission
    old: {spec.preProvisioned: "no"}
    new: {spec.preProvisioned: false}
    expect: {notChecked: ["*"]}
  - name: nor an unreadable old bmhNamespace or selector
    source: admission
    old: {spec.baremetalSetTemplate.bmhNamespace: 7, spec.baremetalSetTemplate.bmhLabelSelector: rack}
    new: {spec.baremetalSetTemplate.bmhNamespace: metal, spec.baremetalSetTemplate.bmhLabelSelector: {rack: a}}
    expect: {notChecked: ["*"]}
  - name: one unreadable old node does not hide the removal of another
    old: {spec.nodes.birch.hostName: 7}
    new: {spec.nodes: {birch: {}}}
    expect: {deny: [nodeset/host-removed]}
  - name: an unknown version is not checked
    old: {apiVersion: dataplane.openstack.org/v1}
    new: {spec.nodes.alder: null}
    expect: {checked: false}
