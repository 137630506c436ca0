use bloomwire::Params;

use crate::{Folder, numbered};

#[test]
fn numbers_are_read_as_people_type_them() {
    let folder = Folder::new();
    let expected = folder.json("plan -n 1500000");
    assert_eq!(expected["bytes"], Params::new(1_500_000, 0.001).unwrap().stored_len());
    for count in ["1_500_000", "1,500,000", "1'500'000", "1.5e6", "1.5E+06", "1.5M", "1500k"] {
        assert_eq!(folder.json(&format!("plan -n {count}")), expected, "{count}");
    }
    for rate in ["0.0007", ".0007", "7e-4", "0.07%", "7E-2%"] {
        assert_eq!(folder.json(&format!("plan -n 1 -p {rate}"))["error_rate"], 0.0007, "{rate}");
    }
}

#[test]
fn unclear_and_impossible_numbers_are_refused() {
    let folder = Folder::new();
    for (options, cause) in [
        ("-n 1.000", "thousands or decimals"),
        ("-n 1.000.000", "whole number"),
        ("-n 1,5M", "whole number"),
        ("-n 1.5", "whole number"),
        ("-n 10MB", "whole number"),
        ("-n -1", "whole number"),
        ("-n 1e30", "too large"),
        ("-n 1e6 -p 1e-18", "too low"),
        ("-n 1e18", "256 GiB"),
        ("-n 0", "at least 1"),
        ("-n 1 -p 0,001", "decimal point"),
        ("-n 1 -p nan", "expected a rate"),
        ("-n 1 -p 1", "below 1"),
        ("-n 1 -p -1", "above 0"),
        ("-n 1 --shards 0", "shards must be"),
    ] {
        folder.refuses(&format!("plan {options}"), "", cause);
        folder.refuses(&format!("build -o f {options}"), "", cause);
    }
}

#[test]
fn info_agrees_with_plan_and_keeps_every_digit_of_the_seed() {
    let folder = Folder::new();
    let options = "-n 10k -p 1% --shards 4 --seed 18446744073709551615";
    folder.ok(&format!("build -o f {options}"), numbered(0..5000));
    let info = folder.json("info f");
    let plan = folder.json(&format!("plan {options}"));
    for (name, value) in
        plan.as_object().unwrap().iter().filter(|(name, _)| *name != "expected_drops")
    {
        assert_eq!(&info[name], value, "{name}");
    }
    assert_eq!(info["seed"], "18446744073709551615");
    assert_eq!(info["shards"], 4);
    assert_eq!(info["bytes"], folder.read("f").len());
    assert_eq!(info["over_capacity"], false);
    assert!(info["estimated_count"].as_u64().unwrap().abs_diff(5000) < 100);
    assert_eq!(folder.json("plan -n 1 --seed 0xFF")["seed"], "255");
    assert_eq!(folder.ok("check -c f", numbered(0..5000)), b"5000\n");

    let table = String::from_utf8(folder.ok("info f", "")).unwrap();
    assert!(
        table.starts_with("kind                fixed\nscheme              native\n"),
        "{table}"
    );
    assert!(table.contains("ceiling             10,000\nerror rate          1%\n"), "{table}");
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = Folder::new().ok(&format!("completions {shell}"), "");
        assert!(String::from_utf8(script).unwrap().contains("error-rate"), "{shell}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn what_does_not_fit_in_memory_is_refused() {
    let folder = Folder::with_filter("a\n");
    for (arguments, cause) in [
        ("build list -n 1G -o f", "cannot allocate"),
        ("dedup list -n 1G", "cannot allocate"),
        ("check /dev/zero list", "out of memory"),
        ("dedup --exact /dev/zero", "limit of 1 MiB"),
    ] {
        let output = folder.limited("ulimit -v 200000", arguments).output().unwrap();
        crate::assert_refused(&output, cause);
    }
}
