//! The thesis's pairs of points: one that is hidden from a target, and beside it one from which to fire.

use defilade_nav::agent::stance::{Posture, Stance};
use defilade_nav::collision::{Mask, Space};
use defilade_nav::math::square;
use defilade_nav::mesh::{NavMesh, Place};
use glam::{DVec2, DVec3};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Approach, Positions, Reach};
use crate::combat::silhouette::Silhouette;

/// How far to either side the edge of cover is looked for.
const SIDESTEP_M: f64 = 1.1;
/// How far behind that edge the feet are: when leaning out, and when hidden.
const LEANING_M: f64 = 0.22;
const HIDDEN_M: f64 = 0.8;
const ALONG_WALL_M: f64 = 1.4;

/// A place, and how to hold the body there.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Perch {
    /// Where the feet are.
    pub place: Place,
    /// How high the body is.
    pub posture: Posture,
    /// From -1 to 1; positive is to the left.
    pub lean: f64,
}

impl Perch {
    pub(crate) fn at(place: Place, posture: Posture) -> Self {
        Self { place, posture, lean: 0.0 }
    }

    fn stance_facing(&self, point: DVec3) -> (Stance, f64) {
        (Stance { lean: self.lean, ..Stance::of(self.posture) }, (point - self.place.feet).truncate().to_angle())
    }

    pub(crate) fn eye_facing(&self, point: DVec3) -> DVec3 {
        let (stance, yaw_rad) = self.stance_facing(point);
        self.place.feet + stance.eye_offset(yaw_rad)
    }

    pub(crate) fn sees(&self, point: DVec3, space: &Space) -> bool {
        space.is_clear(self.eye_facing(point), point, Mask::SIGHT)
    }

    /// How much of a body that faces `faced` is in view of `eye`.
    pub(crate) fn share_seen(&self, faced: DVec3, eye: DVec3, space: &Space) -> f64 {
        let (stance, yaw_rad) = self.stance_facing(faced);
        Silhouette::new(&stance, self.place.feet, yaw_rad).points_in_view(eye, space).map(|(_, share)| share).sum()
    }

    /// With the crown of the head, which can be hit even where it is not noticed.
    pub(crate) fn is_hidden_from(&self, eye: DVec3, space: &Space) -> bool {
        !space.is_clear(eye, self.place.feet + DVec3::Z * self.posture.height_m(), Mask::SIGHT)
            && self.share_seen(eye, eye, space) == 0.0
    }
}

/// A point that is hidden from a target, and beside it one from which to fire.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Pair {
    /// Where to hide.
    pub hidden: Perch,
    /// Where to fire from.
    pub firing: Perch,
    /// The target's eyes, for which it was made.
    pub mark: DVec3,
}

impl Pair {
    /// At the corner, window or low cover that is within a step of a place, if there is one.
    pub(crate) fn near(place: Place, mark: DVec3, (nav, space): (&NavMesh, &Space)) -> Option<Self> {
        let top = nav.area(place.area).flags.posture();
        let is_open = Perch::at(place, top).sees(mark, space);
        let left = (mark - place.feet).truncate().perp().normalize_or(DVec2::Y);
        let ducking = |low: Posture, high: Posture| {
            let pair = Self { hidden: Perch::at(place, low), firing: Perch::at(place, high), mark };
            (is_open && pair.holds(space)).then_some(pair)
        };
        let leaning = |side: f64| {
            let aside = nav.slide(place, left * side * SIDESTEP_M, |_| true);
            let ends = if is_open { [aside, place] } else { [place, aside] };
            (Perch::at(aside, top).sees(mark, space) != is_open)
                .then(|| Self::at_edge(ends, top, mark, (nav, space)))?
        };
        ducking(Posture::Kneel, top)
            .or_else(|| leaning(1.0))
            .or_else(|| leaning(-1.0))
            .or_else(|| ducking(Posture::Prone, Posture::Kneel))
            .or_else(|| ducking(Posture::Prone, top))
    }

