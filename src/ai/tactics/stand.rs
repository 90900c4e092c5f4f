//! Fighting from a pair of points, as in the thesis's algorithm 6: step out, fire, and reload hidden.

use std::sync::Arc;

use defilade_nav::agent::stance::Posture;
use defilade_nav::clock::ticks;
use defilade_nav::mesh::Place;
use rand::RngExt;
use serde::Serialize;

use super::Ending;
use super::preferences::PREFERENCE_WEIGHT;
use crate::ai::{Fire, Foe, Intent, Knowledge, Upkeep};
use crate::planning::{Approach, Pair, Positions, Post, Tag};

const THERE_M: f64 = 0.2;
/// One who is caught in the open runs this far for cover, and otherwise stops to fire.
const DASH_M: f64 = 6.0;
/// Under fire it ducks after a volley of this long, and stays down for about this long.
const VOLLEY_S: f64 = 1.6;
const DOWN_S: [f64; 2] = [0.7, 1.5];
const COWED: f64 = 0.45;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
enum Phase {
    Going,
    /// At least until this tick.
    Hidden(u64),
    /// With the tick of its first shot.
    Out(Option<u64>),
}

/// How to fight from a [`Stand`]. Start from the default, and change what you need.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Manner {
    /// Without it, the soldier stays hidden.
    pub may_step_out: bool,
    /// When to fire.
    pub fire: Fire,
    /// It ducks after each volley, answered or not.
    pub is_brief: bool,
    /// How long it watches for an enemy who does not show.
    pub patience_s: f64,
    /// It makes its pair anew as the enemy moves.
    pub follows: bool,
}

impl Default for Manner {
    fn default() -> Self {
        Self { may_step_out: true, fire: Fire::AtWill, is_brief: false, patience_s: 6.0, follows: true }
    }
}

/// A fight from one post: the soldier goes there by a concealed route, steps out to fire, and ducks to reload.
#[derive(Debug, Clone, Serialize)]
pub struct Stand {
    /// Where it hides, and where it fires from.
    pub pair: Pair,
    course: Arc<[Place]>,
    phase: Phase,
    /// When it last set out, ducked or stepped out.
    pub since_tick: u64,
    /// When it first could have seen its enemy from here.
    watched_tick: Option<u64>,
    /// How many volleys it has finished here.
    pub volleys: u32,
    /// The enemy has fired back at this place.
    pub is_known: bool,
}

/// Of two who are in line with their mark, the one behind cannot fire.
fn is_in_line_with_friend(Pair { firing, mark, .. }: Pair, knowledge: &Knowledge) -> bool {
    const CLEAR_M: f64 = 1.3;
    let own = (firing.place.feet - mark).truncate();
    knowledge.mates().filter_map(|mate| mate.claim).any(|claim| {
        let other = (claim - mark).truncate();
        own.dot(other) > 0.0 && own.perp_dot(other).abs() < CLEAR_M * own.length().max(other.length())
    })
}

impl Stand {
    /// At the best of some posts that has a line of fire and that no friend has claimed.
    pub fn at_best(posts: Positions<Post>, approach: &Approach, knowledge: &Knowledge) -> Option<Self> {
        let can_fire = |pair: &Pair| knowledge.has_line_of_fire(pair.firing.eye_facing(pair.mark), pair.mark);
        let posts = posts.keep("has a line of fire", |post| can_fire(&post.pair));
        let posts = posts.keep("free of friends", |post| knowledge.room_m(post.pair.firing.place.feet) > 1.4).score(
            "apart from friends",
            1.5,
            |post| knowledge.room_m(post.pair.firing.place.feet) / 5.0,
        );
        let posts =
            posts.score("clear of friends' fire", 4.0, |post| f64::from(!is_in_line_with_friend(post.pair, knowledge)));
        let posts = posts.score("tagged as cover, and safe for friends", PREFERENCE_WEIGHT, |post| {
            knowledge.preference(Tag::Cover, post.place.feet)
        });
        knowledge.show(&posts);
        let (Post { pair, place, .. }, _) = posts.best()?;
        let is_near = knowledge.mind.range_m(pair.firing.place.feet) < 1.2;
        let fights_on = is_near && knowledge.enemies().any(|foe| foe.is_in_view);
        let end = Some(pair.hidden.place).filter(|&hidden| approach.reach(hidden).is_some()).unwrap_or(place);
        Some(Self {
            pair,
            course: approach.course(end).into(),
            phase: if fights_on { Phase::Out(None) } else { Phase::Going },
            since_tick: knowledge.tick(),
            watched_tick: None,
            volleys: 0,
            is_known: false,
        })
    }

