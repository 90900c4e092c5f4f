//! Tests that need several layers at once, such as a file format, a navmesh and a body that walks on it.

mod agents;
mod area_maps;
mod bakes;
mod collision;
mod compiled;
mod costs;
mod formats;
mod layers;
mod matches;
mod meshes;
mod navmesh;
mod passages;
mod pins;
mod quake;
mod quake_entities;
mod quartz;
mod rebuilding;
mod towns;
