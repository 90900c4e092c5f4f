//! Tests that need several layers at once, such as a file format, a navmesh and a body that walks on it.

mod area_maps;
mod collision;
mod formats;
mod layers;
mod matches;
mod navmesh;
mod pins;
mod quake;
mod quake_entities;
mod quartz;
mod towns;