    /// Whether it has got to the post.
    pub fn has_arrived(&self) -> bool {
        self.phase != Phase::Going
    }

    /// Whether it is hiding there.
    pub fn is_down(&self) -> bool {
        matches!(self.phase, Phase::Hidden(_))
    }

    /// Whether it has fired from there.
    pub fn has_fired(&self) -> bool {
        self.volleys > 0 || matches!(self.phase, Phase::Out(Some(_)))
    }

    fn enter(&mut self, phase: Phase, knowledge: &Knowledge) {
        (self.phase, self.since_tick) = (phase, knowledge.tick());
    }

    /// Tells whether there is still a pair here for where the enemy is now.
    fn refit(&mut self, foe: &Foe, knowledge: &Knowledge) -> bool {
        let (moved_m, ground) = (foe.eye.distance(self.pair.mark), (knowledge.nav(), knowledge.space()));
        let is_firing = foe.is_in_view && matches!(self.phase, Phase::Out(_));
        let leeway_m = if foe.is_in_view { 0.5 } else { 0.7 + 2.0 * foe.doubt_m };
        if is_firing || moved_m < leeway_m || !knowledge.is_looking() {
            return true;
        }
        let same = Pair { mark: foe.eye, ..self.pair };
        let near = |place: Place| Pair::near(knowledge.nav().free_place(place.whole())?, foe.eye, ground);
        let pair = Some(same).filter(|same| same.holds(ground.1));
        match pair.or_else(|| near(same.firing.place)).or_else(|| near(same.hidden.place)) {
            Some(pair) => self.pair = pair,
            None => {
                return self.phase == Phase::Going && moved_m < 4.0
                    || same.is_open() && same.firing.sees(foe.eye, ground.1);
            }
        }
        true
    }

    fn wants_to_duck(&self, opened_tick: Option<u64>, manner: Manner, knowledge: &Knowledge) -> bool {
        let (mind, condition) = (knowledge.mind, knowledge.condition());
        let is_empty = mind.body.kit.held().is_none_or(|arm| arm.loaded == 0 || arm.is_jammed);
        let is_hurt = mind.percepts.hurt.is_some_and(|hurt| hurt.tick >= self.since_tick);
        let is_spent = opened_tick.is_some_and(|tick| knowledge.since_s(tick) > VOLLEY_S);
        let is_faced = |foe: &Foe| foe.is_in_view && foe.cosine_to(knowledge.here.feet) > 0.95;
        let is_answered = condition.suppression > 0.05 && knowledge.enemies().any(is_faced);
        let is_cowed = is_hurt || condition.suppression > COWED;
        !self.pair.is_open() && (is_empty || is_cowed || is_spent && (manner.is_brief || is_answered))
    }

