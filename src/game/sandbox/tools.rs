//! Selecting, placing, dragging and removing with the mouse. Each change is an edit of the match or a revision of its scenario.

use bevy::prelude::*;
use bevy_egui::egui::{self, Painter, PointerButton, Pos2, Response, Stroke};
use defilade_nav::level::PropKind;
use defilade_nav::mesh::Obstacle;
use glam::DVec3;

use super::revisions::{self, Revision};
use crate::control::Edit;
use crate::game::lens::{Lens, first_seen, ground_under};
use crate::game::{Live, theme};
use crate::physics::Props;
use crate::scenario::spec::{ItemKind, ObjectiveKind};
use crate::world::{BodyId, Obstacles, Team};

/// The pointer takes hold of what is within this many points of it.
const GRIP: f32 = 16.0;
/// A drag makes an edit each time that it has gone this far.
const DRAG_STEP_M: f64 = 0.2;
/// Past any number that a scenario gives its own obstacles.
const FIRST_OBSTACLE: u32 = 10_000;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Tool {
    #[default]
    Select,
    Goal,
    Patrol,
    Remove,
    Sentry,
    Squad,
    Civilians,
    Captive,
    Crate,
    Barrel,
    Van,
    Wall,
    Sandbags,
    Item,
    Reach,
    Hold,
}

impl Tool {
    /// Each with its name and its hint.
    pub const ALL: [(&str, Self, &str); 16] = [
        ("Select", Self::Select, "drag moves · R turns · Delete removes"),
        ("Goal", Self::Goal, "click sends the selected fighter there"),
        ("Patrol", Self::Patrol, "click adds a stop to the selected fighter's round"),
        ("Remove", Self::Remove, "click removes"),
        ("Sentry", Self::Sentry, "click places a sentry"),
        ("Squad", Self::Squad, "click places four soldiers"),
        ("Civilians", Self::Civilians, "click places five civilians"),
        ("Captive", Self::Captive, "click places a captive for the team to bring back"),
        ("Crate", Self::Crate, "click places a crate"),
        ("Barrel", Self::Barrel, "click places a barrel"),
        ("Van", Self::Van, "click parks a van"),
        ("Wall", Self::Wall, "click places 4 m of wall · R turns"),
        ("Sandbags", Self::Sandbags, "click places 3 m of sandbags · R turns"),
        ("Item", Self::Item, "click places the item"),
        ("Reach", Self::Reach, "click gives the team a place to reach"),
        ("Hold", Self::Hold, "click gives the team a place to hold for a minute"),
    ];

    /// The team that it is for until one is chosen, if it is for one: fighters join the second, and work goes to the first.
    pub fn usual_team(self) -> Option<Team> {
        match self {
            Self::Sentry | Self::Squad => Some(Team(1)),
            Self::Captive | Self::Reach | Self::Hold => Some(Team(0)),
            _ => None,
        }
    }
}

/// Something that can be taken hold of.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Handle {
    Body(BodyId),
    Goal(BodyId),
    Prop(u32, PropKind),
    Obstacle(u32, Obstacle),
}

#[derive(Resource, Default)]
pub struct Tools {
    pub tool: Tool,
    pub team: Option<Team>,
    pub item: Option<ItemKind>,
    pub hides_panels: bool,
    pub is_over_scene: bool,
    /// What was last taken hold of, unless that was a body.
    selected: Option<Handle>,
    /// With where it was last put.
    dragged: Option<(Handle, DVec3)>,
}

/// Each with the ground beneath it.
fn handles(live: &Live) -> Vec<(Handle, DVec3)> {
    let bodies = live.ids().filter_map(|id| Some((Handle::Body(id), live.pose(id).filter(|it| !it.is_absent)?.feet)));
    let mut all: Vec<_> = bodies.collect();
    let Some(simulation) = live.simulation() else { return all };
    all.extend(live.fighters().filter_map(|(id, ..)| Some((Handle::Goal(id), simulation.goal_of(id)?.feet))));
    let props = (0..).zip(&simulation.world.resource::<Props>().0);
    all.extend(props.map(|(index, prop)| (Handle::Prop(index, prop.kind), prop.foot())));
    let obstacles = simulation.world.resource::<Obstacles>().numbered();
    all.extend(obstacles.map(|(number, obstacle)| (Handle::Obstacle(number, obstacle), obstacle.centre())));
    all
}

