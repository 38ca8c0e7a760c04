//! The kinds that have a planner. Each is a table of what the planner must be shown.

mod dgd;
mod nodepool;
mod nodeset;
mod podcliqueset;

use lockstep_rules::plan::Planner;

pub use dgd::DGD;
pub use nodepool::NODEPOOL;
pub use nodeset::NODESET;
pub use podcliqueset::PODCLIQUESET;

/// Every kind.
pub const ALL: &[&Kind] = &[DGD, PODCLIQUESET, NODESET, NODEPOOL];

/// A kind of object, with the objects around it that its planner reads.
#[derive(Debug)]
pub struct Kind {
    pub(crate) planner: &'static Planner,
    /// The dotted paths in the object's status that the planner reads. A change elsewhere in it wakes nothing.
    pub(crate) status: &'static [&'static str],
    /// Owners before what they own.
    pub(crate) children: &'static [Child],
}

impl Kind {
    /// Its name in `--act`, in settings and in the names of records.
    pub fn name(&self) -> &'static str {
        self.planner.policy.name
    }

    /// Its planner, for an operator that reads the cluster and keeps the memory by itself.
    pub fn planner(&self) -> &'static Planner {
        self.planner
    }

    pub(crate) fn resource(&self) -> Resource {
        let target = self.planner.target;
        Resource { group: target.group, versions: target.versions, kind: target.kind }
    }
}

/// A kind in the cluster, in whichever of these versions it is served.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Resource {
    pub group: &'static str,
    pub versions: &'static [&'static str],
    pub kind: &'static str,
}

/// Objects of one kind that a planner is shown. Where the cluster lacks the kind, there are none.
#[derive(Debug)]
pub(crate) struct Child {
    pub resource: Resource,
    /// A label selector that all of them match, or empty.
    pub selector: &'static str,
    pub link: Link,
    /// The dotted paths that the planner reads, beside `metadata`. The rest is dropped on arrival, so it
    /// takes no memory and its changes wake nothing.
    pub keep: &'static [&'static str],
    pub reread: Reread,
}

/// How a child leads to the planned object.
#[derive(Debug)]
pub(crate) enum Link {
    /// It has an owner of one of these kinds, which is the object or another of its children.
    Owner(&'static [&'static str]),
    /// The list at this dotted path holds the object's name.
    Names(&'static str),
}

/// How children are read afresh before an action.
#[derive(Debug)]
pub(crate) enum Reread {
    /// List the namespace.
    All,
    /// List those that have the object's name in this label.
    Labelled(&'static str),
    /// Get those already known. Only where overlooking a child that was made a moment ago does no harm.
    Known,
}
