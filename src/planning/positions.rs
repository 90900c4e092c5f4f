//! Choosing where to be: generate some places, filter them, and score those that are left.

use defilade_nav::math::square;
use defilade_nav::mesh::{NavMesh, Place};
use glam::DVec2;
use rand::{Rng, RngExt};
use smallvec::SmallVec;

#[derive(Debug, Clone)]
pub(crate) struct Position<T = Place> {
    pub place: T,
    /// The first filter that it failed. Nothing is asked of it after that.
    pub rejected_by: Option<&'static str>,
    /// From 0 to 1 for each criterion in turn.
    pub scores: SmallVec<[f64; 12]>,
}

/// A position query: some places, filtered and scored. Every candidate is kept with its scores, so that a choice can be explained.
#[derive(Debug, Clone)]
#[doc(alias("position_query", "eqs"))]
pub struct Positions<T = Place> {
    pub(crate) candidates: Vec<Position<T>>,
    /// Each with its weight.
    pub(crate) criteria: Vec<(&'static str, f64)>,
}

impl Positions {
    /// Up to `count` places, spread evenly over a ring and at about its centre's height.
    pub(crate) fn around(
        nav: &NavMesh,
        centre: Place,
        [inner_m, outer_m]: [f64; 2],
        count: u32,
        rng: &mut impl Rng,
    ) -> Self {
        const GOLDEN_RAD: f64 = 2.399_963;
        let first_rad = rng.random_range(0.0..std::f64::consts::TAU);
        Self::among((0..count).map(f64::from).filter_map(|turn| {
            let share = (turn + 0.5) / f64::from(count);
            let radius_m = (square(inner_m) + share * (square(outer_m) - square(inner_m))).sqrt();
            nav.snap(centre.feet + (DVec2::from_angle(first_rad + GOLDEN_RAD * turn) * radius_m).extend(0.0))
        }))
    }
}

impl<T: Copy + Into<Place>> Positions<T> {
    /// Begins a query.
    pub fn among(places: impl IntoIterator<Item = T>) -> Self {
        let candidate = |place| Position { place, rejected_by: None, scores: SmallVec::new() };
        Self { candidates: places.into_iter().map(candidate).collect(), criteria: Vec::new() }
    }

    /// Those that no filter has rejected.
    pub fn kept(&self) -> impl Iterator<Item = T> + '_ {
        self.candidates.iter().filter(|position| position.rejected_by.is_none()).map(|position| position.place)
    }

    /// With the same scores.
    pub(crate) fn as_places(&self) -> Positions {
        let plain = |it: &Position<T>| Position {
            place: it.place.into(),
            rejected_by: it.rejected_by,
            scores: it.scores.clone(),
        };
        Positions { candidates: self.candidates.iter().map(plain).collect(), criteria: self.criteria.clone() }
    }

    fn kept_mut(&mut self) -> impl Iterator<Item = &mut Position<T>> {
        self.candidates.iter_mut().filter(|position| position.rejected_by.is_none())
    }

    /// Rejects those that fail a test. Put the cheap filters first.
    pub fn keep(mut self, name: &'static str, test: impl Fn(T) -> bool) -> Self {
        self.kept_mut().filter(|position| !test(position.place)).for_each(|position| position.rejected_by = Some(name));
        self
    }

    /// Adds a criterion. `measure` is held to between 0 and 1.
    pub fn score(mut self, name: &'static str, weight: f64, measure: impl Fn(T) -> f64) -> Self {
        self.kept_mut().for_each(|position| position.scores.push(measure(position.place).clamp(0.0, 1.0)));
        self.criteria.push((name, weight));
        self
    }

    /// Each candidate's weighted mean score, or `None` if it was rejected.
    pub fn totals(&self) -> impl Iterator<Item = Option<f64>> + '_ {
        let weights = self.criteria.iter().map(|(_, weight)| weight);
        let all: f64 = weights.clone().sum();
        self.candidates.iter().map(move |position| {
            let sum: f64 = position.scores.iter().zip(weights.clone()).map(|(score, weight)| score * weight).sum();
            position.rejected_by.is_none().then_some(sum / all.max(f64::MIN_POSITIVE))
        })
    }

    /// The best, with its total.
    pub fn best(&self) -> Option<(T, f64)> {
        let scored =
            self.candidates.iter().zip(self.totals()).filter_map(|(position, total)| Some((position.place, total?)));
        scored.max_by(|a, b| a.1.total_cmp(&b.1))
    }
}
