//! Redpanda's Cluster: its pools' StatefulSets, and their pods.

use super::{Child, Kind, Link, Reread, Resource};

/// The Redpanda operator's Cluster, with its node pools.
pub const NODEPOOL: &Kind = &Kind {
    planner: &lockstep_rules::nodepool::PLANNER,
    status: &["status.decommissioningNode"],
    // A drain that missed one StatefulSet or pod could start a second, so both are listed afresh.
    children: &[
        Child {
            resource: Resource { group: "apps", versions: &["v1"], kind: "StatefulSet" },
            selector: "",
            link: Link::Owner(&["Cluster"]),
            keep: &["spec.replicas"],
            reread: Reread::All,
        },
        Child {
            resource: Resource { group: "", versions: &["v1"], kind: "Pod" },
            // The one label that the operator forces. The Cluster's own labels override the others.
            selector: "cluster.redpanda.com/nodepool",
            link: Link::Owner(&["StatefulSet"]),
            keep: &[],
            reread: Reread::All,
        },
    ],
};
