//! `lockstep plan`: what the step from one set of manifests to another will do.

mod clusters;
mod format;
mod identity;
mod input;
mod judge;
mod limits;
mod live;
mod outcome;
mod pairing;
mod problem;
mod progress;
mod related;
mod report;
mod words;

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueHint;
use clap::builder::NonEmptyStringValueParser;

use crate::Outcome;
use crate::engine::{Engine, EngineArgs, EngineSettings};
use crate::output::{print_with, takes_colour};
use format::Format;
use input::Inputs;
use limits::Limits;

use problem::Problems;
use progress::Progress;
use report::{BaselineKind, Report, SCHEMA_VERSION, Total};

const USAGE: &str = "lockstep plan [OPTIONS] OLD NEW
       lockstep plan [OPTIONS] --against REF [PATH]...
       lockstep plan [OPTIONS] --live DUMP NEW";

#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = "Exit status: 0 nothing denied, 1 denied, 2 could not evaluate.")]
pub(crate) struct Args {
    /// The manifests: each a file, a folder, a pipe, or - for standard input
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Compare the work tree with its merge base with this git ref
    #[arg(long, value_name = "REF", conflicts_with = "live", value_parser = NonEmptyStringValueParser::new())]
    against: Option<String>,
    /// Apply the manifests to this output of `kubectl get -o yaml --show-managed-fields`
    #[arg(long, value_name = "DUMP", value_hint = ValueHint::AnyPath)]
    live: Option<PathBuf>,
    /// The namespace of objects that name none
    #[arg(short, long, value_name = "NS", value_parser = NonEmptyStringValueParser::new())]
    namespace: Option<String>,
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    engine: EngineArgs,
}

pub(crate) fn run(args: &Args) -> Result<Outcome> {
    let engine = Engine::open(args.engine.policies.as_deref())?;
    let settings = engine.settings_file(args.engine.settings.as_deref())?;
    let report =
        Progress::during(|progress| plan(args, &engine, &settings, progress)).inspect_err(|error| {
            if let Some(Problems(problems)) = error.downcast_ref() {
                let _ = print_with(|out| args.format.write_problems(problems, out));
            }
        })?;
    print_with(|out| args.format.write(&report, takes_colour(), out))?;
    Ok(Outcome::passed_if(report.allowed))
}

fn plan(args: &Args, engine: &Engine, settings: &EngineSettings, progress: &Progress) -> Result<Report> {
    let inputs = match (&args.against, &args.live, &args.paths[..]) {
        (Some(reference), _, paths) => Inputs::from_git(reference, paths, progress)?,
        (_, Some(dump), [new]) => Inputs::from_paths(dump, new, BaselineKind::Live, progress)?,
        (_, None, [old, new]) => Inputs::from_paths(old, new, BaselineKind::Files, progress)?,
        (_, Some(_), paths) => bail!("--live DUMP takes one NEW, and got {}\n\nUsage: {USAGE}", paths.len()),
        (_, None, paths) => {
            bail!("expected OLD and NEW, and got {}\n\nUsage: {USAGE}", words::count(paths.len(), "path"))
        }
    };
    let pairs =
        pairing::pair(&inputs.old.objects, &inputs.new.objects, args.namespace.as_deref(), inputs.is_live())?;
    let (mut objects, unchanged) = judge::judge(&pairs, &inputs, engine, settings, progress)?;
    objects.sort_by(|a, b| a.order().cmp(&b.order()));

    let mut report = Report {
        schema_version: SCHEMA_VERSION,
        engine: engine.name(),
        allowed: objects.iter().all(|object| object.allowed),
        unchanged,
        restarts: Total::of(&objects),
        failures: Vec::new(),
        objects,
        skipped_files: inputs.new.skipped.len(),
        not_checked_files: inputs.changed_but_skipped(),
        baseline: inputs.baseline,
        fails_on_warnings: false,
    };
    args.limits.enforce(&mut report);
    Ok(report)
}
