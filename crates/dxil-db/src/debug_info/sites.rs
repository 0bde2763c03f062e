//! Where in the source each instruction of a lowered module stands, and in which inlined call.

use std::hash::Hash;

use dxil_hlsl::symbols::{Code, Watched};
use dxil_hlsl::{Loc, Places};
use dxil_ir::{Function, Module, Origin, Place};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A place in a frame of the call stack.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Site<P> {
    pub at: P,
    /// Among the symbols. `None` is the emitted function's own.
    pub scope: Option<u32>,
    /// The site of the call that it was inlined at, which comes before it.
    pub caller: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sites<P> {
    pub list: Vec<Site<P>>,
    /// For each function, an index into `list` for its name, and then for each instruction.
    pub functions: Vec<Vec<Option<u32>>>,
}

impl<P: Clone + Eq + Hash> Sites<P> {
    /// With lines alone: inlined code belongs to the function that it was inlined into.
    pub fn flat(module: &Module, find: impl Fn(&Place) -> Option<P>) -> Sites<P> {
        let mut table = Table::default();
        let functions = module.functions.iter().map(|function| {
            let code = function.body.insts().map(|inst| function.place(inst));
            let places = [Place::Symbol(function.name().clone())].into_iter().chain(code);
            places
                .map(|it| Some(table.add(Site { at: find(&it)?, scope: None, caller: None })))
                .collect()
        });
        Sites { functions: functions.collect(), list: table.list }
    }
}

/// Numbers each site once.
pub(super) struct Table<P> {
    pub list: Vec<Site<P>>,
    numbers: FxHashMap<Site<P>, u32>,
}

impl<P> Default for Table<P> {
    fn default() -> Table<P> {
        Table { list: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<P: Clone + Eq + Hash> Table<P> {
    pub fn add(&mut self, site: Site<P>) -> u32 {
        *self.numbers.entry(site).or_insert_with_key(|site| {
            self.list.push(site.clone());
            self.list.len() as u32 - 1
        })
    }
}

/// Finds the sites of one function, which may be the program's or the watched module's.
pub(super) struct Finder<'a> {
    pub table: &'a mut Table<Loc>,
    function: &'a Function,
    places: &'a Places,
    watched: &'a Watched,
    known: FxHashMap<Origin, Option<u32>>,
}

impl<'a> Finder<'a> {
    pub fn new(
        table: &'a mut Table<Loc>,
        function: &'a Function,
        places: &'a Places,
        watched: &'a Watched,
    ) -> Finder<'a> {
        Finder { table, function, places, watched, known: FxHashMap::default() }
    }

    /// Of the function that an instruction was written in.
    pub fn code(&self, origin: Origin) -> Option<&'a Code> {
        match self.function.place_of(origin) {
            Place::Symbol(name) | Place::Instruction { function: name, .. } => {
                self.watched.code.get(&name)
            }
            _ => None,
        }
    }

    pub fn site(&mut self, origin: Origin) -> Option<u32> {
        let calls = std::iter::successors(Some(origin), |&it| self.function.body.call_of(it));
        let unknown: Vec<_> = calls.take_while(|it| !self.known.contains_key(it)).collect();
        for origin in unknown.into_iter().rev() {
            let site = self.find(origin).map(|site| self.table.add(site));
            self.known.insert(origin, site);
        }
        self.known[&origin]
    }

    /// The site of its call is known.
    fn find(&self, origin: Origin) -> Option<Site<Loc>> {
        let (at, code) = (self.places.find(&self.function.place_of(origin))?, self.code(origin)?);
        let own = self.code(Origin::default())?.scope;
        let scope = Some(code.scopes.get(&at).copied().unwrap_or(code.scope));
        Some(match self.function.body.call_of(origin) {
            // An entry is shown in place of the wrapper that calls it, with the statics' initializers.
            _ if code.is_synthetic => Site { at, scope: Some(own), caller: None },
            _ if code.scope == own => Site { at, scope, caller: None },
            call => Site { at, scope, caller: Some(self.known[&call?]?) },
        })
    }
}
