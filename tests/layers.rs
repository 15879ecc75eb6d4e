//! Imports point one way: from later layers to earlier ones, and never in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

/// The top-level modules. Each may import only those before it.
const LAYERS: [&str; 18] = [
    "model", "sys", "json", "input", "report", "pricing", "format", "session", "metric", "read",
    "across", "render", "export", "clean", "handoff", "deep", "error", "api",
];

/// These may import any layer, and no layer imports them.
const ENTRY_POINTS: [&str; 2] = ["cli", "fuzzing"];

static INNERMOST_BRACES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([\w:]*)\{([^{}]*)\}").unwrap());

/// A path from the crate's root, such as `["session", "fitting"]`.
type Module = Vec<String>;

/// Every module but those that only tests use, with its code up to its own tests.
fn sources() -> BTreeMap<Module, String> {
    let comment = Regex::new(r"(?m)^\s*//.*$").unwrap();
    let mut sources = BTreeMap::new();
    for entry in walkdir::WalkDir::new("src") {
        let path: PathBuf = entry.unwrap().into_path();
        if path.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let module = module_of(&path);
        if module.iter().any(|name| ["tests", "lib", "main"].contains(&name.as_str())) {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        sources.insert(module, comment.replace_all(code, "").into_owned());
    }
    sources
}

fn module_of(path: &Path) -> Module {
    let path = path.strip_prefix("src").unwrap().with_extension("");
    let names = path.iter().map(|name| name.to_str().unwrap().to_owned());
    names.filter(|name| name != "mod").collect()
}

/// `a::{b, c::{d, e}}` as `a::b`, `a::c::d` and `a::c::e`.
fn without_braces(path: &str) -> Vec<String> {
    let mut text = path.split_whitespace().collect::<String>();
    while let Some(group) = INNERMOST_BRACES.captures(&text) {
        let members = group[2].split_terminator(',').map(|member| format!("{}{member}", &group[1]));
        text = text.replacen(&group[0], &members.collect::<Vec<_>>().join(","), 1);
    }
    text.split(',').map(str::to_owned).collect()
}

/// The module that holds what `path` names, as it is written in the module `from`.
fn resolve(path: &str, from: &Module, sources: &BTreeMap<Module, String>) -> Module {
    let mut module = from.clone();
    for name in path.split("::") {
        match name {
            "crate" => module.clear(),
            "super" => module.truncate(module.len() - 1),
            "self" => {}
            _ => module.push(name.to_owned()),
        }
    }
    while !module.is_empty() && !sources.contains_key(&module) {
        module.pop();
    }
    module
}

/// For each module, the others that it names.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let path = Regex::new(r"\b(?:crate|super|self)(?:::\w+)*::(?:\{[^;]*\}|\w+)").unwrap();
    let sources = sources();
    let mut imports = BTreeMap::new();
    for (module, code) in &sources {
        let mut named = BTreeSet::new();
        for found in path.find_iter(code) {
            for single in without_braces(found.as_str()) {
                named.insert(resolve(&single, module, &sources));
            }
        }
        named.retain(|other| other != module && !other.is_empty());
        imports.insert(module.clone(), named);
    }
    imports
}

/// Takes away each node that imports nothing that is left. Those that remain are in a cycle, or
/// import one.
fn nodes_in_cycles(mut graph: BTreeMap<Module, BTreeSet<Module>>) -> Vec<String> {
    loop {
        let left: BTreeSet<Module> = graph.keys().cloned().collect();
        graph.retain(|_, imported| !imported.is_disjoint(&left));
        let imported: BTreeSet<Module> = graph.values().flatten().cloned().collect();
        graph.retain(|node, _| imported.contains(node));
        if graph.len() == left.len() {
            return graph.keys().map(|node| node.join("::")).collect();
        }
    }
}

#[test]
fn a_layer_imports_only_the_layers_before_it() {
    let rank = |module: &Module| {
        let name = module[0].as_str();
        let rank = LAYERS.iter().chain(&ENTRY_POINTS).position(|layer| *layer == name);
        rank.unwrap_or_else(|| panic!("`{name}` has no place among the layers"))
    };
    for (module, imported) in imports() {
        for other in imported {
            assert!(rank(&other) <= rank(&module), "{module:?} imports {other:?}");
        }
    }
}

#[test]
fn no_files_import_each_other() {
    let imports = imports();
    assert!(imports.values().flatten().count() > 1000, "the imports were not found");
    assert_eq!(nodes_in_cycles(imports), [""; 0]);
}

/// Of the files and folders that lie side by side in one folder, none import each other.
#[test]
fn no_folders_import_each_other() {
    let mut siblings: BTreeMap<Module, BTreeSet<Module>> = BTreeMap::new();
    for (module, imported) in imports() {
        for other in imported {
            let shared = module.iter().zip(&other).take_while(|(a, b)| a == b).count();
            if shared < module.len().min(other.len()) {
                let from = siblings.entry(module[..=shared].to_vec()).or_default();
                from.insert(other[..=shared].to_vec());
            }
        }
    }
    assert_eq!(nodes_in_cycles(siblings), [""; 0]);
}

#[test]
fn a_cycle_is_found() {
    let module = |name: &str| vec![name.to_owned()];
    let edges = [("a", "b"), ("b", "c"), ("c", "b"), ("d", "e")];
    let graph = edges.map(|(from, to)| (module(from), BTreeSet::from([module(to)])));
    assert_eq!(nodes_in_cycles(graph.into()), ["b", "c"]);
    assert_eq!(without_braces("a::{b, c::{d, e},\n}"), ["a::b", "a::c::d", "a::c::e"]);
}
