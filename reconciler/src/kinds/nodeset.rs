//! OpenStackDataPlaneNodeSet: the Deployments that list it.

use super::{Child, Kind, Link, Reread, Resource};

/// The OpenStack operator's OpenStackDataPlaneNodeSet.
pub const NODESET: &Kind = &Kind {
    planner: &lockstep_rules::nodeset::PLANNER,
    status: &[
        "status.observedGeneration",
        "status.conditions",
        "status.configHash",
        "status.bmhRefHash",
        "status.deployedConfigHash",
        "status.deploymentStatuses",
    ],
    children: &[Child {
        resource: Resource {
            group: "dataplane.openstack.org",
            versions: &["v1beta1"],
            kind: "OpenStackDataPlaneDeployment",
        },
        selector: "",
        link: Link::Names("spec.nodeSets"),
        keep: &[
            "spec.nodeSets",
            "spec.ansibleLimit",
            "spec.ansibleTags",
            "spec.ansibleSkipTags",
            "spec.servicesOverride",
            "status.conditions",
            "status.nodeSetConditions",
            "status.deployed",
            "status.nodeSetHashes",
            "status.bmhRefHashes",
            "status.ansibleExecutionSummaries",
        ],
        // A Deployment that a cache has missed would let a second one start.
        reread: Reread::All,
    }],
};
