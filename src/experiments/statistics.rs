//! The paired t-test, intervals and effect sizes.

use defilade_nav::math::square;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// `None` for no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The mean, the standard deviation, and Student's distribution for that many values; `None` for fewer than two.
fn spread(values: &[f64]) -> Option<(f64, f64, StudentsT)> {
    let (average, freedom) = (mean(values.iter().copied())?, values.len() as f64 - 1.0);
    let variance = values.iter().map(|value| square(value - average)).sum::<f64>() / freedom;
    // 0.8 − 0.2 and 0.7 − 0.1 differ by rounding alone, which a t-test would take for a very precise measurement.
    let rounding = 1e-12 * values.iter().fold(1.0, |largest, value| value.abs().max(largest));
    let [average, deviation] = [average, variance.sqrt()].map(|value| if value.abs() < rounding { 0.0 } else { value });
    Some((average, deviation, StudentsT::new(0.0, 1.0, freedom).ok()?))
}

/// The two-sided p of the differences between pairs; 1 where none differs or there is only one.
pub fn paired_p(differences: &[f64]) -> f64 {
    match spread(differences) {
        None | Some((0.0, ..)) => 1.0,
        // With no spread there is only the sign test.
        Some((_, 0.0, _)) => 2.0 * libm::pow(0.5, differences.len() as f64),
        Some((average, deviation, student)) => {
            2.0 * student.sf(average.abs() / deviation * (differences.len() as f64).sqrt())
        }
    }
}

/// The 95% interval of the mean; `None` where the values are all the same, and so say nothing of their spread.
pub fn interval(values: &[f64]) -> Option<[f64; 2]> {
    let (average, deviation, student) = spread(values).filter(|(_, deviation, _)| *deviation > 0.0)?;
    let half = student.inverse_cdf(0.975) * deviation / (values.len() as f64).sqrt();
    Some([average - half, average + half])
}

/// Cohen's d for paired differences; `None` where they are all the same.
pub fn effect_size(differences: &[f64]) -> Option<f64> {
    spread(differences).map(|(average, deviation, _)| average / deviation).filter(|size| size.is_finite())
}

/// Wilson's 95% interval for the chance behind `count` out of `total`.
pub fn wilson_interval(count: u64, total: u64) -> (f64, f64) {
    const Z: f64 = 1.959_963_985;
    let (count, total) = (count as f64, total as f64);
    let (centre, half) = (count + Z * Z / 2.0, Z * (count * (total - count) / total + Z * Z / 4.0).sqrt());
    (((centre - half) / (total + Z * Z)).max(0.0), ((centre + half) / (total + Z * Z)).min(1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_end_of_wilsons_interval_is_where_the_score_test_just_rejects() {
        let (low, high) = wilson_interval(7, 20);
        for chance in [low, high] {
            assert!(((0.35 - chance).abs() / (chance * (1.0 - chance) / 20.0).sqrt() - 1.96).abs() < 1e-3);
        }
        assert!(low < 0.35 && 0.35 < high);
    }

    #[test]
    fn p_matches_the_closed_forms_for_one_and_two_degrees_of_freedom() {
        // t = 2 with 1 degree, where the distribution is Cauchy's.
        assert!((paired_p(&[1.0, 3.0]) - (1.0 - 2.0 * libm::atan(2.0) / std::f64::consts::PI)).abs() < 1e-9);
        // t = √12 with 2 degrees.
        assert!((paired_p(&[-1.0, -2.0, -3.0]) - (1.0 - (12.0_f64 / 14.0).sqrt())).abs() < 1e-9);
    }

    #[test]
    fn an_interval_and_an_effect_size_match_the_tables() {
        // The mean is 3 and the deviation √2.5; t is 2.776 for 4 degrees of freedom.
        let values = [1.0, 2.0, 3.0, 4.0, 5.0];
        let [low, high] = interval(&values).unwrap();
        assert!((low - 1.037).abs() < 1e-3 && (high - 4.963).abs() < 1e-3);
        assert!((effect_size(&values).unwrap() - 1.897).abs() < 1e-3);
        assert_eq!((interval(&[1.0]), effect_size(&[2.0, 2.0])), (None, None));
    }

    #[test]
    fn differences_that_are_equal_but_for_rounding_have_no_spread() {
        let gains = [0.8 - 0.2, 0.7 - 0.1];
        assert_ne!(gains[0], gains[1]);
        assert_eq!((paired_p(&gains), interval(&gains), effect_size(&gains)), (0.5, None, None));
        assert_eq!(paired_p(&[1e-17, 1.1e-17, 0.9e-17]), 1.0);
    }

    #[test]
    fn degenerate_samples_have_a_p() {
        assert_eq!(
            [paired_p(&[]), paired_p(&[0.5]), paired_p(&[0.0, 0.0]), paired_p(&[0.5, 0.5])],
            [1.0, 1.0, 1.0, 0.5]
        );
    }
}