    fn advance(&mut self, manner: Manner, knowledge: &Knowledge) {
        let (body, tick) = (knowledge.mind.body, knowledge.tick());
        let is_hidden =
            (body.motion.feet - self.pair.hidden.place.feet).abs().cmplt(glam::DVec3::new(THERE_M, THERE_M, 0.6)).all();
        self.is_known |= self.has_arrived() && knowledge.is_under_fire();
        match self.phase {
            Phase::Going if is_hidden => self.enter(Phase::Hidden(tick + ticks(0.2)), knowledge),
            Phase::Hidden(until_tick) => {
                let is_ready =
                    body.hands.task().is_none() && body.kit.held().is_some_and(|arm| arm.loaded > 0 && !arm.is_jammed);
                let is_steady = body.condition.suppression < 0.15 || knowledge.since_s(until_tick) > 2.0;
                if manner.may_step_out && tick >= until_tick && is_ready && is_steady {
                    self.enter(Phase::Out(None), knowledge);
                    self.watched_tick.get_or_insert(tick);
                }
            }
            Phase::Out(opened_tick) if self.wants_to_duck(opened_tick, manner, knowledge) => {
                let down_s = knowledge.mind.clock.stream("duck", knowledge.id()).random_range(DOWN_S[0]..DOWN_S[1]);
                self.volleys += u32::from(opened_tick.is_some());
                self.enter(Phase::Hidden(tick + ticks(down_s)), knowledge);
            }
            Phase::Out(None) => {
                self.phase = Phase::Out(body.hands.fired_tick.filter(|&fired| fired >= self.since_tick))
            }
            _ => {}
        }
    }

    fn going(&self, manner: Manner, knowledge: &Knowledge) -> Intent {
        let (hidden, feet) = (self.pair.hidden, knowledge.here.feet);
        let left_m = hidden.place.feet.distance(feet);
        let is_aimed_at = |foe: &Foe| foe.is_in_view && foe.cosine_to(feet) > 0.9 && foe.velocity_mps.length() < 2.0;
        let is_caught = knowledge.is_under_fire() || knowledge.enemies().any(is_aimed_at);
        let is_empty = knowledge.mind.body.kit.held().is_none_or(|arm| arm.loaded == 0);
        Intent {
            course: Some(self.course.clone()),
            posture: if left_m < 0.7 && hidden.posture != Posture::Stand { Posture::Kneel } else { Posture::Stand },
            sneaks: !knowledge.is_in_contact(),
            opens_corners: true,
            halts_to_fire: !is_empty && (!is_caught || left_m > DASH_M),
            look: (left_m < 2.5).then_some(self.pair.mark),
            fire: if manner.fire == Fire::Hold { Fire::Hold } else { Fire::AtWill },
            upkeep: if left_m < 2.0 * DASH_M { Upkeep::Later } else { Upkeep::Usual },
            ..Intent::going(hidden.place)
        }
    }

    /// This tick's intent. It gives `None` once the post is of no more use against the quarry.
    pub fn act(&mut self, manner: Manner, knowledge: &Knowledge) -> Option<Intent> {
        let foe = knowledge.quarry().filter(|_| !knowledge.is_cut_off)?;
        let is_left_behind = knowledge
            .leash
            .is_some_and(|(centre, radius_m)| centre.distance(self.pair.hidden.place.feet) > 1.5 * radius_m + 1.0);
        let is_glazed = matches!(self.phase, Phase::Out(_))
            && foe.is_in_view
            && knowledge.is_looking()
            && !knowledge.has_line_of_fire(self.pair.firing.eye_facing(foe.eye), foe.eye);
        if is_left_behind || is_glazed || manner.follows && !self.refit(foe, knowledge) {
            return None;
        } else if self.watched_tick.is_some_and(|tick| {
            knowledge.since_s(tick.max(foe.tick)) > manner.patience_s * knowledge.caution().min(1.0)
        }) {
            return knowledge.end(Ending::Lost(foe.key));
        }
        self.advance(manner, knowledge);
        let Pair { hidden, firing, mark } = self.pair;
        Some(match self.phase {
            Phase::Going => self.going(manner, knowledge),
            Phase::Hidden(_) => {
                let is_down = knowledge.since_s(self.since_tick) > 1.2 || knowledge.is_hidden();
                let fire = if manner.fire == Fire::Hold { Fire::Hold } else { Fire::AtWill };
                Intent {
                    upkeep: if is_down { Upkeep::Now } else { Upkeep::Later },
                    fire,
                    ..Intent::perched(hidden, mark)
                }
            }
            Phase::Out(_) => {
                self.watched_tick.get_or_insert(knowledge.tick());
                let upkeep = if self.pair.is_open() { Upkeep::Usual } else { Upkeep::Later };
                Intent { upkeep, fire: manner.fire, ..Intent::perched(firing, mark) }
            }
        })
    }
}
