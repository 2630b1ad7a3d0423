//! The shape of the source: layers import one way, and no modules import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::Visit;
use syn::{ItemUse, UseTree};

/// Lowest first, as in `docs/contributing/architecture.md`.
const LAYERS: [&str; 8] = ["base", "config", "pipeline", "commands", "agents", "session", "router", "hosts"];

type ModulePath = Vec<String>;

/// A source file, with every path that it names made absolute.
struct Module {
    path: ModulePath,
    mentions: Vec<ModulePath>,
    /// The names that it imports, which its children may take from it in turn.
    imports: BTreeMap<String, ModulePath>,
}

impl Module {
    fn read(file: &Path, path: ModulePath) -> Self {
        let mut module = Self { path, mentions: Vec::new(), imports: BTreeMap::new() };
        module.visit_file(&syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap());
        module
    }

    fn absolute(&self, written: &[String]) -> ModulePath {
        written.iter().fold(self.path.clone(), |mut path, segment| {
            match segment.as_str() {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" => {}
                _ => path.push(segment.clone()),
            }
            path
        })
    }

    fn import(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        let written = match tree {
            UseTree::Path(path) => return self.import(&with(&path.ident), &path.tree),
            UseTree::Group(group) => return group.items.iter().for_each(|item| self.import(prefix, item)),
            UseTree::Name(name) => with(&name.ident),
            UseTree::Rename(rename) => with(&rename.ident),
            UseTree::Glob(_) => prefix.to_vec(),
        };
        let path = self.absolute(&written);
        self.imports.extend(path.last().map(|name| (name.clone(), path.clone())));
        self.mentions.push(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.import(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let written: Vec<_> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        if written.len() > 1 && matches!(written[0].as_str(), "crate" | "super") {
            self.mentions.push(self.absolute(&written));
        }
        syn::visit::visit_path(self, path);
    }

    /// Inline modules hold unit tests and generated tables.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}

fn modules_in(folder: &Path, parent: &[String]) -> Vec<Module> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let modules = entries.flat_map(|entry| {
        let name = entry.file_stem().unwrap().to_str().unwrap();
        let path = [parent, &[name.to_owned()]].concat();
        match name {
            _ if entry.is_dir() => modules_in(&entry, &path),
            _ if entry.extension().is_none_or(|extension| extension != "rs") => Vec::new(),
            "lib" | "main" | "mod" => vec![Module::read(&entry, parent.to_vec())],
            _ => vec![Module::read(&entry, path)],
        }
    });
    modules.collect()
}

fn modules_of(member: &str) -> Vec<Module> {
    modules_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(member).join("src"), &[])
}

/// The file that defines what a path names, following re-exports.
fn definer<'a>(modules: &'a [Module], path: &[String]) -> &'a Module {
    let holders = modules.iter().filter(|module| path.starts_with(&module.path));
    let holder = holders.max_by_key(|module| module.path.len()).unwrap();
    match path.get(holder.path.len()).and_then(|name| holder.imports.get(name)) {
        Some(source) if source != path => definer(modules, source),
        _ => holder,
    }
}

/// The imports between modules of one folder that lie on a cycle. A subfolder counts as one module.
fn cycles(modules: &[Module]) -> BTreeSet<(String, String)> {
    let mut edges = BTreeSet::new();
    for module in modules {
        for mention in &module.mentions {
            let (from, to) = (&module.path, &definer(modules, mention).path);
            if let Some(fork) = from.iter().zip(to).position(|(a, b)| a != b) {
                edges.insert((from[..=fork].join("::"), to[..=fork].join("::")));
            }
        }
    }
    // An edge that nothing leads into, or that leads nowhere, is on no cycle.
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| before.iter().any(|edge| edge.1 == *from) && before.iter().any(|edge| edge.0 == *to));
        if edges == before {
            return edges;
        }
    }
}

#[test]
fn each_layer_imports_only_from_those_below_it() {
    let rank = |path: &[String]| LAYERS.iter().position(|layer| path.first().is_some_and(|first| first == layer));
    for module in modules_of("core").iter().filter(|module| !module.path.is_empty()) {
        let name = module.path.join("::");
        let own = rank(&module.path).unwrap_or_else(|| panic!("{name} is in no layer"));
        for mention in &module.mentions {
            assert!(rank(mention).is_some_and(|used| used <= own), "{name} uses {}", mention.join("::"));
        }
    }
}

#[test]
fn no_modules_import_each_other() {
    let found: Vec<_> = ["core", "store", "cli"].iter().flat_map(|member| cycles(&modules_of(member))).collect();
    assert_eq!(found, []);
}

#[test]
fn the_manual_names_every_layer() {
    let manual = include_str!("../../../docs/contributing/architecture.md");
    for layer in LAYERS {
        assert!(manual.contains(&format!("| `{layer}/` |")), "{layer}");
    }
}