impl Handle {
    /// The edit that puts it at a point, and turns it by an angle.
    fn moved(self, to: DVec3, by_rad: f64, live: &Live) -> Option<Edit> {
        let about = |point: DVec3, from: DVec3| to + (point - from).rotate_z(by_rad);
        Some(match self {
            Self::Body(id) => Edit::Move(id, to, live.pose(id)?.aim.yaw_rad + by_rad),
            Self::Goal(id) => Edit::Goal(id, Some(to)),
            Self::Prop(index, kind) => Edit::Prop(index, Some((kind, to))),
            Self::Obstacle(number, Obstacle::Vehicle(_, yaw_rad)) => {
                Edit::Obstacle(number, Some(Obstacle::Vehicle(to, yaw_rad + by_rad)))
            }
            Self::Obstacle(number, own @ Obstacle::Barricade(ends)) => {
                Edit::Obstacle(number, Some(Obstacle::Barricade(ends.map(|end| about(end, own.centre())))))
            }
            Self::Obstacle(number, own @ Obstacle::Sandbags(ends)) => {
                Edit::Obstacle(number, Some(Obstacle::Sandbags(ends.map(|end| about(end, own.centre())))))
            }
            Self::Obstacle(..) => return None,
        })
    }

    fn removed(self) -> Edit {
        match self {
            Self::Body(id) => Edit::Remove(id),
            Self::Goal(id) => Edit::Goal(id, None),
            Self::Prop(index, _) => Edit::Prop(index, None),
            Self::Obstacle(number, _) => Edit::Obstacle(number, None),
        }
    }

    fn is_same(self, other: Self) -> bool {
        self.removed() == other.removed()
    }
}

impl Tools {
    pub fn team(&self, live: &Live) -> Team {
        Team(
            self.team
                .or(self.tool.usual_team())
                .map_or(0, |team| team.0)
                .min(live.cast.teams.len().saturating_sub(1) as u8),
        )
    }

    fn selected(&self, live: &Live) -> Option<(Handle, DVec3)> {
        let selected = self.selected.unwrap_or(Handle::Body(live.followed));
        handles(live).into_iter().find(|(handle, _)| handle.is_same(selected))
    }

    pub fn remove_selected(&mut self, live: &mut Live) {
        if let Some((handle, _)) = self.selected(live).filter(|_| live.is_editable()) {
            self.remove(handle, live);
        }
    }

    fn remove(&mut self, handle: Handle, live: &mut Live) {
        live.played.take_if(|&mut id| handle == Handle::Body(id));
        live.edit(handle.removed());
        // Another prop now has its index, and the body that is inspected must not go by a second press.
        self.selected = Some(Handle::Prop(u32::MAX, PropKind::Crate));
    }

    pub fn turn_selected(&mut self, live: &mut Live) {
        let selected = self.selected(live).filter(|_| live.is_editable());
        selected
            .and_then(|(handle, at)| handle.moved(at, std::f64::consts::FRAC_PI_4, live))
            .into_iter()
            .for_each(|edit| live.edit(edit));
    }

    /// Makes the tool's edit, or gives its revision.
    pub fn place(&mut self, at: DVec3, live: &mut Live) -> Option<Revision> {
        let (team, count) = (self.team(live), live.scene.poses.len());
        let nearest =
            live.fighters().filter(|(_, own, _)| *own != team).min_by_key(|(.., it)| it.feet.distance(at).to_bits());
        let yaw_rad = nearest.map_or(0.0, |(.., enemy)| (enemy.feet - at).truncate().to_angle());
        let numbers = live.simulation().into_iter().flat_map(|it| it.world.resource::<Obstacles>().numbered());
        let number = numbers.map(|(number, _)| number + 1).fold(FIRST_OBSTACLE, u32::max);
        let ends = |length_m: f64| [-0.5, 0.5].map(|share| at + DVec3::X * share * length_m);
        live.edit(match self.tool {
            Tool::Select => return None,
            Tool::Remove => return revisions::remove_at(live, at),
            Tool::Patrol => return revisions::add_stop(live, at),
            Tool::Captive => return revisions::add_captive(live, team, at),
            Tool::Item => return Some(revisions::add_item(self.item.unwrap_or(ItemKind::Health), at)),
            Tool::Reach => return revisions::add_objective(live, team, ObjectiveKind::Reach, at),
            Tool::Hold => return revisions::add_objective(live, team, ObjectiveKind::Hold, at),
            Tool::Wall => Edit::Obstacle(number, Some(Obstacle::Barricade(ends(4.0)))),
            Tool::Sandbags => Edit::Obstacle(number, Some(Obstacle::Sandbags(ends(3.0)))),
            Tool::Goal => Edit::Goal(live.followed, Some(at)),
            Tool::Sentry => Edit::AddSentry(team, at, yaw_rad),
            Tool::Squad => Edit::AddSquad(team, at, 4),
            Tool::Civilians => Edit::AddCivilians(at, 5),
            Tool::Crate => Edit::Prop(u32::MAX, Some((PropKind::Crate, at))),
            Tool::Barrel => Edit::Prop(u32::MAX, Some((PropKind::Barrel, at))),
            Tool::Van => Edit::Obstacle(number, Some(Obstacle::Vehicle(at, 0.0))),
        });
        self.selected = handles(live).into_iter().rev().map(|(handle, _)| handle).find(|handle| match handle {
            Handle::Prop(..) => matches!(self.tool, Tool::Crate | Tool::Barrel),
            Handle::Obstacle(own, _) => *own == number,
            _ => false,
        });
        if live.scene.poses.len() > count && self.tool != Tool::Civilians {
            live.followed = BodyId(count as u32);
        }
        None
    }

