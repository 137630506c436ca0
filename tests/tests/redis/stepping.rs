//! Driving an operation one request at a time, over a network that misbehaves on demand.

use std::ops::Range;
use std::time::Duration;

use bloomwire::hash_key;
use bloomwire::remote::{
    Environment, Input, Operation, Outcome, RedisResult, Reply, Request, Step,
};
use redis::Connection;

/// Follows `fastrand::seed`. The clock jumps about, so that leases are renewed at random moments.
pub const SEEDED: Environment = Environment {
    now: || Duration::from_secs(fastrand::u64(..100)),
    fill_randomly: fastrand::fill,
};

#[derive(Debug, Clone, Copy)]
pub enum Delivery {
    Once,
    /// The client resends a request whose reply it lost.
    Twice,
    RequestLost,
    ReplyLost,
    Garbled(fn(Vec<u8>) -> Vec<u8>),
}

pub struct Run {
    operation: Operation<'static, Outcome>,
    input: Input,
    unsent: Vec<(usize, Request)>,
    replies: Vec<Reply>,
    has_read_source: bool,
    steps: usize,
    /// The request that the last step delivered.
    pub last: Option<Request>,
}

impl Run {
    pub fn new<T: Into<Outcome> + 'static>(operation: Operation<'static, T>) -> Self {
        Self {
            operation: operation.map(Into::into),
            input: Input::Nothing,
            unsent: Vec::new(),
            replies: Vec::new(),
            has_read_source: false,
            steps: 0,
            last: None,
        }
    }

    pub fn has_read_source(&self) -> bool {
        self.has_read_source
    }

    /// Delivers any one of the requests that wait, or gives the operation `source` if it asks.
    pub fn step(
        &mut self,
        redis: &mut Connection,
        delivery: Delivery,
        source: Range<u64>,
    ) -> Option<RedisResult<Outcome>> {
        self.steps += 1;
        assert!(self.steps < 5000, "the operation never ends");
        if self.unsent.is_empty() {
            match self.operation.resume(std::mem::take(&mut self.input)) {
                Step::Send(requests) => {
                    assert!(!requests.is_empty());
                    self.replies = vec![Ok(Vec::new()); requests.len()];
                    self.unsent = requests.into_iter().enumerate().collect();
                }
                Step::Keys { .. } if self.has_read_source => self.input = Input::SourceEnded,
                Step::Keys { params } => {
                    let seed = params.shape().seed;
                    self.has_read_source = true;
                    self.input = Input::Hashes(source.map(|key| hash_key(key, seed)).collect());
                }
                Step::Wait(_) => {}
                Step::Done(result) => return Some(result),
            }
        }
        let (place, request) = self.unsent.swap_remove(fastrand::choice(0..self.unsent.len())?);
        self.replies[place] = deliver(redis, &request, delivery);
        self.last = Some(request);
        if self.unsent.is_empty() {
            self.input = Input::Replies(std::mem::take(&mut self.replies));
        }
        None
    }

    pub fn finish(
        &mut self,
        redis: &mut Connection,
        delivery: Delivery,
        source: Range<u64>,
    ) -> RedisResult<Outcome> {
        loop {
            if let Some(result) = self.step(redis, delivery, source.clone()) {
                return result;
            }
        }
    }
}

pub fn deliver(redis: &mut Connection, request: &Request, delivery: Delivery) -> Reply {
    let mut command = redis::cmd(if request.by_hash { "EVALSHA" } else { "EVAL" });
    command.arg((request.script, request.keys.len(), &request.keys, &request.arguments));
    let mut send = || command.query::<Vec<u8>>(redis).map_err(|error| error.to_string());
    let lost = Err("the connection was reset".to_owned());
    match delivery {
        Delivery::Once => send(),
        Delivery::Twice => {
            let _ = send();
            send()
        }
        Delivery::RequestLost => lost,
        Delivery::ReplyLost => send().and(lost),
        Delivery::Garbled(garble) => send().map(garble),
    }
}

pub fn hashes(keys: impl IntoIterator<Item = u64>) -> Vec<u64> {
    keys.into_iter().map(|key| hash_key(key, 0)).collect()
}
