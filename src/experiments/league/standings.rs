//! What a league's matches come to: ratings, the table of pairs, and each tactic's worth.

use serde::Serialize;

use super::ratings::{self, Scored};
use super::{Design, Row};
use crate::experiments::statistics::{interval, mean, paired_p};

#[derive(Debug, Serialize)]
pub struct Rating {
    pub name: String,
    pub rating: f64,
    pub interval_95: Option<[f64; 2]>,
}

/// From the side of `a`.
#[derive(Debug, Serialize)]
pub struct Pair {
    pub a: String,
    pub b: String,
    pub wins: usize,
    pub losses: usize,
    pub draws: usize,
    /// Those of the draws in which time ran out.
    pub timeouts: usize,
}

/// The share of the points that the first entrant takes from itself without a tactic. A tactic of no worth gives a half.
#[derive(Debug, Serialize)]
pub struct Worth {
    pub tactic: String,
    /// `None` for all the maps together.
    pub map: Option<String>,
    pub score: f64,
    pub interval_95: Option<[f64; 2]>,
    pub p: f64,
}

pub struct Standings {
    /// The best first.
    pub ratings: Vec<Rating>,
    pub pairs: Vec<Pair>,
    pub ablation: Vec<Worth>,
}

impl Standings {
    /// `rows` are whole cases.
    pub fn of(design: &Design, rows: &[Row]) -> Self {
        let (pairs, count) = (design.pairs(), design.entrants.len());
        let cases = || rows.chunks(2 * pairs.len());
        let matches = |pair: usize| cases().map(move |case| &case[2 * pair..][..2]);
        let round_robin = pairs.len() - design.ablations.len();

        let scored = |case: &[Row]| -> Vec<Scored> {
            let own = case[..2 * round_robin].iter().enumerate().map(|(index, row)| (pairs[index / 2], row));
            own.map(|([a, b], row)| (a, b, row.score_of(design.entrant(a)))).collect()
        };
        let scored: Vec<Vec<Scored>> = cases().map(scored).collect();
        let fits = ratings::fit(count, scored.iter().flatten()).into_iter().zip(ratings::intervals(count, &scored));
        let rated = design.entrants.iter().zip(fits).filter(|_| !rows.is_empty());
        let mut ratings: Vec<Rating> = rated
            .map(|(entrant, (rating, interval_95))| Rating { name: entrant.name.clone(), rating, interval_95 })
            .collect();
        ratings.sort_by(|a, b| b.rating.total_cmp(&a.rating));

        let tally = |(pair, sides): (usize, &[usize; 2])| {
            let [a, b] = sides.map(|side| design.entrant(side));
            let with = |score: f64| matches(pair).flatten().filter(|row| row.score_of(a) == score).count();
            let timeouts = matches(pair).flatten().filter(|row| row.is_timeout).count();
            Pair {
                a: a.name.clone(),
                b: b.name.clone(),
                wins: with(1.0),
                losses: with(0.0),
                draws: with(0.5),
                timeouts,
            }
        };
        let worth = |index: usize, map: Option<&String>| {
            let own = matches(round_robin + index).filter(|both| map.is_none_or(|map| both[0].map == *map));
            let scores: Vec<f64> =
                own.filter_map(|both| mean(both.iter().map(|row| row.score_of(design.entrant(0))))).collect();
            Some(Worth {
                tactic: design.ablations[index].0.clone(),
                map: map.cloned(),
                score: mean(scores.iter().copied())?,
                interval_95: interval(&scores).map(|ends| ends.map(|end| end.clamp(0.0, 1.0))),
                p: paired_p(&scores.iter().map(|score| score - 0.5).collect::<Vec<_>>()),
            })
        };
        let maps = || {
            [None].into_iter().chain(design.maps.iter().filter(|_| design.maps.len() > 1).map(|map| Some(&map.name)))
        };
        let ablation = (0..design.ablations.len()).flat_map(|index| maps().filter_map(move |map| worth(index, map)));
        Self {
            ratings,
            ablation: ablation.collect(),
            pairs: pairs[..round_robin].iter().enumerate().map(tally).collect(),
        }
    }
}
