//! How much memory a fit may take when nobody says.

use once_cell::race::OnceBox;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

const MOST_CACHE_MB: f64 = 1000.0;
/// The rest is left for the data, the threads and whatever else runs.
const CACHE_SHARE: f64 = 0.2;

/// The megabytes of kernel values to keep. It follows the limits and not what is free, so that
/// every run on one machine gives the same digits.
pub(crate) fn default_cache_mb() -> f64 {
    static MEGABYTES: OnceBox<f64> = OnceBox::new();
    *MEGABYTES.get_or_init(|| {
        let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
        let limits = System::new_with_specifics(memory).into_iter().flat_map(|system| {
            system
                .cgroup_limits()
                .map(|container| container.total_memory)
                .into_iter()
                .chain([system.total_memory()])
        });
        let limits = limits.chain(process_limits()).filter(|&bytes| bytes > 0);
        Box::new(limits.map(|bytes| CACHE_SHARE * bytes as f64 / 1e6).fold(MOST_CACHE_MB, f64::min))
    })
}

/// What `ulimit -v` and `ulimit -d` leave, in bytes.
#[cfg(target_os = "linux")]
fn process_limits() -> Vec<u64> {
    use nix::sys::resource::{Resource, getrlimit};
    /// The program and its threads' heaps reserve about this much, though they use little of it.
    const RESERVED: u64 = 200_000_000;
    const LEAST: u64 = 40_000_000;
    let limits = [Resource::RLIMIT_AS, Resource::RLIMIT_DATA].map(getrlimit);
    limits.into_iter().flatten().map(|(soft, _)| soft.saturating_sub(RESERVED).max(LEAST)).collect()
}

#[cfg(not(target_os = "linux"))]
fn process_limits() -> Vec<u64> {
    Vec::new()
}
