//! Overwrite protection: a command may replace its own unedited output, and nothing else unless it is forced.

use std::fs;
use std::path::{Path, PathBuf};

use super::ledger;
use crate::error::{Error, Result, option};

/// A path that a command is to write.
#[derive(Debug, Clone)]
pub struct Destination {
    path: PathBuf,
    /// The name of the command. It is `None` for output that cannot be regenerated, such as a played match, which is
    /// replaced only when forced.
    author: Option<&'static str>,
    is_forced: bool,
    /// The files that the command reads, which are never replaced, even when forced.
    inputs: Vec<PathBuf>,
}

/// An unused name next to `path`, such as `match.earlier-1.replay` for `match.replay` and the label `earlier`.
pub fn free_name(path: &Path, label: &str) -> PathBuf {
    let named = |number: u32| {
        path.with_extension(format!("{label}-{number}")).with_added_extension(path.extension().unwrap_or_default())
    };
    (1..u32::MAX).map(named).find(|name| fs::symlink_metadata(name).is_err()).unwrap_or_else(|| named(0))
}

impl Destination {
    /// A destination for the command named `author`, which may replace its own unedited output.
    pub fn new(path: impl Into<PathBuf>, author: &'static str) -> Self {
        Self { author: Some(author), ..Self::irreplaceable(path) }
    }

    /// A destination for output that cannot be regenerated, and so is replaced only when forced.
    pub fn irreplaceable(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), author: None, is_forced: false, inputs: Vec::new() }
    }

    /// Sets whether to replace a file that was edited or that another program wrote.
    pub fn forced(self, is_forced: bool) -> Self {
        Self { is_forced, ..self }
    }

    /// Protects the command's input files from being replaced, even when forced.
    pub fn with_inputs(mut self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.inputs.extend(inputs.into_iter().filter_map(|input| fs::canonicalize(input).ok()));
        self
    }

    /// A destination at another path, with the same command and settings.
    pub fn at(&self, path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..self.clone() }
    }

    /// A destination for a file inside this folder, with the same command and settings.
    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        self.at(self.path.join(name))
    }

    /// The path as it was given, without resolving links.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Rejects a path that is one of the command's inputs, or a folder that contains one.
    pub fn check_inputs(&self) -> Result<()> {
        match fs::canonicalize(&self.path) {
            Ok(path) if self.inputs.iter().any(|input| input.starts_with(&path)) => {
                Err(Error::new(self.path.display(), "the command reads this, and would also write over it")
                    .with_remedy("choose another name for one of them"))
            }
            _ => Ok(()),
        }
    }

    /// Whether the path may be written: it is absent or empty, holds this command's unedited output, or is forced.
    pub fn is_free(&self) -> bool {
        let holds_data = fs::metadata(&self.path).is_ok_and(|found| found.is_file() && found.len() > 0);
        let is_own = || self.author.is_some() && ledger::author_of(&self.path).as_deref() == self.author;
        !holds_data || self.is_forced || is_own()
    }

    /// Reports early, before any long work, the refusal that [`Self::write`] would give.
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

    /// Like [`Self::check`], but accepts a file that already has this content, whoever wrote it.
    pub fn check_for(&self, content: &[u8]) -> Result<()> {
        if self.holds(content) { self.check_inputs() } else { self.check() }
    }

    /// Checks the destination, replaces the file atomically and records it as this command's output.
    pub fn write(&self, content: &[u8]) -> Result<()> {
        self.check_for(content)?;
        let replaces = self.path.exists();
        super::write(&self.path, content)?;
        self.mark_written(replaces);
        Ok(())
    }

    /// Records the file's current content as this command's output. `replaced` says whether it overwrote an earlier
    /// file.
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
