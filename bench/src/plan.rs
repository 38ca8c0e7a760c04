//! `lockstep plan` beside conftest and `opa eval`, as whole processes.

use std::fs;
use std::path::Path;
use std::process::Command;

use lockstep_testkit::{dist, program, root};
use serde_json::{Value, json};

use crate::inputs::{Edit, Size, TYPICAL, graph, review, yaml};
use crate::measure::{Contender, interleave, lockstep, millis};

/// 1,000 pairs of these are 8 MB of YAML.
const SIZE: Size = Size(3, 13);

/// Every pair changes, and every tenth is denied.
fn pair(number: usize) -> [Value; 2] {
    let edit = if number.is_multiple_of(10) { Edit::SingleNode } else { Edit::Image };
    [Edit::None, edit].map(|edit| graph(&format!("llm-{number}"), SIZE, edit))
}

/// Writes both sides, and gives the plan between them and their size in bytes.
pub(crate) fn of_pairs(folder: &Path, pairs: usize) -> anyhow::Result<(Contender, usize)> {
    let (old, new): (Vec<_>, Vec<_>) = (0..pairs).map(|number| pair(number).into()).unzip();
    let (plan, bytes) = between(folder, &pairs.to_string(), [old, new])?;
    Ok(((plan, format!("{pairs} changed: {} denied", pairs / 10)), bytes))
}

pub(crate) fn between(folder: &Path, name: &str, sides: [Vec<Value>; 2]) -> anyhow::Result<(Command, usize)> {
    let files = ["old", "new"].map(|side| format!("{side}-{name}.yaml"));
    let mut bytes = 0;
    for (file, objects) in files.iter().zip(sides) {
        let text = yaml(objects.into_iter());
        bytes += text.len();
        fs::write(folder.join(file), text)?;
    }
    Ok((lockstep(folder, &["plan", &files[0], &files[1]]), bytes))
}

pub(crate) fn many(folder: &Path) -> anyhow::Result<()> {
    let (ours, bytes) = of_pairs(folder, 1000)?;
    fs::write(
        folder.join("pairs.yaml"),
        yaml((0..1000).map(pair).map(|[old, new]| json!({"old": old, "new": new}))),
    )?;
    let mut conftest = Command::new(program("conftest"));
    conftest
        .current_dir(folder)
        .args(["test", "--no-color", "pairs.yaml", "--policy"])
        .arg(root().join("bench/rego"));

    let [ours, peer] =
        interleave(folder, 7, [ours, (conftest, "900 passed, 0 warnings, 100 failures".into())])?;
    let ratio = peer.time.div_duration_f64(ours.time);
    let work = format!("`lockstep plan`, 1,000 changed pairs, {:.1} MB", bytes as f64 / 1e6);
    let beside = format!("conftest, {}", millis(peer.time));
    crate::row(
        [&work, &millis(ours.time), &beside, &format!("{ratio:.1} times faster"), "at least 4"],
        ratio >= 4.0,
    );
    Ok(())
}

pub(crate) fn one(folder: &Path) -> anyhow::Result<()> {
    let (mut ours, _) =
        between(folder, "one", [Edit::None, Edit::Image].map(|edit| vec![graph("llm", TYPICAL, edit)]))?;
    ours.arg("--policies").arg(dist().join("policies"));
    fs::write(folder.join("review.json"), review(TYPICAL, Edit::Image))?;
    let mut opa = Command::new(program("opa"));
    opa.current_dir(folder)
        .args(["eval", "--input=review.json", "data.system.main", "--data"])
        .arg(root().join("bench/rego"));

    let [ours, peer] =
        interleave(folder, 101, [(ours, "1 allowed".into()), (opa, r#""allowed": true"#.into())])?;
    let ratio = ours.time.div_duration_f64(peer.time);
    let (work, beside) =
        ("One pair through wasm, whole process, warm cache", format!("`opa eval`, {}", millis(peer.time)));
    crate::row([work, &millis(ours.time), &beside, &format!("{ratio:.2} times"), "at most 1"], ratio <= 1.0);
    Ok(())
}
