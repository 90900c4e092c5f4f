//! Teaches each control once, when it is first of use.

use bevy::prelude::*;

use super::orders::{known_enemies, squad};
use crate::game::settings::{ACTIONS, Action, Keys, Settings};
use crate::game::{Frame, Live, Screen};
use crate::world::Body;

/// A lesson that is not taken up goes after this long, and one that is stays for this long.
const LONGEST_S: f32 = 12.0;
const SHORTEST_S: f32 = 2.5;

struct Lesson {
    /// An action's name in braces stands for its key.
    text: &'static str,
    learnt_by: &'static [Action],
    is_needed: fn(&Live, &Body) -> bool,
}

fn sees_an_enemy(live: &Live) -> bool {
    known_enemies(live).iter().any(|&(_, is_fresh)| is_fresh)
}

/// The most urgent first.
const LESSONS: [Lesson; 12] = [
    Lesson {
        text: "You are under fire. {kneel} kneels, {prone} lies down, {lean_left} and {lean_right} lean round cover.",
        learnt_by: &[Action::Kneel, Action::Prone],
        is_needed: |_, body| body.condition.suppression > 0.15,
    },
    Lesson {
        text: "Aim at the enemy and tap {order}: alpha pins it while bravo goes round.",
        learnt_by: &[Action::Order, Action::Flank],
        is_needed: |live, _| squad(live).is_some() && sees_an_enemy(live),
    },
    Lesson {
        text: "{sights} aims down the sights and {fire} fires. You shoot best when still and low.",
        learnt_by: &[Action::Sights],
        is_needed: |live, _| sees_an_enemy(live),
    },
    Lesson {
        text: "{reload} reloads. {mode} changes the fire mode.",
        learnt_by: &[Action::Reload],
        is_needed: |_, body| {
            body.kit.held().is_some_and(|arm| arm.loaded * 3 < arm.weapon.magazine && body.kit.can_reload(arm))
        },
    },
    Lesson {
        text: "Find cover, and use a medkit with {heal}.",
        learnt_by: &[Action::Heal],
        is_needed: |_, body| body.condition.health < 55.0 && body.kit.medkits > 0,
    },
    Lesson {
        text: "{forward} {left} {back} {right} move, and the mouse looks about.",
        learnt_by: &[Action::Forward, Action::Left, Action::Back, Action::Right],
        is_needed: |_, _| true,
    },
    Lesson {
        text: "{sprint} sprints, {walk} walks quietly, and {jump} climbs what is ahead.",
        learnt_by: &[Action::Sprint],
        is_needed: |live, _| live.age_s(0) > 5.0,
    },
    Lesson {
        text: "Hold {order} to point, and let go to send your squad there. {follow} calls it back.",
        learnt_by: &[Action::Order, Action::Move],
        is_needed: |live, _| squad(live).is_some() && live.age_s(0) > 10.0,
    },
    Lesson {
        text: "{map} opens the map, where you draw waypoints for each pair.",
        learnt_by: &[Action::Map],
        is_needed: |live, _| squad(live).is_some() && live.age_s(0) > 25.0,
    },
    Lesson {
        text: "Aim through a door: {enter} sends the squad in, and {enter_with_grenade} has it throw first.",
        learnt_by: &[Action::Enter, Action::EnterWithGrenade],
        is_needed: |live, body| {
            squad(live).is_some()
                && live
                    .stage
                    .snap(body.motion.feet)
                    .is_some_and(|place| live.stage.buildings().room(place.area).is_some())
        },
    },
    Lesson {
        text: "{whom} picks a pair, so that each can have its own post. {hold} has it hold where it is.",
        learnt_by: &[Action::Whom],
        is_needed: |live, _| squad(live).is_some() && live.checkpoint().is_some(),
    },
    Lesson {
        text: "The number keys or the wheel choose a weapon. {fire} throws a grenade, and {alt_fire} lobs it.",
        learnt_by: &[Action::AltFire],
        is_needed: |live, body| body.kit.arms.iter().any(|arm| arm.weapon.is_thrown) && live.age_s(0) > 60.0,
    },
];

#[derive(Resource, Default)]
pub struct Coach {
    learnt: [bool; LESSONS.len()],
    /// With how long it has been up.
    showing: Option<(usize, f32)>,
}

impl Coach {
    pub fn lesson(&self, settings: &Settings) -> Option<String> {
        let text = LESSONS[self.showing.filter(|_| settings.shows_hints)?.0].text.to_owned();
        let with_key = |text: String, &(action, name, ..): &(Action, &str, _, _)| {
            text.replace(&format!("{{{name}}}"), &format!("[{}]", settings.key_name(action)))
        };
        Some(ACTIONS.iter().fold(text, with_key))
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Coach>().add_systems(
        Update,
        teach.in_set(Frame::Draw).run_if(in_state(Screen::Playing).or_else(in_state(Screen::Map))),
    );
}

fn teach(keys: Keys, live: Res<Live>, mut coach: ResMut<Coach>) {
    let Coach { learnt, showing } = &mut *coach;
    let Some(body) = live.body().filter(|body| body.is_in_play()) else { return *showing = None };
    // What the player already does needs no lesson, whether or not it was shown.
    for (is_learnt, lesson) in learnt.iter_mut().zip(&LESSONS) {
        *is_learnt |= lesson.learnt_by.iter().any(|&action| keys.just_pressed(action));
    }
    if let Some((index, up_s)) = showing {
        *up_s += live.passed_s as f32;
        learnt[*index] |= *up_s > LONGEST_S;
    }
    showing.take_if(|(index, up_s)| learnt[*index] && *up_s > SHORTEST_S);
    let needed = (0..LESSONS.len()).find(|&index| !learnt[index] && (LESSONS[index].is_needed)(&live, body));
    if let Some(index) = needed.filter(|&index| showing.is_none_or(|(shown, up_s)| index < shown && up_s > SHORTEST_S))
    {
        *showing = Some((index, 0.0));
    }
}
