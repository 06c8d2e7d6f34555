//! Tells Linux how a job's processes work: they pass thousands of small messages to each other.

use rustix::process::getpriority_process;
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
use thread_priority::{NormalThreadSchedulePolicy, ThreadPriority, ThreadSchedulePolicy};

/// For this thread and all that it starts. A refusal costs only speed, so it is ignored.
pub fn settle(job: usize, jobs: usize) {
    // The library also sets the niceness, which must stay as the user chose it.
    if getpriority_process(None) == Ok(0) {
        // The receiver of a message then lets its sender finish, and takes several at once.
        let batch = ThreadSchedulePolicy::Normal(NormalThreadSchedulePolicy::Batch);
        let (thread, usual) = (thread_priority::thread_native_id(), ThreadPriority::Os(Default::default()));
        _ = thread_priority::set_thread_priority_and_policy(thread, usual, batch);
    }
    // Waking another core costs more than most messages. With cores to spare, though, the others help.
    let Ok(allowed) = sched_getaffinity(None) else { return };
    let cores: Vec<_> = (0..CpuSet::MAX_CPU).filter(|core| allowed.is_set(*core)).collect();
    if jobs.is_multiple_of(cores.len()) {
        let mut own = CpuSet::new();
        own.set(cores[job % cores.len()]);
        _ = sched_setaffinity(None, &own);
    }
}
