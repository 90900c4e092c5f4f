//! Getting away from a live grenade, or else getting down.

use defilade_nav::agent::stance::{Gait, Posture};
use defilade_nav::collision::Mask;
use defilade_nav::mesh::Place;
use glam::DVec3;
use serde::Serialize;

use super::{Scheduling, Tactic};
use crate::ai::{Fire, Intent, Knowledge};
use crate::planning::Positions;

/// Beyond this a fragmentation grenade does little harm.
const SAFE_M: f64 = 8.0;

#[derive(Debug, Clone, Serialize)]
struct Escape {
    grenade: DVec3,
    refuge: Option<Place>,
}

fn is_endangered(feet: DVec3, grenade: DVec3, knowledge: &Knowledge) -> bool {
    let is_open =
        |up_m: f64| knowledge.space().is_clear(grenade + DVec3::Z * 0.3, feet + DVec3::Z * up_m, Mask::BULLET);
    feet.distance(grenade) < SAFE_M && (feet.distance(grenade) < 3.0 || is_open(0.5) || is_open(1.4))
}

fn appeal(knowledge: &Knowledge) -> Option<f64> {
    let (grenade, _) = knowledge.memory.grenade?;
    let soon = knowledge.here.feet + knowledge.mind.body.motion.velocity_mps * 0.4;
    [knowledge.here.feet, soon]
        .into_iter()
        .any(|feet| is_endangered(feet, grenade, knowledge))
        .then(|| knowledge.because(0.98, "a grenade is near"))
}

impl Escape {
    fn begin(knowledge: &Knowledge) -> Option<Self> {
        let (grenade, _) = knowledge.memory.grenade?;
        let watchers = [crate::planning::Watcher { eye: grenade + DVec3::Z * 0.3, facing: None }];
        let (approach, foes) = (knowledge.approach(&watchers, 120, |_| 0.0), knowledge.watchers());
        let mut rng = knowledge.mind.clock.stream("dodge", knowledge.id());
        let about = Positions::around(&knowledge.stage().nav, knowledge.here, [1.0, 11.0], 60, &mut rng);
        let refuges = Positions::among(about.kept().filter_map(|place| approach.nav.free_place(place)))
            .keep("out of the blast", |place| !is_endangered(place.feet.move_towards(grenade, 0.5), grenade, knowledge))
            .keep("within reach", |place| approach.reach(place).is_some_and(|reach| reach.length_m < 2.0 * SAFE_M))
            .score("near", 3.0, |place| 1.0 - approach.reach(place).unwrap_or_default().cost_m() / 120.0)
            .score("hidden", 0.5, |place| {
                1.0 - foes.iter().map(|foe| foe.danger(place.feet, approach.space)).sum::<f64>()
            });
        Some(Self { grenade, refuge: refuges.best().map(|(place, _)| place) })
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        let (grenade, _) = knowledge.memory.grenade?;
        if grenade.distance(self.grenade) > 2.5 {
            *self = Self::begin(knowledge)?;
        }
        Some(match self.refuge.filter(|_| !knowledge.is_cut_off) {
            Some(refuge) if knowledge.mind.range_m(refuge.feet) > 0.5 => {
                Intent { gait: Gait::Sprint, fire: Fire::Hold, ..Intent::going(refuge) }
            }
            Some(_) => Intent::staying(Posture::Kneel),
            None => Intent::staying(Posture::Prone),
        })
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Dodge(Option<Escape>);

impl Tactic for Dodge {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        appeal(knowledge).unwrap_or(0.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.0 = Escape::begin(knowledge);
        self.0.is_some()
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        self.0.as_mut()?.act(knowledge)
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling { interrupts: true, ..Scheduling::SEARCHING }
    }
}
