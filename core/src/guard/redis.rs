//! A guard's keys in Redis. Each call is one script, and every write sets a TTL in the same command.

use alloc::{vec, vec::Vec};
use core::time::Duration;

use super::{Claim, Digest, Ticket, check_key, check_result, checked, new_token};
use crate::remote::error::{Fault, text};
use crate::remote::scripts::{Script, milliseconds};
use crate::remote::{Environment, Operation, RedisError, RedisResult};

static FIRST: Script = Script::new(include_str!("first.lua"));
static CLAIM: Script = Script::new(include_str!("claim.lua"));
static OWN: Script = Script::new(include_str!("own.lua"));

pub(super) struct Keyspace {
    namespace: Vec<u8>,
    environment: Environment,
}

impl Keyspace {
    pub fn new(namespace: &[u8], environment: Environment) -> Self {
        Self { namespace: namespace.into(), environment }
    }

    pub fn first(&self, key: Digest, window: Duration) -> Operation<'static, bool> {
        let token = new_token(self.environment);
        let arguments =
            check_key(key).and(checked_ms(window)).map(|window| vec![token.into(), window]);
        run(&FIRST, self.name(b":first:", key), arguments, |reply| match reply[..] {
            [b'1'] => Ok(true),
            [b'0'] => Ok(false),
            _ => Err(RedisError::BadReply),
        })
    }

    pub fn claim(
        &self,
        key: Digest,
        fingerprint: Digest,
        lease: Duration,
    ) -> Operation<'static, Claim> {
        let token = new_token(self.environment);
        let running = [b"R", &token[..], &fingerprint.0].concat();
        let arguments = check_key(key).and(checked_ms(lease)).map(|lease| vec![running, lease]);
        run(&CLAIM, self.name(b":claim:", key), arguments, move |reply| match &reply[..] {
            b"A" => Ok(Claim::Acquired(Ticket { key, token })),
            b"R" => Ok(Claim::InProgress),
            b"C" => Ok(Claim::Conflict),
            [b'D', result @ ..] => Ok(Claim::Done(result.into())),
            _ => Err(RedisError::BadReply),
        })
    }

    pub fn extend(&self, ticket: Ticket, lease: Duration) -> Operation<'static, ()> {
        self.as_owner(ticket, checked_ms(lease).map(|lease| vec![lease]))
    }

    pub fn complete(
        &self,
        ticket: Ticket,
        result: Vec<u8>,
        keep: Duration,
    ) -> Operation<'static, ()> {
        let keep = check_result(&result).and(checked_ms(keep));
        self.as_owner(ticket, keep.map(|keep| vec![keep, result]))
    }

    pub fn release(&self, ticket: Ticket) -> Operation<'static, ()> {
        self.as_owner(ticket, Ok(Vec::new()))
    }

    fn as_owner(&self, ticket: Ticket, rest: RedisResult<Vec<Vec<u8>>>) -> Operation<'static, ()> {
        let arguments = rest.map(|rest| [ticket.token.into()].into_iter().chain(rest).collect());
        run(&OWN, self.name(b":claim:", ticket.key), arguments, |reply| match reply[..] {
            [b'1'] => Ok(()),
            [b'0'] => Err(RedisError::ClaimLost),
            _ => Err(RedisError::BadReply),
        })
    }

    fn name(&self, kind: &[u8], key: Digest) -> Vec<u8> {
        let mut digits = [0; 64];
        hex::encode_to_slice(key.0, &mut digits).expect("two digits a byte");
        [&self.namespace, kind, &digits].concat()
    }
}

fn checked_ms(time: Duration) -> RedisResult<Vec<u8>> {
    checked(time).map(milliseconds)
}

fn run<T: 'static>(
    script: &'static Script,
    key: Vec<u8>,
    arguments: RedisResult<Vec<Vec<u8>>>,
    read: impl FnOnce(Vec<u8>) -> RedisResult<T> + Send + 'static,
) -> Operation<'static, T> {
    Operation::new(|io| async move {
        let arguments = arguments?;
        let arguments: Vec<_> = arguments.iter().map(Vec::as_slice).collect();
        match script.run(&io, &key, &arguments).await {
            Ok(reply) => read(reply),
            Err(Fault::Stale) => Err(RedisError::Foreign { key: text(&key) }),
            Err(fault) => Err(fault.into_error()),
        }
    })
}
