//! Settings in messages.
//!
//! A message names a setting in backticks, as its builder method is called, with any value after
//! an equals sign: `` `scaling=standard` ``. Each front then spells it as its own users would.

/// The message with each setting replaced by what `spell` makes of it. Text in double quotes is the
/// user's own, and stays as it is, like a setting for which `spell` has no word.
pub fn respell(message: &str, spell: impl Fn(&str) -> Option<String>) -> String {
    let mut respelled = String::new();
    let mut copied = 0;
    for marks in unquoted_backticks(message).chunks_exact(2) {
        if let Some(spelled) = spell(&message[marks[0] + 1..marks[1]]) {
            respelled += &message[copied..marks[0]];
            respelled += &spelled;
            copied = marks[1] + 1;
        }
    }
    respelled + &message[copied..]
}

/// A setting's entry in a table of spellings, or else that of its name with `joint` and the value.
pub fn look_up(table: &[(&str, &str)], joint: &str, setting: &str) -> Option<String> {
    let find = |key: &str| table.iter().find(|entry| entry.0 == key).map(|entry| entry.1);
    find(setting).map(String::from).or_else(|| {
        let (name, value) = setting.split_once('=')?;
        Some(format!("{}{joint}{value}", find(name)?))
    })
}

fn unquoted_backticks(message: &str) -> Vec<usize> {
    let mut places = Vec::new();
    let mut is_quoted = false;
    let mut bytes = message.bytes().enumerate();
    while let Some((place, byte)) = bytes.next() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'\\' if is_quoted => drop(bytes.next()),
            b'`' if !is_quoted => places.push(place),
            _ => {}
        }
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_settings_outside_quotes_are_respelled() {
        let table = [("c", "-C"), ("ignore", "--ignore"), ("method=svr", "-s 3")];
        for (message, expected) in [
            ("lower `c`, or try `c=40`", "lower -C, or try -C 40"),
            ("use `method=svr` or `method=svc`", "use -s 3 or `method=svc`"),
            (r#"class "`c`\"" needs `c`"#, r#"class "`c`\"" needs -C"#),
            (r#"é: `ignore="a`b=é"` helps"#, r#"é: --ignore "a`b=é" helps"#),
            ("a lone ` stays", "a lone ` stays"),
        ] {
            assert_eq!(respell(message, |setting| look_up(&table, " ", setting)), expected);
        }
    }
}
