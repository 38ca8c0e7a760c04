//! `lockstep rules`: the rules' declarations, for people and for programs.

mod markdown;
mod text;

use anyhow::bail;
use lockstep_rules::{POLICIES, Policy, Rule};
use serde_json::json;

use crate::{Outcome, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A rule, such as dgd/node-topology, or a policy, such as dgd
    id: Option<String>,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

/// A policy, and those of its rules that were asked for.
struct Listed {
    policy: &'static Policy,
    rules: Vec<&'static Rule<'static>>,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let id = args.id.as_deref();
    let listed = select(id)?;
    let one_rule = listed.iter().flat_map(|listed| &listed.rules).find(|rule| Some(rule.id) == id);
    output::print(&match (args.format, one_rule) {
        (Format::Text, Some(rule)) => text::rule(rule),
        (Format::Text, None) => text::list(&listed),
        (Format::Markdown, _) => markdown::reference(&listed),
        (Format::Json, _) => {
            let policies = listed.iter().map(|Listed { policy, rules }| {
                json!({"name": policy.name, "summary": policy.summary, "settings": policy.settings, "rules": rules})
            });
            format!("{:#}\n", json!({"schemaVersion": 1, "policies": policies.collect::<Vec<_>>()}))
        }
    })?;
    Ok(Outcome::Passed)
}

fn select(id: Option<&str>) -> anyhow::Result<Vec<Listed>> {
    let of = |&policy: &&'static Policy| {
        let wanted = |rule: &&Rule<'_>| id.is_none_or(|id| id == policy.name || id == rule.id);
        Some(Listed { policy, rules: policy.rules().filter(wanted).collect() })
            .filter(|listed| !listed.rules.is_empty())
    };
    let listed: Vec<Listed> = POLICIES.iter().filter_map(of).collect();
    if let Some(id) = id.filter(|_| listed.is_empty()) {
        let ids = POLICIES.iter().flat_map(|policy| policy.rules().map(|rule| rule.id).chain([policy.name]));
        let likeness =
            |known: &str| if known.ends_with(&format!("/{id}")) { 1.0 } else { strsim::jaro(known, id) };
        match ids.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|best| likeness(best) > 0.85) {
            Some(best) => bail!("no rule or policy is named {id:?}; did you mean {best}?"),
            None => bail!("no rule or policy is named {id:?}; `lockstep rules` lists them"),
        }
    }
    Ok(listed)
}

/// Who else refuses what the rule finds.
fn refuser(rule: &Rule<'_>) -> &'static str {
    rule.refused_by.map_or("nobody (Lockstep's advice)", |refuser| refuser.as_str())
}
