//! Tables, as columns of text and as CSV.

use defilade_formats::{Error, Result};
use serde::Serialize;

/// The first `text_columns` are set left and the rest, which hold numbers, right.
pub fn table<const COLUMNS: usize>(
    header: [&str; COLUMNS],
    text_columns: usize,
    rows: impl IntoIterator<Item = [String; COLUMNS]>,
) -> String {
    let rows: Vec<[String; COLUMNS]> = std::iter::once(header.map(str::to_owned)).chain(rows).collect();
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; COLUMNS]| {
        let cells = row.iter().zip(widths).enumerate();
        let cells: Vec<String> = cells
            .map(
                |(column, (cell, width))| {
                    if column < text_columns { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
                },
            )
            .collect();
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

pub fn counted(count: u64, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}

/// The header is the rows' field names. A name from a user must have passed through [`text_cell`].
pub fn csv(rows: impl IntoIterator<Item = impl Serialize>) -> Result<Vec<u8>> {
    let mut sheet = csv::Writer::from_writer(Vec::new());
    rows.into_iter().try_for_each(|row| sheet.serialize(row)).map_err(|error| Error::new("a CSV table", error))?;
    sheet.into_inner().map_err(|error| Error::new("a CSV table", error))
}

/// As [`csv()`], for columns that are not the fields of one struct. `header` has commas between its names.
pub fn csv_with_header(header: &str, lines: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut sheet = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for line in [header.split(',').map(str::to_owned).collect()].into_iter().chain(lines) {
        // Writing to memory cannot fail.
        let _ = sheet.write_record(line);
    }
    sheet.into_inner().unwrap_or_default()
}

/// A name that a spreadsheet would take for a formula gets an apostrophe before it.
pub fn text_cell(name: &str) -> String {
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']);
    format!("{}{name}", if is_formula { "'" } else { "" })
}
