//! CSV files with named columns, as scripts and spreadsheets save them.

use glam::DVec3;

use crate::error::excerpt;
use crate::{Error, Result};

/// One row of data.
pub struct Line<'a> {
    file: &'a str,
    number: usize,
    header: &'a [String],
    record: &'a csv::StringRecord,
}

impl Line<'_> {
    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.number)
    }

    /// Empty where the file has no such column.
    pub fn text(&self, column: &str) -> &str {
        self.header.iter().position(|name| name == column).and_then(|index| self.record.get(index)).unwrap_or_default()
    }

    fn refuse(&self, column: &str, wanted: &str) -> Error {
        match self.text(column) {
            "" => Error::new(self.place(), format!("{column} is empty")),
            cell => Error::new(self.place(), format!("{column} is `{}`, which is not {wanted}", excerpt(cell))),
        }
    }

    pub fn point(&self, columns: [&str; 3]) -> Result<DVec3> {
        let [x, y, z] = columns.map(|column| {
            let refuse = || self.refuse(column, "a number").with_remedy("give each coordinate in metres, as in -12.5");
            number(self.text(column)).ok_or_else(refuse)
        });
        Ok(DVec3::new(x?, y?, z?))
    }

    pub fn number_or_zero(&self, column: &str) -> Result<f64> {
        number(self.text(column))
            .or(self.text(column).is_empty().then_some(0.0))
            .ok_or_else(|| self.refuse(column, "a number"))
    }

    /// `3.0` is a whole number, since data frames write it so.
    pub fn whole(&self, column: &str) -> Result<u64> {
        let whole = number(self.text(column)).filter(|number| *number >= 0.0 && number.fract() == 0.0);
        whole.map(|whole| whole as u64).ok_or_else(|| self.refuse(column, "a whole number"))
    }

    /// An empty cell is no.
    pub fn flag(&self, column: &str) -> Result<bool> {
        match (self.text(column).to_lowercase().as_str(), number(self.text(column))) {
            ("true" | "yes", _) | (_, Some(1.0)) => Ok(true),
            ("false" | "no" | "", _) | (_, Some(0.0)) => Ok(false),
            _ => Err(self.refuse(column, "1, 0, true or false")),
        }
    }
}

/// Calls `on_line` with each row under the first line that names all of `columns`.
pub fn read(file: &str, text: &str, columns: &[&str], mut on_line: impl FnMut(&Line) -> Result<()>) -> Result<()> {
    let plain = |cell: &str| {
        cell.trim_matches(|c: char| c.is_whitespace() || "\"'#".contains(c)).to_lowercase().replace([' ', '-'], "_")
    };
    let mut offset = 0;
    // Titles and comments may stand above the header.
    let header = (1..).zip(text.split_inclusive('\n')).find_map(|(number, line)| {
        offset += line.len();
        b",;\t|".iter().find_map(|&delimiter| {
            let names: Vec<String> = line.split(char::from(delimiter)).map(plain).collect();
            columns.iter().all(|column| names.iter().any(|name| name == column)).then_some((number, delimiter, names))
        })
    });
    let (header_line, delimiter, header): (usize, _, _) = header.ok_or_else(|| {
        Error::at_line(file, 1, format!("no line names all {} columns", columns.len()))
            .with_remedy(format!("start the file with the header {}", columns.join(",")))
    })?;
    let (body, mut is_empty) = (&text[offset..], true);
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    for record in builder.from_reader(body.as_bytes()).records() {
        let record = record.map_err(|error| Error::new(file, error))?;
        if record.iter().all(str::is_empty) || is_remark(&record) {
            continue;
        }
        // A record's position is that of any empty lines before it.
        let line = record.position().map_or(0, |at| {
            at.line() as usize + body[at.byte() as usize..].bytes().take_while(|&byte| byte == b'\n').count()
        });
        on_line(&Line { file, number: header_line + line, header: &header, record: &record })?;
        is_empty = false;
    }
    if is_empty {
        Err(Error::at_line(file, header_line, "no row follows the header").with_remedy("add the rows"))
    } else {
        Ok(())
    }
}

/// A spreadsheet's errors, such as `#N/A`, start like a comment but stand in a row of data.
fn is_remark(record: &csv::StringRecord) -> bool {
    let first = &record[0];
    let is_error = record.len() > 1 && first.len() > 1 && !first.contains(|c: char| c == ' ' || c.is_lowercase());
    let is_struck_out = first.strip_prefix('#').and_then(number).is_some();
    first.starts_with("```") || (first.starts_with('#') && (!is_error || is_struck_out))
}

/// Spreadsheets may write a decimal comma and a typographic minus.
fn number(cell: &str) -> Option<f64> {
    cell.trim()
        .trim_matches('"')
        .replace(',', ".")
        .replace('−', "-")
        .parse()
        .ok()
        .filter(|number: &f64| number.abs() < 1e9)
}
