//! Which cells see which: the thesis's BitStrings (section 9.5).

use std::sync::OnceLock;

use defilade_nav::agent::body;
use defilade_nav::agent::stance::Posture;
use defilade_nav::collision::Space;
use glam::DVec3;

use super::TacticalGraph;

/// Sight is baked up to this range.
const BAKED_SIGHT_M: f64 = 45.0;

/// The point of a body that must be in view for it to count as seen.
pub fn chest(feet: DVec3, posture: Posture) -> DVec3 {
    feet + DVec3::Z * 0.65 * posture.height_m()
}

/// A set of cells, as those words of a bit string that are not zero. A whole string would grow with the map.
#[derive(Debug, Default)]
pub struct CellSet(Box<[(u32, u32)]>);

impl CellSet {
    /// `cells` are in increasing order.
    fn of(cells: impl Iterator<Item = u32>) -> Self {
        let mut words: Vec<(u32, u32)> = Vec::new();
        for cell in cells {
            match words.last_mut() {
                Some((word, bits)) if *word == cell / u32::BITS => *bits |= 1 << (cell % u32::BITS),
                _ => words.push((cell / u32::BITS, 1 << (cell % u32::BITS))),
            }
        }
        Self(words.into())
    }

    pub fn contains(&self, cell: u32) -> bool {
        let word = self.0.binary_search_by_key(&(cell / u32::BITS), |&(word, _)| word);
        word.is_ok_and(|index| self.0[index].1 >> (cell % u32::BITS) & 1 == 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.0.iter().flat_map(|&(word, bits)| members(word, bits))
    }

    /// Its intersection with a whole bit string.
    pub fn among<'a>(&'a self, others: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
        self.0.iter().flat_map(|&(word, bits)| members(word, bits & others[word as usize]))
    }
}

fn members(word: u32, bits: u32) -> impl Iterator<Item = u32> {
    let rests = std::iter::successors(Some(bits), |&bits| Some(bits & bits.wrapping_sub(1)));
    rests.take_while(|&bits| bits != 0).map(move |bits| word * u32::BITS + bits.trailing_zeros())
}

/// One cell's bit string for each posture of the body that is looked at.
pub(super) type SightRows = [OnceLock<CellSet>; 3];

impl TacticalGraph {
    /// The cells in which a body is in view of one who stands in `from`. `space` is the level with its doors open, so a
    /// caller must still check that no door, smoke or obstacle is in the way.
    ///
    /// Each row is baked when it is first asked for. A whole region at once would stall a tick.
    pub(in crate::planning) fn seen_from(&self, from: u32, posture: Posture, space: &Space) -> &CellSet {
        self.sight[from as usize].get_or_init(Box::default)[posture as usize].get_or_init(|| {
            let feet = self.cell(from).place.feet;
            let gaze = space.gaze(body::eye(feet));
            CellSet::of(self.around(feet, BAKED_SIGHT_M).filter(|&number| {
                let other = self.cell(number).place.feet;
                other.distance_squared(feet) < BAKED_SIGHT_M * BAKED_SIGHT_M && gaze.sees(chest(other, posture))
            }))
        })
    }
}
