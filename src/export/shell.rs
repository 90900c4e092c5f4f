//! Words of a shell command that the user may paste.

use std::path::Path;

/// As one word of a POSIX shell, for a command that the user may paste.
pub fn quoted(word: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "_-+.,/:=@".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// As [`quoted`], in a form that is not taken for a flag.
pub fn quoted_path(path: impl AsRef<Path>) -> String {
    let path = path.as_ref().display().to_string();
    quoted(&if path.starts_with('-') { format!("./{path}") } else { path })
}
