//! Reads, splits and hashes on a second thread, while the first waits for the filter's memory.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use bloomwire::hash_keys;
use indicatif::ProgressBar;

use crate::keys::{BatchBuffer, Lists};

/// How far the reader may be ahead.
const CHUNKS: usize = 8;

#[derive(Default)]
pub struct Chunk {
    pub lines: BatchBuffer,
    pub hashes: Vec<u64>,
    pub has_padded_lines: bool,
}

pub enum Event {
    Lines(Chunk),
    End(Result<()>),
    /// The deadline has passed, or the waker was called.
    Wake,
}

pub struct Feed {
    events: Receiver<Event>,
    sender: Sender<Event>,
    spares: Sender<Chunk>,
}

impl Feed {
    /// The thread is never joined, since it may wait for input for ever.
    pub fn start(lists: Lists, progress: ProgressBar, seed: u64) -> Self {
        let ((sender, events), (spares, empties)) = (mpsc::channel(), mpsc::channel::<Chunk>());
        let feed = Self { events, sender: sender.clone(), spares };
        (0..CHUNKS).for_each(|_| feed.give_back(Chunk::default()));
        thread::spawn(move || {
            let read = || {
                lists.read(&progress, |batch| {
                    let mut chunk = empties.recv()?;
                    chunk.lines.set(&batch);
                    chunk.hashes.clear();
                    hash_keys(batch.whole_lines(), seed, &mut chunk.hashes);
                    chunk.has_padded_lines = batch.padded_lines().next().is_some();
                    Ok(sender.send(Event::Lines(chunk))?)
                })
            };
            let end = catch_unwind(AssertUnwindSafe(read));
            sender.send(Event::End(end.unwrap_or_else(|_| Err(anyhow!("the reader failed")))))
        });
        feed
    }

    pub fn next(&self, deadline: Option<Instant>) -> Event {
        let left = deadline.map(|time| time.saturating_duration_since(Instant::now()));
        self.events.recv_timeout(left.unwrap_or(Duration::MAX)).unwrap_or(Event::Wake)
    }

    pub fn give_back(&self, chunk: Chunk) {
        // The reader may have ended.
        let _ = self.spares.send(chunk);
    }

    /// Makes [`next`](Self::next) return, from any thread.
    pub fn waker(&self) -> impl FnOnce() + Send + 'static {
        let sender = self.sender.clone();
        move || drop(sender.send(Event::Wake))
    }
}
