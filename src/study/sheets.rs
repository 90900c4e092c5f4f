//! The folder of a study that is written whole, and neither resumes nor merges.

use std::path::Path;

use serde::Serialize;

use crate::study::report::page;
use crate::{Error, Result, files};

pub struct Sheets<'a> {
    pub folder: &'a Path,
    pub study: &'a str,
    /// How its CSV file begins.
    pub columns: &'a str,
}

impl Sheets<'_> {
    fn files(&self) -> [String; 3] {
        [format!("{}.csv", self.study), format!("{}.json", self.study), "report.html".into()]
    }

    /// Ours gives the command that made it.
    fn may_replace_json(&self, path: &Path) -> bool {
        let json =
            files::read(path, 1024).ok().and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok());
        let is_ours = |command: &str| command.contains(&format!("--study {}", self.study));
        !path.exists() || json.is_some_and(|json| json["command"].as_str().is_some_and(is_ours))
    }

    /// Makes the folder, unless something of the user's or of another study is in the way.
    pub fn claim(&self) -> Result<()> {
        let [sheet, json, report] = self.files().map(|name| self.folder.join(name));
        let are_free = [
            files::may_replace(&sheet, self.columns.as_bytes()),
            self.may_replace_json(&json),
            files::may_replace(&report, page::OPENING.as_bytes()),
        ];
        let own = self.files().into_iter().zip(are_free).filter(|(_, is_free)| !is_free);
        let others =
            ["study", "tactics", "crowd.csv", "forage.csv"].into_iter().filter(|name| !name.starts_with(self.study));
        let others = others.filter(|name| self.folder.join(name).exists()).map(str::to_owned);
        if let Some(name) = own.map(|(name, _)| name).chain(others).next() {
            return Err(Error::new(
                self.folder.join(name).display(),
                format!("this is not from a {} study", self.study),
            )
            .with_remedy("choose another folder"));
        }
        // A folder that takes no file is refused before the long part.
        let probed = std::fs::create_dir_all(self.folder).and_then(|()| tempfile::tempfile_in(self.folder));
        probed.map(drop).map_err(|error| files::cannot_write(self.folder, &error))
    }

    pub fn holds_results(&self) -> bool {
        self.files().iter().any(|name| self.folder.join(name).exists())
    }

    pub fn save(&self, rows: &[impl Serialize], json: &serde_json::Value, html: String) -> Result<()> {
        let mut sheet = csv::Writer::from_writer(Vec::new());
        rows.iter()
            .try_for_each(|row| sheet.serialize(row))
            .map_err(|error| Error::new(self.folder.display(), error))?;
        let sheet = sheet.into_inner().map_err(|error| Error::new(self.folder.display(), error))?;
        let contents = [sheet, json.to_string().into_bytes(), html.into_bytes()];
        self.files()
            .iter()
            .zip(contents)
            .try_for_each(|(name, content)| files::write(&self.folder.join(name), &content))
    }
}
