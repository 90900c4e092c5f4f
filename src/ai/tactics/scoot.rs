//! Shoot and scoot, the thesis's algorithm 7: one volley from each place, and then another place.

use glam::DVec3;
use serde::Serialize;

use super::stand::{Manner, Stand};
use super::{Scheduling, Tactic, cover};
use crate::ai::{Intent, Knowledge};

/// The next place is at least this far from the last.
const THRESHOLD_M: f64 = 5.0;
/// A way there that is in view for more than this is no way.
const MAX_EXPOSED_M: f64 = 3.0;

#[derive(Debug, Clone, Serialize)]
struct Volleys {
    stand: Stand,
    /// The volleys after which no other place could be found.
    stranded_volleys: u32,
}

/// It pays against an enemy who stays put, and so must notice the scooter afresh at each place.
fn appeal(knowledge: &Knowledge) -> Option<f64> {
    let foe = cover::target(knowledge)?;
    let stand = knowledge.current_stand.filter(|_| matches!(knowledge.current_tactic, Some("cover" | "snipe")));
    if stand.is_some_and(|stand| stand.is_known && stand.is_down() && stand.has_fired()) {
        return Some(knowledge.because(0.58, "the enemy has found its place"));
    }
    let stays = !foe.is_on_the_move(knowledge) && !knowledge.is_posted();
    Some(if stays {
        knowledge.because(0.555, "an enemy keeps to one place")
    } else {
        knowledge.because(0.49, "it knows where an enemy is")
    })
}

fn away_from(last: Option<DVec3>, knowledge: &Knowledge) -> Option<Stand> {
    let (foe, watchers) = (knowledge.quarry()?, knowledge.watchers());
    let is_far = |feet: DVec3| last.is_none_or(|last| last.distance(feet) > THRESHOLD_M);
    let (approach, posts) = cover::find_close_posts(foe, &watchers, knowledge, is_far);
    let posts = posts
        .keep("past the threshold", |post| is_far(post.pair.firing.place.feet) && is_far(post.pair.hidden.place.feet))
        .keep("reached out of sight", |post| last.is_none() || post.reach.exposed_m < MAX_EXPOSED_M)
        .score("off its facing", 2.0, |post| 1.0 - foe.cosine_to(post.place.feet));
    Stand::at_best(posts, &approach, knowledge)
}

impl Volleys {
    fn begin(knowledge: &Knowledge) -> Option<Self> {
        let last = knowledge.current_stand.filter(|stand| stand.has_fired());
        let stand = away_from(last.map(|stand| stand.pair.firing.place.feet), knowledge)?;
        Some(Self { stand, stranded_volleys: 0 })
    }

    /// With no other place to go to, it fights on from this one.
    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        let (body, has_fired) = (knowledge.mind.body, self.stand.volleys > self.stranded_volleys);
        let is_loaded = body.hands.task().is_none() && body.kit.held().is_some_and(|arm| arm.loaded > 0);
        if has_fired && is_loaded && knowledge.since_s(self.stand.since_tick) > 0.6 {
            *self = match away_from(Some(self.stand.pair.firing.place.feet), knowledge) {
                Some(stand) => Self { stand, stranded_volleys: 0 },
                None => Self { stand: self.stand.clone(), stranded_volleys: self.stand.volleys },
            };
        }
        let may_step_out = self.stand.volleys == self.stranded_volleys;
        self.stand.act(Manner { is_brief: true, may_step_out, ..Manner::default() }, knowledge)
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Scoot(Option<Volleys>);

impl Tactic for Scoot {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        appeal(knowledge).unwrap_or(0.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.0 = Volleys::begin(knowledge);
        self.0.is_some()
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        self.0.as_mut()?.act(knowledge)
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling::SEARCHING
    }

    fn stand(&self) -> Option<&Stand> {
        Some(&self.0.as_ref()?.stand)
    }
}
