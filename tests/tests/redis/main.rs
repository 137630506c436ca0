//! Filters in Redis, on each server in `REDIS_SERVERS`, which `tests/tasks.sh test` sets.

mod bitmap;
mod calls;
mod cluster;
mod faults;
mod foreign;
mod golden;
mod guard;
mod interruptions;
mod layered;
mod model;
mod replacing;
mod restarts;
mod stepping;
mod support;
