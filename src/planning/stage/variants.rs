//! A stage whose navmesh lacks some kinds of gateway, or tells some surfaces apart, so that every planner heeds that.

use defilade_formats::error::option;
use defilade_formats::{Error, Result};
use defilade_nav::mesh::{Action, BuildSettings, NavMesh, Surface};
use defilade_nav::search::QueryFilter;
use glam::DVec3;

use super::{Stage, alone};

/// Each is a whole navmesh, and is kept for as long as its stage.
const MAX_VARIANTS: usize = 64;

/// One of a list, which goes on through its own stage's `variant`.
#[derive(Debug)]
pub struct Variant {
    avoided: Vec<Action>,
    surfaces: Vec<String>,
    stage: Stage,
}

impl Stage {
    /// Refuses a name that is no texture or material of the level.
    fn check_surface(&self, name: &str) -> Result<()> {
        let (surface, infos) = (Surface::Named(name.to_owned()), || self.level.brush_infos.iter());
        let normals = |info: &defilade_nav::level::BrushInfo| {
            info.textures.iter().map(|it| it.0).chain([DVec3::Z]).collect::<Vec<_>>()
        };
        if infos().any(|info| normals(info).into_iter().any(|normal| surface.names(info, normal))) {
            return Ok(());
        }
        let floors = infos().filter(|info| info.bears_floor()).map(|info| info.texture(DVec3::Z));
        let known: std::collections::BTreeSet<&str> =
            floors.chain(infos().filter_map(|it| it.substance.name())).collect();
        Err(Error::unknown(option("costs"), "texture or material", name, known))
    }

    fn make_variant(&self, avoided: &[Action], surfaces: &[String]) -> Variant {
        let nav = if surfaces.is_empty() {
            self.nav.clone()
        } else {
            let surfaces = surfaces.iter().cloned().map(Surface::Named).collect();
            NavMesh::build_with(&self.level, BuildSettings { surfaces, ..self.nav.settings().clone() }, &|_| {})
        };
        let filter = QueryFilter { avoided: avoided.to_vec(), ..QueryFilter::default() };
        let mut stage = Self::of(self.level.clone(), nav.with_only(&self.level, |it| filter.admits(it, &nav)));
        // Routes may start anywhere, and enemies stand anywhere, that they could before.
        stage.nav = stage.nav.with_ground_of(&nav);
        Variant { avoided: avoided.to_vec(), surfaces: surfaces.to_vec(), stage }
    }

    /// The stage with no gateway of these kinds, and with these names as its surfaces. It is made when first asked for.
    pub(in crate::planning) fn variant(&self, avoided: &[Action], surfaces: &[String]) -> Result<&Self> {
        if avoided.is_empty() && surfaces.is_empty() {
            return Ok(self);
        }
        surfaces.iter().try_for_each(|name| self.check_surface(name))?;
        let mut last = self;
        for _ in 0..MAX_VARIANTS {
            let variant = alone(&last.variant, || Box::new(self.make_variant(avoided, surfaces)));
            last = &variant.stage;
            if (&variant.avoided[..], &variant.surfaces[..]) == (avoided, surfaces) {
                return Ok(last);
            }
        }
        let cause = format!("one loaded map has met the limit of {MAX_VARIANTS} choices of actions and surfaces");
        Err(Error::new(format!("{} and {}", option("avoid"), option("costs")), cause).with_remedy("load the map again"))
    }
}
