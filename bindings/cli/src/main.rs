//! The `bloomwire` command.

mod build;
mod check;
mod completions;
mod dedup;
mod files;
mod info;
mod keys;
mod merge;
mod numbers;
mod plan;
mod pull;
mod push;
mod redisson;
mod report;
mod secrets;
mod server;
mod spool;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

/// Build, check and merge Bloom filters whose bytes are a Redis bitmap.
#[derive(Parser)]
#[command(name = "bloomwire", version)]
enum Command {
    /// Show how large a filter would be, without building it
    Plan(plan::Plan),
    /// Build a filter from lists of keys, one key a line
    Build(build::Build),
    /// Print the lines that may be in a filter
    Check(check::Check),
    /// Print each line the first time it is seen
    Dedup(dedup::Dedup),
    /// Verify a filter, and show its parameters and how full it is
    Info(info::Info),
    /// Combine filters into one that has the keys of all
    Merge(merge::Merge),
    /// Put a filter in Redis, in place of any that has the name
    Push(push::Push),
    /// Copy a filter from Redis to a file
    Pull(pull::Pull),
    /// Print the completion script for a shell
    Completions(completions::Completions),
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Plan(plan) => plan.run()?,
            Self::Build(build) => build.run()?,
            Self::Check(check) => return check.run(),
            Self::Dedup(dedup) => dedup.run()?,
            Self::Info(info) => return info.run(),
            Self::Push(push) => push.run()?,
            Self::Pull(pull) => pull.run()?,
            Self::Merge(merge) => merge.run()?,
            Self::Completions(completions) => completions.run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn main() -> ExitCode {
    let command = Command::try_parse().unwrap_or_else(|error| {
        let redacted = secrets::redact(error.to_string());
        if redacted == error.to_string() {
            error.exit();
        }
        let _ = write!(io::stderr(), "{redacted}");
        std::process::exit(error.exit_code())
    });
    command.run().unwrap_or_else(|error| {
        // A reader such as `head` has all that it wants.
        if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        let _ = writeln!(io::stderr(), "bloomwire: {}", secrets::redact(format!("{error:#}")));
        // As in grep, where 1 means that nothing was found.
        ExitCode::from(2)
    })
}
