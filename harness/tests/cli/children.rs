//! A process's children, as Linux lists them in /proc. The benchmarks use this too.

use std::fs;

pub fn of(process: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let lists: String =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.split_whitespace().flat_map(str::parse).collect()
}
