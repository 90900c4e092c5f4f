//! What a soldier has been told to do, from which its knowledge is put together in each tick.

use std::sync::Arc;

use defilade_nav::mesh::Place;
use glam::DVec3;
use serde::Serialize;

use super::Brief;
use crate::ai::brains::agenda::Agenda;
use crate::ai::squad::{Directive, Formation, Morale, RadioNet};
use crate::ai::{EnemyMemory, Knowledge, Mind};

/// How far one who is told to hold, or to follow, may go for cover.
const HOLD_M: f64 = 5.0;
const FOLLOW_M: f64 = 12.0;

/// What a soldier has been told to do, and where it is.
#[derive(Debug, Clone, Serialize)]
pub struct Orders {
    #[serde(skip)]
    pub brief: Arc<Brief>,
    pub agenda: Agenda,
    pub here: Place,
    pub directive: Directive,
    pub formation: Formation,
    pub morale: Morale,
    /// Where it was when it was told to hold.
    pub post: DVec3,
    pub threshold: Option<DVec3>,
    pub is_cut_off: bool,
}

impl Orders {
    pub fn new(brief: Arc<Brief>) -> Self {
        Self {
            agenda: Agenda::new(brief.duties.clone(), brief.enemy_homes.clone()),
            here: brief.home.0,
            directive: Directive::Follow(None),
            formation: brief.formation,
            morale: Morale::default(),
            post: brief.home.0.feet,
            threshold: None,
            is_cut_off: false,
            brief,
        }
    }

    pub fn knowledge<'a>(&'a self, mind: Mind<'a>, memory: &'a EnemyMemory, net: &'a RadioNet) -> Knowledge<'a> {
        let Self { brief, agenda, here, directive, formation, morale, post, threshold, is_cut_off } = self;
        let squad = &net.squads[brief.squad];
        let leader = squad.members.first().filter(|&&id| id != mind.id).and_then(|&id| net.status(id));
        let guarded = brief.guard_m.map(|radius_m| (brief.home.0.feet, radius_m));
        let leash = match *directive {
            Directive::Hold => Some((*post, HOLD_M)),
            Directive::Move(point) => Some((point, HOLD_M)).filter(|_| mind.range_m(point) < HOLD_M),
            Directive::Follow(_) => guarded.or(leader.map(|leader| (leader.feet, FOLLOW_M))).or(agenda.held(mind)),
            Directive::Engage => guarded.or(agenda.held(mind)),
            _ => None,
        };
        Knowledge {
            mind,
            brief,
            memory,
            net,
            squad,
            here: *here,
            directive: *directive,
            formation: *formation,
            resolve: morale.resolve,
            leash,
            goal: agenda.goal,
            hunts: agenda.is_hunting(mind) && guarded.is_none(),
            threshold: *threshold,
            is_cut_off: *is_cut_off,
            current_tactic: None,
            current_stand: None,
            path_ahead: &[],
            notes: None,
        }
    }
}