    /// A place with no cover, if the mark can be seen from it.
    pub(crate) fn open(place: Place, mark: DVec3, (nav, space): (&NavMesh, &Space)) -> Option<Self> {
        let perches = [Posture::Kneel, nav.area(place.area).flags.posture()].map(|posture| Perch::at(place, posture));
        perches.into_iter().find(|perch| perch.sees(mark, space)).map(|perch| Self {
            hidden: perch,
            firing: perch,
            mark,
        })
    }

    /// Whether it has no cover, so that its two points are one.
    pub fn is_open(&self) -> bool {
        self.hidden == self.firing
    }

    fn at_edge([shut, open]: [Place; 2], top: Posture, mark: DVec3, (nav, space): (&NavMesh, &Space)) -> Option<Self> {
        let (way, mut shares) = (open.feet - shut.feet, [0.0, 1.0]);
        let eye = shut.feet + Stance::of(top).eye_offset(0.0);
        for _ in 0..5 {
            let middle = f64::midpoint(shares[0], shares[1]);
            shares[usize::from(space.is_clear(eye + way * middle, mark, Mask::SIGHT))] = middle;
        }
        let edge = nav.slide(shut, way.truncate() * shares[1], |_| true);
        let left = (mark - edge.feet).truncate().perp().normalize_or(DVec2::Y);
        let lean = left.dot(way.truncate()).signum();
        // Along a wall that runs aslant, it takes a longer step to get as far behind the edge.
        let back = |by_m: f64| {
            let straight = nav.slide(edge, -left * lean * by_m, |_| true);
            let gained_m = -(straight.feet - edge.feet).truncate().dot(left * lean);
            nav.slide(edge, -left * lean * by_m * (by_m / gained_m.max(1e-3)).min(2.0), |_| true)
        };
        let (firing, hidden) = (back(LEANING_M), back(HIDDEN_M));
        let postures = [Posture::Kneel, top].into_iter().filter(|_| nav.is_walkable_line(hidden, firing.feet));
        postures
            .map(|posture| Self {
                hidden: Perch::at(hidden, posture),
                firing: Perch { place: firing, posture, lean },
                mark,
            })
            .find(|pair| pair.holds(space))
    }

    /// Whether it hides from its mark and can fire at it, with room for a shot to stray.
    pub(crate) fn holds(&self, space: &Space) -> bool {
        const CLEARANCE_M: f64 = 0.07;
        let eye = self.firing.eye_facing(self.mark);
        let inward = (self.mark - eye).truncate().perp().normalize_or_zero() * -self.firing.lean;
        space.is_clear(eye + inward.extend(-1.0) * CLEARANCE_M, self.mark, Mask::SIGHT)
            && self.firing.sees(self.mark, space)
            && self.hidden.is_hidden_from(self.mark, space)
    }
}

/// A pair, and the way to it.
#[derive(Debug, Clone, Copy)]
pub struct Post {
    /// Where to hide and fire.
    pub pair: Pair,
    /// A place of the search, within a step of the pair.
    pub place: Place,
    /// How far it is, and how exposed the way there.
    pub reach: Reach,
}

impl From<Post> for Place {
    fn from(post: Post) -> Self {
        post.pair.hidden.place
    }
}

