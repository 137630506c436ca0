//! Facts about a filter, as a table for people or as JSON.

use std::fmt::Display;

use anyhow::Result;
use bloomwire::{Codec, Funnel, KeyType, Kind, Params};
use indicatif::{HumanBytes, HumanCount};
use serde_json::{Map, Value};

use crate::files;

#[derive(Default)]
pub struct Report {
    table: String,
    json: Map<String, Value>,
}

impl Report {
    pub fn of_params(params: &Params) -> Self {
        let (shape, bytes) = (params.shape(), params.stored_len());
        let bits_per_key = params.bits() as f64 / params.capacity() as f64;
        let scheme = params.scheme();
        let names = [
            ("kind", Some(params.kind().name())),
            ("scheme", Some(scheme.name())),
            ("codec", scheme.codec().map(Codec::name)),
            ("key_type", scheme.key_type().map(KeyType::name)),
            ("funnel", scheme.funnel().map(Funnel::name)),
        ];
        let mut report = names
            .into_iter()
            .filter_map(|(field, name)| Some((field, name?)))
            .fold(Self::default(), |report, (field, name)| report.field(field, name, name))
            .count("capacity", params.capacity())
            .count("ceiling", params.ceiling())
            .field("error_rate", params.error_rate(), percent(params.error_rate()))
            .field("bytes", bytes, format!("{} ({})", HumanCount(bytes), HumanBytes(bytes)))
            .count("bits", params.bits())
            .count("layers", params.layers().into());
        if let Some(seconds) = params.window_length().map(|length| length.as_secs_f64()) {
            report = report.field("seconds", seconds, seconds);
        }
        // A growing filter's capacity is only that of its first layer.
        if params.kind() != Kind::Growing {
            report = report.field("bits_per_key", bits_per_key, format!("{bits_per_key:.1}"));
        }
        if !params.is_native() {
            return report.count("hashes", params.hashes().into());
        }
        report
            .count("blocks", shape.blocks)
            .count("rounds", shape.rounds.into())
            .count("shards", shape.shards.into())
            // A string, because JavaScript and jq round numbers above 2^53.
            .field("seed", shape.seed.to_string(), shape.seed)
    }

    pub fn field(mut self, name: &str, value: impl Into<Value>, text: impl Display) -> Self {
        self.table += &format!("{:<20}{text}\n", name.replace('_', " "));
        self.json.insert(name.into(), value.into());
        self
    }

    pub fn count(self, name: &str, count: u64) -> Self {
        self.field(name, count, HumanCount(count))
    }

    pub fn print(self, json: bool) -> Result<()> {
        let text = if json { format!("{:#}\n", Value::Object(self.json)) } else { self.table };
        files::print(text.as_bytes())
    }
}

/// A share as a percentage, to three significant digits.
pub fn percent(share: f64) -> String {
    three_digits(share * 100.0) + "%"
}

pub fn three_digits(number: f64) -> String {
    let rounded: f64 = format!("{number:.2e}").parse().expect("a float's own text");
    if rounded > 0.0 && rounded < 1e-4 { format!("{rounded:e}") } else { rounded.to_string() }
}
