//! Makes, uses and frees ten million filters, and fails if the process has grown meanwhile.

use bloomwire::{BloomFilter, Funnel, Params, Result};

const CYCLES: u64 = 10_000_000;
const NOISE_KB: u64 = 1024;

fn resident_kb() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("this is Linux");
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    line.and_then(|line| line.trim_end_matches("kB").trim().parse().ok()).expect("it has a size")
}

fn main() -> Result<()> {
    let usual = Params::new(100, 0.001)?;
    let others = [Params::growing(8, 0.01)?, Params::guava(100, 0.01, Funnel::Utf8)?];
    let mut early = 0;
    for cycle in 1..=CYCLES {
        let params = others.get(cycle as usize % 1000).unwrap_or(&usual);
        let filter = BloomFilter::with_params(*params)?.into_shared();
        assert!(filter.add(cycle)? && filter.contains(cycle));
        if cycle % 1000 < 10 {
            filter.update(0..50)?;
            let bytes = filter.to_bytes()?;
            assert_eq!(BloomFilter::from_bytes(&bytes)?.contains_many(0..50), [true; 50]);
            assert!(BloomFilter::from_bytes(&bytes[1..]).is_err());
        }
        if cycle == CYCLES / 10 {
            early = resident_kb();
        }
    }
    let late = resident_kb();
    println!("Rust: {early} KB after a million cycles, {late} KB after ten");
    assert!(late < early + NOISE_KB, "memory has grown");
    Ok(())
}
