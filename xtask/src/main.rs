//! Build steps that follow the compiler. The Makefile runs them from the workspace's root.

mod annotate;
mod metadata;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Embeds each policy's metadata in its waPC module, as `kwctl annotate` would.
    Annotate(annotate::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Annotate(args) => annotate::run(&args),
    }
}
