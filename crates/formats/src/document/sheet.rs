//! CSV files with named columns, as scripts and spreadsheets save them.

use csv::StringRecord;
use glam::DVec3;

use crate::error::{Error, Result, excerpt, near_miss};

/// The last line on which the header may appear, since titles and comments may precede it.
const LAST_HEADER_LINE: usize = 100;

/// The columns that a reader uses. A file may have others.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    /// The columns that the header must name, in lower case with underscores.
    pub required: &'a [&'a str],
    /// The columns that may be absent. A near miss of an absent one is an error, so that a typo is not ignored.
    pub optional: &'a [&'a str],
}

impl<'a> Columns<'a> {
    fn all(self) -> impl Iterator<Item = &'a str> {
        self.required.iter().chain(self.optional).copied()
    }
}

struct Sheet<'a> {
    file: &'a str,
    columns: Columns<'a>,
    delimiter: u8,
    header: Vec<String>,
    header_line: usize,
    /// The text from the header on.
    text: &'a str,
    /// The reason, if any, that a comma in a number cannot be read as a decimal mark.
    comma_fault: Option<&'static str>,
}

/// One row of data.
pub struct Line<'a> {
    sheet: &'a Sheet<'a>,
    number: usize,
    record: &'a StringRecord,
}

impl Line<'_> {
    /// The row's location, as `FILE:LINE`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.sheet.file, self.number)
    }

    /// The trimmed text of a cell, which is empty if the file has no such column.
    pub fn text(&self, column: &str) -> &str {
        let index = self.sheet.header.iter().position(|name| name == column);
        index.and_then(|index| self.record.get(index)).unwrap_or_default().trim()
    }

    fn refuse(&self, column: &str, wanted: &str) -> Error {
        match self.text(column) {
            "" => Error::new(self.place(), format!("{column} is empty")),
            cell => Error::new(self.place(), format!("{column} is `{}`, which is not {wanted}", excerpt(cell))),
        }
    }

    /// Parses a cell, or returns `None` if it is not a number.
    fn number(&self, column: &str) -> Result<Option<f64>> {
        let cell = self.text(column);
        match (number(cell), self.sheet.comma_fault) {
            (Some(_), Some(fault)) if cell.contains(',') => {
                Err(Error::new(self.place(), format!("{column} is `{}`, {fault}", excerpt(cell)))
                    .with_remedy("write every number with a decimal point and no thousands separator"))
            }
            (number, _) => Ok(number),
        }
    }

    /// Reads a point from the named X, Y and Z columns, each of which must hold a number.
    pub fn point(&self, columns: [&str; 3]) -> Result<DVec3> {
        let [x, y, z] = columns.map(|column| {
            let refuse = || self.refuse(column, "a number").with_remedy("give each coordinate in metres, as in -12.5");
            self.number(column)?.ok_or_else(refuse)
        });
        Ok(DVec3::new(x?, y?, z?))
    }

    /// Reads a number. An empty cell or a missing column gives 0.
    pub fn number_or_zero(&self, column: &str) -> Result<f64> {
        self.number(column)?
            .or(self.text(column).is_empty().then_some(0.0))
            .ok_or_else(|| self.refuse(column, "a number"))
    }

    /// Reads a non-negative integer. `3.0` is accepted, because data frames write integers that way.
    pub fn whole(&self, column: &str) -> Result<u64> {
        let whole = self.number(column)?.filter(|number| *number >= 0.0 && number.fract() == 0.0);
        whole.map(|whole| whole as u64).ok_or_else(|| self.refuse(column, "a whole number"))
    }

    /// Reads `1`, `0`, `true`, `false`, `yes` or `no`. An empty cell is false.
    pub fn flag(&self, column: &str) -> Result<bool> {
        match (self.text(column).to_lowercase().as_str(), self.number(column)?) {
            ("true" | "yes", _) | (_, Some(1.0)) => Ok(true),
            ("false" | "no" | "", _) | (_, Some(0.0)) => Ok(false),
            _ => Err(self.refuse(column, "1, 0, true or false")),
        }
    }

    /// A leading `#` is not enough to mark a comment, because names and spreadsheet errors such as `#N/A` can have one.
    fn is_comment(&self) -> bool {
        let (first, Sheet { columns, header, .. }) = (self.record[0].trim(), self.sheet);
        let Some(rest) = first.strip_prefix('#') else { return first.starts_with("```") };
        if columns.all().any(|column| column == header[0]) {
            let is_error = !rest.is_empty() && !rest.contains(|it: char| it == ' ' || it.is_lowercase());
            !(is_error && number(rest).is_none() && self.record.len() > 1)
        } else {
            rest.is_empty() || rest.starts_with([' ', '#']) || self.record.len() <= columns.required.len()
        }
    }
}

