//! Judges the update between two JSON files: `cargo run --example judge OLD NEW`.

use lockstep_rules::{Document, Request, Settings, evaluate};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let read = |position| std::fs::read_to_string(std::env::args().nth(position).unwrap_or_default());
    let (old, new) = (Document::parse(read(1)?)?, Document::parse(read(2)?)?);
    let verdict = evaluate(&Request::update(old.root(), new.root()), &Settings::default());
    for finding in &verdict.findings {
        println!("{}[{}]: {}", finding.severity, finding.rule, finding.message);
    }
    std::process::exit(i32::from(!verdict.allowed()))
}
