//! Bradley-Terry ratings on the Elo scale, with intervals from a bootstrap.

use defilade_nav::random;
use rand::RngExt;

/// The mean rating.
const CENTRE: f64 = 1500.0;
/// Every pair is taken to have drawn this share of a match besides, so that one who never loses has a finite rating.
const PRIOR_MATCHES: f64 = 0.5;
const RESAMPLES: usize = 400;

/// Two entrants, and the first one's score: 1, a half or 0.
pub type Scored = (usize, usize, f64);

/// The maximum-likelihood ratings, by Zermelo's iteration.
pub fn fit<'a>(count: usize, matches: impl Iterator<Item = &'a Scored>) -> Vec<f64> {
    let mut scores = vec![vec![PRIOR_MATCHES / 2.0; count]; count];
    for &(a, b, score) in matches {
        scores[a][b] += score;
        scores[b][a] += 1.0 - score;
    }
    let mut strengths = vec![1.0; count];
    for _ in 0..500 {
        for own in 0..count {
            // Newman's form of the update, which converges in far fewer rounds.
            let others =
                || (0..count).filter(|&other| other != own).map(|other| (other, strengths[own] + strengths[other]));
            let won: f64 = others().map(|(other, sum)| scores[own][other] * strengths[other] / sum).sum();
            let lost: f64 = others().map(|(other, sum)| scores[other][own] / sum).sum();
            strengths[own] = if lost > 0.0 { won / lost } else { 1.0 };
        }
    }
    let ratings: Vec<f64> = strengths.into_iter().map(|strength| 400.0 * libm::log10(strength)).collect();
    let mean = ratings.iter().sum::<f64>() / count as f64;
    ratings.into_iter().map(|rating| CENTRE + rating - mean).collect()
}

/// Each entrant's 95% interval. The matches of one map and seed begin alike, so they are drawn together.
pub fn intervals(count: usize, cases: &[Vec<Scored>]) -> Vec<Option<[f64; 2]>> {
    if cases.len() < 2 {
        return vec![None; count];
    }
    let mut rng = random::stream(0, "bootstrap", [0, 0]);
    let mut resample =
        || fit(count, (0..cases.len()).flat_map(|_| &cases[rng.random_range(0..cases.len() as u32) as usize]));
    let fits: Vec<Vec<f64>> = (0..RESAMPLES).map(|_| resample()).collect();
    let interval = |entrant: usize| {
        let mut ratings: Vec<f64> = fits.iter().map(|fit| fit[entrant]).collect();
        ratings.sort_by(f64::total_cmp);
        // Where every match ends alike, the resamples say nothing of the spread.
        Some([ratings[RESAMPLES / 40], ratings[RESAMPLES - 1 - RESAMPLES / 40]]).filter(|[low, high]| high - low > 1e-6)
    };
    (0..count).map(interval).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gap_between_two_is_elos_for_their_share_of_the_points() {
        let matches: Vec<Scored> = (0..4000).map(|turn| (0, 1, f64::from(turn % 4 != 0))).collect();
        let ratings = fit(2, matches.iter());
        // A share of 0.75 is 190.8 points.
        assert!((ratings[0] - ratings[1] - 190.8).abs() < 0.5 && (ratings[0] + ratings[1] - 3000.0).abs() < 1e-6);
    }

    #[test]
    fn the_intervals_cover_the_true_ratings_about_as_often_as_they_say() {
        let (truth, mut rng, mut covered) = ([1400.0, 1480.0, 1620.0], random::stream(1, "test", [0, 0]), 0);
        for _ in 0..20 {
            let mut play = |(a, b): (usize, usize)| {
                (a, b, f64::from(rng.random_bool(1.0 / (1.0 + libm::pow(10.0, (truth[b] - truth[a]) / 400.0)))))
            };
            let cases: Vec<Vec<Scored>> = (0..60).map(|_| [(0, 1), (0, 2), (1, 2)].map(&mut play).into()).collect();
            let holds = |(interval, rating): (Option<[f64; 2]>, f64)| {
                interval.is_some_and(|[low, high]| low < rating && rating < high)
            };
            covered += intervals(3, &cases).into_iter().zip(truth).filter(|&pair| holds(pair)).count();
        }
        assert!((52..=60).contains(&covered), "{covered} of 60");
    }
}
