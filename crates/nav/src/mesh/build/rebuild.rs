//! Rebuilds the tiles that a change of the level's geometry bears on, and joins them to the rest of the navmesh.

use glam::{DVec2, DVec3};
use petgraph::Direction;

use super::{Ground, MAX_MARGIN_M, TILE_M, areas_within, floors, tight_gaps};
use crate::collision::{Bounds, HalfPlane, Mask, Polygon};
use crate::level::Level;
use crate::mesh::navmesh::AreaIndex;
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
        let cut: Vec<AreaId> =
            self.areas_near(&column(tiles)).filter(|&id| self.area(id).outline.within(&sides).is_some()).collect();

        let (mut areas, mut new_ids) = (Vec::with_capacity(self.graph().node_count()), Vec::new());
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
        let index = AreaIndex::new(&areas);
        let reach = DVec3::splat(settings.agent.leap_m + settings.agent.radius_m + MAX_MARGIN_M);
        let triggers = level.space.indices_near(&level.space.bounds().padded(DVec3::ONE), Mask::TRIGGER).into_iter();
        let near = [column(tiles)].into_iter().chain(triggers.map(|brush| level.space.brush(brush).bounds));
        let led_in = cut.iter().flat_map(|id| self.graph().neighbors_directed(id.node(), Direction::Incoming));
        let probed = sorted(
            (kept_count..areas.len() as u32)
                .map(AreaId)
                .chain(led_in.filter_map(|node| new_ids[node.index()]))
                .chain(near.flat_map(|bounds| index.touching(&bounds.padded(reach)))),
        );
        // A climb is found from the ledge above, and a corner from all the areas that meet there.
        let beside = |id: &AreaId| {
            let (min, max) = areas[id.index()].outline.extent();
            index.touching(&column([min - 0.02, max + 0.02]))
        };
        let seamed = sorted(probed.iter().flat_map(beside));
        let ground = Ground { areas: &areas, index: &index, level, agent: &settings.agent };
        let found = ground.gateways(&seamed, &probed, settings, &|_| {});

        let mut is_probed = vec![false; areas.len()];
        probed.iter().for_each(|id| is_probed[id.index()] = true);
        // Every lift and every link of the user's is found again, wherever it is.
        let is_fresh = |it: &Gateway| is_probed[it.from.index()] || matches!(it.action, Action::Lift | Action::Link);
        let renumbered = self.graph().edge_weights().filter_map(|old| {
            Some(Gateway { from: new_ids[old.from.index()]?, to: new_ids[old.to.index()]?, ..old.clone() })
        });
        let mut gateways = Vec::with_capacity(self.graph().edge_count() + found.len());
        gateways.extend(renumbered.filter(|it| !is_fresh(it)).chain(found.into_iter().filter(is_fresh)));
        tight_gaps::drop_useless_low_places(&mut areas, &mut gateways);
        Self::of(level, settings.clone(), areas, gateways).with_escapes(level)
    }
}
