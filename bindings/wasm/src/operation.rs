//! A conversation with Redis, which `js/redis/drive.ts` takes from step to step.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::mem;

use bloomwire::remote::{self, Input, Outcome, Reply, SOURCE_CHUNK};
use wasm_bindgen::prelude::*;

use crate::allocator;
use crate::error::Result;
use crate::filter::{Filter, to_floats};
use crate::guard;
use crate::remote::Remote;

/// Clients write short ASCII faster from a string than from a Buffer.
const MAX_TEXT: usize = 256;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
export interface Step {
  request(byHash: boolean, address: number, length: number): void;
  word(isKey: boolean, isText: boolean, address: number, length: number): void;
  takeKeys(seed: bigint, count: number): void;
  wait(milliseconds: number): void;
  finish(result: unknown): void;
}";

// A step is told what the operation needs next. It must copy the bytes that it is shown.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Step")]
    pub type Step;

    /// A script is static, so JavaScript decodes the one at each address once.
    #[wasm_bindgen(method)]
    fn request(this: &Step, by_hash: bool, address: *const u8, len: usize);

    /// A key or an argument of the last request.
    #[wasm_bindgen(method, catch)]
    fn word(
        this: &Step,
        is_key: bool,
        is_text: bool,
        address: *const u8,
        len: usize,
    ) -> core::result::Result<(), JsValue>;

    #[wasm_bindgen(method, js_name = takeKeys)]
    fn take_keys(this: &Step, seed: u64, count: usize);

    #[wasm_bindgen(method)]
    fn wait(this: &Step, milliseconds: f64);

    #[wasm_bindgen(method)]
    fn finish(this: &Step, result: JsValue);
}

/// Owns all that it uses, so nothing that JavaScript does between steps can disturb it.
#[wasm_bindgen]
pub struct Operation {
    inner: remote::Operation<'static, Outcome>,
    input: Input,
}

impl<T: Into<Outcome> + 'static> From<remote::Operation<'static, T>> for Operation {
    fn from(inner: remote::Operation<'static, T>) -> Self {
        Self { inner: inner.map(Into::into), input: Input::Nothing }
    }
}

#[wasm_bindgen]
impl Operation {
    #[wasm_bindgen(js_name = giveReply)]
    pub fn give_reply(&mut self, bytes: Vec<u8>) {
        self.push(Ok(bytes));
    }

    #[wasm_bindgen(js_name = giveError)]
    pub fn give_error(&mut self, message: String) {
        self.push(Err(message));
    }

    #[wasm_bindgen(js_name = giveHashes)]
    pub fn give_hashes(&mut self, hashes: Vec<u64>) {
        self.input = Input::Hashes(hashes);
    }

    #[wasm_bindgen(js_name = endSource)]
    pub fn end_source(&mut self, failed: bool) {
        self.input = if failed { Input::SourceFailed } else { Input::SourceEnded };
    }

    /// Goes on with what was given since the last step.
    pub fn resume(&mut self, step: &Step) -> Result<()> {
        match allocator::for_redis(|| self.inner.resume(mem::take(&mut self.input))) {
            remote::Step::Send(requests) => {
                for request in requests {
                    let script: &'static str = request.script;
                    step.request(request.by_hash, script.as_ptr(), script.len());
                    let word = |is_key, bytes: &[u8]| {
                        let is_text = bytes.len() <= MAX_TEXT && bytes.is_ascii();
                        step.word(is_key, is_text, bytes.as_ptr(), bytes.len())
                    };
                    request.keys.iter().try_for_each(|key| word(true, key))?;
                    request.arguments.iter().try_for_each(|argument| word(false, argument))?;
                }
            }
            remote::Step::Keys { params } => step.take_keys(params.shape().seed, SOURCE_CHUNK),
            remote::Step::Wait(time) => step.wait(time.as_secs_f64() * 1e3),
            remote::Step::Done(result) => step.finish(to_value(result?)?),
        }
        Ok(())
    }

    fn push(&mut self, reply: Reply) {
        match &mut self.input {
            Input::Replies(replies) => replies.push(reply),
            input => *input = Input::Replies([reply].into()),
        }
    }
}

fn to_value(outcome: Outcome) -> Result<JsValue> {
    Ok(match outcome {
        Outcome::Nothing => JsValue::UNDEFINED,
        Outcome::Filter(filter) => Remote::from(filter).into(),
        // An array would cost a call on one key a few percent.
        Outcome::Answers(answers) if answers.len() == 1 => answers[0].into(),
        Outcome::Answers(answers) => answers.into_iter().map(u8::from).collect::<Box<_>>().into(),
        Outcome::Snapshot(filter) => Filter::own(filter)?.into(),
        Outcome::Stats(stats) => to_floats(stats).into(),
        Outcome::Claim(claim) => guard::to_bytes(claim).into(),
        Outcome::Ttl(ttl) => ttl.map_or(JsValue::NULL, |ttl| ttl.as_secs_f64().into()),
    })
}
