//! The paired t-test, and the interval of a share.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// `None` for no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The two-sided p of the differences between pairs; 1 where none differs or there is only one.
pub fn paired_p(differences: &[f64]) -> f64 {
    let count = differences.len() as f64;
    let (Some(average), Ok(student)) = (mean(differences.iter().copied()), StudentsT::new(0.0, 1.0, count - 1.0))
    else {
        return 1.0;
    };
    let variance = differences.iter().map(|difference| (difference - average).powi(2)).sum::<f64>() / (count - 1.0);
    match (average == 0.0, variance == 0.0) {
        (true, _) => 1.0,
        (false, true) => 0.0,
        (false, false) => 2.0 * student.sf(average.abs() / (variance / count).sqrt()),
    }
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
        assert!((paired_p(&[1.0, 3.0]) - (1.0 - 2.0 * 2.0_f64.atan() / std::f64::consts::PI)).abs() < 1e-9);
        // t = √12 with 2 degrees.
        assert!((paired_p(&[-1.0, -2.0, -3.0]) - (1.0 - (12.0_f64 / 14.0).sqrt())).abs() < 1e-9);
    }

    #[test]
    fn degenerate_samples_have_a_p() {
        assert_eq!(
            [paired_p(&[]), paired_p(&[0.5]), paired_p(&[0.0, 0.0]), paired_p(&[0.5, 0.5])],
            [1.0, 1.0, 1.0, 0.0]
        );
    }
}
