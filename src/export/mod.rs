//! Files for other programs: a mesh, a plan view, and what TrenchBroom needs to edit our maps.

mod editor;
mod obj;
mod svg;

pub use editor::editor_files;
pub use obj::obj;
pub use svg::svg;
