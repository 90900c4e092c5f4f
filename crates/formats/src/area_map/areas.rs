//! Reads an area map's navmesh, and derives the details that a hand-written file omits.

use std::collections::HashMap;

use defilade_nav::agent::body::{BOX, MIN_FLOOR_NORMAL_Z};
use defilade_nav::collision::{Brush, Floor, Mask, Plane, Polygon, Upright};
use defilade_nav::level::{Level, MoverKind, Substance, limits};
use defilade_nav::mesh::{Action, Area, AreaFlags, AreaId, BuildSettings, Gateway, Landing, exits, gateways_between};
use glam::{DVec2, DVec3};

use super::objects::{mover_kind, planes};
use super::{Drawn, point};
use crate::document::{Node, point_text};
use crate::error::{Error, Result};

/// How far a gateway's points may lie off its areas.
const SLACK_M: f64 = 0.02;

/// Maps each textual id to the index of its element.
#[derive(Default)]
struct Ids(HashMap<String, u32>);

impl Ids {
    fn add(&mut self, node: &Node) -> Result<()> {
        let (id, number) = (node.require("id")?, self.0.len() as u32);
        self.0.insert(id.name()?, number).map_or(Ok(()), |_| Err(id.error("is that of an earlier element too")))
    }

    fn find(&self, what: &str, id: &Node) -> Result<u32> {
        let name = id.name()?;
        self.0.get(&name).copied().ok_or_else(|| {
            let mut known: Vec<&str> = self.0.keys().map(String::as_str).collect();
            known.sort_unstable();
            let unknown = Error::unknown(&id.place, what, &name, known);
            let remedy = format!("{}; each must come before what refers to it", unknown.remedy().unwrap_or_default());
            unknown.with_remedy(remedy)
        })
    }
}

#[derive(Default)]
pub struct DrawnMesh {
    area_ids: Ids,
    mover_ids: Ids,
    mover_kinds: Vec<MoverKind>,
    /// Each area, with its location in the file.
    areas: Vec<(Area, String)>,
    gateways: Vec<Gateway>,
    /// The gateways given without endpoints: their areas, optional action and location in the file.
    unplaced: Vec<(AreaId, AreaId, Option<Action>, String)>,
}

/// Reads an area's shape from its corners, or else from the bottom face of the volume that its planes or box enclose.
fn shape(node: &Node) -> Result<(Polygon, Floor)> {
    let corner = |corner: &Node| point(corner.allow(&["at"])?.require("at")?);
    let mut corners: Vec<DVec3> =
        node.items_of("corner").iter().take(limits::FACES_PER_BRUSH).map(corner).collect::<Result<_>>()?;
    let planes = planes(node)?;
    if corners.is_empty() {
        let volume =
            Brush::from_planes(&planes, Mask::NONE).map_err(|bad| node.error(format!("is no volume: {bad}")))?;
        let bottom = volume.faces().into_iter().min_by(|a, b| a.plane.normal.z.total_cmp(&b.plane.normal.z));
        corners = bottom.map(|face| face.outline).unwrap_or_default();
    }
    let in_plan = |corners: &[DVec3]| Polygon::convex(corners.iter().map(|corner| corner.truncate()).collect());
    let outline = in_plan(&corners).or_else(|| in_plan(&corners.iter().rev().copied().collect::<Vec<_>>()));
    let outline = outline.filter(|_| corners.iter().all(|corner| corner.abs().max_element() <= limits::REACH_M));
    let outline = outline.ok_or_else(|| node.error("must have corners that go once round a convex outline"))?;
    // The corners of a sliver give an unreliable slope, so an explicit floor plane takes precedence.
    let stated = planes.into_iter().find(|plane| -plane.normal.z >= MIN_FLOOR_NORMAL_Z - 1e-9);
    let across: DVec3 = corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0])).sum();
    let plane = stated.unwrap_or_else(|| Plane::facing(across, corners[0]));
    if plane.normal.z.abs() < MIN_FLOOR_NORMAL_Z - 1e-9
        || !corners.iter().all(|&corner| plane.gap_m(corner).abs() <= SLACK_M)
    {
        return Err(node.error("must have a flat floor that is not too steep to walk"));
    }
    Ok((outline, Floor::of(&plane)))
}

impl DrawnMesh {
    pub fn size(&self) -> usize {
        self.areas.len()
    }

    pub fn name_mover(&mut self, node: &Node) -> Result<()> {
        self.mover_kinds.push(mover_kind(node)?);
        self.mover_ids.add(node)
    }

    fn mover(&self, id: &Node, kind: MoverKind) -> Result<u32> {
        Some(self.mover_ids.find("mover", id)?)
            .filter(|&found| self.mover_kinds[found as usize] == kind)
            .ok_or_else(|| id.error("names another kind of mover"))
    }

    pub fn add_area(&mut self, node: &Node) -> Result<()> {
        self.area_ids.add(node.allow(&[
            "id",
            "low",
            "door",
            "breakable",
            "afloat",
            "submerged",
            "indoors",
            "building",
            "storey",
            "room",
            "plane",
            "box",
            "corner",
        ])?)?;
        let flags = AreaFlags {
            is_low: node.flag_or("low", false)?,
            door: node.optional("door", |id| self.mover(id, MoverKind::Door))?,
            is_breakable: node.flag_or("breakable", false)?,
            is_afloat: node.flag_or("afloat", false)?,
            is_submerged: node.flag_or("submerged", false)?,
            surface: None,
        };
        let (outline, floor) = shape(node)?;
        self.areas.push((Area { outline, floor, flags }, node.place.clone()));
        Ok(())
    }

