//! A `bloomwire_keys` that may be malformed, and a plain reading of which keys it holds.

use std::ffi::c_char;
use std::ptr;

use bloomwire_c::*;

use crate::c_arguments::{Arguments, Text, up_to_nul};

#[derive(Debug, Clone, PartialEq)]
pub enum Key {
    Bytes(Vec<u8>),
    Signed(i64),
    Unsigned(u64),
}

pub struct Batch {
    is_null: bool,
    pub raw: bloomwire_keys,
    // What `raw` points into.
    data: Box<[u8]>,
    ends: Box<[usize]>,
    numbers: Box<[u64]>,
    texts: Box<[Text]>,
    _starts: Box<[*const c_char]>,
}

impl Batch {
    /// A staged batch has NUL as its separator, and no `ends`.
    pub fn read(arguments: &mut Arguments, is_staged: bool) -> Self {
        let layout = (u32::from(arguments.byte()) + BLOOMWIRE_KEYS_JOINED) % 7;
        let (count, fault) = (arguments.number(3).min(512), arguments.byte());
        let (wrong, separator) = (arguments.number(1) as usize, arguments.byte());
        let separator = if is_staged { 0 } else { separator };
        let is_numbers = layout >= BLOOMWIRE_KEYS_INT64;
        let numbers: Box<[u64]> = (0..count)
            .map(|usual| if is_numbers { arguments.number(usual) } else { usual })
            .collect();
        let key = |number: &u64| arguments.text(number.to_string().as_bytes());
        let keys: Vec<_> = numbers.iter().filter(|_| !is_numbers).map(key).collect();

        let mut data =
            if layout == BLOOMWIRE_KEYS_JOINED { keys.join(&separator) } else { keys.concat() };
        let mut end = 0;
        let mut ends: Box<[usize]> = keys.iter().map(|key| (end += key.len(), end).1).collect();
        let strings = keys.iter().filter(|_| layout == BLOOMWIRE_KEYS_STRINGS);
        let mut texts: Box<[Text]> = strings.map(|key| Text(Some(up_to_nul(key)))).collect();
        let (mut count, at) = (count as usize, usize::from(separator));
        match fault {
            1 => data.truncate(wrong),
            2 => ends.iter_mut().skip(at).take(1).for_each(|end| *end = wrong),
            3 => texts.iter_mut().skip(at).take(1).for_each(|text| text.0 = None),
            // Only joined keys have no array of this length.
            4 => count = if layout == BLOOMWIRE_KEYS_JOINED { wrong } else { count.min(wrong) },
            _ => {}
        }

        let (data, starts): (Box<[u8]>, Box<[_]>) =
            (data.into(), texts.iter().map(Text::start).collect());
        let start = match layout {
            _ if fault == 5 => ptr::null(),
            BLOOMWIRE_KEYS_STRINGS => starts.as_ptr().cast(),
            _ if is_numbers => numbers.as_ptr().cast(),
            _ => data.as_ptr().cast(),
        };
        let raw = bloomwire_keys {
            layout,
            count,
            data: start,
            size: data.len(),
            ends: if is_staged || fault == 6 { ptr::null() } else { ends.as_ptr() },
            separator,
        };
        Self { is_null: fault == 7 && !is_staged, raw, data, ends, numbers, texts, _starts: starts }
    }

    pub fn get(&self) -> Option<&bloomwire_keys> {
        (!self.is_null).then_some(&self.raw)
    }

    /// The keys of a batch that a call has accepted. Panics if it should not have.
    pub fn keys(&self) -> Vec<Key> {
        let bloomwire_keys { layout, count, separator, .. } = *self.get().unwrap();
        let mut start = 0;
        let packed =
            |&end: &usize| Key::Bytes(self.data[std::mem::replace(&mut start, end)..end].into());
        let text = |text: &Text| Key::Bytes(text.0.as_ref().unwrap().to_bytes().into());
        let keys: Vec<_> = match layout {
            BLOOMWIRE_KEYS_PACKED => self.ends[..count].iter().map(packed).collect(),
            BLOOMWIRE_KEYS_JOINED if count == 0 && self.data.is_empty() => Vec::new(),
            BLOOMWIRE_KEYS_JOINED => self
                .data
                .split(|&byte| byte == separator)
                .map(|key| Key::Bytes(key.into()))
                .collect(),
            BLOOMWIRE_KEYS_STRINGS => self.texts[..count].iter().map(text).collect(),
            BLOOMWIRE_KEYS_INT64 => {
                self.numbers[..count].iter().map(|&key| Key::Signed(key as i64)).collect()
            }
            BLOOMWIRE_KEYS_UINT64 => {
                self.numbers[..count].iter().copied().map(Key::Unsigned).collect()
            }
            _ => panic!("layout {layout} was accepted"),
        };
        assert_eq!(keys.len(), count);
        keys
    }
}