fn parser(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

fn column_name(cell: &str) -> String {
    cell.trim_matches(|c: char| c.is_whitespace() || "\"'#".contains(c)).to_lowercase().replace([' ', '-'], "_")
}

/// The known name that `name` probably stands for, such as `crouch` for `crouched`, `crouhc` or `Crouch`.
pub fn meant<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let name = column_name(name);
    let name = name.trim_start_matches("is_");
    let shares_stem = |known: &&str| name.starts_with(known) || name.len() > 3 && known.starts_with(name);
    known.clone().find(shares_stem).or_else(|| near_miss(name, known))
}

impl<'a> Sheet<'a> {
    /// Finds the header: the first record that names all the required columns with any of the supported delimiters.
    fn find(file: &'a str, text: &'a str, columns: Columns<'a>) -> Result<Self> {
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1));
        let lines = (1..=LAST_HEADER_LINE).zip(starts).map(|(number, start)| (number, &text[start..]));
        let found = lines.filter(|(_, text)| !text.starts_with('\n')).find_map(|(header_line, text)| {
            b",;\t|".iter().find_map(|&delimiter| {
                let mut header: Vec<String> =
                    parser(text, delimiter).records().next()?.ok()?.iter().map(column_name).collect();
                header.truncate(header.iter().rposition(|name| !name.is_empty())? + 1);
                let has_all = columns.required.iter().all(|column| header.iter().any(|name| name == column));
                has_all.then_some(Self { file, columns, delimiter, header, header_line, text, comma_fault: None })
            })
        });
        found.ok_or_else(|| {
            Error::at_line(file, 1, format!("no line names all {} columns", columns.required.len()))
                .with_remedy(format!("start the file with the header {}", columns.required.join(",")))
        })
    }

    fn check_header(&self) -> Result<()> {
        let place = format!("{}:{}", self.file, self.header_line);
        let count = |column: &str| self.header.iter().filter(|name| *name == column).count();
        if let Some(repeated) = self.columns.all().find(|column| count(column) > 1) {
            return Err(
                Error::new(place, format!("two columns are called `{repeated}`")).with_remedy("keep one of them")
            );
        }
        let absent = self.columns.optional.iter().copied().filter(|column| count(column) == 0);
        for name in self.header.iter().filter(|name| self.columns.all().all(|column| column != *name)) {
            if let Some(column) = meant(name, absent.clone()) {
                return Err(Error::new(place, format!("the column `{}` would be ignored", excerpt(name)))
                    .with_remedy(format!("call it `{column}`, or give it a name that is less like that")));
            }
        }
        Ok(())
    }

    /// Calls `on_line` with each row of data.
    fn visit(&self, mut on_line: impl FnMut(&Line) -> Result<()>) -> Result<()> {
        let (mut parser, mut record) = (parser(self.text, self.delimiter), StringRecord::new());
        while parser.read_record(&mut record).map_err(|error| Error::new(self.file, error))? {
            let Some(start) = record.position().filter(|start| start.record() > 0) else { continue };
            let written = &self.text[start.byte() as usize..parser.position().byte() as usize];
            // The parser's position for a record includes any empty lines before it.
            let blank_lines = written.bytes().take_while(|&byte| byte == b'\n').count();
            let line = Line {
                sheet: self,
                number: self.header_line + start.line() as usize - 1 + blank_lines,
                record: &record,
            };
            // The parser lets an open quote run on to the next quote, or to the end of the file.
            let is_closed = |cell: &str| {
                let is_row = |line: &str| line.split(char::from(self.delimiter)).count() >= self.header.len();
                written.contains(&format!("\"{}\"", cell.replace('"', "\"\""))) && !cell.lines().skip(1).any(is_row)
            };
            if !record.iter().filter(|cell| cell.contains('\n')).all(is_closed) {
                return Err(Error::new(line.place(), "a quote opens on this line and is not closed")
                    .with_remedy("close it, and double any quote within a quoted cell"));
            } else if record.iter().all(|cell| cell.trim().is_empty()) || line.is_comment() {
                continue;
            } else if record.iter().skip(self.header.len()).any(|cell| !cell.trim().is_empty()) {
                let cause = format!("the row has {} cells, and the header {}", record.len(), self.header.len());
                return Err(Error::new(line.place(), cause)
                    .with_remedy("put quotes round a cell that holds the delimiter, such as a decimal comma"));
            }
            on_line(&line)?;
        }
        Ok(())
    }

    /// Decides whether commas are decimal marks. They are if no number has a decimal point, and either the delimiter is
    /// a semicolon or some comma cannot be a thousands separator.
    fn comma_fault(&self) -> Result<Option<&'static str>> {
        let (mut has_point, mut has_decimal_comma) = (false, self.delimiter == b';');
        self.visit(|line| {
            for cell in self.columns.all().map(|column| line.text(column)).filter(|cell| number(cell).is_some()) {
                has_point |= cell.contains('.');
                has_decimal_comma |=
                    cell.trim_start_matches(['-', '−', '+']).split_once(',').is_some_and(|(whole, rest)| {
                        rest.len() != 3 || !(1..=3).contains(&whole.len()) || whole.starts_with('0')
                    });
            }
            Ok(())
        })?;
        Ok(match (has_point, has_decimal_comma) {
            (true, _) => Some("but other numbers in the file have a decimal point"),
            (false, false) => Some("whose comma may mark either decimals or thousands"),
            (false, true) => None,
        })
    }
}