impl Approach<'_> {
    /// Places along the walls and brinks that lie between them and a point, nearest first.
    pub fn along_walls(&self, toward: DVec3) -> impl Iterator<Item = Place> + '_ {
        const INSET_M: f64 = 0.08;
        let (nav, mut taken) = (self.nav, FxHashSet::default());
        let places = self.arrivals().flat_map(move |Place { area, .. }| {
            let outline = &nav.area(area).outline;
            let facing = outline.edges().filter(move |&(a, b)| (b - a).perp_dot(toward.truncate() - a) < 0.0);
            let points = facing.flat_map(|(a, b)| {
                let count = (a.distance(b) / ALONG_WALL_M).ceil().max(1.0);
                (0..count as u32).map(move |step| a.lerp(b, (f64::from(step) + 0.5) / count))
            });
            points
                .filter(move |&point| !nav.exits(area).any(|(_, it)| it.is_open() && it.holds(point)))
                .map(move |point| nav.place(area, point.move_towards(outline.centroid(), INSET_M)))
        });
        places.filter(move |place| taken.insert((place.feet / 0.8).floor().as_ivec3()))
    }

    /// Posts with no cover from which a mark can be seen, nearest first.
    pub fn open_posts(&self, mark: DVec3, is_wanted: impl Fn(DVec3) -> bool) -> impl Iterator<Item = Post> {
        self.arrivals().filter(move |place| is_wanted(place.feet)).filter_map(move |place| {
            Some(Post { pair: Pair::open(place, mark, (self.nav, self.space))?, place, reach: self.reach(place)? })
        })
    }

    /// The post at a place, in cover if there is any, if it can be reached and a mark can be seen from it.
    pub(crate) fn post_at(&self, place: Place, mark: DVec3) -> Option<Post> {
        let (place, ground) = (self.nav.free_place(place)?, (self.nav, self.space));
        let pair = Pair::near(place, mark, ground).or_else(|| Pair::open(place, mark, ground))?;
        Some(Post { pair, place, reach: self.reach(place)? })
    }

    /// A post at which to lie in the open, if it can be reached and a mark can be seen from it.
    pub(crate) fn prone_post(&self, place: Place, mark: DVec3) -> Option<Post> {
        let perch = Perch::at(self.nav.free_place(place)?, Posture::Prone);
        let pair = Some(Pair { hidden: perch, firing: perch, mark }).filter(|_| perch.sees(mark, self.space))?;
        Some(Post { pair, place: perch.place, reach: self.reach(perch.place)? })
    }

    /// The pairs for a mark, from the `most` nearest places by a wall that are wanted.
    pub fn posts(&self, mark: DVec3, most: usize, is_wanted: impl Fn(DVec3) -> bool) -> Positions<Post> {
        let enough = (most / 10).max(16);
        let places = self.along_walls(mark).filter(|place| is_wanted(place.feet)).take(most);
        let posts = places.filter_map(|place| {
            Some(Post { pair: Pair::near(place, mark, (self.nav, self.space))?, place, reach: self.reach(place)? })
        });
        Positions::among(posts.take(enough))
    }
}

impl Positions<Post> {
    /// What every fight asks of a post. `ranges_m` are the nearest and the furthest that suit the weapon, and
    /// `haste` is the weight of a short way there.
    pub fn for_a_fight(self, approach: &Approach, [near_m, far_m]: [f64; 2], haste: f64) -> Self {
        const CHEST_BELOW_EYES_M: f64 = 0.4;
        let (space, watchers) = (approach.space, approach.watchers);
        let min_m = self.kept().map(|post| post.reach.length_m).fold(f64::MAX, f64::min);
        let share = |is_so: &dyn Fn(DVec3) -> bool| {
            1.0 - watchers.iter().filter(|watcher| !is_so(watcher.eye)).count() as f64 / watchers.len().max(1) as f64
        };
        self.score("hidden from all", 3.0, |post| share(&|eye| post.pair.hidden.is_hidden_from(eye, space)))
            .score("shows little", 1.5, |Post { pair, .. }| 1.0 - pair.firing.share_seen(pair.mark, pair.mark, space))
            .score("sees the chest", 1.5, |Post { pair, .. }| {
                f64::from(pair.firing.sees(pair.mark - DVec3::Z * CHEST_BELOW_EYES_M, space))
            })
            .score("quick to duck", 1.0, |post| f64::from(post.pair.hidden.posture != Posture::Prone))
            .score("in range", 2.0, |post| {
                let range_m = post.place.feet.distance(post.pair.mark);
                square((range_m / near_m).min(far_m / range_m))
            })
            .score("cheap to reach", haste, |post| 1.0 / (1.0 + (post.reach.length_m - min_m) * haste / 40.0))
            .score("safe to reach", 4.0, |post| 1.0 / (1.0 + approach.caution * post.reach.exposed_m / 3.0))
    }
}
