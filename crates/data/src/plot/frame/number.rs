//! Numbers as they are printed on a picture.

/// A number rounded to some significant digits, without trailing zeros.
pub fn number(value: f64, digits: usize) -> String {
    let rounded = format!("{value:.*e}", digits.max(1) - 1);
    match rounded.parse::<f64>() {
        Ok(0.0) => "0".into(),
        Ok(plain) if !plain.is_finite() || (1e-4..1e6).contains(&plain.abs()) => {
            plain.to_string().replace('-', "−")
        }
        _ => scientific(value, digits),
    }
}

/// The form 1.5×10⁶, or 10⁶ alone.
pub fn scientific(value: f64, digits: usize) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let rounded = format!("{value:.*e}", digits.max(2) - 1);
    let Some((mantissa, exponent)) = rounded.split_once('e') else { return rounded };
    let raise =
        |character: char| character.to_digit(10).map_or('⁻', |digit| RAISED[digit as usize]);
    let exponent: String = exponent.chars().map(raise).collect();
    match mantissa.trim_end_matches('0').trim_end_matches('.') {
        "0" | "-0" => "0".into(),
        "1" => format!("10{exponent}"),
        mantissa => format!("{}×10{exponent}", mantissa.replace('-', "−")),
    }
}

/// A number with as many decimals as it takes to show a change of `step`.
pub fn to_step(value: f64, step: f64, largest: f64) -> String {
    if largest == 0.0 {
        return "0".into();
    }
    let last_place = (step.log10() + 1e-9).floor();
    let digits = (value.abs().log10() + 1e-9).floor() - last_place + 1.0;
    match (1e-3..1e6).contains(&largest) || (digits > 5.0 && (1.0..1e12).contains(&largest)) {
        true => format!("{value:.*}", (-last_place).clamp(0.0, 17.0) as usize).replace('-', "−"),
        false => scientific(value, digits.clamp(1.0, 17.0) as usize),
    }
}

/// A count with commas between its thousands.
pub fn count(value: usize) -> String {
    match value / 1000 {
        0 => value.to_string(),
        thousands => format!("{},{:03}", count(thousands), value % 1000),
    }
}
