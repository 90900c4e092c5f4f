//! Reads pairs of points from a CSV file.

use std::path::Path;

use glam::DVec3;

use crate::document::sheet;
use crate::{Result, files};

const ENDS: [[&str; 3]; 2] = [["from_x", "from_y", "from_z"], ["to_x", "to_y", "to_z"]];
const LIMIT_MB: u64 = 256;

pub fn read(path: &Path) -> Result<Vec<[DVec3; 2]>> {
    parse(&path.display().to_string(), &files::decode(&files::read(path, LIMIT_MB)?))
}

fn parse(file: &str, text: &str) -> Result<Vec<[DVec3; 2]>> {
    let mut pairs = Vec::new();
    sheet::read(file, text, ENDS.as_flattened(), |line| {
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
    fn a_bad_cell_is_named_with_its_line() {
        let error =
            parse("q.csv", "title\nfrom_x,from_y,from_z,to_x,to_y,to_z\n1,2,3,4,5,6\n\n1,2,3,4,NaN,6\n").unwrap_err();
        assert_eq!(error.to_string(), "q.csv:5: to_y is `NaN`, which is not a number");
        let error = parse("q.csv", "from_x,from_y,from_z,to_x,to_y,to_z\n#1,2,3,4,5,6\n#N/A,2,3,4,5,6\n").unwrap_err();
        assert_eq!(error.to_string(), "q.csv:3: from_x is `#N/A`, which is not a number");
    }
}
