//! Timing whole processes, and summing samples up.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use lockstep_testkit::dist;
use wait4::Wait4;

/// The value at this share of the sorted samples.
pub(crate) fn quantile<T: Ord + Copy + Default>(samples: &[T], percent: usize) -> T {
    let mut sorted = samples.to_vec();
    sorted.sort_unstable();
    sorted.get(sorted.len().saturating_sub(1) * percent / 100).copied().unwrap_or_default()
}

pub(crate) fn millis(time: Duration) -> String {
    let millis = time.as_secs_f64() * 1000.0;
    format!("{millis:.*} ms", if millis < 10.0 { 2 } else { 0 })
}

pub(crate) fn megabytes(bytes: u64) -> String {
    format!("{} MB", bytes / 1_000_000)
}

/// The built `lockstep`, with a cache of its own in `folder`.
pub(crate) fn lockstep(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(dist().join("bin/lockstep"));
    command.args(args).current_dir(folder).env("XDG_CACHE_HOME", folder);
    command
}

/// A field of a running process's memory, such as `VmRSS` or its peak `VmHWM`, in bytes. Linux only.
pub(crate) fn memory(process: u32, field: &str) -> anyhow::Result<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix(field)).context("the process has ended")?;
    Ok(line.trim_matches(|c: char| !c.is_ascii_digit()).parse::<u64>()? * 1024)
}

/// A command, and what its output must contain.
pub(crate) type Contender = (Command, String);

/// The medians of a command's runs.
pub(crate) struct Cost {
    pub time: Duration,
    pub peak_memory: u64,
}

/// The first argument of a copy of this program that runs the rest and prints their cost.
pub(crate) const WATCH: &str = "--watch";

/// Linux counts a parent's peak memory into its child's, so a small copy of this program is the parent.
fn watched(folder: &Path, command: &Command) -> anyhow::Result<Cost> {
    let mut watcher = Command::new(std::env::current_exe()?);
    watcher.arg(WATCH).arg(command.get_program()).args(command.get_args()).current_dir(folder);
    watcher.envs(command.get_envs().filter_map(|(key, value)| Some((key, value?))));
    let said = watcher.stderr(Stdio::inherit()).output()?.stdout;
    let (nanos, peak_memory) =
        serde_json::from_slice(&said).with_context(|| format!("cannot run {command:?}"))?;
    Ok(Cost { time: Duration::from_nanos(nanos), peak_memory })
}

pub(crate) fn watch(program: &str, args: &[String]) -> anyhow::Result<()> {
    let (mut command, output) = (Command::new(program), File::create("output")?);
    command.args(args).stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
    let start = Instant::now();
    let usage = command.spawn()?.wait4()?.rusage;
    println!("[{}, {}]", start.elapsed().as_nanos(), usage.maxrss);
    Ok(())
}

/// Runs the commands in turn, after one round that warms the caches.
pub(crate) fn interleave<const N: usize>(
    folder: &Path,
    rounds: usize,
    contenders: [Contender; N],
) -> anyhow::Result<[Cost; N]> {
    let mut samples: [(Vec<Duration>, Vec<u64>); N] = std::array::from_fn(|_| Default::default());
    for round in 0..=rounds {
        for ((command, expected), (times, peaks)) in contenders.iter().zip(&mut samples) {
            let cost = watched(folder, command)?;
            if round > 0 {
                times.push(cost.time);
                peaks.push(cost.peak_memory);
            }
            let output = fs::read_to_string(folder.join("output"))?;
            let ending: Vec<&str> = output.lines().rev().take(5).collect();
            ensure!(
                output.contains(expected.as_str()),
                "{command:?} did not print {expected:?}; its last lines were {ending:?}"
            );
        }
    }
    Ok(samples.map(|(times, peaks)| Cost { time: quantile(&times, 50), peak_memory: quantile(&peaks, 50) }))
}
