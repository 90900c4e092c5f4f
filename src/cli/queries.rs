//! Reads pairs of points from a CSV file, as scripts and spreadsheets save it.

use std::path::Path;

use glam::DVec3;

use crate::error::excerpt;
use crate::{Error, Result, files};

const COLUMNS: [&str; 6] = ["from_x", "from_y", "from_z", "to_x", "to_y", "to_z"];
const LIMIT_MB: u64 = 256;

/// The columns of a line that is the header, if it is one.
fn header_columns(line: &str, delimiter: u8) -> Option<[usize; 6]> {
    let plain = |cell: &str| {
        cell.trim_matches(|c: char| c.is_whitespace() || "\"'#".contains(c)).to_lowercase().replace([' ', '-'], "_")
    };
    let cells: Vec<String> = line.split(char::from(delimiter)).map(plain).collect();
    COLUMNS.iter().map(|name| cells.iter().position(|cell| cell == name)).collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub fn read(path: &Path) -> Result<Vec<[DVec3; 2]>> {
    parse(&path.display().to_string(), &files::decode(&files::read(path, LIMIT_MB)?))
}

fn parse(file: &str, text: &str) -> Result<Vec<[DVec3; 2]>> {
    let mut offset = 0;
    // Titles and comments may stand above the header.
    let header = text.split_inclusive('\n').enumerate().find_map(|(index, line)| {
        offset += line.len();
        b",;\t|".iter().find_map(|&delimiter| Some((index + 1, delimiter, header_columns(line, delimiter)?)))
    });
    let (header_line, delimiter, columns) = header.ok_or_else(|| {
        Error::at_line(file, 1, "no line names all six columns")
            .with_remedy(format!("start the file with the header {}", COLUMNS.join(",")))
    })?;
    let body = &text[offset..];
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(body.as_bytes());
    let mut pairs = Vec::new();
    for record in reader.records() {
        let record = record.map_err(|error| Error::new(file, error))?;
        if record.iter().all(str::is_empty) || is_remark(&record) {
            continue;
        }
        // A record's position is that of any empty lines before it.
        let line = || {
            record.position().map_or(0, |at| {
                at.line() as usize + body[at.byte() as usize..].bytes().take_while(|&byte| byte == b'\n').count()
            })
        };
        let mut numbers = [0.0; 6];
        for ((number, column), name) in numbers.iter_mut().zip(columns).zip(COLUMNS) {
            let cell = record.get(column).unwrap_or_default();
            *number = coordinate(cell).ok_or_else(|| {
                let cause = if cell.is_empty() {
                    format!("{name} is empty")
                } else {
                    format!("{name} is `{}`, which is not a number", excerpt(cell))
                };
                Error::at_line(file, header_line + line(), cause)
                    .with_remedy("give each coordinate in metres, as in -12.5")
            })?;
        }
        pairs.push([DVec3::from_slice(&numbers[..3]), DVec3::from_slice(&numbers[3..])]);
    }
    if pairs.is_empty() {
        return Err(Error::at_line(file, header_line, "no row follows the header").with_remedy("add a row a route"));
    }
    Ok(pairs)
}

/// A spreadsheet's errors, such as `#N/A`, start like a comment but stand in a row of data.
fn is_remark(record: &csv::StringRecord) -> bool {
    let first = &record[0];
    let is_error = record.len() > 1 && first.len() > 1 && !first.contains(|c: char| c == ' ' || c.is_lowercase());
    let is_struck_out = first.strip_prefix('#').and_then(coordinate).is_some();
    first.starts_with("```") || (first.starts_with('#') && (!is_error || is_struck_out))
}

/// Spreadsheets may write a decimal comma and a typographic minus.
fn coordinate(cell: &str) -> Option<f64> {
    cell.trim()
        .trim_matches('"')
        .replace(',', ".")
        .replace('−', "-")
        .parse()
        .ok()
        .filter(|number: &f64| number.abs() < 1e9)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_as_spreadsheets_save_them_read_alike() {
        for text in [
            "from_x,from_y,from_z,to_x,to_y,to_z\n1.5,-2,3,4,5,6",
            "My routes\n\nFrom X;From Y;From Z;To X;To Y;To Z\n1,5;−2;3;4;5;6\n;;;;;\n",
            "name\tto_x\tto_y\tto_z\tfrom_x\tfrom_y\tfrom_z\n# a comment\n\"a\tb\"\t4\t5\t6\t1.5\t-2\t3\n\n",
        ] {
            assert_eq!(
                parse("q.csv", text).unwrap(),
                [[DVec3::new(1.5, -2.0, 3.0), DVec3::new(4.0, 5.0, 6.0)]],
                "{text}"
            );
        }
    }

    #[test]
    fn a_bad_cell_is_named_with_its_line() {
        let error =
            parse("q.csv", "title\nfrom_x,from_y,from_z,to_x,to_y,to_z\n1,2,3,4,5,6\n\n1,2,3,4,NaN,6\n").unwrap_err();
        assert_eq!(error.to_string(), "q.csv:5: to_y is `NaN`, which is not a number");
        let error = parse("q.csv", "from_x,from_y,from_z,to_x,to_y,to_z\n#1,2,3,4,5,6\n#N/A,2,3,4,5,6\n").unwrap_err();
        assert_eq!(error.to_string(), "q.csv:3: from_x is `#N/A`, which is not a number");
    }
}
