//! A random start, goal and enemies.

use defilade_formats::{Error, Result};
use defilade_nav::agent::body::{BOX, STEP_M};
use defilade_nav::level::MoverKind;
use defilade_nav::mesh::{Place, Sampler};
use rand::Rng;

use crate::planning::Stage;

const MIN_TRIP_M: f64 = 15.0;
const MIN_ENEMY_RANGE_M: f64 = 5.0;
const MAX_DRAWS: usize = 20_000;

#[derive(Debug, Clone)]
pub struct Placement {
    pub start: Place,
    pub goal: Place,
    pub enemies: Vec<Place>,
}

impl Placement {
    /// Start and goal are at least 15 m apart and enemies at least 5 m from both. No enemy is on a lift,
    /// which would carry it off. Nothing else is filtered.
    pub fn draw(stage: &Stage, ground: &Sampler, enemies: usize, rng: &mut impl Rng) -> Result<Self> {
        let too_small = |cause: String| {
            Error::new(&stage.level.name, cause)
                .with_remedy("use a larger map, or check its scale with `defilade map check`")
        };
        let ends = (0..MAX_DRAWS)
            .map(|_| (ground.draw(rng), ground.draw(rng)))
            .find(|(start, goal)| start.feet.distance(goal.feet) >= MIN_TRIP_M);
        let (start, goal) = ends.ok_or_else(|| {
            too_small(format!("the connected ground has no room for a start and a goal {MIN_TRIP_M} m apart"))
        })?;
        let is_far = |enemy: &Place| [start, goal].iter().all(|end| end.feet.distance(enemy.feet) >= MIN_ENEMY_RANGE_M);
        let is_on_lift = |enemy: &Place| {
            let feet = BOX.at(enemy.feet).padded(glam::DVec3::Z * STEP_M);
            stage.level.movers.iter().any(|mover| mover.kind == MoverKind::Lift && mover.bounds.touches(&feet))
        };
        let enemies = (0..enemies)
            .map(|_| (0..MAX_DRAWS).map(|_| ground.draw(rng)).find(|enemy| is_far(enemy) && !is_on_lift(enemy)))
            .collect::<Option<_>>();
        let enemies = enemies.ok_or_else(|| {
            too_small(format!(
                "the connected ground has no room for an enemy {MIN_ENEMY_RANGE_M} m from start and goal"
            ))
        })?;
        Ok(Self { start, goal, enemies })
    }
}
