//! Numbers as people type them. One that could mean two things is refused.

const SEPARATORS: [char; 6] = [',', '_', ' ', '\'', '\u{A0}', '\u{202F}'];
const NOT_A_COUNT: &str = "expected a whole number, such as 1000000, 1,000,000, 1e6 or 1M";
const NOT_A_RATE: &str = "expected a rate such as 0.001, 1e-3 or 0.1%, with a decimal point";
const TOO_LARGE: &str = "the number is too large";

/// A whole number. It never passes through a float, which would round a seed.
pub fn count<Number: TryFrom<u64>>(text: &str) -> Result<Number, &'static str> {
    let text = text.trim().to_ascii_lowercase();
    let suffixes = [('k', 3), ('m', 6), ('g', 9), ('b', 9)];
    let scaled =
        suffixes.iter().find_map(|&(suffix, power)| Some((text.strip_suffix(suffix)?, power)));
    let (digits, power) = scaled.or_else(|| split_exponent(&text)).ok_or(NOT_A_COUNT)?;
    let (whole, fraction) = digits.trim_end().split_once('.').unwrap_or((digits.trim_end(), ""));
    if power == 0 && fraction.len() == 3 {
        return Err("the point may separate thousands or decimals: write the number without it");
    }
    let mut groups = whole.split(SEPARATORS);
    if groups.next() == Some("") || groups.any(|group| group.len() != 3) {
        return Err(NOT_A_COUNT);
    }
    let fraction = fraction.trim_end_matches('0');
    let digits = whole.replace(SEPARATORS, "") + fraction;
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(NOT_A_COUNT);
    }
    let zeros = u32::try_from(i64::from(power) - fraction.len() as i64).or(Err(NOT_A_COUNT))?;
    let exact = || digits.parse::<u64>().ok()?.checked_mul(10u64.checked_pow(zeros)?);
    exact().and_then(|number| number.try_into().ok()).ok_or(TOO_LARGE)
}

pub fn seed(text: &str) -> Result<u64, &'static str> {
    match text.to_ascii_lowercase().strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(&hex.replace('_', ""), 16)
            .or(Err("expected at most 16 hexadecimal digits")),
        None => count(text),
    }
}

/// A fraction or a percentage. The core checks its range.
pub fn rate(text: &str) -> Result<f64, &'static str> {
    let text = text.trim().to_ascii_lowercase().replace('_', "");
    let (number, shift) = text.strip_suffix('%').map_or((&*text, 0), |rest| (rest.trim_end(), 2));
    let (digits, power) = split_exponent(number).ok_or(NOT_A_RATE)?;
    // The rate is stored in the filter, and dividing by 100 can differ in the last bit.
    format!("{digits}e{}", i64::from(power) - shift).parse().or(Err(NOT_A_RATE))
}

fn split_exponent(text: &str) -> Option<(&str, i32)> {
    let (digits, power) = text.split_once('e').unwrap_or((text, "0"));
    Some((digits, power.parse().ok()?))
}
