//! Reads pairs of points from a CSV file, or from a Moving AI scenario.

use std::path::Path;

use defilade_formats::document::sheet;
use defilade_formats::{Error, Result, files};
use glam::DVec3;

const ENDS: [[&str; 3]; 2] = [["from_x", "from_y", "from_z"], ["to_x", "to_y", "to_z"]];
const LIMIT_MB: u64 = 256;

pub fn read(path: &Path) -> Result<Vec<[DVec3; 2]>> {
    parse(&path.display().to_string(), &files::decode(&files::read(path, LIMIT_MB)?))
}

/// A problem's last five fields are the cells at its ends and its length; the map's name before them may have spaces.
fn problem(line: &str) -> Option<[DVec3; 2]> {
    let fields: Vec<&str> = line.split_whitespace().collect();
    let [_, _, _, _, .., from_x, from_y, to_x, to_y, _] = fields[..] else { return None };
    let middle = |cell: &str| Some(f64::from(cell.parse::<u32>().ok()?) + 0.5);
    Some([DVec3::new(middle(from_x)?, middle(from_y)?, 0.0), DVec3::new(middle(to_x)?, middle(to_y)?, 0.0)])
}

fn parse(file: &str, text: &str) -> Result<Vec<[DVec3; 2]>> {
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    if lines.next().is_some_and(|(_, first)| matches!(first.trim(), "version 1" | "version 1.0")) {
        let refuse = |number| {
            Error::at_line(file, number, "this is not a Moving AI problem")
                .with_remedy("give the bucket, map, width, height, the start's and the goal's cells, and the length")
        };
        return lines.map(|(number, line)| problem(line).ok_or_else(|| refuse(number))).collect();
    }
    let mut pairs = Vec::new();
    sheet::read(file, text, sheet::Columns { required: ENDS.as_flattened(), optional: &[] }, |line| {
        pairs.push([line.point(ENDS[0])?, line.point(ENDS[1])?]);
        Ok(())
    })?;
    Ok(pairs)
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
    fn a_moving_ai_problem_runs_between_the_middles_of_its_cells() {
        let text = "version 1\n0\told town.map\t512\t512\t4\t222\t3\t221\t1.41421356\n\n";
        assert_eq!(parse("q.scen", text).unwrap(), [[DVec3::new(4.5, 222.5, 0.0), DVec3::new(3.5, 221.5, 0.0)]]);
        let error = parse("q.scen", &format!("{text}0 town.map 512 512 4 222 3\n")).unwrap_err();
        assert_eq!(error.to_string(), "q.scen:4: this is not a Moving AI problem");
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