/// Calls `on_line` with each row under the header.
pub fn read(file: &str, text: &str, columns: Columns, mut on_line: impl FnMut(&Line) -> Result<()>) -> Result<()> {
    let text = with_quotes_at_delimiters(text);
    let mut sheet = Sheet::find(file, &text, columns)?;
    sheet.check_header()?;
    sheet.comma_fault = sheet.comma_fault()?;
    let mut is_empty = true;
    sheet.visit(|line| on_line(line).map(|()| is_empty = false))?;
    if is_empty {
        return Err(Error::at_line(file, sheet.header_line, "no row follows the header").with_remedy("add the rows"));
    }
    Ok(())
}

/// Removes spaces before opening quotes. People write `a, "b, c"`, but the parser treats a quote after a space as text.
fn with_quotes_at_delimiters(text: &str) -> String {
    let parts = text
        .split('"')
        .map(|part| Some(part.trim_end_matches(' ')).filter(|it| it.ends_with([',', ';', '\t', '|'])).unwrap_or(part));
    parts.collect::<Vec<_>>().join("\"")
}

/// Spreadsheets may write a decimal comma and a typographic minus.
fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").replace('−', "-").parse().ok().filter(|number: &f64| number.abs() < 1e9)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str) -> std::result::Result<Vec<[f64; 2]>, String> {
        let (columns, mut rows) = (Columns { required: &["x", "y"], optional: &["crouch", "pause_s"] }, Vec::new());
        let on_line = |line: &Line| line.point(["x", "y", "y"]).map(|point| rows.push([point.x, point.y]));
        read("s", text, columns, on_line).map_err(|error| error.to_string()).map(|()| rows)
    }

    #[test]
    fn quotes_names_titles_and_decimal_commas_are_read_as_they_are_meant() {
        for text in [
            "\"name, long\",y,x\na,2,1.2\nb,4,3.5\n",
            "name,x,y\n#1,1.2,2\n# a comment, with a comma\n#last,3.5,4\n",
            "n, \"name, long\", x, y\n0, \"a, b\", 1.2, 2\n0, c, 3.5, 4\n",
            "name,x,y\n# old,9,9\na,1.2,2\nb,3.5,4\n",
            "x,y\n1.2,2\n#9,9\n3.5,4,,\n",
            "\"Routes; \"\"best\"\"\"\n\n\"a;b\";x;y\n;1,200;2\n;3,5;4\n",
            "x,y\n\"1,200\",2\n\"3,5\",4\n",
            "x,y,\"my\nnote\"\n1.2,2,\"two \"\"long\"\"\nlines\"\n3.5,4,a 5\" pipe\n",
        ] {
            assert_eq!(rows(text), Ok(vec![[1.2, 2.0], [3.5, 4.0]]), "{text}");
        }
    }

    #[test]
    fn what_could_be_misread_is_refused_with_its_line() {
        for (text, told) in [
            ("x,y,note\n1,2,a\n\n1,2,\"long\n3,4,b\n", "s:4: a quote opens"),
            ("x,y,note\n1,2,\"long\n3,4,\"short\n", "s:2: a quote opens"),
            ("x,y,note\n1,2,\"long\n3,4,5\"\n", "s:2: a quote opens"),
            ("name,x,y\n#1,#N/A,#N/A\n", "s:2: x is `#N/A`"),
            ("x,y,is_crouched\n1,2,1\n", "s:1: the column `is_crouched`"),
            ("title\nx,y,\n1,2,5\n", "s:3: the row has 3 cells"),
            ("x,y,X\n1,2,3\n", "s:1: two columns are called `x`"),
            ("x,y\n\"1,200\",3.5\n", "s:2: x is `1,200`, but other numbers"),
            ("x;y\n1.200;2\n3,5;4\n", "s:3: x is `3,5`, but other numbers"),
            ("x\ty\n1,200\t3\n", "s:2: x is `1,200`, whose comma"),
            ("x,y,crouched\n1,2,1\n", "s:1: the column `crouched`"),
            ("x,y,Pause\n1,2,1\n", "s:1: the column `pause`"),
            ("x,y,pauses_s\n1,2,1\n", "s:1: the column `pauses_s`"),
        ] {
            assert!(rows(text).unwrap_err().starts_with(told), "{text}: {:?}", rows(text));
        }
    }
}
