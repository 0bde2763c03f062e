//! The arrows between the crates, which ARCHITECTURE.md describes.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use dxil_testkit::{checkout, process};
use serde_json::Value;
use walkdir::WalkDir;

/// Each crate, without `dxil-`, and those that it may use outside its tests. It stands after them,
/// so there is no circle, and nothing in the product uses what is for development.
const PRODUCT: &[(&str, &str)] = &[
    ("diagnostic", ""),
    ("spec", ""),
    ("ir", "diagnostic spec"),
    ("opt", "ir"),
    ("lower", "ir opt spec"),
    ("bitcode", "ir"),
    ("container", "spec"),
    ("reflect", "bitcode container ir spec"),
    ("hlsl-syntax", "diagnostic spec"),
    ("hlsl", "hlsl-syntax ir spec"),
    ("link", "bitcode container hlsl ir reflect spec"),
    ("db", "bitcode container diagnostic hlsl hlsl-syntax ir link lower opt reflect spec"),
    ("cache", ""),
    ("driver", "cache container db reflect spec"),
    ("lsp", "db driver hlsl hlsl-syntax spec"),
    ("incr", "bitcode cache container db driver lsp reflect spec"),
    ("dxcompiler", "container db driver reflect"),
];

/// Other people's crates that only some of the product's may use.
const CONFINED: &[(&str, &str)] = &[
    ("db hlsl hlsl-syntax", "salsa"),
    ("cache", "rustls ureq"),
    ("incr", "anstyle-query clap indicatif interprocess jobserver mimalloc notify signal-hook"),
];

/// Modules of `dxil-hlsl`, and those that they never import.
const FRONT_END: &[(&str, &str)] = &[
    ("builder builtins constant hir keys names types", "check db emit ide link"),
    ("check", "emit link"),
    ("emit", "check ide link"),
];

struct Package {
    name: String,
    is_product: bool,
    uses: BTreeSet<String>,
}

fn packages() -> Vec<Package> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(checkout()).args(["metadata", "--no-deps", "--format-version=1"]);
    let metadata: Value =
        serde_json::from_slice(&process::bytes(&mut cargo, b"").unwrap()).unwrap();
    let name = |it: &Value| it["name"].as_str().unwrap().to_owned();
    let package = |it: &Value| Package {
        name: name(it),
        is_product: Path::new(it["manifest_path"].as_str().unwrap())
            .ancestors()
            .nth(2)
            .unwrap()
            .ends_with("crates"),
        uses: it["dependencies"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["kind"] != "dev")
            .map(name)
            .collect(),
    };
    metadata["packages"].as_array().unwrap().iter().map(package).collect()
}

#[test]
fn the_product_has_only_the_listed_arrows() {
    let product: Vec<_> = packages().into_iter().filter(|it| it.is_product).collect();
    assert_eq!(product.len(), PRODUCT.len());
    for Package { name, uses, .. } in product {
        let row = PRODUCT.iter().position(|row| name == format!("dxil-{}", row.0)).expect(&name);
        let (short, allowed) = PRODUCT[row];
        for used in uses.iter().filter_map(|it| it.strip_prefix("dxil-")) {
            let is_earlier = PRODUCT[..row].iter().any(|row| row.0 == used);
            assert!(is_earlier && allowed.split(' ').any(|it| it == used), "{name} uses {used}");
        }
        let others = CONFINED
            .iter()
            .filter(|row| !row.0.split(' ').any(|it| it == short))
            .flat_map(|row| row.1.split(' '));
        assert_eq!(Vec::from_iter(others.filter(|it| uses.contains(*it))), [""; 0], "{name}");
    }
}

#[test]
fn the_front_end_has_only_the_listed_arrows() {
    let root = checkout().join("crates/dxil-hlsl/src");
    for (modules, forbidden) in FRONT_END {
        for module in modules.split(' ') {
            let nested = WalkDir::new(root.join(module))
                .into_iter()
                .flatten()
                .filter(|it| it.path().is_file());
            for file in nested.map(|it| it.into_path()).chain([root.join(format!("{module}.rs"))]) {
                let text = std::fs::read_to_string(&file).unwrap();
                let used =
                    crate_modules(&text).find(|used| forbidden.split(' ').any(|it| it == *used));
                assert_eq!(used, None, "{}", file.display());
            }
        }
    }
}

/// The `a` of each `crate::a` and `crate::{a, b}`, but for those that documentation links to.
fn crate_modules(text: &str) -> impl Iterator<Item = &str> {
    let is_link = |at: usize| text[..at].rsplit('\n').next().is_some_and(|it| it.contains("//"));
    let starts = text.match_indices("crate::").filter(move |it| !is_link(it.0));
    starts.flat_map(|(at, prefix)| {
        let rest = &text[at + prefix.len()..];
        let (paths, count) = rest.strip_prefix('{').map_or((rest, 1), |it| (it, usize::MAX));
        let paths = paths.split(';').next().unwrap().split(',').take(count);
        paths.filter_map(|it| it.trim().split(|it: char| !it.is_alphanumeric()).next())
    })
}

/// A judge that shared the product's code could share its faults.
#[test]
fn the_judges_use_nothing_of_the_product() {
    let packages = packages();
    let testkit = packages.iter().find(|it| it.name == "dxil-testkit").unwrap();
    assert!(!packages.iter().any(|it| it.is_product && testkit.uses.contains(&it.name)));
}

#[test]
fn every_crate_of_the_product_keeps_to_the_door_to_files() {
    for (name, _) in PRODUCT {
        let read = |file| {
            std::fs::read_to_string(checkout().join(format!("crates/dxil-{name}/src/{file}")))
        };
        let root = read("lib.rs").or_else(|_| read("main.rs")).unwrap();
        assert!(root.contains("#![deny(clippy::disallowed_methods)]"), "{name}");
    }
}