    fn select(&mut self, handle: Handle, live: &mut Live) {
        if let Handle::Body(id) | Handle::Goal(id) = handle {
            live.followed = id;
        }
        self.selected = Some(handle).filter(|handle| !matches!(handle, Handle::Body(_)));
    }

    /// Follows the pointer over the scene, and rings what it could take and what is selected.
    pub fn point(&mut self, scene: &Response, painter: &Painter, live: &mut Live, lens: &Lens) -> Option<Revision> {
        self.is_over_scene = scene.hovered();
        let all = handles(live);
        let ground = |pointer: Pos2| {
            let (from, way) = lens.ray(pointer);
            ground_under(&live.stage, first_seen(&live.stage, from, way)?, way)
        };
        let ends = |feet: DVec3| [0.0, 1.4].map(|up_m| lens.project(feet.as_vec3() + Vec3::Z * up_m));
        let nearest = |pointer: Pos2| {
            let gap = |feet: DVec3| {
                let [low, high] = [ends(feet)[0]?, ends(feet)[1].or(ends(feet)[0])?]
                    .map(|at| glam::DVec2::new(at.x.into(), at.y.into()));
                let pointer = glam::DVec2::new(pointer.x.into(), pointer.y.into());
                let gap =
                    if low == high { low } else { defilade_nav::collision::nearest_on_segment(low, high, pointer) }
                        .distance(pointer);
                Some(gap as f32).filter(|&gap| gap < GRIP.max(0.25 * low.distance(high) as f32))
            };
            all.iter().filter_map(|&(handle, feet)| Some((gap(feet)?, handle, feet))).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let (pointer, pressed_at) =
            (scene.hover_pos().or(scene.interact_pointer_pos()), scene.ctx.input(|it| it.pointer.press_origin()));
        let (hovered, under) = (pointer.and_then(nearest), pointer.and_then(ground));
        let taken = pressed_at.filter(|_| scene.drag_started_by(PointerButton::Primary)).and_then(nearest);
        for (feet, colour) in
            [(hovered.map(|it| it.2), theme::PAPER), (self.selected(live).map(|it| it.1), theme::ACCENT)]
        {
            if let Some((feet, at)) = feet.and_then(|feet| Some((feet.as_vec3(), lens.project(feet.as_vec3())?))) {
                let radius =
                    lens.share_of_view(feet, 0.6, 1.0).map_or(0.0, |share| share * lens.size.y).clamp(11.0, 60.0);
                let squash = lens.transform.forward().z.abs().max(0.35);
                painter.add(egui::Shape::ellipse_stroke(
                    at,
                    egui::vec2(radius, radius * squash),
                    Stroke::new(2.0, colour),
                ));
            }
        }
        if let Some((_, handle, feet)) = taken {
            self.select(handle, live);
            self.dragged = Some((handle, feet));
        }
        self.dragged = self.dragged.filter(|_| scene.dragged_by(PointerButton::Primary) && live.is_editable());
        if let Some(((handle, last), to)) =
            self.dragged.as_mut().zip(under).filter(|((_, last), to)| last.distance(*to) > DRAG_STEP_M)
        {
            *last = to;
            handle.moved(to, 0.0, live).into_iter().for_each(|edit| live.edit(edit));
        }
        match (self.tool, hovered, under) {
            _ if !scene.clicked() => {}
            (Tool::Remove, Some((_, handle, _)), _) if live.is_editable() => self.remove(handle, live),
            (tool, Some((_, handle, _)), _) if tool == Tool::Select || !live.is_editable() => self.select(handle, live),
            (_, _, Some(at)) if live.is_editable() => return self.place(at, live),
            _ => {}
        }
        None
    }
}
