//! What a command or a running process uses, as Linux tells it in /proc.

#[path = "../../tests/cli/children.rs"]
mod children;

use std::fs;
use std::io::{Read, Seek};
use std::process::{self, Command, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::Result;

const TICKS_PER_SECOND: f64 = 100.0;
const BETWEEN_SAMPLES: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Usage {
    pub seconds: f64,
    pub cpu_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub megabytes: Option<f64>,
}

pub struct Finished {
    pub usage: Usage,
    pub status: ExitStatus,
    pub output: String,
}

impl Finished {
    pub fn succeeded(self) -> Result<Usage> {
        self.ended_with(&[0])
    }

    pub fn ended_with(self, codes: &[i32]) -> Result<Usage> {
        match self.status.code().is_some_and(|code| codes.contains(&code)) {
            true => Ok(self.usage),
            false => Err(format!("{}\nthe command ended with {}", self.output, self.status).into()),
        }
    }
}

/// Runs a command while no other child is alive. The CPU time includes every process that it starts.
pub fn measure(command: &mut Command) -> Result<Finished> {
    orphans::adopt()?;
    let mut log = tempfile::tempfile()?;
    command.stdout(log.try_clone()?).stderr(log.try_clone()?);
    let (began, cpu_before) = (Instant::now(), children_cpu_seconds()?);
    let status = command.status().map_err(|error| format!("{:?}: {error}", command.get_program()))?;
    let seconds = began.elapsed().as_secs_f64();
    orphans::await_all();
    let usage = Usage { seconds, cpu_seconds: children_cpu_seconds()? - cpu_before, megabytes: None };
    let mut output = String::new();
    log.rewind()?;
    log.read_to_string(&mut output)?;
    Ok(Finished { usage, status, output })
}

/// Also samples the memory of all those processes, which slows them a little.
pub fn measure_with_memory(command: &mut Command) -> Result<Finished> {
    let (running, ended) = mpsc::channel::<()>();
    let sampler = std::thread::spawn(move || {
        let mut peak = None;
        while ended.recv_timeout(BETWEEN_SAMPLES) == Err(RecvTimeoutError::Timeout) {
            peak = Some(megabytes_below(process::id()).max(peak.unwrap_or_default()));
        }
        peak
    });
    let mut finished = measure(command)?;
    drop(running);
    finished.usage.megabytes = sampler.join().map_err(|_| "the memory could not be sampled")?;
    Ok(finished)
}

/// Shared pages count once over all the descendants.
fn megabytes_below(process: u32) -> f64 {
    let with_its_own =
        |child| megabytes(child, "smaps_rollup", "Pss:").unwrap_or_default() + megabytes_below(child);
    children::of(process).into_iter().map(with_its_own).sum()
}

pub fn peak_megabytes(process: u32) -> Result<f64> {
    megabytes(process, "status", "VmHWM:")
}

fn megabytes(process: u32, file: &str, label: &str) -> Result<f64> {
    let text = fs::read_to_string(format!("/proc/{process}/{file}"))?;
    let line = text.lines().find_map(|line| line.strip_prefix(label)).ok_or("the process has ended")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}

pub fn cpu_seconds(process: u32) -> Result<f64> {
    user_and_system(process, 14)
}

fn children_cpu_seconds() -> Result<f64> {
    user_and_system(process::id(), 16)
}

/// `field` is numbered as in proc_pid_stat(5).
fn user_and_system(process: u32, field: usize) -> Result<f64> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat"))?;
    let after_name = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
    after_name.skip(field - 3).take(2).map(|ticks| Ok(ticks.parse::<f64>()? / TICKS_PER_SECOND)).sum()
}

/// A browser's processes outlive their parent for a moment, and their time counts only for whoever waits for them.
#[cfg(target_os = "linux")]
mod orphans {
    pub fn adopt() -> crate::Result {
        Ok(nix::sys::prctl::set_child_subreaper(true)?)
    }

    pub fn await_all() {
        while nix::sys::wait::wait().is_ok() {}
    }
}

#[cfg(not(target_os = "linux"))]
mod orphans {
    pub fn adopt() -> crate::Result {
        Err("measuring needs Linux".into())
    }

    pub fn await_all() {}
}
