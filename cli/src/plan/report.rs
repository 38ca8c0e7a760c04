//! The result of a plan. Its JSON is a stable format: fields may be added, and never changed.

use lockstep_diff::{Path, Step};
use lockstep_manifest::{ExcerptLine, Manifest};
use lockstep_rules::{Finding, MASK, Operation, Restarts, Severity, is_sensitive};
use serde::Serialize;

use super::identity::title;
use super::input::Object;
use super::pairing::Pair;

pub(super) const SCHEMA_VERSION: u32 = 1;
const PRUNING: &str = "deleted only if it is pruned (by Argo CD, Flux, Helm or kubectl apply --prune)";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Report {
    pub schema_version: u32,
    pub engine: &'static str,
    /// Whether the plan passes, which is what the exit status says.
    pub allowed: bool,
    pub unchanged: usize,
    pub baseline: Baseline,
    pub restarts: Total,
    /// The limits from the command line that the plan exceeds.
    pub failures: Vec<String>,
    pub objects: Vec<Changed>,
    /// How many of the new side's files were not read as manifests.
    pub skipped_files: usize,
    pub not_checked_files: Vec<SkippedFile>,
    /// Whether a warning fails the plan.
    #[serde(skip)]
    pub fails_on_warnings: bool,
}

#[derive(Clone, Serialize)]
pub(super) struct Baseline {
    pub kind: BaselineKind,
    /// The path or the git ref, as the user gave it.
    pub name: String,
    pub commit: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum BaselineKind {
    Files,
    MergeBase,
    Live,
}

/// The restarts of all objects.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Total {
    pub pods: u64,
    pub gpus: u64,
    /// Whether any checked object's count is unknown or a lower bound.
    pub at_least: bool,
}

/// A file that changed and was not read as manifests.
#[derive(Serialize)]
pub(super) struct SkippedFile {
    pub file: String,
    pub reason: String,
}

/// An object whose data differs.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Changed {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    pub operation: Operation,
    pub checked: bool,
    pub allowed: bool,
    pub restarts: Restarts,
    pub not_checked: Vec<Gap>,
    pub findings: Vec<Located>,
    pub file: String,
    pub line: usize,
    pub old_file: Option<String>,
    pub note: Option<&'static str>,
    /// Whether it is unchecked because its kind has no rules.
    #[serde(skip)]
    pub lacks_rules: bool,
}

/// Something that could not be judged.
#[derive(Serialize)]
pub(super) struct Gap {
    pub rule: Option<String>,
    pub reason: String,
}

/// A finding and where it is written.
#[derive(Serialize)]
pub(super) struct Located {
    #[serde(flatten)]
    pub finding: Finding,
    pub file: String,
    pub line: usize,
    pub column: usize,
    #[serde(skip)]
    source: (Manifest, Path),
}

impl Changed {
    /// An object that is not checked so far.
    pub(super) fn new(pair: &Pair<'_>, object: &Object, operation: Operation) -> Self {
        Self {
            api_version: object.api_version.clone(),
            kind: object.kind.clone(),
            namespace: pair.namespace.map(str::to_owned),
            name: object.name.clone(),
            operation,
            checked: false,
            allowed: true,
            restarts: Restarts::default(),
            not_checked: Vec::new(),
            findings: Vec::new(),
            file: object.file.name.clone(),
            line: object.manifest.locate(&Path::default()).line,
            old_file: pair.old.map(|old| old.file.name.clone()),
            note: (operation == Operation::Delete).then_some(PRUNING),
            lacks_rules: false,
        }
    }

    /// Its place in a report: that in the files.
    pub(super) fn order(&self) -> impl Ord {
        (&self.file, self.line, &self.kind, &self.namespace, &self.name)
    }

    pub(super) fn title(&self) -> String {
        title(&self.kind, self.namespace.as_deref(), &self.name)
    }

    /// A finding's message, for a reader who does not see the operation beside it.
    pub(super) fn message(&self, finding: &Finding) -> String {
        let condition = if self.operation == Operation::Delete { "if pruned: " } else { "" };
        format!("{condition}{}", finding.message)
    }
}

impl Gap {
    pub(super) fn new(reason: String) -> Self {
        Self { rule: None, reason }
    }
}

impl Located {
    /// `path` is the finding's path in the file.
    pub(super) fn new(finding: Finding, object: &Object, mut path: Path) -> Self {
        // Another item has moved into the place of a removed one, so point at the list.
        if let [list @ .., Step::Index(_)] = path.steps()
            && finding.new.is_null()
            && !finding.old.is_null()
        {
            path = list.iter().cloned().collect();
        }
        if path.steps().is_empty() {
            path = path.key("metadata").key("name");
        }
        let position = object.manifest.locate(&path);
        let (file, source) = (object.file.name.clone(), (object.manifest.clone(), path));
        Self { finding, file, line: position.line, column: position.column, source }
    }

    /// The source, with what is sensitive in an object of this kind masked.
    pub(super) fn excerpt(&self, kind: &str) -> Vec<ExcerptLine> {
        self.source.0.excerpt(&self.source.1, &|path| is_sensitive(kind, path), MASK)
    }

    /// Whether the file has the field itself, and not only something around it.
    pub(super) fn is_exact(&self) -> bool {
        let (manifest, path) = &self.source;
        let step = |value: Manifest, step: &Step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.item(*index),
        };
        path.steps().len() == self.finding.path.steps().len()
            && path.steps().iter().try_fold(manifest.clone(), step).is_some()
    }
}

impl Report {
    /// Every finding with its object, the gravest first.
    pub(super) fn findings(&self) -> Vec<(&Changed, &Located)> {
        let all =
            self.objects.iter().flat_map(|object| object.findings.iter().map(move |found| (object, found)));
        let mut all: Vec<_> = all.collect();
        all.sort_by_key(|(_, found)| std::cmp::Reverse(found.finding.severity));
        all
    }

    /// Whether this finding makes the plan fail. An approved one has been accepted already.
    pub(super) fn fails_on(&self, finding: &Finding) -> bool {
        finding.severity == Severity::Deny
            || (self.fails_on_warnings && finding.severity == Severity::Warn && !finding.approved)
    }
}

impl Total {
    pub(super) fn of(objects: &[Changed]) -> Self {
        objects.iter().filter(|object| object.checked).fold(
            Self::default(),
            |total, Changed { restarts, .. }| Self {
                pods: total.pods.saturating_add(restarts.pods.unwrap_or(0)),
                gpus: total.gpus.saturating_add(restarts.gpus.unwrap_or(0)),
                at_least: total.at_least
                    || restarts.at_least
                    || restarts.pods.is_none()
                    || restarts.gpus.is_none(),
            },
        )
    }
}
