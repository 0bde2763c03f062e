//! The names that may stand in a position.

use std::borrow::Cow;
use std::sync::LazyLock;

use dxil_hlsl_syntax::Name;
use dxil_spec::SemanticKind;
use rustc_hash::FxHashSet;

use super::lookup::{HEAPS, OTHER_TYPES};
use super::{Position, Walker};
use crate::builtins;
use crate::check::{attribute, predefined};
use crate::ide::{Kind, MAX_COMPLETIONS, Symbol, fit};
use crate::names::{ScopeId, Wanted};
use crate::types::{Numeric, ObjectKind, Shape, Type};

/// The nearest come first. Some may be out of sight, or mean nothing with these options.
type Groups = Vec<Vec<Cow<'static, str>>>;

const SCALARS: [&str; 13] = [
    "float",
    "uint",
    "int",
    "bool",
    "half",
    "double",
    "min16float",
    "min16int",
    "min16uint",
    "float16_t",
    "int16_t",
    "uint16_t",
    "uint64_t",
];

impl Walker<'_, '_> {
    pub(super) fn completions(&mut self, position: &Position, typed: &str) -> Vec<Symbol> {
        // At the start of a statement the parser takes a lone word for a type.
        let anything;
        let position = match *position {
            Position::Path(scope, _) => {
                anything = Position::Path(scope, Wanted::Anything);
                &anything
            }
            _ => position,
        };
        let mut ranked = Vec::new();
        for (group, names) in self.candidates(position).into_iter().enumerate() {
            ranked.extend(names.into_iter().filter_map(|it| Some((fit(typed, &it)?, group, it))));
        }
        ranked.sort_unstable();
        let keywords = FxHashSet::from_iter(dxil_hlsl_syntax::ide::keywords());
        let (mut seen, mut symbols) = (FxHashSet::default(), Vec::new());
        for (.., text) in ranked {
            let name = Name::new(&text);
            if symbols.len() == MAX_COMPLETIONS {
                break;
            } else if !seen.insert(name) || text.is_empty() || text.starts_with("operator") {
                continue;
            }
            let is_keyword =
                matches!(position, Position::Path(None, _)) && keywords.contains(&*text);
            let keyword = is_keyword.then(|| Symbol::new(name, Kind::Keyword, String::new()));
            symbols.extend(self.meanings(name, position).into_iter().next().or(keyword));
        }
        symbols
    }

    fn candidates(&mut self, position: &Position) -> Groups {
        match position {
            &Position::Written(record) => {
                vec![borrowed(self.written_members(record).1.map(|it| it.ident.name.as_str()))]
            }
            Position::Attribute => vec![borrowed(attribute::names())],
            Position::Semantic => vec![borrowed(SemanticKind::ALL.iter().map(|it| it.name()))],
            &Position::Path(Some(scope), _) => vec![self.names_in(scope)],
            Position::Path(None, _) => {
                let mut groups =
                    vec![borrowed(self.locals.iter().map(|it| it.ident.name.as_str()))];
                let scopes = self.checker.decls.ancestors(self.checker.env.scope);
                groups.extend(scopes.map(|it| self.names_in(it)));
                groups.push(borrowed(builtins::names(None)));
                groups.push(borrowed(BUILTIN_TYPES.iter().map(String::as_str).chain(OTHER_TYPES)));
                groups.push(borrowed(dxil_hlsl_syntax::ide::keywords().chain(HEAPS)));
                groups.push(predefined::constant_names().map(Cow::Owned).collect());
                groups
            }
            Position::Member(base) => match base.ty {
                Type::Struct(id) => {
                    let scope = self.checker.quietly(|it| it.struct_scope(id));
                    Vec::from_iter(scope.map(|it| self.names_in(it)))
                }
                Type::Object(id) => {
                    vec![borrowed(builtins::names(Some(self.checker.defs.types[id])))]
                }
                Type::Numeric(numeric) => swizzles(numeric),
                _ => Vec::new(),
            },
        }
    }

    /// With those of its bases, or of the namespaces that it uses.
    fn names_in(&self, scope: ScopeId) -> Vec<Cow<'static, str>> {
        let (decls, mut scopes, mut next) = (&self.checker.decls, vec![scope], 0);
        while let Some(&scope) = scopes.get(next) {
            for included in decls[scope].included(self.checker.env.item) {
                if !scopes.contains(&included) {
                    scopes.push(included);
                }
            }
            next += 1;
        }
        borrowed(scopes.into_iter().flat_map(|it| decls[it].names()))
    }
}

fn borrowed(names: impl IntoIterator<Item = &'static str>) -> Vec<Cow<'static, str>> {
    names.into_iter().map(Cow::Borrowed).collect()
}

static BUILTIN_TYPES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let shapes = ["", "2", "3", "4", "2x2", "3x3", "3x4", "4x3", "4x4"];
    let numbers = SCALARS.iter().flat_map(|scalar| shapes.map(|shape| format!("{scalar}{shape}")));
    let prefixes = ["", "RW", "RasterizerOrdered"];
    let objects = ObjectKind::names().flat_map(|name| prefixes.map(|it| format!("{it}{name}")));
    numbers.chain(objects).collect()
});

/// Each lane alone, and the runs from the first.
fn swizzles(numeric: Numeric) -> Groups {
    if let Shape::Matrix(rows, columns) = numeric.shape {
        let row = |row| (0..columns).map(move |column| Cow::Owned(format!("_m{row}{column}")));
        return vec![(0..rows).flat_map(row).collect()];
    }
    let lanes = numeric.lanes().min(4);
    let of = |set: &'static str| borrowed((0..lanes).flat_map(|at| [&set[at..=at], &set[..=at]]));
    vec![of("xyzw"), of("rgba")]
}
