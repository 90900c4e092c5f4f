//! Moving AI grid maps (Sturtevant, IEEE TCIAIG 4(2), 2012). A cell is a metre square, and blocked ones are 9 m high.

use std::sync::Arc;

use defilade_nav::collision::{Bounds, Brush};
use defilade_nav::level::{BrushInfo, Draft, Level, Substance, limits};
use glam::{DVec2, DVec3};

use crate::error::{Error, Result, excerpt};

const HEIGHT_M: f64 = 9.0;

/// Whether the text starts with a Moving AI header keyword.
pub fn is_grid(text: &str) -> bool {
    text.split_whitespace()
        .next()
        .is_some_and(|word| ["type", "height", "width"].iter().any(|key| word.eq_ignore_ascii_case(key)))
}

/// Each row's line number, and which of its cells are blocked.
fn rows(name: &str, text: &str) -> Result<Vec<(usize, Vec<bool>)>> {
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let (mut height, mut width, mut last_line) = (None, None, 1);
    for (number, line) in lines.by_ref().take_while(|(_, line)| !line.eq_ignore_ascii_case("map")) {
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let cells = || {
            value.trim().parse().ok().filter(|cells| (1..=limits::GRID_CELLS).contains(cells)).ok_or_else(|| {
                Error::at_line(
                    name,
                    number,
                    format!(
                        "the {key} `{}` is not from 1 to the limit of {} cells",
                        excerpt(value),
                        limits::GRID_CELLS
                    ),
                )
            })
        };
        match key.to_lowercase().as_str() {
            "type" => {}
            "height" => height = Some(cells()?),
            "width" => width = Some(cells()?),
            _ => {
                return Err(Error::unknown(
                    format!("{name}:{number}"),
                    "header line",
                    key,
                    ["type", "height", "width", "map"],
                ));
            }
        }
        last_line = number;
    }
    let (Some(height), Some(width)) = (height, width) else {
        return Err(Error::at_line(name, last_line, "the header must give `height` and `width` before `map`"));
    };
    let mut rows = Vec::new();
    for (number, line) in lines {
        let blocked = line.chars().map(|cell| match cell {
            '.' | 'G' | 'S' => Ok(false),
            '@' | 'O' | 'T' | 'W' => Ok(true),
            _ => Err(Error::at_line(name, number, format!("`{}` is not a cell", cell.escape_debug()))
                .with_remedy("open cells are . G S, and blocked ones @ O T W")),
        });
        let blocked: Vec<bool> = blocked.collect::<Result<_>>()?;
        if blocked.len() != width {
            return Err(Error::at_line(
                name,
                number,
                format!("the row has {} cells, but the width is {width}", blocked.len()),
            ));
        } else if rows.len() == height {
            return Err(Error::at_line(name, number, format!("there are more rows than the height of {height}")));
        }
        rows.push((number, blocked));
        last_line = number;
    }
    if rows.len() < height {
        return Err(Error::at_line(name, last_line, format!("the file ends after {} of {height} rows", rows.len())));
    }
    Ok(rows)
}

/// Converts a grid to a level with a floor, a boundary wall and boxes for the blocked cells. `name` labels errors.
pub fn load(name: &str, text: &str) -> Result<Level> {
    let (mut rows, mut draft) = (rows(name, text)?, Draft::named(name));
    let (width, height) = (rows[0].1.len(), rows.len());
    let [wall, street] = ["plaster", "asphalt"].map(Arc::<str>::from);
    let block = |min: DVec2, max: DVec2, line| {
        let brush =
            Brush::cuboid(Bounds { min: min.extend(0.0), max: max.extend(HEIGHT_M) }, Substance::Barrier.mask());
        (brush, BrushInfo::new(Substance::Barrier, line, vec![(DVec3::Z, wall.clone())]))
    };
    let far = DVec2::new(width as f64, height as f64);
    let floor = Brush::cuboid(Bounds { min: DVec3::NEG_Z, max: far.extend(0.0) }, Substance::Masonry.mask());
    draft.brushes.push((floor, BrushInfo::new(Substance::Masonry, 1, vec![(DVec3::Z, street)])));
    for axis in DVec2::AXES {
        draft.brushes.push(block(DVec2::NEG_ONE, (far + 1.0) * (1.0 - axis), 1));
        draft.brushes.push(block((far + 1.0) * axis - 1.0, far + 1.0, 1));
    }
    // Merge each run of blocked cells into one brush, extended over the following rows that repeat it.
    for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
        let run = x..x + rows[y].1[x..].iter().take_while(|&&is_blocked| is_blocked).count();
        if run.is_empty() {
            continue;
        } else if draft.brushes.len() == limits::BRUSHES {
            return Err(Error::at_line(
                name,
                rows[y].0,
                format!("the grid needs more than the limit of {} brushes", limits::BRUSHES),
            ));
        }
        let depth =
            rows[y..].iter().take_while(|(_, row)| row[run.clone()].iter().all(|&is_blocked| is_blocked)).count();
        rows[y..y + depth].iter_mut().for_each(|(_, row)| row[run.clone()].fill(false));
        draft.brushes.push(block(
            DVec2::new(x as f64, y as f64),
            DVec2::new(run.end as f64, (y + depth) as f64),
            rows[y].0,
        ));
    }
    draft.counts.brushes = draft.brushes.len();
    Ok(Level { is_y_down: true, ..draft.finish()? })
}
