//! What is wrong with a level, for the one who made it.

mod groups;
mod report;
#[cfg(test)]
mod tests;
pub mod walk;

use std::collections::BTreeMap;
use std::sync::Arc;

use defilade_formats::document::point_text;
use defilade_nav::collision::{Bounds, Mask};
use defilade_nav::level::{MoverKind, Substance};
use defilade_nav::mesh::{Action, AreaId};
use glam::DVec3;
use groups::Jam;
use petgraph::unionfind::UnionFind;
use petgraph::visit::{Dfs, Reversed, Walker};
pub use report::MapReport;
use serde::Serialize;
pub use walk::{WalkResults, walk};

use crate::planning::{MapSource, Stage};
use crate::scenario::{Scenario, skirmish_on};

/// Less floor than this is a ledge or a nook, and not worth a mapper's time unless something stands on it.
const MIN_M2: f64 = 2.0;
const MIN_TRAP_M2: f64 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    SpawnOnNoArea,
    CutOff,
    NoWayOut,
    Misplaced,
    BadKey,
    NoWayThrough,
    FailedWalk,
    Jam,
}

#[derive(Debug, Clone, Serialize)]
pub struct Problem {
    pub kind: ProblemKind,
    pub at: DVec3,
    /// In a compiled level, the number of the brush or entity.
    pub line: usize,
    /// The file and the line.
    pub place: String,
    pub message: String,
}

/// Blames the nearest brush: the floor, or with `above_m` what stands in the way.
fn at_brush(stage: &Stage, kind: ProblemKind, at: DVec3, above_m: f64, message: String) -> Problem {
    let (space, point) = (&stage.level.space, at + DVec3::Z * above_m);
    let gap_m =
        |&index: &usize| space.brush(index).faces().iter().map(|face| face.plane.gap_m(point)).fold(f64::MIN, f64::max);
    let near = space.indices_near(&Bounds::around([point]).padded(DVec3::splat(1.5)), Mask::BODY);
    let line = near
        .into_iter()
        .min_by(|a, b| gap_m(a).total_cmp(&gap_m(b)))
        .map_or(1, |index| stage.level.brush_infos[index].line);
    Problem { kind, at, line, place: stage.level.place("brush", line), message }
}

/// The connected parts among some areas, largest first: each one's areas and its size.
fn parts(stage: &Stage, is_member: impl Fn(AreaId) -> bool) -> Vec<(Vec<AreaId>, f64)> {
    let (nav, mut groups) = (&stage.nav, BTreeMap::<u32, Vec<AreaId>>::new());
    let mut joined = UnionFind::<u32>::new(nav.graph().node_count());
    for gateway in nav.graph().edge_weights().filter(|gateway| is_member(gateway.from) && is_member(gateway.to)) {
        joined.union(gateway.from.0, gateway.to.0);
    }
    nav.area_ids().filter(|&id| is_member(id)).for_each(|id| groups.entry(joined.find_mut(id.0)).or_default().push(id));
    let size_m2 = |id: &AreaId| nav.area(*id).outline.area_m2();
    let sized = groups.into_values().map(|mut areas| {
        areas.sort_by(|a, b| size_m2(b).total_cmp(&size_m2(a)));
        let total_m2 = areas.iter().map(size_m2).sum();
        (areas, total_m2)
    });
    let mut parts: Vec<(Vec<AreaId>, f64)> = sized.collect();
    parts.sort_by(|a, b| b.1.total_cmp(&a.1));
    parts
}

/// The doors, lifts, ladders, teleporters and pads that no gateway uses.
fn dead_ways(stage: &Stage) -> Vec<Problem> {
    let (nav, level) = (&stage.nav, &stage.level);
    let (mut is_used, mut taken) = (vec![false; level.movers.len()], Vec::new());
    for gateway in nav.graph().edge_weights() {
        nav.area(gateway.to)
            .flags
            .door
            .into_iter()
            .chain(gateway.lift)
            .for_each(|mover| is_used[mover as usize] = true);
        if matches!(gateway.action, Action::Ladder | Action::Teleport | Action::Pad) {
            taken.push(gateway);
        }
    }
    let dead =
        level.space.brushes().iter().zip(&level.brush_infos).enumerate().filter_map(|(index, (brush, piece))| {
            let has = |action| {
                taken.iter().any(|gateway| {
                    gateway.action == action
                        && brush
                            .bounds
                            .padded(DVec3::ONE)
                            .touches(&Bounds::around([gateway.centre().extend(brush.bounds.min.z)]))
                })
            };
            let mover = piece
                .mover
                .map(|id| &level.movers[id as usize])
                .filter(|mover| mover.brushes.start == index && !is_used[piece.mover.unwrap_or(0) as usize]);
            let noun = match (mover, piece.substance) {
                (Some(mover), _) => {
                    if mover.kind == MoverKind::Door {
                        "door"
                    } else {
                        "lift"
                    }
                }
                (_, Substance::Ladder { .. }) if !has(Action::Ladder) => "ladder",
                (_, Substance::Teleporter { .. }) if !has(Action::Teleport) => "teleporter",
                (_, Substance::Pad { .. }) if !has(Action::Pad) => "jump pad",
                _ => return None,
            };
            let (at, line) = (brush.bounds.centre(), piece.line);
            Some(Problem {
                kind: ProblemKind::NoWayThrough,
                at,
                line,
                place: level.place("brush", line),
                message: format!("bots have no way by the {noun} at {}", point_text(at)),
            })
        });
    dead.collect()
}

