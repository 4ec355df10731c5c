//! How much memory a statement may use when nobody says.

use std::fs;

/// The rest is for what the pool does not count (batches in flight, the allocator's slack) and
/// for other programs.
const SHARE: f64 = 0.6;

/// A share of the machine's memory, or of the container's if that is less.
pub(crate) fn default_limit() -> u64 {
    let available = container_limit().map_or(machine_memory(), |limit| limit.min(machine_memory()));
    (available as f64 * SHARE) as u64
}

/// The limit of cgroups version 2, else 1. A group with no limit holds the word `max`.
fn container_limit() -> Option<u64> {
    ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]
        .iter()
        .find_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok())
}

#[cfg(target_os = "linux")]
fn machine_memory() -> u64 {
    let system = rustix::system::sysinfo();
    system.totalram as u64 * u64::from(system.mem_unit)
}

#[cfg(not(target_os = "linux"))]
fn machine_memory() -> u64 {
    8 << 30
}
