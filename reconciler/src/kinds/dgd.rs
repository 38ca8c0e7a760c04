//! DynamoGraphDeployment: its components, and their Deployments and LeaderWorkerSets.

use super::{Child, Kind, Link, Reread, Resource};

/// NVIDIA Dynamo's DynamoGraphDeployment.
pub const DGD: &Kind = &Kind {
    planner: &lockstep_rules::dgd::PLANNER,
    status: &["status.observedGeneration", "status.rollingUpdate.phase"],
    children: &[
        Child {
            resource: Resource {
                group: "nvidia.com",
                versions: &["v1alpha1", "v1beta1"],
                kind: "DynamoComponentDeployment",
            },
            selector: "",
            link: Link::Owner(&["DynamoGraphDeployment"]),
            keep: &[
                "spec.serviceName",
                "spec.name",
                "spec.multinode",
                "status.observedGeneration",
                "status.service.componentKind",
                "status.component.componentKind",
            ],
            reread: Reread::Known,
        },
        workload(Resource { group: "apps", versions: &["v1"], kind: "Deployment" }),
        workload(Resource { group: "leaderworkerset.x-k8s.io", versions: &["v1"], kind: "LeaderWorkerSet" }),
    ],
};

const fn workload(resource: Resource) -> Child {
    Child {
        resource,
        // The operator never repairs a workload's labels, so only its owner tells.
        selector: "",
        link: Link::Owner(&["DynamoComponentDeployment"]),
        keep: &["spec.replicas", "status.readyReplicas"],
        reread: Reread::Known,
    }
}