/// The first key of an entity that would keep a skirmish from starting.
fn bad_key(stage: &Arc<Stage>) -> Option<Problem> {
    let level = &stage.level;
    let map = MapSource::from_bytes(&level.name, Vec::new());
    let loaded =
        skirmish_on(stage, None).and_then(|source| Scenario::load_with(source.with_map(map), |_| Ok(stage.clone())));
    let error = loaded.err()?;
    let (place, cause) = error.parts();
    let entity = level.entities.iter().find(|entity| level.place("entity", entity.line) == place)?;
    let message = format!(
        "the {} at {}: {cause}",
        defilade_formats::error::excerpt(&entity.classname),
        point_text(entity.origin)
    );
    Some(Problem { kind: ProblemKind::BadKey, at: entity.origin, line: entity.line, place: place.to_owned(), message })
}

/// All is judged from the largest piece of ground whose points reach each other.
pub fn inspect(stage: &Arc<Stage>, walks: &WalkResults) -> Vec<Problem> {
    let (nav, level, mut problems) = (&stage.nav, &stage.level, Vec::new());
    let main: Vec<AreaId> = nav.largest_component().take(1).collect();
    let (can_be_entered, mut can_be_left) = (nav.reached_from(&main), vec![false; nav.graph().node_count()]);
    for start in &main {
        let backwards = Reversed(nav.graph());
        Dfs::new(backwards, petgraph::graph::NodeIndex::new(start.index()))
            .iter(backwards)
            .for_each(|node| can_be_left[node.index()] = true);
    }
    let is_needed = |class: &str| {
        ["item_", "weapon_", "ammo_", "objective_", "path_patrol"].iter().any(|start| class.starts_with(start))
    };
    for entity in level.entities.iter().filter(|entity| entity.is_spawn() || is_needed(&entity.classname)) {
        let (class, at) = (defilade_formats::error::excerpt(&entity.classname), point_text(entity.origin));
        let (kind, message) = match nav.drop_to_floor(level, entity.origin) {
            None if entity.is_spawn() => {
                (ProblemKind::SpawnOnNoArea, format!("the {class} at {at} {}", stage.why_no_place(entity.origin)))
            }
            None if entity.classname.starts_with("objective_")
                || ["path_patrol", "item_supply"].contains(&entity.classname.as_str()) =>
            {
                (
                    ProblemKind::Misplaced,
                    format!("the {class} at {at} {}, and is left out of a skirmish", stage.why_no_place(entity.origin)),
                )
            }
            Some(place) if entity.is_spawn() && !can_be_left[place.area.index()] => {
                (ProblemKind::CutOff, format!("no way leads from the {class} at {at} to the main ground"))
            }
            Some(place) if !entity.is_spawn() && !can_be_entered[place.area.index()] => {
                (ProblemKind::CutOff, format!("no way leads to the {class} at {at}"))
            }
            _ => continue,
        };
        problems.push(Problem {
            kind,
            at: entity.origin,
            line: entity.line,
            place: level.place("entity", entity.line),
            message,
        });
    }
    // Roofs and the tops of walls are cut off on every level, so of the floors that no spawn reaches only rooms count.
    let is_cut_off = |id: AreaId| {
        !can_be_entered[id.index()]
            && !can_be_left[id.index()]
            && (nav.is_ground(id) || stage.buildings().indoors(id).is_some())
    };
    let is_trap = |id: AreaId| can_be_entered[id.index()] && !can_be_left[id.index()];
    for (kind, parts, min_m2, what) in [
        (ProblemKind::CutOff, parts(stage, is_cut_off), MIN_M2, "are cut off from the main ground"),
        (ProblemKind::NoWayOut, parts(stage, is_trap), MIN_TRAP_M2, "can be entered but not left"),
    ] {
        for (areas, size_m2) in parts.into_iter().filter(|(_, size_m2)| *size_m2 >= min_m2) {
            let at = nav.area(areas[0]).centre();
            problems.push(at_brush(
                stage,
                kind,
                at,
                0.0,
                format!("{size_m2:.1} m² of floor around {} {what}", point_text(at)),
            ));
        }
    }
    problems.extend(bad_key(stage));
    problems.extend(dead_ways(stage));
    for trip in &walks.failed {
        let [from, to, at] = [trip.from, trip.to, trip.stopped_at].map(point_text);
        problems.push(at_brush(
            stage,
            ProblemKind::FailedWalk,
            trip.stopped_at,
            0.6,
            format!("a walk from {from} to {to} stopped at {at}"),
        ));
    }
    for Jam { action, at, bodies, stopped_at } in &walks.groups.jams {
        let (action, place, stuck) = (action.name(), point_text(*at), stopped_at.len());
        let message = format!("{stuck} of {bodies} who met at the {action} at {place} did not get past each other");
        problems.push(at_brush(stage, ProblemKind::Jam, *at, 0.6, message));
    }
    problems.sort_by_key(|problem| problem.kind);
    problems
}
