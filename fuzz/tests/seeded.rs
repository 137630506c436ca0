//! A quick, repeatable share of the search.

use bloomwire_fuzz::{TARGETS, Target};
use fastrand::Rng;

const CHANGED_INPUTS: usize = 20_000;

fn change(input: &mut Vec<u8>, random: &mut Rng) {
    // Headers and trailers are at the ends.
    let (len, near) = (input.len(), random.usize(..input.len().clamp(1, 128)));
    let at = [near, len.saturating_sub(near + 1), random.usize(..=len)][random.usize(..3)];
    match random.u8(..8) {
        0 => input.truncate(at),
        1 => input.insert(at, random.u8(..)),
        2 => input.iter_mut().skip(at).take(8).for_each(|byte| *byte = 0xFF),
        3 => input.iter_mut().skip(at).take(8).for_each(|byte| *byte = 0),
        _ => input.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << random.u8(..8)),
    }
}

fn accepts(target: &Target, input: &[u8]) -> bool {
    std::panic::catch_unwind(|| (target.check)(input))
        .unwrap_or_else(|_| panic!("{} fails on {}", target.name, hex::encode(input)))
}

#[test]
fn changed_seeds_are_refused_or_work() {
    for target in TARGETS {
        let (seeds, mut random, mut accepted) = ((target.seeds)(), Rng::with_seed(1), 0);
        assert!(seeds.iter().all(|seed| accepts(target, seed)), "{} refuses a seed", target.name);
        for seed in seeds.iter().cycle().take(CHANGED_INPUTS) {
            let mut input = seed.clone();
            (0..random.u8(1..4)).for_each(|_| change(&mut input, &mut random));
            accepted += usize::from(accepts(target, &input));
        }
        assert!((1..CHANGED_INPUTS).contains(&accepted), "{} took {accepted}", target.name);
    }
}

/// Each is in `findings/`, under a name that starts with its target's, and ends in `accepted` if
/// it should be.
#[test]
fn what_the_search_found_stays_mended() {
    for entry in std::fs::read_dir("findings").unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        let target = TARGETS.iter().find(|target| name.starts_with(&format!("{}-", target.name)));
        let input = std::fs::read(entry.path()).unwrap();
        assert_eq!(accepts(target.unwrap(), &input), name.ends_with("accepted"), "{name}");
    }
}
