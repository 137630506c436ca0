//! Reads keys, one a line, for every subcommand.
//!
//! A list gives the same keys however it was saved. What would give keys that can never match is
//! refused, with the number of its line.

mod clean;
mod decode;
mod lines;
mod scan;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use same_file::Handle;

use crate::files;
use lines::Lines;
pub use lines::{Batch, BatchBuffer};

/// What `dedup` adds to a filter once it holds a line with the spaces around it, so that `check`
/// looks for such lines too. No line can be this key.
pub const HOLDS_PADDED_LINES: &[u8] = b"\n";

#[derive(Args, Clone)]
pub struct Lists {
    /// Lists with one key a line, plain or gzip; - is standard input
    #[arg(value_name = "INPUT", default_value = "-")]
    paths: Vec<PathBuf>,
    /// Take each line's bytes as they are: no decoding or trimming, and a blank line is a key
    #[arg(long)]
    exact: bool,
    #[arg(skip)]
    keeps_every_line: bool,
}

impl Lists {
    /// The same lists with their blank lines, and those that are not UTF-8.
    pub fn with_every_line(self) -> Self {
        Self { keeps_every_line: true, ..self }
    }

    /// Gives `each` the whole lines that have arrived, and never waits to fill a batch.
    pub fn read(
        &self,
        progress: &ProgressBar,
        mut each: impl FnMut(Batch<'_>) -> Result<()>,
    ) -> Result<()> {
        for path in &self.paths {
            let name = files::name(path);
            let text = files::open(path)
                .and_then(|bytes| decode::text(progress.wrap_read(bytes), path, self.exact))
                .with_context(|| format!("cannot read {name}"))?;
            let mut lines = Lines::new(text, self.exact, self.keeps_every_line);
            while let Some(batch) = lines.next_batch().with_context(|| name.clone())? {
                each(batch)?;
            }
        }
        Ok(())
    }

    /// A bar for [`read`](Self::read), which shows only if standard error is a terminal.
    pub fn progress(&self, wanted: bool) -> ProgressBar {
        let someone_types = self.reads_stdin() && io::stdin().is_terminal();
        if !wanted || someone_types || !io::stderr().is_terminal() {
            return ProgressBar::hidden();
        }
        let (bar, template) = match self.total_len() {
            Some(len) => (ProgressBar::new(len), "{msg:8} {wide_bar} {bytes}/{total_bytes} {eta}"),
            None => (ProgressBar::no_length(), "{msg:8} {spinner} {bytes} {bytes_per_sec}"),
        };
        let style = ProgressStyle::with_template(template).expect("a valid template");
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        bar.set_message("reading");
        bar.enable_steady_tick(Duration::from_millis(100));
        bar
    }

    pub fn reads_stdin(&self) -> bool {
        self.paths.iter().any(|path| files::is_standard(path))
    }

    /// The bytes to read, unless some come from a pipe or a terminal.
    pub fn total_len(&self) -> Option<u64> {
        let len = |file: Handle| Some(file.as_file().metadata().ok()?.len());
        self.paths.iter().map(|path| files::regular(path, Handle::stdin).and_then(len)).sum()
    }

    /// Fails if a list is missing, or is the same file as `output` under any name.
    pub fn validate(&self, output: Option<&Handle>) -> Result<()> {
        for path in &self.paths {
            let name = files::name(path);
            if !files::is_standard(path) {
                path.metadata().with_context(|| format!("cannot read {name}"))?;
            }
            ensure!(
                output.is_none() || files::regular(path, Handle::stdin).as_ref() != output,
                "{name} is both an input and the output: choose another output"
            );
        }
        Ok(())
    }
}
