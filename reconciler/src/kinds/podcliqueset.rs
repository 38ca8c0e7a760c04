//! PodCliqueSet: its scaling groups, the PodCliques of both, and their pods.

use super::{Child, Kind, Link, Reread, Resource};

/// Grove's PodCliqueSet.
pub const PODCLIQUESET: &Kind = &Kind {
    planner: &lockstep_rules::podcliqueset::PLANNER,
    status: &[
        "status.observedGeneration",
        "status.currentGenerationHash",
        "status.updateProgress",
        "status.rollingUpdateProgress",
    ],
    children: &[
        child(
            grove("PodCliqueScalingGroup"),
            &["PodCliqueSet"],
            &["spec.replicas", "spec.minAvailable", "status.currentPodCliqueSetGenerationHash"],
        ),
        child(
            grove("PodClique"),
            &["PodCliqueSet", "PodCliqueScalingGroup"],
            &[
                "spec",
                "status.currentPodCliqueSetGenerationHash",
                "status.updateProgress.podCliqueSetGenerationHash",
                "status.updateProgress.podTemplateHash",
            ],
        ),
        child(
            Resource { group: "", versions: &["v1"], kind: "Pod" },
            &["PodClique"],
            &[
                "spec.nodeName",
                "status.phase",
                "status.conditions",
                "status.containerStatuses",
                "status.initContainerStatuses",
            ],
        ),
    ],
};

const fn grove(kind: &'static str) -> Resource {
    Resource { group: "grove.io", versions: &["v1alpha1"], kind }
}

const fn child(resource: Resource, owners: &'static [&'static str], keep: &'static [&'static str]) -> Child {
    Child {
        resource,
        // Without it, every pod of the cluster would pass through the watch.
        selector: "app.kubernetes.io/managed-by=grove-operator",
        link: Link::Owner(owners),
        keep,
        // A replacement that the cache has not seen yet may be what is not Ready.
        reread: Reread::Labelled("app.kubernetes.io/part-of"),
    }
}
