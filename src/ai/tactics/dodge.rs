//! Getting away from a live grenade or from fire that it cannot answer, or else getting down.

use defilade_nav::agent::stance::{Gait, Posture};
use defilade_nav::mesh::Place;
use glam::DVec3;
use serde::Serialize;

use super::{Scheduling, Tactic, grenade, throw};
use crate::ai::{Fire, Intent, Knowledge};
use crate::planning::{Positions, Watcher, hides_from};

/// Beyond this a fragmentation grenade does little harm.
const SAFE_M: f64 = 8.0;
/// An escape is planned again once the predicted place of a burst has moved this far.
const REPLAN_M: f64 = 2.5;

#[derive(Debug, Clone, Serialize)]
struct Escape {
    /// Empty where it flees from bullets.
    grenades: Vec<DVec3>,
    refuge: Option<Place>,
}

fn is_endangered(feet: DVec3, grenade: DVec3, knowledge: &Knowledge) -> bool {
    // One that is still moving may yet come round a corner, unless it was thrown into the next room.
    let is_close = feet.distance(grenade) < 3.0 && knowledge.is_outdoors();
    is_close || !throw::spares(grenade, SAFE_M, feet, knowledge)
}

/// Those that could reach it, or a place that it might run to.
fn nearby_grenades(knowledge: &Knowledge) -> Vec<DVec3> {
    knowledge.memory.grenades.points().filter(|&point| knowledge.mind.range_m(point) < 3.0 * SAFE_M).collect()
}

fn is_in_any_blast(feet: DVec3, knowledge: &Knowledge) -> bool {
    knowledge.memory.grenades.points().any(|grenade| is_endangered(feet, grenade, knowledge))
}

fn is_near_grenade(knowledge: &Knowledge) -> bool {
    let soon = knowledge.here.feet + knowledge.mind.body.motion.velocity_mps * 0.4;
    [knowledge.here.feet, soon].into_iter().any(|feet| is_in_any_blast(feet, knowledge))
}

/// Whether it is outdoors, and bullets are coming from somebody whom it cannot see.
pub fn is_pinned_blind(knowledge: &Knowledge) -> bool {
    knowledge.is_shot_at() && knowledge.is_outdoors() && !knowledge.enemies().any(|foe| foe.is_in_view)
}

fn appeal(knowledge: &Knowledge) -> Option<f64> {
    if is_near_grenade(knowledge) {
        return Some(knowledge.because(0.98, "a grenade is near"));
    }
    (is_pinned_blind(knowledge) && !knowledge.is_posted())
        .then(|| knowledge.because(0.44, "it is under fire in the open"))
}

impl Escape {
    fn begin(grenades: Vec<DVec3>, knowledge: &Knowledge) -> Self {
        let foes = knowledge.watchers();
        let blasts: Vec<_> = grenades.iter().map(|&it| Watcher { eye: it + DVec3::Z * 0.3, facing: None }).collect();
        let approach = knowledge.approach(if blasts.is_empty() { &foes } else { &blasts }, 120, |_| 0.0);
        let mut rng = knowledge.mind.clock.stream("dodge", knowledge.id());
        let about = Positions::around(&knowledge.stage().nav, knowledge.here, [1.0, 11.0], 60, &mut rng);
        let is_safe = |place: Place| match &grenades[..] {
            [] => hides_from(place, &foes, approach.space),
            all => all.iter().all(|&it| !is_endangered(place.feet.move_towards(it, 0.5), it, knowledge)),
        };
        let refuges = Positions::among(about.kept().filter_map(|place| approach.nav.free_place(place)))
            .keep("out of danger", is_safe)
            .keep("within reach", |place| approach.reach(place).is_some_and(|reach| reach.length_m < 2.0 * SAFE_M))
            .score("near", 3.0, |place| 1.0 - approach.reach(place).unwrap_or_default().cost_m() / 120.0)
            .score("hidden", 0.5, |place| {
                1.0 - foes.iter().map(|foe| foe.danger(place.feet, approach.space)).sum::<f64>()
            });
        Self { grenades, refuge: refuges.best().map(|(place, _)| place) }
    }

    fn is_refuge_endangered(&self, knowledge: &Knowledge) -> bool {
        self.refuge.is_some_and(|refuge| is_in_any_blast(refuge.feet, knowledge))
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        if !self.grenades.is_empty() {
            let grenades = nearby_grenades(knowledge);
            let is_known = |it: &DVec3| self.grenades.iter().any(|known| it.distance(*known) < REPLAN_M);
            if !grenades.iter().all(is_known) && (is_near_grenade(knowledge) || self.is_refuge_endangered(knowledge)) {
                *self = Self::begin(grenades, knowledge);
            } else if !grenades.iter().any(is_known) {
                return None;
            }
        } else if !is_pinned_blind(knowledge) {
            return None;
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
        let grenades = if is_near_grenade(knowledge) { nearby_grenades(knowledge) } else { Vec::new() };
        let escape = self.0.insert(Escape::begin(grenades, knowledge));
        // With no cover at hand, smoke is better than lying down.
        !escape.grenades.is_empty() || escape.refuge.is_some() || !grenade::can_screen(knowledge)
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        self.0.as_mut()?.act(knowledge)
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling { interrupts: true, ..Scheduling::SEARCHING }
    }
}
