//! A scene as rows of whole numbers. The codes and columns here are the stored format: add to them, change none.

use glam::{DVec3, Quat};
use serde::{Deserialize, Serialize};

use super::{Chore, Mark, Pose, Scene, Thing};
use crate::combat::aim::Aim;
use crate::world::{BodyId, Team};

/// By their codes.
const THINGS: [Thing; 11] = [
    Thing::Crate,
    Thing::Barrel,
    Thing::Grenade,
    Thing::Weapon,
    Thing::Ammo,
    Thing::FirstAid,
    Thing::Armour,
    Thing::Trophy,
    Thing::Panel,
    Thing::Vehicle,
    Thing::Sandbags,
];

/// The code of a mark that gives a mover's shift.
const MOVER: i32 = 8;
/// Those of marks that give a newcomer's team, a body's chore, and a body that is absent.
const NEWCOMER: i32 = 9;
const CHORE: i32 = 10;
const ABSENT: i32 = 11;
/// Those of a pane that shatters in this tick, and of each that is broken.
const SHATTERED: i32 = 12;
const BROKEN: i32 = 13;
const CHORES: [Chore; 4] = [Chore::Reload, Chore::Draw, Chore::Throw, Chore::Tend];

/// Lengths, angles and shares are in thousandths, and -1 stands for none.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    poses: Vec<[i32; 10]>,
    things: Vec<[i32; 8]>,
    clouds: Vec<[i32; 4]>,
    marks: Vec<[i32; 7]>,
    phrases: Vec<String>,
}

fn milli(value: f64) -> i32 {
    (value * 1000.0).round() as i32
}

fn whole(milli: i32) -> f64 {
    f64::from(milli) / 1000.0
}

/// The values in turn, and zeros after them.
fn row<const COLUMNS: usize>(parts: &[&[i32]]) -> [i32; COLUMNS] {
    let mut values = parts.iter().flat_map(|part| part.iter().copied());
    std::array::from_fn(|_| values.next().unwrap_or(0))
}

fn stored(point: DVec3) -> [i32; 3] {
    point.to_array().map(milli)
}

fn point(columns: &[i32]) -> DVec3 {
    DVec3::new(whole(columns[0]), whole(columns[1]), whole(columns[2]))
}

fn combine<const COLUMNS: usize>(
    rows: &mut [[i32; COLUMNS]],
    before: &[[i32; COLUMNS]],
    operation: fn(i32, i32) -> i32,
) {
    for (value, &earlier) in rows.as_flattened_mut().iter_mut().zip(before.as_flattened()) {
        *value = operation(*value, earlier);
    }
}

impl Frame {
    pub fn of(scene: &Scene) -> Self {
        let mut phrases = Vec::new();
        let code = |id: BodyId| id.0 as i32;
        let marks = scene.marks.iter().map(|mark| match *mark {
            Mark::Shot { by } => row(&[&[0, code(by)]]),
            Mark::Flight { from, to } => row(&[&[1], &stored(from), &stored(to)]),
            Mark::Impact { at, normal } => row(&[&[2], &stored(at), &stored(normal)]),
            Mark::Hit { by, target, at } => row(&[&[3], &stored(at), &[code(by), code(target)]]),
            Mark::Blast { at, radius_m } => row(&[&[4], &stored(at), &[milli(radius_m)]]),
            Mark::Died { body, by } => row(&[&[5, code(body), by.map_or(-1, code)]]),
            Mark::Shattered { pane } => row(&[&[SHATTERED, pane as i32]]),
            Mark::Surrendered { body } => row(&[&[6, code(body)]]),
            Mark::Said { by, ref phrase } => {
                phrases.push(phrase.clone());
                row(&[&[7, code(by), phrases.len() as i32 - 1]])
            }
        });
        let pose = |pose: &Pose| {
            let shape = [pose.aim.yaw_rad, pose.aim.pitch_rad, pose.height_m, pose.lean].map(milli);
            row(&[
                &stored(pose.feet),
                &shape,
                &[pose.health.into(), pose.has_surrendered.into(), pose.weapon.map_or(-1, |index| index as i32)],
            ])
        };
        let thing = |&(thing, centre, rotation): &(Thing, DVec3, Quat)| {
            let code = THINGS.iter().position(|&known| known == thing).unwrap_or_default();
            row(&[&[code as i32], &stored(centre), &rotation.as_dquat().to_array().map(milli)])
        };
        let states = (0..).zip(&scene.poses).filter_map(|(id, pose)| {
            let chore = CHORES.iter().position(|&known| Some(known) == pose.chore);
            chore.map(|code| row(&[&[CHORE, id, code as i32]])).or(pose.is_absent.then(|| row(&[&[ABSENT, id]])))
        });
        Self {
            poses: scene.poses.iter().map(pose).collect(),
            things: scene.things.iter().map(thing).collect(),
            clouds: scene
                .clouds
                .iter()
                .map(|&(centre, radius_m)| row(&[&stored(centre), &[milli(radius_m)]]))
                .collect(),
            marks: marks
                .chain(scene.movers.iter().map(|&(id, shift)| row(&[&[MOVER, id as i32, milli(shift)]])))
                .chain(scene.newcomers.iter().map(|team| row(&[&[NEWCOMER, team.0.into()]])))
                .chain(scene.broken_panes.iter().map(|&pane| row(&[&[BROKEN, pane as i32]])))
                .chain(states)
                .collect(),
            phrases,
        }
    }

