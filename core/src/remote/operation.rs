//! A conversation with Redis as a value.
//!
//! Conversations are written as `async` code, but no runtime is involved: they wait only on a
//! mailbox, which [`Operation::resume`] fills before it polls them once.

use alloc::{boxed::Box, string::String, sync::Arc, vec::Vec};
use core::future::poll_fn;
use core::pin::Pin;
use core::task::{Context, Poll, Waker};
use core::{mem, time::Duration};

use spin::Mutex;

use super::{RedisError, RedisResult};
use crate::Params;

/// How many keys a host should take from a source at a time. The lease is renewed between takes.
pub const SOURCE_CHUNK: usize = 8192;

/// A script to run. Its keys must pass through the client's own script call, so that the client
/// adds its key prefix and picks the cluster node. All its keys are in one slot.
#[derive(Debug, Clone)]
pub struct Request {
    /// Whether this is `EVALSHA`, with `script` a SHA-1 in hex, or `EVAL`, with the source.
    pub by_hash: bool,
    /// The script's SHA-1 or source, in ASCII.
    pub script: &'static str,
    /// `KEYS`, of which there is at least one.
    pub keys: Vec<Vec<u8>>,
    /// `ARGV`, which is binary.
    pub arguments: Vec<Vec<u8>>,
}

/// The bulk string that a request gave, undecoded, or the message of whatever error the client
/// raised. `NOSCRIPT` is such an error, and the operation deals with it.
pub type Reply = Result<Vec<u8>, String>;

/// What an operation needs next.
#[derive(Debug)]
pub enum Step<T> {
    /// Send these, in any order or all at once, and resume with [`Input::Replies`].
    Send(Vec<Request>),
    /// Resume with the source's next [`Input::Hashes`], or with how it ended. The first such
    /// step is the moment to start the source.
    Keys {
        /// What to hash the keys with.
        params: Params,
    },
    /// Sleep this long, and resume with [`Input::Nothing`].
    Wait(Duration),
    /// The operation is over.
    Done(RedisResult<T>),
}

/// What a host resumes an operation with.
#[derive(Debug, Default)]
pub enum Input {
    /// To start, and after [`Step::Wait`].
    #[default]
    Nothing,
    /// One for each request, in their order.
    Replies(Vec<Reply>),
    /// [`Params::hash_keys`] of some more of the source's keys.
    Hashes(Vec<u64>),
    /// The source has given all its keys.
    SourceEnded,
    /// The source failed. The operation cleans up and fails too.
    SourceFailed,
}

/// A call on a filter in Redis, which does nothing until it is resumed.
///
/// Dropping it half way is safe: whatever it had staged expires with its lease.
#[must_use]
pub struct Operation<'a, T> {
    io: Io,
    future: Option<Pin<Box<dyn Future<Output = RedisResult<T>> + Send + 'a>>>,
}

impl<'a, T> Operation<'a, T> {
    pub(crate) fn new<F>(conversation: impl FnOnce(Io) -> F) -> Self
    where
        F: Future<Output = RedisResult<T>> + Send + 'a,
    {
        let io = Io::default();
        Self { future: Some(Box::pin(conversation(io.clone()))), io }
    }

    pub(crate) fn failed(error: impl Into<RedisError>) -> Self {
        let error = error.into();
        Self::deferred(|| Err(error))
    }

    /// One that needs no server, and does its work at its first step.
    pub(crate) fn deferred(work: impl FnOnce() -> RedisResult<T> + Send + 'a) -> Self {
        Self::new(|_| async { work() })
    }

    /// The same operation with its result converted.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U + Send + 'a) -> Operation<'a, U>
    where
        T: 'a,
    {
        let future = self.future.map(|future| Box::pin(async { future.await.map(convert) }) as _);
        Operation { io: self.io, future }
    }

    /// Runs until the operation needs something. Input that the last step did not ask for ends
    /// it with an error.
    pub fn resume(&mut self, input: Input) -> Step<T> {
        let accepted = self.io.0.lock().accept(input);
        let Some(mut future) = self.future.take().filter(|_| accepted) else {
            let misuse = "the operation is over, or did not ask for this input";
            return Step::Done(Err(RedisError::InvalidArgument(misuse)));
        };
        if let Poll::Ready(result) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return Step::Done(result);
        }
        self.future = Some(future);
        let mut mailbox = self.io.0.lock();
        match mailbox.asked {
            Asked::Replies(_) => Step::Send(mem::take(&mut mailbox.outbox)),
            Asked::Keys(params) => Step::Keys { params },
            Asked::Wait(time) => Step::Wait(time),
        }
    }
}

#[derive(Clone, Copy)]
enum Asked {
    Replies(usize),
    Keys(Params),
    Wait(Duration),
}

impl Default for Asked {
    fn default() -> Self {
        Self::Wait(Duration::ZERO)
    }
}

#[derive(Default)]
struct Mailbox {
    asked: Asked,
    outbox: Vec<Request>,
    input: Input,
}

impl Mailbox {
    fn accept(&mut self, input: Input) -> bool {
        self.input = input;
        match (self.asked, &self.input) {
            (Asked::Replies(count), Input::Replies(replies)) => replies.len() == count,
            (Asked::Keys(_), Input::Hashes(_) | Input::SourceEnded | Input::SourceFailed) => true,
            (Asked::Wait(_), Input::Nothing) => true,
            _ => false,
        }
    }
}

/// A conversation's way to its host. Only `send` may be awaited beside something else.
#[derive(Clone, Default)]
pub(crate) struct Io(Arc<Mutex<Mailbox>>);

impl Io {
    pub async fn send(&self, request: Request) -> Reply {
        let place = {
            let mut mailbox = self.0.lock();
            mailbox.outbox.push(request);
            mailbox.asked = Asked::Replies(mailbox.outbox.len());
            mailbox.outbox.len() - 1
        };
        next_resume().await;
        match &mut self.0.lock().input {
            Input::Replies(replies) => mem::replace(&mut replies[place], Err(String::new())),
            _ => unreachable!("`accept` lets only replies follow requests"),
        }
    }

    /// `None` once the source has ended.
    pub async fn hashes(&self, params: Params) -> RedisResult<Option<Vec<u64>>> {
        self.0.lock().asked = Asked::Keys(params);
        next_resume().await;
        match mem::take(&mut self.0.lock().input) {
            Input::Hashes(hashes) => Ok(Some(hashes)),
            Input::SourceEnded => Ok(None),
            _ => Err(RedisError::SourceFailed),
        }
    }

    pub async fn wait(&self, time: Duration) {
        self.0.lock().asked = Asked::Wait(time);
        next_resume().await;
    }
}

/// Relies on every waiting future being polled exactly once in each resume, as `join` does.
async fn next_resume() {
    let mut polled = false;
    poll_fn(|_| if mem::replace(&mut polled, true) { Poll::Ready(()) } else { Poll::Pending })
        .await;
}
