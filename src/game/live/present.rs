//! The moment that is shown: poses between two ticks, and what has just happened.

use bevy::prelude::*;
use defilade_nav::clock::TICK_S;
use glam::{DVec2, DVec3};

use super::Live;
use crate::replay::recording::{Mark, Pose, Thing};
use crate::world::{BodyId, Team};

impl Live {
    pub fn ids(&self) -> impl Iterator<Item = BodyId> + use<> {
        (0..self.scene.poses.len() as u32).map(BodyId)
    }

    /// Those who are alive and are not civilians.
    pub fn fighters(&self) -> impl Iterator<Item = (BodyId, Team, Pose)> + '_ {
        let ids = self.ids().filter(|&id| self.cast.team(id) != Team::CIVILIAN);
        ids.filter_map(|id| Some((id, self.cast.team(id), self.pose(id).filter(|pose| pose.health > 0)?)))
    }

    /// The places of the objectives that can be worked for now.
    pub fn open_spots(&self) -> Vec<(Team, DVec3, f64)> {
        let Some(referee) = self.referee() else { return self.cast.spots.clone() };
        let of_team = |team| {
            let circles = referee.open(team).filter_map(|(objective, ..)| objective.circle());
            circles.map(move |circle| (team, circle.centre.feet, circle.radius_m))
        };
        (0..self.cast.teams.len() as u8).map(Team).flat_map(of_team).collect()
    }

    /// The share of a tick by which what is shown lags.
    fn lag(&self) -> f64 {
        if self.is_paused || self.is_still { 0.0 } else { 1.0 - self.owed_s / TICK_S }
    }

    fn ends(&self, id: BodyId) -> Option<(Option<&Pose>, &Pose)> {
        let now = self.scene.poses.get(id.index())?;
        Some((self.last_scene.poses.get(id.index()).filter(|before| before.feet.distance(now.feet) < 0.6), now))
    }

    /// Between the last two ticks, as far as real time has come.
    pub fn pose(&self, id: BodyId) -> Option<Pose> {
        let ((before, &now), lag) = (self.ends(id)?, self.lag());
        let between = |now: f64, before: f64| now + (before - now) * lag;
        Some(before.map_or(now, |before| Pose {
            feet: now.feet.lerp(before.feet, lag),
            aim: now.aim.turned(now.aim.turn_to(before.aim) * lag),
            height_m: between(now.height_m, before.height_m),
            lean: between(now.lean, before.lean),
            ..now
        }))
    }

    pub fn velocity_mps(&self, id: BodyId) -> DVec2 {
        let moved = self.ends(id).and_then(|(before, now)| Some(now.feet - before?.feet));
        (moved.unwrap_or_default().truncate() / TICK_S).clamp_length_max(8.0)
    }

    /// Also between the last two ticks.
    pub fn things(&self) -> impl Iterator<Item = (Thing, Vec3, Quat)> + '_ {
        self.scene.things.iter().enumerate().map(|(index, &(thing, centre, rotation))| {
            let before = self.last_scene.things.get(index).filter(|it| it.0 == thing && it.1.distance(centre) < 0.6);
            (thing, before.map_or(centre, |before| centre.lerp(before.1, self.lag())).as_vec3(), rotation)
        })
    }

    /// The age of something that happened at `tick`, by the match's own clock.
    pub fn age_s(&self, tick: u64) -> f32 {
        ((self.tick as f64 - tick as f64) * TICK_S + if self.is_paused { 0.0 } else { self.owed_s }) as f32
    }

    /// How long a flash shows: long enough that no frame misses it.
    pub fn flash_s(&self) -> f32 {
        (self.passed_s + TICK_S).max(0.045) as f32
    }

    /// Each with its age, the latest first.
    pub fn recent_within(&self, age_s: f32) -> impl Iterator<Item = (f32, &Mark)> {
        self.recent.iter().rev().map(|(tick, mark)| (self.age_s(*tick), mark)).take_while(move |(own, _)| *own < age_s)
    }

    pub fn fresh(&self) -> impl Iterator<Item = &(u64, Mark)> {
        self.recent.range(self.recent.len().saturating_sub(self.fresh)..)
    }
}
