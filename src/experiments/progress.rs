//! What a long job tells its caller as it goes.

use std::sync::Arc;

use defilade_formats::Result;

use crate::planning::{MapSource, Stage};

/// Hears how a study or a series of matches is going. `()` ignores all of it.
pub trait Progress: Sync {
    /// Something that the user would want to know, such as that a study was resumed.
    fn note(&self, _text: &str) {}

    /// Loads a map. This is where its warnings can be shown.
    fn load(&self, map: &MapSource) -> Result<Arc<Stage>> {
        Stage::load(map).map(Arc::new)
    }

    /// Begins a count up to `total`, and gives the function that is called for each unit. Dropping that ends the count.
    fn count(&self, _total: u64, _unit: &'static str) -> Box<dyn Fn() + Sync> {
        Box::new(|| {})
    }
}

impl Progress for () {}
