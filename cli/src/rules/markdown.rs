//! The rule reference, docs/rules.md.

use lockstep_rules::{Policy, Rule};
use serde_json::json;

use super::Listed;

const INTRODUCTION: &str = "\
# Rules

<!-- Written by `make docs` from the declarations in shared/rules. Edit those. -->

[verdicts.md](verdicts.md) explains severities, effects, approvals and the settings that all policies have.
A rule that nobody else refuses is Lockstep's own advice. The number under \"Source\" is the upstream version that the rule
was checked against.
";

pub(super) fn reference(listed: &[Listed<'_>]) -> String {
    let mut page = INTRODUCTION.to_owned();
    for Listed { policy, rules } in listed {
        page += &format!(
            "\n## {}\n\n{}\n{}{}",
            policy.name,
            cell(policy.summary),
            kinds(policy),
            settings(policy)
        );
        page += &table(rules);
    }
    page
}

fn kinds(policy: &Policy) -> String {
    let kinds: Vec<String> = policy
        .targets
        .iter()
        .map(|target| {
            let group = if target.group.is_empty() { "core" } else { target.group };
            format!("{} ({group} {})", target.kind, target.versions.join(", "))
        })
        .collect();
    if kinds.is_empty() { String::new() } else { format!("\nKinds: {}.\n", kinds.join("; ")) }
}

fn settings(policy: &Policy) -> String {
    let rows = policy.settings.iter().map(|setting| {
        format!("| `{}` | `{}` | {} |\n", setting.key, json!(setting.default), cell(setting.summary))
    });
    let rows: String = rows.collect();
    if rows.is_empty() { rows } else { format!("\n| Setting | Default | Meaning |\n|---|---|---|\n{rows}") }
}

fn table(rules: &[Rule<'_>]) -> String {
    let mut table =
        "\n| Rule | Severity | Effect | Refused by | What it holds | Next step | Source |\n".to_owned();
    table += "|---|---|---|---|---|---|---|\n";
    let mut sources: Vec<&str> = Vec::new();
    for Rule { id, summary, severity, effect, refused_by, consequence, next, upstream, .. } in rules {
        if !sources.contains(upstream) {
            sources.push(upstream);
        }
        let source = sources.iter().take_while(|source| *source != upstream).count() + 1;
        let refuser = refused_by.map_or("nobody", |refuser| refuser.as_str());
        let [summary, consequence, next] = [summary, consequence, next].map(|text| cell(text));
        table += &format!(
            "| `{id}` | {severity} | {effect} | {refuser} | {summary} {consequence} | {next} | {source} |\n"
        );
    }
    sources
        .iter()
        .zip(1..)
        .fold(table + "\n", |table, (source, number)| table + &format!("{number}. {}\n", cell(source)))
}

fn cell(text: &str) -> String {
    text.replace('|', "\\|").replace('<', "&lt;").replace('*', "\\*")
}
