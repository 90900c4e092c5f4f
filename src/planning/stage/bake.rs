//! Bakes: a map saved with all that is derived from it, so that it opens at once.
//!
//! A bake is [`SIGNATURE`], a checksum of the rest, a [`Head`], the [`Derived`] data and then the tactical graph. The head
//! holds the map itself, so a release that derives other data than the one that wrote a bake builds it again from there.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use defilade_formats::{Error, Result, mesh};
use defilade_nav::agent::AgentProfile;
use defilade_nav::level::Level;
use defilade_nav::mesh::{Buildings, NavMesh};
use defilade_nav::quartz::{Quartz, RouteTable};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{MapSource, Stage};
use crate::planning::{Ground, TacticalGraph};

/// It ends in the version of the format.
pub const SIGNATURE: &[u8] = b"defilade bake ";
const VERSION: &[u8] = b"1\0";
pub const FILE_MB: u64 = 4096;
/// Raise it with any change to what is derived, or to how that is stored.
const DERIVED_VERSION: u32 = 4;

#[derive(Serialize, Deserialize)]
struct Head<'a> {
    map: &'a [u8],
    units_per_metre: Option<f64>,
    /// As JSON, which can gain fields.
    agent: String,
    derived_by: (String, u32),
}

type Derived<Level, NavMesh, Buildings, Quartz, Table> = (Level, NavMesh, Buildings, Quartz, Option<Table>);

/// What a bake holds besides its map.
pub struct Bake {
    pub agent: AgentProfile,
    /// `None` if another release wrote it.
    derived: Option<Bytes>,
}

/// A baked tactical graph. Planning a route has no need of one, so it is decoded when it is first asked for.
#[derive(Default)]
pub(super) struct StoredGraph(Bytes);

impl StoredGraph {
    /// `None` if there is none.
    pub fn decode(&self) -> Option<TacticalGraph> {
        postcard::from_bytes(&self.0).ok().map(TacticalGraph::with_no_sight)
    }
}

impl std::fmt::Debug for StoredGraph {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("StoredGraph").finish_non_exhaustive()
    }
}

impl std::fmt::Debug for Bake {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Bake").field("agent", &self.agent).finish_non_exhaustive()
    }
}

fn this_release() -> (String, u32) {
    (env!("CARGO_PKG_VERSION").to_owned(), DERIVED_VERSION)
}

fn damaged(name: &str) -> Error {
    Error::new(name, "the bake is cut short or damaged").with_remedy("copy it again, or bake the map again")
}

/// The whole file, given all that follows its checksum.
pub fn sealed(body: &[u8]) -> Vec<u8> {
    [SIGNATURE, VERSION, &xxh3_64(body).to_le_bytes(), body].concat()
}

pub fn open(name: &str, bytes: Vec<u8>) -> Result<MapSource> {
    let bytes = Bytes::from(bytes);
    let rest = bytes.strip_prefix(SIGNATURE).filter(|rest| rest.len() >= VERSION.len()).ok_or_else(|| damaged(name))?;
    let rest = rest.strip_prefix(VERSION).ok_or_else(|| {
        Error::new(name, "the bake is of a later version of the format")
            .with_remedy("upgrade Defilade, or bake the map again")
    })?;
    let whole = rest.split_first_chunk().filter(|(checksum, body)| u64::from_le_bytes(**checksum) == xxh3_64(body));
    let parts = whole.and_then(|(_, body)| postcard::take_from_bytes::<Head>(body).ok());
    let (head, derived) = parts.ok_or_else(|| damaged(name))?;
    let agent = serde_json::from_str(&head.agent).map_err(|_| damaged(name))?;
    let bake = Bake { agent, derived: (head.derived_by == this_release()).then(|| bytes.slice_ref(derived)) };
    Ok(MapSource {
        name: name.to_owned(),
        bytes: bytes.slice_ref(head.map),
        units_per_metre: head.units_per_metre,
        bake: Some(Arc::new(bake)),
    })
}

impl Stage {
    /// The bytes of a bake of this stage, which must have been loaded from `source`.
    pub(crate) fn to_bake(&self, source: &MapSource) -> Result<Vec<u8>> {
        let failed = |error: &dyn std::fmt::Display| Error::new(&source.name, format!("cannot be baked: {error}"));
        // Under the bake's name, a mesh could no longer be told by its own.
        let is_mesh = mesh::is_mesh(&source.name, &source.bytes);
        let bundle = is_mesh.then(|| mesh::bundle(&source.name, &source.bytes, None)).transpose()?;
        let head = Head {
            map: bundle.as_deref().unwrap_or(&source.bytes),
            units_per_metre: source.units_per_metre,
            agent: serde_json::to_string(self.nav.agent()).map_err(|error| failed(&error))?,
            derived_by: this_release(),
        };
        let derived: Derived<_, _, _, _, _> =
            (&self.level, &self.nav, self.buildings(), &self.ground().quartz, self.route_table());
        let body = postcard::to_stdvec(&(head, derived, self.tactical_graph())).map_err(|error| failed(&error))?;
        Ok(sealed(&body))
    }

    /// `None` if the source has no derived data that this release can use.
    pub(super) fn from_bake(source: &MapSource) -> Result<Option<Self>> {
        let Some(bytes) = source.bake.as_ref().and_then(|bake| bake.derived.as_ref()) else { return Ok(None) };
        let ((level, nav, buildings, quartz, route_table), graph) =
            postcard::take_from_bytes::<Derived<Level, NavMesh, Buildings, Quartz, RouteTable>>(bytes)
                .map_err(|_| damaged(&source.name))?;
        Ok(Some(Self {
            buildings: OnceLock::from(buildings),
            ground: OnceLock::from(Ground::with_regions(nav.clone(), quartz)),
            route_table: OnceLock::from(route_table),
            stored_graph: StoredGraph(bytes.slice_ref(graph)),
            ..Self::of(level, nav)
        }))
    }
}
