//! Rebuilds the tiles that a change of the level's geometry bears on, and joins them to the rest of the navmesh.

use glam::{DVec2, DVec3};
use petgraph::Direction;

use super::{Ground, MAX_MARGIN_M, TILE_M, areas_within, corners, exits, floors, tight_gaps};
use crate::agent::body::BUOYED_M;
use crate::collision::{Bounds, HalfPlane, Mask, Polygon};
use crate::level::Level;
use crate::mesh::{Action, Area, AreaId, Gateway, NavMesh};

fn column([min, max]: [DVec2; 2]) -> Bounds {
    Bounds { min: min.extend(-1e9), max: max.extend(1e9) }
}

fn sorted(ids: impl IntoIterator<Item = AreaId>) -> Vec<AreaId> {
    let mut ids = Vec::from_iter(ids);
    ids.sort_unstable();
    ids.dedup();
    ids
}

fn with_ends(gateway: &Gateway) -> (AreaId, AreaId, &Gateway) {
    (gateway.from, gateway.to, gateway)
}

impl NavMesh {
    /// The navmesh of `level`, given that it differs from this one's level only within `changed`. See [`Level::add`].
    ///
    /// Only the tiles there are built again. Areas are renumbered, so snap places afresh, and obstacles are not kept.
    #[doc(alias("rebuild_tiles", "streaming"))]
    pub fn rebuilt(&self, level: &Level, changed: &Bounds) -> Self {
        let settings = self.settings();
        let [first, last] = floors::tiles_under(changed, &settings.agent);
        if first.cmpgt(last).any() {
            return self.clone();
        }
        let tiles = [first, last + 1].map(|tile| tile.as_dvec2() * TILE_M);
        let sides: Vec<HalfPlane> = Polygon::rectangle(tiles[0], tiles[1]).sides().collect();
        let is_cut = |area: &Area| {
            floors::may_bear_on(changed, &area.floor, &settings.agent) && area.outline.within(&sides).is_some()
        };
        let cut: Vec<AreaId> = self.areas_near(&column(tiles)).filter(|&id| is_cut(self.area(id))).collect();

        let (mut areas, mut new_ids) = (Vec::with_capacity(self.graph().node_count() + 4096), Vec::new());
        for id in self.area_ids() {
            new_ids.push(cut.binary_search(&id).is_err().then(|| {
                areas.push(self.area(id).clone());
                AreaId(areas.len() as u32 - 1)
            }));
        }
        let kept_count = areas.len() as u32;
        for area in cut.iter().map(|&id| self.area(id)) {
            let mut rest = Vec::new();
            area.outline.clone().subtract(&sides, &mut rest);
            areas.extend(rest.into_iter().map(|outline| Area { outline, ..*area }));
        }
        areas.extend(areas_within(changed, level, settings, &|_| {}));

        // Gateways are found again for the new areas, for those that led to an old one, and for those from which a
        // leap, a lift, a teleporter or a jump pad could lead to a new one.
        let index = self.index.edited(&new_ids, &areas);
        let reach = DVec3::splat(settings.agent.leap_m + settings.agent.radius_m + MAX_MARGIN_M);
        let triggers = level.space.indices_near(&level.space.bounds().padded(DVec3::ONE), Mask::TRIGGER).into_iter();
        let above_and_below = column([changed.min, changed.max].map(DVec3::truncate));
        let near = [above_and_below].into_iter().chain(triggers.map(|brush| level.space.brush(brush).bounds));
        let led_in = cut.iter().flat_map(|id| self.graph().neighbors_directed(id.node(), Direction::Incoming));
        let probed = sorted(
            (kept_count..areas.len() as u32)
                .map(AreaId)
                .chain(led_in.filter_map(|node| new_ids[node.index()]))
                .chain(near.flat_map(|bounds| index.touching(&bounds.padded(reach)))),
        );
        // A climb is found from the ledge above, a dive from the bottom, and a corner from all the areas that meet there.
        let beside = |id: &AreaId| {
            let reach_m = settings.agent.climb_m.max(settings.agent.step_m) + BUOYED_M;
            let (area, aside) = (&areas[id.index()], DVec2::splat(0.02));
            index.touching(&area.bounds().padded(aside.extend(if level.space.has_any(Mask::FLOAT) {
                1e9
            } else {
                reach_m
            })))
        };
        let seamed = sorted(probed.iter().flat_map(beside));
        let ground = Ground { areas: &areas, index: &index, level, agent: &settings.agent };
        let mut found = ground.gateways(&seamed, &probed, settings, &|_| {});

        let mut is_probed = vec![false; areas.len()];
        probed.iter().for_each(|id| is_probed[id.index()] = true);
        // Every lift and every link of the user's is found again, wherever it is.
        let is_anywhere = |it: &Gateway| matches!(it.action, Action::Lift | Action::Link);
        let is_fresh = |it: &Gateway| is_probed[it.from.index()] || is_anywhere(it);
        found.retain(is_fresh);
        let old_ids: Vec<AreaId> = self.area_ids().filter(|id| new_ids[id.index()].is_some()).collect();
        // Each with the new ids of its two areas.
        let kept_exits = |id: AreaId| {
            let (old, new_ids) = (old_ids.get(id.index()).filter(|_| !is_probed[id.index()]), &new_ids);
            let exits = old
                .into_iter()
                .flat_map(|&old| self.built_exits(old))
                .filter(move |it| !is_anywhere(it) && !self.is_escape(it));
            exits.filter_map(move |it| Some((id, new_ids[it.to.index()]?, it)))
        };
        let touched = sorted(seamed.into_iter().chain(found.iter().map(|it| it.from)));
        let local = touched.iter().flat_map(|&id| kept_exits(id).chain(exits(&found, id).1.iter().map(with_ends)));
        let mut local: Vec<Gateway> = local.map(|(from, to, it)| Gateway { from, to, ..*it }).collect();
        let mut is_touched = vec![false; areas.len()];
        touched.iter().for_each(|id| is_touched[id.index()] = true);
        let is_kept = |id: &AreaId| !is_touched[id.index()];

        let all = (0..areas.len() as u32).map(AreaId);
        let is_low = |id: &AreaId| areas[id.index()].flags.is_low;
        let from_low = all
            .clone()
            .filter(is_low)
            .filter(is_kept)
            .flat_map(kept_exits)
            .map(|(from, to, it)| (from, to, it.outward));
        let from_low =
            from_low.chain(local.iter().filter(|it| is_low(&it.from)).map(|it| (it.from, it.to, it.outward)));
        let last_ids = tight_gaps::useful_ids(&areas, &from_low.collect::<Vec<_>>());
        local.retain(|it| last_ids[it.from.index()].and(last_ids[it.to.index()]).is_some());
        let old_count = self.graph().edge_count();
        mark_fresh_corners(&mut local, &areas, is_fresh, 2 * old_count as u32);

        // One pass copies the gateways, which is most of the work on a large level. It also packs the corners' ids.
        let (mut corner_ids, mut count) = (vec![0; 2 * (old_count + local.len())], 0);
        let exits_of = |id: AreaId| {
            let fresh = if is_kept(&id) { &[] } else { exits(&local, id).1 };
            Some(id).filter(is_kept).into_iter().flat_map(kept_exits).chain(fresh.iter().map(with_ends))
        };
        let gateways = all
            .flat_map(exits_of)
            .filter_map(|(from, to, it)| Some((last_ids[from.index()]?, last_ids[to.index()]?, it)));
        let gateways = gateways.map(|(from, to, it)| {
            let mut packed = |corner: u32| {
                let id = &mut corner_ids[corner as usize];
                if *id == 0 {
                    count += 1;
                    *id = count;
                }
                *id - 1
            };
            Gateway { from, to, corners: [it.corners[0].map(&mut packed), it.corners[1].map(&mut packed)], ..*it }
        });
        let mut ids = last_ids.iter();
        areas.retain(|_| ids.next().is_some_and(Option::is_some));
        let index = if areas.len() == last_ids.len() { index } else { index.edited(&last_ids, &areas) };
        let mesh = Self::indexed(settings.clone().into(), areas, index, old_count + found.len(), gateways);
        mesh.with_ground(level).with_escapes(level)
    }
}

/// Works out again the corners at the ends of the fresh gateways, with ids from `first_id`. `local` must hold all the exits of
/// the areas that meet there.
fn mark_fresh_corners(local: &mut [Gateway], areas: &[Area], is_fresh: impl Fn(&Gateway) -> bool, first_id: u32) {
    let (vertex_of, is_corner) = corners::vertices(local, |it| corners::is_seamless(it, areas));
    let mut is_changed = vec![false; vertex_of.len()];
    for (_, vertices) in local.iter().zip(vertex_of.chunks(2)).filter(|(gateway, _)| is_fresh(gateway)) {
        vertices.iter().for_each(|&vertex| is_changed[vertex as usize] = true);
    }
    for (corner, vertex) in local.iter_mut().flat_map(|it| &mut it.corners).zip(vertex_of) {
        if is_changed[vertex as usize] {
            *corner = is_corner[vertex as usize].then_some(first_id + vertex);
        }
    }
}
