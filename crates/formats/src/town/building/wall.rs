//! A wall through all the storeys of a building, with columns of openings.

use crate::town::map_writer::{Frame, Mason, Skin};

/// Openings one above the other.
#[derive(Debug, Clone)]
pub struct Column {
    pub span: [f64; 2],
    /// The bottom and top of each, from the lowest.
    pub openings: Vec<[f64; 2]>,
}

/// It runs along its frame's X axis.
#[derive(Debug, Clone, Copy)]
pub struct Wall {
    pub frame: Frame,
    pub span: [f64; 2],
    pub across: [f64; 2],
    pub heights: [f64; 2],
    pub skin: Skin,
}

impl Wall {
    /// Builds full-height piers, and bands between the openings. Like bands share a brush, which keeps a town small.
    pub fn build(&self, columns: &[Column], mason: &mut Mason) {
        let [y0, y1] = self.across;
        let mut block =
            |[x0, x1]: [f64; 2], [z0, z1]: [f64; 2]| mason.block(self.frame, [x0, y0, z0], [x1, y1, z1], self.skin);
        let between = |[start, end]: [f64; 2], holes: &mut dyn Iterator<Item = [f64; 2]>| {
            let edges: Vec<f64> = [start].into_iter().chain(holes.flatten()).chain([end]).collect();
            edges.chunks(2).map(|pair| [pair[0], pair[1]]).filter(|[low, high]| high - low > 0.01).collect::<Vec<_>>()
        };
        for pier in between(self.span, &mut columns.iter().map(|column| column.span)) {
            block(pier, self.heights);
        }
        let bands: Vec<_> = columns.iter().map(|it| between(self.heights, &mut it.openings.iter().copied())).collect();
        for (first, own) in bands.iter().enumerate() {
            for &band in own.iter().filter(|band| first == 0 || !bands[first - 1].contains(band)) {
                let count = bands[first..].iter().take_while(|others| others.contains(&band)).count();
                block([columns[first].span[0], columns[first + count - 1].span[1]], band);
            }
        }
    }

    /// Rounds off the top corners of an opening.
    pub fn arch(&self, [start, end]: [f64; 2], top_z: f64, mason: &mut Mason) {
        let reach_m = 0.27 * (end - start);
        for (x, inward_m) in [(start, reach_m), (end, -reach_m)] {
            mason.profile(
                self.frame,
                &[[x, top_z - 0.8 * reach_m], [x + inward_m, top_z], [x, top_z]],
                self.across,
                self.skin,
            );
        }
    }

    pub fn glaze(&self, [start, end]: [f64; 2], [bottom_z, top_z]: [f64; 2], mason: &mut Mason) {
        let middle = self.across[0].midpoint(self.across[1]);
        mason.block(self.frame, [start, middle - 0.01, bottom_z], [end, middle + 0.01, top_z], "glass_pane");
    }

    /// Hangs a door that slides into the wall, towards the side on which there is more of it.
    pub fn hang_door(&self, [start, end]: [f64; 2], [bottom_z, top_z]: [f64; 2], mason: &mut Mason) {
        let middle = self.across[0].midpoint(self.across[1]);
        let turn_deg = if self.span[1] - end > start - self.span[0] { 0.0 } else { 180.0 };
        let angle = format!("{:.4}", (self.frame.degrees() + turn_deg) % 360.0);
        mason.entity("func_door", &[("angle", &angle), ("lip", "2")], |mason| {
            mason.block(self.frame, [start, middle - 0.04, bottom_z], [end, middle + 0.04, top_z], "wood_door");
        });
    }
}
