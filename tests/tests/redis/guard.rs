//! The guard, in Redis and in the process, which must behave alike.

use std::sync::Barrier;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use bloomwire::guard::{Claim, Digest, Guard, LocalGuard, LocalLimits, Ticket};
use bloomwire::remote::RedisErrorKind::*;
use bloomwire::remote::{Environment, Input, Operation, RedisResult, Step};
use bloomwire::{ErrorKind, RedisGuard};
use redis::{Commands, Connection, cmd};

use crate::support::*;

const MOMENT: Duration = Duration::from_millis(20);

/// Sends every request twice, as a client does when it loses a reply.
fn resending<T>(redis: &mut Connection, mut operation: Operation<'_, T>) -> RedisResult<T> {
    let mut input = Input::Nothing;
    loop {
        let requests = match operation.resume(input) {
            Step::Send(requests) => requests,
            Step::Done(result) => return result,
            _ => panic!("a guard only sends"),
        };
        let [request] = &requests[..] else { panic!("a guard's call is one request") };
        let mut command = cmd(if request.by_hash { "EVALSHA" } else { "EVAL" });
        command.arg(request.script).arg(1).arg(&request.keys).arg(&request.arguments);
        let mut reply = command.query(redis);
        // A release leaves nothing by which to know its second copy.
        if request.arguments.len() > 1 {
            reply = command.query(redis);
        }
        assert_every_key_expires(redis);
        input = Input::Replies(vec![reply.map_err(|error| error.to_string())]);
    }
}

fn assert_every_key_expires(redis: &mut Connection) {
    for name in key_names(redis, "*") {
        assert_ne!(redis.pttl::<_, i64>(&name).unwrap(), -1, "{name}");
    }
}

fn on_each_guard(test: impl Fn(&Guard, &mut Connection)) {
    on_each_server(|_, redis| {
        test(&Guard::redis(b"shop", Environment::SYSTEM), redis);
        test(&Guard::local(LocalLimits::DEFAULT, Environment::SYSTEM), redis);
    });
}

#[track_caller]
fn acquired(claim: RedisResult<Claim>) -> Ticket {
    match claim {
        Ok(Claim::Acquired(ticket)) => Ticket::from_bytes(ticket.to_bytes()),
        other => panic!("{other:?}"),
    }
}

#[test]
fn first_is_true_once_in_a_window() {
    on_each_guard(|guard, redis| {
        let mut first =
            |parts: &[&str], window| resending(redis, guard.first(Digest::of_parts(parts), window));
        let keys: [&[&str]; 6] = [&["a"], &["b"], &["a"], &["ab", "c"], &["a", "bc"], &["abc"]];
        assert_eq!(
            keys.map(|key| first(key, HOUR).unwrap()),
            [true, true, false, true, true, true]
        );
        first(&["brief"], MOMENT).unwrap();
        eventually(|| first(&["brief"], HOUR).unwrap().then_some(()));
        for refused in [first(&["c"], Duration::ZERO), first(&[""], HOUR), first(&[], HOUR)] {
            assert_fails(refused, Filter(ErrorKind::InvalidArgument));
        }
    });
    assert_eq!(Digest::of(42), Digest::of("42"));
    assert_ne!(Digest::of(""), Digest::none());
}

#[test]
fn a_claim_goes_from_acquired_to_done() {
    on_each_guard(|guard, redis| {
        let key = Digest::of("secret-token");
        let claim = |redis: &mut Connection, fingerprint| {
            resending(redis, guard.claim(key, Digest::of(fingerprint), HOUR))
        };
        let ticket = acquired(claim(redis, "secret-body"));
        assert!(resending(redis, guard.first(key, HOUR)).unwrap());
        assert_eq!(claim(redis, "secret-body").unwrap(), Claim::InProgress);
        assert_eq!(claim(redis, "other").unwrap(), Claim::Conflict);
        resending(redis, guard.release(ticket)).unwrap();
        assert_fails(resending(redis, guard.release(ticket)), ClaimLost);

        let ticket = acquired(claim(redis, "secret-body"));
        resending(redis, guard.extend(ticket, HOUR)).unwrap();
        let complete = |result: &[u8]| guard.complete(ticket, result.into(), Guard::DEFAULT_KEEP);
        let too_long = vec![0; Guard::MAX_RESULT + 1];
        assert_fails(resending(redis, complete(&too_long)), Filter(ErrorKind::InvalidArgument));
        resending(redis, complete(b"\0\xFF")).unwrap();
        for late in [complete(b"other"), guard.release(ticket), guard.extend(ticket, MOMENT)] {
            assert_fails(resending(redis, late), ClaimLost);
        }
        assert_eq!(claim(redis, "secret-body").unwrap(), Claim::Done(b"\0\xFF".into()));
        assert_eq!(claim(redis, "other").unwrap(), Claim::Conflict);
        for name in key_names(redis, "*") {
            let value =
                String::from_utf8_lossy(&redis.get::<_, Vec<u8>>(&name).unwrap()).into_owned();
            assert!(name.starts_with("shop:") && !(name + &value).contains("secret"));
        }
    });
}

