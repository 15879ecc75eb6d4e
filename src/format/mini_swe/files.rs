//! What mini-swe-agent calls its trajectories.

use std::path::Path;

use crate::format::layout::FileLayout;
use crate::input::store::location::id_in_name;

pub struct MiniSweLayout;

impl FileLayout for MiniSweLayout {
    fn names(&self, path: &Path) -> bool {
        id_in_name(path).is_some_and(|stem| stem.ends_with(".traj"))
    }
}
