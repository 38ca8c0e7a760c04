//! Showing a version of the object to its record, with the other objects that rules read.

use kube::api::{ListParams, VersionMatch};
use lockstep_rules::record::Sighting;
use lockstep_rules::{Document, Lookup};

use super::{Version, Work, now};
use crate::Error;
use crate::object::Object;

impl Work<'_> {
    pub(super) async fn judge(&mut self, version: &Version) -> Result<(), Error> {
        let planner = self.job.kind.planner;
        let document = match version.object.document() {
            Ok(document) => document,
            Err(error) => {
                self.stored.record.cannot_read(&error.to_string(), now());
                return Ok(());
            }
        };
        let lookups = self.stored.record.lookups(planner, &document.root());
        let mut live = version.live;
        let mut related = self.look_up(&lookups, &version.object, live).await;
        if live && related.is_err() {
            // The cluster keeps its past for a few minutes only.
            live = false;
            related = self.look_up(&lookups, &version.object, live).await;
        }
        let related = match related {
            // The rules then say what they could not check. Any other failure passes, and is worth the wait.
            Err(error) if error.code() == Some(403) => {
                tracing::warn!("{error}");
                None
            }
            related => Some(related?),
        };
        let documents: Option<Vec<_>> = related
            .as_ref()
            .map(|related| related.iter().filter_map(|object| object.document().ok()).collect());

        let mut sighting = Sighting::new(document.root(), now());
        sighting.live = live;
        sighting.related = documents.as_ref().map(|documents| documents.iter().map(Document::root).collect());
        self.stored.record.observe(planner, &sighting, self.reconciler.settings.of(planner.policy));
        Ok(())
    }

    /// With `as_of_the_edit`, they are read as admission saw them: one applied a moment later does not count.
    async fn look_up(
        &self,
        lookups: &[Lookup],
        object: &Object,
        as_of_the_edit: bool,
    ) -> Result<Vec<Object>, Error> {
        let cluster = &self.reconciler.executor.cluster;
        let mut found = Vec::new();
        for lookup in lookups {
            let Some(resource) = cluster.find_exact(&lookup.api_version, &lookup.kind).await? else {
                continue;
            };
            let field_selector = lookup.name.as_ref().map(|name| format!("metadata.name={name}"));
            let mut params = ListParams { field_selector, ..ListParams::default() };
            if as_of_the_edit {
                params = params.at(&object.resource_version).matching(VersionMatch::Exact);
            }
            cluster
                .list(&resource, &object.namespace, params, |raw| found.push(raw.whole(&resource, &[])))
                .await?;
        }
        Ok(found)
    }
}
