//! `bloomwire check`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::files;
use crate::keys::{HOLDS_PADDED_LINES, Lists};

#[derive(Args)]
#[command(after_help = "Exits with 0 if a line was selected, 1 if none was, and 2 on an error.")]
pub struct Check {
    /// The filter, or - for standard input
    filter: PathBuf,
    #[command(flatten)]
    lists: Lists,
    /// Select the lines that are certainly not in the filter
    #[arg(short = 'v', long)]
    invert_match: bool,
    /// Print only how many lines were selected
    #[arg(short, long)]
    count: bool,
    /// Print each line's key, without the spaces, BOM or CR around it
    #[arg(long, conflicts_with = "count")]
    only_keys: bool,
}

impl Check {
    pub fn run(self) -> Result<ExitCode> {
        ensure!(
            !(files::is_standard(&self.filter) && self.lists.reads_stdin()),
            "the filter and the keys cannot both come from standard input"
        );
        let output_file = files::stdout_file();
        self.lists.validate(output_file.as_ref())?;
        let filter = files::load_filter(&self.filter)?;
        let holds_padded_lines = filter.params().is_native() && filter.contains(HOLDS_PADDED_LINES);

        // Lines that reach the terminal, even through a pipe, would mix with the bar.
        let progress = self.lists.progress(self.count || output_file.is_some());
        let (mut selected, mut text) = (0u64, Vec::new());
        self.lists.read(&progress, |batch| {
            let mut answers = filter.try_contains_many(batch.keys()).with_context(|| {
                let refused = batch.keys().find(|key| filter.try_contains(key).is_err());
                format!(
                    "cannot check {:.80?}",
                    String::from_utf8_lossy(refused.unwrap_or_default())
                )
            })?;
            if holds_padded_lines {
                batch.padded_lines().for_each(|(at, line)| answers[at] |= filter.contains(line));
            }
            answers.iter_mut().for_each(|answer| *answer ^= self.invert_match);
            selected += answers.iter().filter(|&&answer| answer).count() as u64;
            if self.count {
                return Ok(());
            }
            text.clear();
            batch.copy_selected(&answers, self.only_keys, &mut text);
            files::print(&text)
        })?;
        progress.finish_and_clear();
        if self.count {
            files::print(format!("{selected}\n").as_bytes())?;
        }
        Ok(ExitCode::from(u8::from(selected == 0)))
    }
}
