//! The schemes, and the names and numbers that stand for them in every language.

use core::str::FromStr;

use crate::{Error, Result};

macro_rules! choices {
    ($(#[$doc:meta])* $type:ident, $refusal:literal, $($(#[$about:meta])* $variant:ident = $name:literal,)+) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$about])* $variant,)+
        }

        impl $type {
            /// Every choice. The stored form records a place in this list.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name that `parse` takes.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl FromStr for $type {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self> {
                let found = Self::ALL.iter().find(|choice| choice.name().eq_ignore_ascii_case(name));
                found.copied().ok_or(Error::Invalid(concat!($refusal, $(" ", $name),+)))
            }
        }
    };
}

choices! {
    /// How Redisson turns a key into the bytes that it hashes.
    Codec, "the codec must be one of:",
    /// `Kryo5Codec`, the default from Redisson 3.19.
    Kryo5 = "kryo5",
    /// `MarshallingCodec`, the default from 3.13 to 3.18.
    Marshalling = "marshalling",
    /// `FstCodec`, the default from 3.10 to 3.12.
    Fst = "fst",
    /// `JsonJacksonCodec`, the default up to 3.9.
    Json = "json",
    /// `StringCodec`, and `LongCodec` and `IntegerCodec`, which write the same.
    String = "string",
    /// `JsonJackson3Codec`.
    Json3 = "json3",
    /// Either JSON codec, for text keys on which the two agree: those with no character past
    /// U+FFFF. It is what a known member with no such character can tell.
    JsonBmp = "json_bmp",
}

choices! {
    /// The `T` of Redisson's `RBloomFilter<T>`.
    KeyType, "the key type must be one of:",
    /// `String`.
    String = "string",
    /// `Long`.
    Long = "long",
    /// `Integer`.
    Int = "int",
}

choices! {
    /// How Guava, and the Spring recipe with it, turns a key into the bytes that it hashes.
    Funnel, "the funnel must be one of:",
    /// `stringFunnel(UTF_8)`.
    Utf8 = "utf8",
    /// `unencodedCharsFunnel()`.
    Utf16 = "utf16",
    /// `longFunnel()`.
    Long = "long",
    /// `integerFunnel()`.
    Int = "int",
    /// `byteArrayFunnel()`.
    Bytes = "bytes",
    /// `putString(key, UTF_8)` twice, as a common copy of the Spring recipe has it.
    Utf8Twice = "utf8_twice",
}

/// Whose way a filter has of turning a key into bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scheme {
    /// Bloomwire's own.
    Native,
    /// Redisson's `RBloomFilter`.
    Redisson(Codec, KeyType),
    /// Guava's `BloomFilter`.
    Guava(Funnel),
    /// Guava's first strategy, `MURMUR128_MITZ_32`, which only old files have.
    Guava32(Funnel),
    /// The `BloomFilterHelper` class that Spring projects copy from each other.
    SpringRecipe(Funnel),
    /// The `BF.*` commands.
    RedisBloom,
}

impl Scheme {
    /// `native`, `redisson`, `guava`, `guava32`, `spring_recipe` or `redisbloom`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Redisson(..) => "redisson",
            Self::Guava(_) => "guava",
            Self::Guava32(_) => "guava32",
            Self::SpringRecipe(_) => "spring_recipe",
            Self::RedisBloom => "redisbloom",
        }
    }

    /// The codec of a Redisson filter.
    pub fn codec(self) -> Option<Codec> {
        if let Self::Redisson(codec, _) = self { Some(codec) } else { None }
    }

    /// The key type of a Redisson filter.
    pub fn key_type(self) -> Option<KeyType> {
        if let Self::Redisson(_, key_type) = self { Some(key_type) } else { None }
    }

    /// The funnel of a filter from Guava or the Spring recipe.
    pub fn funnel(self) -> Option<Funnel> {
        match self {
            Self::Guava(funnel) | Self::Guava32(funnel) | Self::SpringRecipe(funnel) => {
                Some(funnel)
            }
            _ => None,
        }
    }

    /// Whether keys are Java strings, in which a lone surrogate is not U+FFFD. A binding passes
    /// such text as [`append_wtf8`](crate::append_wtf8) writes it.
    pub fn keeps_surrogates(self) -> bool {
        self.key_type() == Some(KeyType::String)
            || matches!(self.funnel(), Some(Funnel::Utf8 | Funnel::Utf16 | Funnel::Utf8Twice))
    }

    /// The scheme in the low byte and its encoding of keys in the high, as the stored form has
    /// them. Native is 0.
    pub fn code(self) -> u16 {
        u16::from_le_bytes(match self {
            Self::Native => [0, 0],
            Self::Redisson(codec, key_type) => [1, (codec as u8) << 4 | key_type as u8],
            Self::Guava(funnel) => [2, funnel as u8],
            Self::Guava32(funnel) => [3, funnel as u8],
            Self::SpringRecipe(funnel) => [4, funnel as u8],
            Self::RedisBloom => [5, 0],
        })
    }

    /// The scheme that has this [`code`](Self::code).
    pub fn from_code(code: u16) -> Result<Self> {
        let [owner, encoding] = code.to_le_bytes().map(usize::from);
        let funnel = Funnel::ALL.get(encoding).copied();
        let scheme = match owner {
            0 if encoding == 0 => Some(Self::Native),
            1 => (Codec::ALL.get(encoding >> 4).zip(KeyType::ALL.get(encoding & 15)))
                .map(|(&codec, &key_type)| Self::Redisson(codec, key_type)),
            2 => funnel.map(Self::Guava),
            3 => funnel.map(Self::Guava32),
            4 => funnel.map(Self::SpringRecipe),
            5 if encoding == 0 => Some(Self::RedisBloom),
            0 | 5 => None,
            _ => return Err(Error::Unsupported { name: "scheme", found: owner as u32 }),
        };
        scheme.ok_or(Error::Unsupported { name: "encoding of keys", found: encoding as u32 })
    }

    pub(crate) fn require_same(self, other: Self) -> Result<()> {
        let facts = |scheme: Self| {
            [
                ("scheme", Some(scheme.name())),
                ("codec", scheme.codec().map(Codec::name)),
                ("key type", scheme.key_type().map(KeyType::name)),
                ("funnel", scheme.funnel().map(Funnel::name)),
            ]
        };
        match facts(self).into_iter().zip(facts(other)).find(|(left, right)| left != right) {
            Some(((name, Some(left)), (_, Some(right)))) => {
                Err(Error::OtherScheme { name, left, right })
            }
            _ => Ok(()),
        }
    }
}