#[test]
fn an_owner_whose_lease_ended_cannot_touch_the_next_claim() {
    on_each_guard(|guard, redis| {
        let claim = || guard.claim(Digest::of("stock"), Digest::none(), HOUR);
        let late = acquired(resending(redis, claim()));
        // Its second copy may already find the lease over.
        let _ = resending(redis, guard.extend(late, MOMENT));
        let next = eventually(|| match resending(redis, claim()).unwrap() {
            Claim::Acquired(ticket) => Some(ticket),
            _ => None,
        });
        for call in
            [guard.complete(late, vec![1], HOUR), guard.release(late), guard.extend(late, MOMENT)]
        {
            assert_fails(resending(redis, call), ClaimLost);
        }
        assert_eq!(resending(redis, claim()).unwrap(), Claim::InProgress);
        resending(redis, guard.complete(next, Vec::new(), HOUR)).unwrap();
        assert_eq!(resending(redis, claim()).unwrap(), Claim::Done(Vec::new()));
    });
}

#[test]
fn of_64_racers_one_wins() {
    on_each_server(|server, _| {
        let (shared, local) = (RedisGuard::new("shop"), LocalGuard::new(LocalLimits::DEFAULT));
        let (start, key, none) = (Barrier::new(64), Digest::of("pay"), Digest::none());
        let wins = [(); 4].map(|()| AtomicU64::new(0));
        let race = || {
            let redis = &mut server.connect().unwrap();
            start.wait();
            let won = [
                shared.first(redis, key, HOUR).unwrap(),
                local.first(key, HOUR).unwrap(),
                shared.claim(redis, key, none, HOUR).unwrap() != Claim::InProgress,
                local.claim(key, none, HOUR).unwrap() != Claim::InProgress,
            ];
            wins.iter().zip(won).for_each(|(wins, won)| _ = wins.fetch_add(won.into(), SeqCst));
        };
        thread::scope(|scope| (0..64).for_each(|_| _ = scope.spawn(race)));
        assert_eq!(wins.map(AtomicU64::into_inner), [1; 4]);
    });
}

#[test]
fn a_server_that_is_full_or_gone_is_an_error() {
    on_each_server(|server, redis| {
        let guard = RedisGuard::new("shop");
        cmd("CONFIG").arg(&["SET", "maxmemory", "1"]).exec(redis).unwrap();
        assert_fails(guard.first(redis, Digest::of(1), HOUR), Full);
        assert_fails(guard.claim(redis, Digest::of(1), Digest::none(), HOUR), Full);
        let _ = cmd("SHUTDOWN").arg("NOSAVE").exec(&mut server.connect().unwrap());
        assert_fails(guard.first(redis, Digest::of(1), HOUR), Failed);
    });
}

#[test]
fn a_full_local_guard_refuses_and_forgets_nothing() {
    static SECONDS: AtomicU64 = AtomicU64::new(0);
    let clock =
        Environment { now: || Duration::from_secs(SECONDS.load(SeqCst)), ..Environment::SYSTEM };
    let guard = LocalGuard::with_environment(LocalLimits { keys: 100, result_bytes: 4 }, clock);
    let ticket = acquired(guard.claim(Digest::of("claim"), Digest::none(), 2 * HOUR));
    assert!((1..100).all(|key| guard.first(Digest::of(key), HOUR).unwrap()));
    assert_fails(guard.first(Digest::of(100), HOUR), Full);
    assert_fails(guard.complete(ticket, b"12345".into(), 2 * HOUR), Full);
    assert!((1..100).all(|key| !guard.first(Digest::of(key), HOUR).unwrap()));
    SECONDS.store(3600, SeqCst);
    assert!((50..149).rev().all(|key| guard.first(Digest::of(key), HOUR).unwrap()));
    guard.complete(ticket, b"1234".into(), HOUR).unwrap();
}
