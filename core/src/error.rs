//! Every error and its text, so that all languages say the same thing.
//!
//! No message prints a float: the code for that would be a third of the browser's download.

use crate::Shape;

/// The result of a call that can fail.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Why a call failed. A failed call never stands for "absent".
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("capacity must be at least 1")]
    ZeroCapacity,
    #[error("error rate must be above 0 and below 1, such as 0.001 for 0.1%")]
    InvalidErrorRate,
    #[error(
        "the error rate is too low for {capacity} keys: \
         64-bit hashes alone collide at a rate of capacity / 2^64"
    )]
    UnreachableErrorRate { capacity: u64 },
    #[error("{name} must be from 1 to {max}, not {found}")]
    OutOfRange { name: &'static str, found: u64, max: u64 },
    #[error(
        "the filter would be larger than the limit of 256 GiB: \
         lower the capacity or raise the error rate"
    )]
    TooLarge,
    #[error("cannot allocate {bytes} bytes of memory")]
    OutOfMemory { bytes: u64 },
    #[error("an integer key must be from -2^63 to 2^64-1; pass a larger one as text")]
    IntegerRange,
    #[error(
        "the filters differ in {name} ({left} and {right}): \
         make both with the same capacity, error rate, seed and shards"
    )]
    Incompatible { name: &'static str, left: u64, right: u64 },
    #[cfg(feature = "foreign")]
    #[error("the filters differ in {name} ({left} and {right}), so a key has other bits in each")]
    OtherScheme { name: &'static str, left: &'static str, right: &'static str },
    #[cfg(any(feature = "foreign", feature = "layered"))]
    #[error("{0}")]
    Invalid(&'static str),
    /// The call makes no sense for this kind of filter.
    #[cfg(any(feature = "foreign", feature = "layered"))]
    #[error("{0}")]
    NotApplicable(&'static str),
    #[error(
        "the bitmap has {found} bytes but its parameters need {expected}{}",
        if found < expected { "; Redis leaves out trailing zeros, which `pad` restores" } else { "" }
    )]
    BitmapLength { found: u64, expected: u64 },
    #[error("the output has room for {found} items but needs {expected}")]
    OutputLength { found: u64, expected: u64 },
    #[error("{0}")]
    Damaged(Damage),
    #[error("the filter has {name} {found}, which this build of Bloomwire cannot read: upgrade it")]
    Unsupported { name: &'static str, found: u32 },
    #[error("a memory-mapped filter is read-only: load it, or copy it, to change it")]
    ReadOnly,
    #[cfg(feature = "std")]
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: std::path::PathBuf, cause: std::io::Error },
}

/// What is wrong with data that should be a stored filter.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Damage {
    #[error("not a Bloomwire filter: the data is empty")]
    Empty,
    #[error("not a Bloomwire filter: the data looks like HTML or XML, perhaps an error page")]
    Markup,
    #[error("not a Bloomwire filter: the data is text")]
    Text,
    #[error("not a Bloomwire filter: the data is gzip-compressed, so decompress it first")]
    Gzip,
    #[error("not a Bloomwire filter, or a truncated one: the footer is missing")]
    NoFooter,
    #[error("the filter is corrupt: its trailer fails its checksum")]
    TrailerChecksum,
    #[error("the filter is corrupt: its trailer holds invalid parameters")]
    TrailerValues,
    #[error("the filter is truncated or corrupt: its bitmap has {found} bytes, not {expected}")]
    Length { found: u64, expected: u64 },
    #[error("the filter is corrupt: its bitmap fails its checksum")]
    BitmapChecksum,
    #[cfg(feature = "foreign")]
    #[error("not a filter from Guava's `writeTo`: {0}")]
    Guava(&'static str),
    #[cfg(feature = "foreign")]
    #[error("not a usable dump from `BF.SCANDUMP`: {0}")]
    RedisBloom(&'static str),
}

/// The classes of [`Error`], for callers and bindings that treat each class alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    /// An argument is out of range, or asks for a filter past the limits.
    InvalidArgument,
    /// The system refused the memory.
    OutOfMemory,
    /// Two filters place keys differently, so they cannot be combined.
    Incompatible,
    /// The data is not a whole, undamaged filter.
    Format,
    /// The data is a filter that this build cannot read, or the filter has no such call.
    Unsupported,
    /// The filter cannot be changed.
    ReadOnly,
    /// A file could not be read or written.
    Io,
}

impl Error {
    #[cfg(any(feature = "foreign", feature = "layered"))]
    pub(crate) const LAYERED: Self = Self::NotApplicable(
        "a filter that grows, forgets or has several layers has no single bitmap to combine, copy \
         or point into",
    );

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::ZeroCapacity
            | Self::InvalidErrorRate
            | Self::UnreachableErrorRate { .. }
            | Self::OutOfRange { .. }
            | Self::TooLarge
            | Self::IntegerRange
            | Self::BitmapLength { .. }
            | Self::OutputLength { .. } => ErrorKind::InvalidArgument,
            #[cfg(any(feature = "foreign", feature = "layered"))]
            Self::Invalid(_) => ErrorKind::InvalidArgument,
            #[cfg(feature = "foreign")]
            Self::OtherScheme { .. } => ErrorKind::Incompatible,
            #[cfg(any(feature = "foreign", feature = "layered"))]
            Self::NotApplicable(_) => ErrorKind::Unsupported,
            Self::OutOfMemory { .. } => ErrorKind::OutOfMemory,
            Self::Incompatible { .. } => ErrorKind::Incompatible,
            Self::Damaged(_) => ErrorKind::Format,
            Self::Unsupported { .. } => ErrorKind::Unsupported,
            Self::ReadOnly => ErrorKind::ReadOnly,
            #[cfg(feature = "std")]
            Self::Io { .. } => ErrorKind::Io,
        }
    }

    pub(crate) fn unless_in_range(name: &'static str, found: u64, max: u64) -> Result<()> {
        if (1..=max).contains(&found) { Ok(()) } else { Err(Self::OutOfRange { name, found, max }) }
    }

    pub(crate) fn unless_same_shape(left: Shape, right: Shape) -> Result<()> {
        let fields = [
            ("seed", left.seed, right.seed),
            ("shards", left.shards.into(), right.shards.into()),
            ("rounds", left.rounds.into(), right.rounds.into()),
            ("size in blocks", left.blocks, right.blocks),
        ];
        Self::unless_all_equal(&fields)
    }

    pub(crate) fn unless_all_equal(fields: &[(&'static str, u64, u64)]) -> Result<()> {
        match fields.iter().copied().find(|(_, left, right)| left != right) {
            Some((name, left, right)) => Err(Self::Incompatible { name, left, right }),
            None => Ok(()),
        }
    }

    pub(crate) fn unless_output_fits(found: usize, expected: usize) -> Result<()> {
        if found == expected {
            return Ok(());
        }
        Err(Self::OutputLength { found: found as u64, expected: expected as u64 })
    }
}

impl From<Damage> for Error {
    fn from(damage: Damage) -> Self {
        Self::Damaged(damage)
    }
}
