//! `lockstep plan` on an input, and on ten times that input.

use std::path::Path;

use serde_json::{Value, json};

use crate::inputs::{Edit, Size, graph};
use crate::measure::{Contender, interleave, megabytes, millis};
use crate::plan::{between, of_pairs};

pub(crate) fn run(folder: &Path) -> anyhow::Result<()> {
    compare(folder, "1,000 pairs", |times| Ok(of_pairs(folder, 1000 * times)?.0))?;
    compare(folder, "a reversed list of 10,000 env variables", |times| {
        one_object(folder, times, reversed_env)
    })?;
    compare(folder, "a NodeSet of 2,000 hosts, half of them removed", |times| {
        one_object(folder, times, halved_hosts)
    })
}

fn compare(
    folder: &Path,
    input: &str,
    of: impl Fn(usize) -> anyhow::Result<Contender>,
) -> anyhow::Result<()> {
    let [small, large] = interleave(folder, 7, [of(1)?, of(10)?])?;
    let (time, memory) =
        (large.time.div_duration_f64(small.time), large.peak_memory as f64 / small.peak_memory as f64);
    let [small, large] =
        [small, large].map(|cost| format!("{}, {}", millis(cost.time), megabytes(cost.peak_memory)));
    let result = format!("{time:.1} times the time, {memory:.1} the memory");
    crate::row(
        [&format!("Ten times {input}"), &large, &format!("itself, {small}"), &result, "at most 12"],
        time.max(memory) <= 12.0,
    );
    Ok(())
}

/// Gives both objects, and what the plan must say.
type Objects = fn(usize) -> ([Value; 2], &'static str);

fn one_object(folder: &Path, times: usize, objects: Objects) -> anyhow::Result<Contender> {
    let (sides, expected) = objects(times);
    Ok((between(folder, &times.to_string(), sides.map(|object| vec![object]))?.0, expected.to_owned()))
}

fn reversed_env(times: usize) -> ([Value; 2], &'static str) {
    let old = graph("llm", Size(1, 10_000 * times), Edit::None);
    let mut new = old.clone();
    if let Some(variables) = new.pointer_mut("/spec/services/Worker0/envs").and_then(Value::as_array_mut) {
        variables.reverse();
    }
    ([old, new], "warn[dgd/reorder-restart]")
}

fn halved_hosts(times: usize) -> ([Value; 2], &'static str) {
    let set = |step| {
        let host = |number| (format!("compute-{number}"), json!({"hostName": format!("compute-{number}")}));
        json!({
            "apiVersion": "dataplane.openstack.org/v1beta1",
            "kind": "OpenStackDataPlaneNodeSet",
            "metadata": {"name": "compute"},
            "spec": {
                "nodeTemplate": {"networks": [{"name": "ctlplane", "subnetName": "main"}]},
                "nodes": Value::from_iter((0..2000 * times).step_by(step).map(host)),
            },
        })
    };
    ([set(1), set(2)], "1 changed: 1 denied")
}
