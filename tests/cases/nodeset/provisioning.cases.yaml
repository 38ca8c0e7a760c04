base: metal.yaml
cases:
  - name: the host selector is fixed while there are nodes
    new: &selector {spec.baremetalSetTemplate.bmhLabelSelector.rack: b}
    expect: {deny: [nodeset/host-selector], effects: [rejected], paths: [spec.baremetalSetTemplate.bmhLabelSelector]}
  - name: so are the hardware requirements
    new: {spec.baremetalSetTemplate.hardwareReqs.memReqs.gbReq.gb: 512}
    expect: {deny: [nodeset/host-selector], tokens: &hardware [ae86beffcddb]}
  - name: the empty blocks that Go stores do not change that token
    source: admission
    old: {spec.baremetalSetTemplate.hardwareReqs: {cpuReqs: {countReq: {}}, memReqs: {gbReq: {}}}}
    new: {spec.baremetalSetTemplate.hardwareReqs.memReqs.gbReq.gb: 512}
    expect: {deny: [nodeset/host-selector], tokens: *hardware}
  - name: zero requirements equal none
    new: {spec.baremetalSetTemplate.hardwareReqs: {cpuReqs: {arch: "", countReq: {count: 0, exactMatch: false}}, diskReqs: {ssdReq: {ssd: false}}}}
    expect: {info: []}
  - name: an empty selector equals none
    old: {spec.baremetalSetTemplate.bmhLabelSelector: null}
    new: {spec.baremetalSetTemplate.bmhLabelSelector: {}}
    expect: {info: []}
  - name: emptying the nodes in the same update does not free the selector
    new: {<<: *selector, spec.nodes: {}}
    expect: {deny: [nodeset/host-selector, nodeset/host-removed]}
  - name: a NodeSet that had no nodes may choose other hosts
    old: {spec.nodes: {}}
    new: {<<: *selector, spec.nodes.fir: {}, spec.baremetalSetTemplate.bmhNamespace: metal}
    expect: {info: [nodeset/deferred, nodeset/node-added]}
  - name: removing the whole template is not refused
    new: {spec.baremetalSetTemplate: null}
    expect: {warn: [nodeset/provisioning-only]}
  - name: a node's own selector is not guarded, and moves no host
    new: {spec.nodes.alder.bmhLabelSelector: {gpu: "yes"}}
    expect: {warn: [nodeset/provisioning-only]}
  - name: another bmhNamespace loses the hosts
    new: {spec.baremetalSetTemplate.bmhNamespace: metal}
    expect: {deny: [nodeset/bmh-namespace], says: [from "openshift-machine-api" to "metal"]}

  - name: a new image does not reach provisioned hosts
    new: {spec.baremetalSetTemplate.osImage: next.qcow2, spec.baremetalSetTemplate.osContainerImageUrl: "example.test/os:2"}
    expect: {warn: [nodeset/provisioning-only], effects: [ignored], restarts: {pods: 0, gpus: 0}}
  - name: with no hosts yet it simply applies
    old: {spec.nodes: {}}
    new: {spec.baremetalSetTemplate.osImage: next.qcow2}
    expect: {info: [nodeset/deferred], nearMiss: [nodeset/provisioning-only]}
  - name: nor does a node's userData
    new: {spec.nodes.alder.userData: {name: first-boot}}
    expect: {warn: [nodeset/provisioning-only], paths: [spec.nodes.alder.userData]}
  - name: the template's networkData is never read
    new: {spec.nodeTemplate.networkData: {name: links}}
    expect: {warn: [nodeset/provisioning-only], says: [never reads]}
  - name: a new cloud user is accepted, but old hosts lack the account
    source: admission
    old: {spec.nodeTemplate.ansible.ansibleUser: cloud-admin}
    new: {spec.baremetalSetTemplate.cloudUserName: ops, spec.nodeTemplate.ansible.ansibleUser: ops}
    expect: {warn: [nodeset/provisioning-only], info: [], says: [logs in with it]}
  - name: the template's ansibleUser is overwritten
    new: {spec.nodeTemplate.ansible.ansibleUser: ops}
    expect: {info: [nodeset/overwritten]}
  - name: a deployment key of its own is for new hosts
    new: {spec.baremetalSetTemplate.deploymentSSHSecret: other-key}
    expect: {warn: [nodeset/provisioning-only], says: [from "rack-key" to "other-key"]}
  - name: a new Ansible key leaves the stored deployment key alone
    new: {spec.nodeTemplate.ansibleSSHPrivateKeySecret: other-key}
    expect: {info: [nodeset/deferred]}
  - name: the default bond mode equals none
    old: {spec.baremetalSetTemplate.ctlplaneBond: {bondInterfaces: [eno1, eno2]}}
    new: {spec.baremetalSetTemplate.ctlplaneBond.bondMode: active-backup}
    expect: {info: []}
  - name: the cleaning mode counts at the next deprovisioning
    new: {spec.baremetalSetTemplate.automatedCleaningMode: disabled}
    expect: {info: [nodeset/deferred], says: [disks are cleaned]}

  - name: calling bare-metal nodes pre-provisioned strands the BaremetalSet
    old: &addressed
      spec.nodes: {alder: {ansible: {ansibleHost: 192.0.2.1}, networks: [{name: ctlplane, subnetName: rack-a, fixedIP: 192.0.2.1}]}}
    new: {spec.preProvisioned: true}
    expect: {deny: [nodeset/pre-provisioned], effects: [orphan]}
  - name: deleting the preProvisioned line provisions hosts
    old: {<<: *addressed, spec.preProvisioned: true}
    new: {spec.preProvisioned: null}
    expect: {deny: [nodeset/pre-provisioned], effects: [data-loss], tokens: &flip [a8a9a5a688a9]}
  - name: which is the same change as writing false
    old: {<<: *addressed, spec.preProvisioned: true}
    new: {spec.preProvisioned: false}
    expect: {deny: [nodeset/pre-provisioned], tokens: *flip}
  - name: with no nodes there is nothing to flip
    old: {spec.nodes: {}}
    new: {spec.preProvisioned: true}
    expect: {info: [nodeset/deferred]}
---
base: installed.yaml
cases:
  - name: a flip with no template is stuck, and drops the addresses that ansibleHost implied
    new: {spec.preProvisioned: null}
    expect: {deny: [nodeset/pre-provisioned, nodeset/network-changed], effects: [stuck]}
  - name: the selector is fixed for pre-provisioned nodes too
    old: {spec.baremetalSetTemplate: {ctlplaneInterface: eno1}}
    new: {spec.baremetalSetTemplate.bmhLabelSelector: {rack: b}}
    expect: {deny: [nodeset/host-selector]}
