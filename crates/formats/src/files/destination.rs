//! The one rule for replacing a file: a command may replace its own unedited output, and nothing else unless forced.

use std::fs;
use std::path::{Path, PathBuf};

use super::ledger;
use crate::error::option;
use crate::{Error, Result};

/// A path that a command is to write.
#[derive(Debug, Clone)]
pub struct Destination {
    path: PathBuf,
    /// The command. `None` for output that cannot be made again, such as a played match, which is never replaced unasked.
    author: Option<&'static str>,
    is_forced: bool,
    /// The files that the command reads, which not even force replaces.
    inputs: Vec<PathBuf>,
}

/// A name beside `path` that nothing has: `match.earlier-1.replay` for `match.replay` and the label `earlier`.
pub fn free_name(path: &Path, label: &str) -> PathBuf {
    let named = |number: u32| {
        path.with_extension(format!("{label}-{number}")).with_added_extension(path.extension().unwrap_or_default())
    };
    (1..u32::MAX).map(named).find(|name| fs::symlink_metadata(name).is_err()).unwrap_or_else(|| named(0))
}

impl Destination {
    pub fn new(path: impl Into<PathBuf>, author: &'static str) -> Self {
        Self { author: Some(author), ..Self::irreplaceable(path) }
    }

    /// For output that running the command again would not bring back.
    pub fn irreplaceable(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), author: None, is_forced: false, inputs: Vec::new() }
    }

    pub fn forced(self, is_forced: bool) -> Self {
        Self { is_forced, ..self }
    }

    pub fn with_inputs(mut self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.inputs.extend(inputs.into_iter().filter_map(|input| fs::canonicalize(input).ok()));
        self
    }

    /// Another file of the same command.
    pub fn at(&self, path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..self.clone() }
    }

    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        self.at(self.path.join(name))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Refuses a path that is, or holds, one of the command's inputs.
    pub fn check_inputs(&self) -> Result<()> {
        match fs::canonicalize(&self.path) {
            Ok(path) if self.inputs.iter().any(|input| input.starts_with(&path)) => {
                Err(Error::new(self.path.display(), "the command reads this, and would also write over it")
                    .with_remedy("choose another name for one of them"))
            }
            _ => Ok(()),
        }
    }

    /// Whether writing here loses nothing that the user has not given up.
    pub fn is_free(&self) -> bool {
        let holds_data = fs::metadata(&self.path).is_ok_and(|found| found.is_file() && found.len() > 0);
        let is_own = || self.author.is_some() && ledger::author_of(&self.path).as_deref() == self.author;
        !holds_data || self.is_forced || is_own()
    }

    /// Refuses now, before any long work, what [`Self::write`] would refuse.
    pub fn check(&self) -> Result<()> {
        self.check_inputs()?;
        super::target(&self.path)?;
        if self.is_free() {
            return Ok(());
        }
        Err(Error::new(self.path.display(), "this file has been edited, or was not written by this command")
            .with_remedy(format!("choose another name, move the file, or give {} to replace it", option("force"))))
    }

    fn holds(&self, content: &[u8]) -> bool {
        fs::metadata(&self.path).is_ok_and(|found| found.is_file() && found.len() == content.len() as u64)
            && fs::read(&self.path).is_ok_and(|found| found == content)
    }

    /// As [`Self::check`], but a file that already has this content is not in the way, whoever wrote it.
    pub fn check_for(&self, content: &[u8]) -> Result<()> {
        if self.holds(content) { self.check_inputs() } else { self.check() }
    }

    pub fn write(&self, content: &[u8]) -> Result<()> {
        self.check_for(content)?;
        let replaces = self.path.exists();
        super::write(&self.path, content)?;
        self.mark_written(replaces);
        Ok(())
    }

    /// Lets the same command replace the file as it now is.
    pub fn mark_written(&self, replaced: bool) {
        self.author.inspect(|author| ledger::record(&self.path, author, replaced));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_commands_own_unedited_output_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a \"b\".csv");
        let (own, content) = (Destination::new(&path, "one"), || fs::read(&path).unwrap());
        own.write(b"first").unwrap();
        own.at(folder.path().join("other.csv")).write(b"beside").unwrap();
        own.write(b"second").unwrap();
        assert!(Destination::new(&path, "another").write(b"third").is_err() && content() == b"second");

        fs::write(&path, "edited").unwrap();
        assert!(own.write(b"third").unwrap_err().remedy().unwrap().contains("`force`") && content() == b"edited");
        assert!(own.clone().forced(true).with_inputs([&path]).write(b"third").is_err() && content() == b"edited");
        own.clone().forced(true).write(b"third").unwrap();
        assert!(content() == b"third" && own.is_free() && own.at(folder.path().join("other.csv")).is_free());
    }

    #[test]
    fn a_moved_output_is_still_known_and_the_same_bytes_need_no_ledger() {
        let folder = tempfile::tempdir().unwrap();
        let [first, moved, copy] = ["a", "b", "c"].map(|name| Destination::new(folder.path().join(name), "one"));
        first.write(b"text").unwrap();
        crate::files::rename(first.path(), moved.path()).unwrap();
        fs::copy(moved.path(), copy.path()).unwrap();
        assert!(moved.is_free() && !copy.is_free());
        copy.write(b"text").unwrap();
        assert!(copy.is_free());
    }
}
