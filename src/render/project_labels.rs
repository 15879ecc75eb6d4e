//! Short names for projects, no two of which are alike, for a narrow column.

use std::collections::BTreeSet;

use unicode_width::UnicodeWidthStr;

use super::text;
use crate::model::collections::Map;
use crate::model::paths;

type Clip = fn(&str, usize) -> String;

/// The ways to cut a parent folder and the project's own name, in order of preference.
const CUTS: [(Clip, Clip); 4] = [
    (text::clip, text::clip),
    (text::clip, text::clip_start),
    (text::clip_start, text::clip),
    (text::clip_start, text::clip_start),
];

/// A project is called by its folder's name. Where several share that, the nearest parent that
/// tells them apart goes first, as in `work/cli` and `play/cli`.
pub struct ProjectLabels {
    /// By [`paths::folder_key`].
    labels: Map<String, String>,
}

struct Project<'a> {
    key: String,
    /// The last names of its path: as few as no other project ends in.
    ending: Vec<&'a str>,
}

impl ProjectLabels {
    /// Labels of at most `width` columns. Those that no cut can tell apart are numbered.
    pub fn new<'a>(projects: impl IntoIterator<Item = &'a str>, width: usize) -> Self {
        let mut unlabelled = with_shortest_endings(projects.into_iter().collect());
        let mut labels = Map::default();
        let mut taken = BTreeSet::new();
        for cut in CUTS {
            let mut uses = Map::<String, usize>::default();
            for project in &unlabelled {
                *uses.entry(fitted(&project.ending, width, cut)).or_default() += 1;
            }
            for project in std::mem::take(&mut unlabelled) {
                let label = fitted(&project.ending, width, cut);
                if uses[&label] == 1 && !taken.contains(&label) {
                    taken.insert(label.clone());
                    labels.insert(project.key, label);
                } else {
                    unlabelled.push(project);
                }
            }
        }
        for (index, project) in unlabelled.into_iter().enumerate() {
            let number = format!("#{}", index + 1);
            let name = fitted(&project.ending, width.saturating_sub(number.len()), CUTS[0]);
            labels.insert(project.key, name + &number);
        }
        Self { labels }
    }

    /// Empty for a project that is unknown, or was not among those given.
    pub fn of(&self, project: Option<&str>) -> String {
        let label = project.and_then(|path| self.labels.get(paths::folder_key(path).as_ref()));
        label.cloned().unwrap_or_default()
    }
}

fn with_shortest_endings(spellings: BTreeSet<&str>) -> Vec<Project<'_>> {
    let mut keys = BTreeSet::new();
    let mut projects = Vec::new();
    for path in spellings {
        let key = paths::folder_key(path).into_owned();
        if keys.insert(key.clone()) {
            projects.push(Project { key, ending: folder_names(path) });
        }
    }
    let mut uses = Map::<Vec<&str>, usize>::default();
    for project in &projects {
        for start in 0..project.ending.len() {
            *uses.entry(project.ending[start..].to_vec()).or_default() += 1;
        }
    }
    for project in &mut projects {
        let names = &project.ending;
        let start = (0..names.len()).rfind(|&start| uses[&names[start..]] == 1);
        project.ending.drain(..start.unwrap_or(0));
    }
    projects
}

/// At least one name.
fn folder_names(path: &str) -> Vec<&str> {
    let names: Vec<&str> = path.split(['/', '\\']).filter(|name| !name.is_empty()).collect();
    if names.is_empty() { vec![path] } else { names }
}

/// An ending that is too wide keeps its first and last names, which share the room.
fn fitted(ending: &[&str], width: usize, (cut_parent, cut_name): (Clip, Clip)) -> String {
    let whole = text::plain(&ending.join("/"));
    let [parent, between @ .., name] = ending else { return cut_name(&whole, width) };
    if whole.width() <= width {
        return whole;
    }
    let joint = if between.is_empty() { "/" } else { "…/" };
    let room = width.saturating_sub(joint.width());
    let name = cut_name(name, room.saturating_sub(parent.width()).max(room.div_ceil(2)));
    let parent = cut_parent(parent, room.saturating_sub(name.width()));
    format!("{parent}{joint}{name}").replace("……", "…")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(projects: &[&str], width: usize) -> Vec<String> {
        let labels = ProjectLabels::new(projects.iter().copied(), width);
        projects.iter().map(|project| labels.of(Some(project))).collect()
    }

    #[test]
    fn a_parent_is_named_only_where_it_is_needed() {
        let projects = ["/u/shop", "/u/work/cli", "/u/play/cli", "/a/src/api", "/b/src/api"];
        assert_eq!(
            labels(&projects, 20),
            ["shop", "work/cli", "play/cli", "a/src/api", "b/src/api"]
        );
        assert_eq!(labels(&["/u/shop", "/u/shop/"], 20), ["shop", "shop"]);
    }

    #[test]
    fn labels_differ_and_fit_at_any_width() {
        let projects = [
            "/u/billing-service-east",
            "/u/billing-service-west",
            "/u/billing-service-1-of-the-same-ending",
            "/u/billing-service-2-of-the-same-ending",
            "/u/checkout-1/src/日本語のパス",
            "/u/checkout-2/src/日本語のパス",
            "/cli",
            "/u/cli",
            "C:\\u\\cli",
            "/",
        ];
        for width in 8..40 {
            let found = labels(&projects, width);
            assert_eq!(found.iter().collect::<BTreeSet<_>>().len(), projects.len(), "{found:?}");
            assert!(found.iter().all(|label| label.width() <= width), "{width} {found:?}");
        }
    }
}
