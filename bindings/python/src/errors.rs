//! From the core's errors to the classes of `bloomwire.errors`.

use std::io;

use bloomwire::remote::{RedisError, RedisErrorKind};
use bloomwire::{Error, ErrorKind};
use pyo3::{call::PyCallArgs, prelude::*};

use crate::imports::ERRORS;

pub fn exception(error: Error) -> PyErr {
    match &error {
        Error::Io { path, cause, .. } => {
            let code = cause.raw_os_error();
            build("_file_error", (code, errno_name(cause), cause.to_string(), path.as_os_str()))
        }
        _ => build(class(error.kind()), (error.to_string(),)),
    }
}

pub fn redis_exception(error: RedisError) -> PyErr {
    let class = match error.kind() {
        RedisErrorKind::Filter(kind) => class(kind),
        RedisErrorKind::Missing => "FilterMissingError",
        RedisErrorKind::Replaced => "FilterReplacedError",
        RedisErrorKind::Foreign => "ForeignValueError",
        RedisErrorKind::Busy => "FilterBusyError",
        RedisErrorKind::ClaimLost => "ClaimLostError",
        RedisErrorKind::Full => "RedisFullError",
        RedisErrorKind::Replica => "RedisReplicaError",
        RedisErrorKind::Denied => "RedisDeniedError",
        RedisErrorKind::Failed => "RedisFailedError",
    };
    build(class, (error.to_string(),))
}

fn class(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::InvalidArgument => "InvalidArgumentError",
        ErrorKind::OutOfMemory => "OutOfMemoryError",
        ErrorKind::Incompatible => "IncompatibleError",
        ErrorKind::Format => "FormatError",
        ErrorKind::Unsupported => "UnsupportedError",
        ErrorKind::ReadOnly => "ReadOnlyError",
        ErrorKind::Io => "FileError",
    }
}

pub fn invalid_argument(message: String) -> PyErr {
    build("InvalidArgumentError", (message,))
}

pub fn key_type(message: String) -> PyErr {
    build("KeyTypeError", (message,))
}

/// For errors that have a kind but no number from the system.
fn errno_name(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::NotFound => "ENOENT",
        io::ErrorKind::PermissionDenied => "EACCES",
        io::ErrorKind::IsADirectory => "EISDIR",
        io::ErrorKind::NotADirectory => "ENOTDIR",
        io::ErrorKind::InvalidInput => "EINVAL",
        _ => "EIO",
    }
}

fn build(name: &str, arguments: impl for<'py> PyCallArgs<'py>) -> PyErr {
    let build = |py: Python<'_>| {
        ERRORS.call(py, name, arguments).map_or_else(|failure| failure, PyErr::from_value)
    };
    // SAFETY: this thread is inside a call from Python. `attach` would panic during shutdown.
    unsafe { Python::attach_unchecked(build) }
}