    pub fn add_gateway(&mut self, node: &Node) -> Result<()> {
        node.allow(&[
            "id", "from", "to", "action", "opening", "right", "left", "normal", "landing", "cost_m", "time_s", "lift",
        ])?;
        let [from, to] = ["from", "to"].map(|key| self.area_ids.find("area", node.require(key)?).map(AreaId));
        let (from, to, action) = (from?, to?, node.optional("action", |name| name.choice("action", &Action::ALL))?);
        let Some(right) = node.optional("right", point)? else {
            self.unplaced.push((from, to, action, node.place.clone()));
            return Ok(());
        };
        let ends = [right, node.optional("left", point)?.unwrap_or(right)].map(DVec3::truncate);
        let outward = point(node.require("normal")?)?
            .truncate()
            .try_normalize()
            .ok_or_else(|| node.error("has a normal with no direction"))?;
        let landing = node.optional("landing", |landing| match landing.text()?.as_str() {
            "edge" => Ok(Landing::Edge),
            "inside" => Ok(Landing::Inside),
            _ => point(landing).map(|at| Landing::At(at.truncate())),
        })?;
        let gateway = Gateway {
            from,
            to,
            action: action.unwrap_or(Action::Walk),
            ends,
            outward,
            landing: landing.unwrap_or(Landing::Edge),
            cost_m: node.number_or("cost_m", 0.0..=1e6, 0.0)?,
            time_s: node.number_or("time_s", 0.0..=1e3, 0.0)?,
            lift: node.optional("lift", |id| self.mover(id, MoverKind::Lift))?,
            corners: [None; 2],
        };
        let is_on =
            |id: AreaId, point: DVec2| self.areas[id.index()].0.outline.nearest(point).distance(point) <= SLACK_M;
        let is_across = (ends[1] - ends[0]).distance(outward.perp() * gateway.width_m()) <= SLACK_M;
        if !is_across || !ends.iter().all(|&end| is_on(from, end) && is_on(to, gateway.arrival(end))) {
            return Err(node.error(
                "must run from right to left across its normal, leave from its first area and land on its second",
            ));
        }
        self.gateways.push(gateway);
        Ok(())
    }

    /// Warns about each area that leaves no room for an agent, or has no solid beneath it.
    fn check_against(&self, level: &mut Level) {
        for (area, place) in &self.areas {
            let hull =
                Upright { half_width_m: BOX.half_width_m - SLACK_M, height_m: area.flags.posture().height_m() - 0.1 };
            let lifted = |point: DVec3| point + DVec3::Z * 0.05;
            if let Some(point) = area
                .corners()
                .chain(area.outline.edges().map(|(a, b)| area.floor.lift(a.midpoint(b))))
                .chain([area.centre()])
                .find(|&point| level.space.overlaps(hull, lifted(point), Mask::BODY))
            {
                level.warnings.push(format!(
                    "{place}: at {} the area leaves no room for a body, which needs 0.3 m to each side",
                    point_text(point)
                ));
            } else if !level.space.overlaps(
                Upright { half_width_m: BOX.half_width_m + SLACK_M, ..BOX },
                area.centre() - DVec3::Z * 0.1,
                Mask::BODY.or(Mask::FLOAT),
            ) {
                level.warnings.push(format!("{place}: the area has no object beneath it"));
            }
        }
    }

    pub fn finish(self, level: &mut Level) -> Result<Option<Drawn>> {
        // Routes that are drawn along the bottom of deep water could not be walked by a body that floats.
        if !self.areas.is_empty() && !self.areas.iter().any(|(area, _)| area.flags.is_afloat) {
            level.remove(|info| info.substance == Substance::Float);
        }
        self.check_against(level);
        let Self { areas, mut gateways, unplaced, .. } = self;
        let areas: Vec<Area> = areas.into_iter().map(|(area, _)| area).collect();
        if gateways.is_empty() && unplaced.is_empty() {
            gateways = gateways_between(&areas, level, &BuildSettings::default(), &|_| {});
        } else if !unplaced.is_empty() {
            let possible = gateways_between(&areas, level, &BuildSettings::default(), &|_| {});
            for (from, to, action, place) in unplaced {
                let own = exits(&possible, from).1.iter();
                let between: Vec<&Gateway> = own.filter(|gateway| gateway.to == to).collect();
                let count = gateways.len();
                gateways.extend(
                    between
                        .iter()
                        .filter(|gateway| action.is_none_or(|action| action == gateway.action))
                        .map(|&gateway| gateway.clone()),
                );
                if gateways.len() == count {
                    return Err(match between.first() {
                        Some(other) => {
                            Error::new(place, format!("the way between these areas is a `{}`", other.action.name()))
                        }
                        None => Error::new(place, "a body has no way from the first area to the second")
                            .with_remedy("make them share an edge that is at least 0.31 m clear of any ledge, or give the gateway its ends"),
                    });
                }
            }
        }
        Ok((!areas.is_empty()).then_some((areas, gateways)))
    }
}
