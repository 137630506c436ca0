//! `bloomwire dedup`.
//!
//! A line may be repeated after a failure, but is never lost. So a state is saved only when all
//! its lines have been written, and a line that Redis may have recorded is always handed over.

mod feed;
mod output;
mod request;
mod seen;
mod signals;
mod state;

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, anyhow, bail};
use clap::Args;
use indicatif::HumanCount;

use crate::files;
use crate::keys::Lists;
use crate::server::{Server, Tls, URL_HELP};
use feed::{Chunk, Event, Feed};
use output::Output;
use request::Request;
use seen::Seen;
use signals::Signals;
use state::State;

/// How long a run that is ending waits for a pipe's reader to take the last lines.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Args)]
#[command(allow_negative_numbers = true)]
#[command(mut_arg("exact", |exact| exact.help("Take each line's bytes as they are, as awk does")))]
pub struct Dedup {
    #[command(flatten)]
    lists: Lists,
    #[command(flatten)]
    request: Request,
    /// Carry on from the filter in this file, if there is one, and save it there
    #[arg(long, value_name = "FILE", conflicts_with = "redis")]
    state: Option<PathBuf>,
    #[arg(long, value_name = "URL", requires = "name")]
    #[arg(help = format!("Share what was seen with other runs, at {URL_HELP}"))]
    redis: Option<String>,
    /// The filter's name in Redis. It is made if it is not there
    #[arg(long, requires = "redis")]
    name: Option<String>,
    #[command(flatten)]
    tls: Tls,
}

impl Dedup {
    pub fn run(self) -> Result<()> {
        let output_file = files::stdout_file();
        self.lists.validate(output_file.as_ref())?;
        let state = self.state.map(|path| State::lock(path, output_file.as_ref())).transpose()?;
        let seen = match (self.redis.zip(self.name), &state) {
            (Some((url, name)), _) => {
                let server = Server::connect_without_resending(&url, &self.tls)?;
                Seen::in_redis(server, &name, &self.request)?
            }
            (None, Some(state)) => Seen::in_memory(state.load(&self.request)?)?,
            (None, None) => Seen::in_memory(self.request.new_filter()?)?,
        };

        let progress = self.lists.progress(output_file.is_some());
        let feed = Feed::start(self.lists.with_every_line(), progress.clone(), seen.seed());
        let signals = Signals::default();
        if state.is_some() || seen.is_shared() {
            signals.catch(feed.waker())?;
        }
        let output = Output::new().context(files::STDOUT_FAILED)?;
        let mut run = Run { seen, state, output, signals, lines_done: 0, text: Vec::new() };
        let outcome = run.until_end(&feed);
        progress.finish_and_clear();
        // A failure is reported even if a signal came too.
        let is_closed_pipe = |error: &Error| {
            error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe)
        };
        if outcome.as_ref().err().is_none_or(is_closed_pipe) {
            run.signals.obey();
        }
        outcome
    }
}

struct Run {
    seen: Seen,
    state: Option<State>,
    output: Output,
    signals: Signals,
    lines_done: u64,
    text: Vec<u8>,
}

impl Run {
    /// An early return leaves the state as last saved, since the filter has unwritten lines.
    fn until_end(&mut self, feed: &Feed) -> Result<()> {
        let mut outcome = Ok(());
        while outcome.is_ok() && !self.signals.came() {
            let save_at = self.state.as_ref().and_then(State::save_at);
            if save_at.is_some_and(|time| time <= Instant::now()) {
                self.save_midway()?;
                continue;
            }
            match feed.next(save_at) {
                Event::Lines(chunk) => {
                    outcome = self.print_new(&chunk)?;
                    feed.give_back(chunk);
                }
                Event::End(end) => {
                    outcome = end;
                    break;
                }
                Event::Wake => {}
            }
        }
        match (outcome, self.save_at_end()) {
            (Err(cause), Err(unsaved)) => bail!("{cause:#}. The state was not saved: {unsaved:#}"),
            (outcome, saved) => outcome.and(saved),
        }
    }

    /// The outer error is the output's, and the inner one the filter's.
    fn print_new(&mut self, chunk: &Chunk) -> Result<Result<()>> {
        let (selected, failure) = match self.seen.add(&chunk.hashes, chunk.has_padded_lines) {
            Ok(new) => (new, None),
            Err(failure) => {
                let mut distinct = HashSet::new();
                (chunk.hashes.iter().map(|&hash| distinct.insert(hash)).collect(), Some(failure))
            }
        };
        self.text.clear();
        chunk.lines.get().copy_selected(&selected, false, &mut self.text);
        self.write_text()?;
        self.lines_done += selected.len() as u64;

        let done = HumanCount(self.lines_done);
        Ok(match failure {
            Some(failure) => Err(failure.context(format!(
                "stopped after line {done}. No answer came for the last {} lines, so they were \
                 printed and may be repeats",
                HumanCount(selected.len() as u64),
            ))),
            None if selected.len() < chunk.hashes.len() => Err(anyhow!(
                "stopped after line {done}: the filter is full at {} distinct lines, and past \
                 that would drop more than its error rate allows. Start a new one with a larger \
                 --capacity",
                HumanCount(self.seen.params().ceiling()),
            )),
            None => Ok(()),
        })
    }

    fn write_text(&mut self) -> Result<()> {
        if self.text.is_empty() {
            return Ok(());
        }
        if let Some(state) = &mut self.state {
            state.note_change();
        }
        // Redis cannot take an add back, so no later run would print these.
        let only_copy = if self.seen.is_shared() { &self.text[..] } else { &[] };
        match self.signals.during_write(only_copy, || self.output.write(&self.text)) {
            Err(cause) if !only_copy.is_empty() => {
                Err(anyhow!("{}: {cause}. {}", files::STDOUT_FAILED, output::rescue(only_copy)))
            }
            written => written.context(files::STDOUT_FAILED),
        }
    }

    fn save_midway(&mut self) -> Result<()> {
        if self.output.wait_for_reader(|| self.signals.came())? { self.save() } else { Ok(()) }
    }

    fn save_at_end(&mut self) -> Result<()> {
        if !self.state.as_ref().is_some_and(State::is_behind) {
            return Ok(());
        }
        let start = Instant::now();
        let all_taken = self.output.wait_for_reader(|| start.elapsed() > PATIENCE)?;
        // A reader may wait for our exit before it reads, but a signal is likely to end it too.
        if all_taken || !self.signals.came() { self.save() } else { Ok(()) }
    }

    fn save(&mut self) -> Result<()> {
        match (&mut self.state, self.seen.local()) {
            (Some(state), Some(filter)) => state.save(filter, &self.output),
            _ => Ok(()),
        }
    }
}