    /// Rows with a code that this release does not know are left out.
    pub fn marks(&self) -> impl Iterator<Item = Mark> + '_ {
        let id = |code: i32| BodyId(code as u32);
        self.marks.iter().filter_map(move |row| {
            Some(match row[0] {
                0 => Mark::Shot { by: id(row[1]) },
                1 => Mark::Flight { from: point(&row[1..]), to: point(&row[4..]) },
                2 => Mark::Impact { at: point(&row[1..]), normal: point(&row[4..]).normalize_or(DVec3::Z) },
                3 => Mark::Hit { at: point(&row[1..]), by: id(row[4]), target: id(row[5]) },
                4 => Mark::Blast { at: point(&row[1..]), radius_m: whole(row[4]) },
                5 => Mark::Died { body: id(row[1]), by: (row[2] >= 0).then(|| id(row[2])) },
                6 => Mark::Surrendered { body: id(row[1]) },
                7 => Mark::Said { by: id(row[1]), phrase: self.phrases.get(row[2] as usize)?.clone() },
                SHATTERED => Mark::Shattered { pane: row[1] as u32 },
                _ => return None,
            })
        })
    }

    pub fn scene(&self) -> Scene {
        let rows = |code: i32| self.marks.iter().filter(move |row| row[0] == code);
        let pose = |row: &[i32; 10]| Pose {
            feet: point(row),
            aim: Aim { yaw_rad: whole(row[3]), pitch_rad: whole(row[4]) },
            height_m: whole(row[5]),
            lean: whole(row[6]),
            health: row[7] as u8,
            has_surrendered: row[8] != 0,
            weapon: row[9].try_into().ok(),
            chore: None,
            is_absent: false,
        };
        let thing = |row: &[i32; 8]| {
            let rotation =
                glam::Vec4::from_array([4, 5, 6, 7].map(|column| row[column] as f32)).normalize_or(glam::Vec4::W);
            Some((*THINGS.get(row[0] as usize)?, point(&row[1..]), Quat::from_vec4(rotation)))
        };
        let mut poses: Vec<Pose> = self.poses.iter().map(pose).collect();
        for row in rows(CHORE).chain(rows(ABSENT)) {
            if let Some(pose) = poses.get_mut(row[1] as usize) {
                pose.is_absent = row[0] == ABSENT;
                pose.chore = CHORES.get(row[2] as usize).copied().filter(|_| row[0] == CHORE);
            }
        }
        Scene {
            poses,
            newcomers: rows(NEWCOMER).map(|row| Team(row[1] as u8)).collect(),
            things: self.things.iter().filter_map(thing).collect(),
            clouds: self.clouds.iter().map(|row| (point(row), whole(row[3]))).collect(),
            movers: rows(MOVER).map(|row| (row[1] as u32, whole(row[2]))).collect(),
            broken_panes: rows(BROKEN).map(|row| row[1] as u32).collect(),
            marks: self.marks().collect(),
        }
    }

    /// Frames are stored as their change since the one before, which is mostly zeros: subtract to store, add to read.
    pub fn combine(&mut self, before: &Self, operation: fn(i32, i32) -> i32) {
        combine(&mut self.poses, &before.poses, operation);
        combine(&mut self.things, &before.things, operation);
        combine(&mut self.clouds, &before.clouds, operation);
    }
}
