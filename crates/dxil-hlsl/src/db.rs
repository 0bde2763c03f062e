//! The queries, and the database that all the shaders of a process can share.
//!
//! It has no inputs. Each query is keyed by [content](crate::keys), so any unit that has a key gives
//! the same answer, and the query reads whichever unit asks first. Nothing is ever invalidated: old
//! answers go when a new generation of the database starts.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex, PoisonError};

use dxil_hlsl_syntax::{Digest, Unit};
use la_arena::Idx;
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::{Database as _, DatabaseKeyIndex, EventKind, StorageHandle};

use crate::check::{self, CheckedItem, EntryRequest, Fact, Overloads};
use crate::emit::{self, Emission, Emitted};
use crate::hir::{CBuffer, CheckedBody, Definitions, Entry, FunctionId, GlobalId};
use crate::identity::{BodyKey, DeclId};
use crate::keys::Keys;
use crate::names::Declarations;
use crate::types::{EnumId, StructId};
use crate::{CheckOptions, Dependencies, Loc, Output, link};

/// A new generation starts when the answers for earlier versions of the shaders outweigh both this
/// and half of the rest, or when all outweigh [`MAX_WEIGHT`]. A weight is about a number of bytes.
const MIN_STALE_WEIGHT: usize = 4 << 20;
const MAX_WEIGHT: usize = 1 << 30;

/// Its clones share what they remember, also between threads.
#[derive(Clone, Default)]
pub struct Database(Arc<Mutex<Generation>>);

struct Generation {
    storage: StorageHandle<Session>,
    definitions: Arc<Definitions>,
    shaders: FxHashSet<u64>,
    /// Of what the first compile of each shader added, and of what the later ones did.
    first_weight: usize,
    later_weight: usize,
}

/// One thread's hold on the database, for one compile.
#[salsa::db]
pub struct Session {
    storage: salsa::Storage<Session>,
    database: Database,
    definitions: Arc<Definitions>,
    unit: Option<IndexedUnit>,
    shader: u64,
    weight: Cell<usize>,
    /// How deep the checkers are that wait for a query.
    depth: Cell<u32>,
}

self_cell::self_cell! {
    struct IndexedUnit {
        owner: (Arc<Unit>, CheckOptions),
        #[covariant]
        dependent: Index,
    }
}

struct Index<'a> {
    keys: Keys<'a>,
    decls: Declarations<'a>,
}

/// What a query reads of the unit that asks.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub db: &'a dyn Db,
    pub defs: &'a Definitions,
    pub unit: &'a Unit,
    pub options: &'a CheckOptions,
    pub keys: &'a Keys<'a>,
    pub decls: &'a Declarations<'a>,
    pub depth: &'a Cell<u32>,
}

#[salsa::db]
pub(crate) trait Db: salsa::Database {
    fn context(&self) -> Context<'_>;
    fn add_weight(&self, weight: usize);
}

#[salsa::db]
impl salsa::Database for Session {}

#[salsa::db]
impl Db for Session {
    fn context(&self) -> Context<'_> {
        let indexed = self.unit.as_ref().expect("queries run within a compile");
        let ((unit, options), Index { keys, decls }) =
            (indexed.borrow_owner(), indexed.borrow_dependent());
        Context {
            db: self,
            defs: &self.definitions,
            unit,
            options,
            keys,
            decls,
            depth: &self.depth,
        }
    }

    fn add_weight(&self, weight: usize) {
        self.weight.set(self.weight.get() + weight);
    }
}

thread_local! {
    /// The queries that ran on this thread, since its session last counted them.
    static RUNS: RefCell<Vec<DatabaseKeyIndex>> = const { RefCell::new(Vec::new()) };
}

impl Default for Generation {
    fn default() -> Generation {
        let storage = StorageHandle::new(Some(Box::new(|event| {
            if let EventKind::WillExecute { database_key } = event.kind {
                RUNS.with_borrow_mut(|runs| runs.push(database_key));
            }
        })));
        let (definitions, shaders) = Default::default();
        Generation { storage, definitions, shaders, first_weight: 0, later_weight: 0 }
    }
}

impl Database {
    /// `shader` tells a shader from the others, and stays the same while it is edited.
    pub fn session(&self, shader: u64) -> Session {
        let generation = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        RUNS.take();
        Session {
            storage: generation.storage.clone().into_storage(),
            database: self.clone(),
            definitions: generation.definitions.clone(),
            unit: None,
            shader,
            weight: Cell::new(0),
            depth: Cell::new(0),
        }
    }
}

impl Session {
    pub fn compile(&self) -> Output {
        link::link(self.context(), None)
    }

    /// The code is the same.
    pub fn compile_with_debug_values(&self) -> Output {
        link::link(self.context(), Some(emit::watch::Watching::Values))
    }

    /// The program again, with a [`Dx::Watch`](dxil_ir::Dx::Watch) after each assignment. Compiling must
    /// have given a module.
    pub fn watch(&self) -> (crate::Module, crate::symbols::Source) {
        link::watch(self.context())
    }

    /// What compiling would give, if that is what it gave when it returned `earlier`, but for where
    /// things stand. It checks nothing, and the output has no module.
    pub fn verify(&self, earlier: &Dependencies) -> Option<Output> {
        link::verify(self.context(), earlier)
    }

    /// Makes this the unit that the other methods are about.
    pub fn open(&mut self, unit: Arc<Unit>, options: &CheckOptions) {
        self.unit = Some(IndexedUnit::new((unit, options.clone()), |(unit, options)| {
            let keys = Keys::new(unit, options);
            Index { decls: Declarations::of_unit(unit, &keys), keys }
        }));
    }

    /// Counts what a query of another crate keeps in this database.
    pub fn add_weight(&self, weight: usize) {
        Db::add_weight(self, weight);
    }

    /// How often each query has run on this thread since the last call, by salsa's own events.
    pub fn take_executed(&self) -> Vec<(String, u64)> {
        let mut counts = FxHashMap::<_, u64>::default();
        RUNS.take().iter().for_each(|run| *counts.entry(run.ingredient_index()).or_default() += 1);
        counts.into_iter().map(|(query, n)| (self.ingredient_debug_name(query).into(), n)).collect()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let mut generation = self.database.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !Arc::ptr_eq(&generation.definitions, &self.definitions) {
            return;
        }
        *match generation.shaders.insert(self.shader) {
            true => &mut generation.first_weight,
            false => &mut generation.later_weight,
        } += self.weight.get();
        let Generation { first_weight, later_weight, .. } = *generation;
        if later_weight > MIN_STALE_WEIGHT.max(first_weight / 2)
            || first_weight + later_weight > MAX_WEIGHT
        {
            *generation = Generation::default();
        }
    }
}

/// Each query gets a salsa struct for its key, and a plain function that interns one.
macro_rules! queries {
    ($($(#[$doc:meta])* $name:ident($key:ident: $ty:ty) -> $output:ty = $run:expr;)*) => {$(
        #[salsa::interned]
        struct $key<'db> {
            value: $ty,
        }

        #[salsa::tracked(no_eq)]
        fn $name<'db>(db: &'db dyn Db, key: $key<'db>) -> $output {
            const MEMO_WEIGHT: usize = 512;
            db.add_weight(MEMO_WEIGHT);
            ($run)(db.context(), key.value(db))
        }

        impl<'a> Context<'a> {
            $(#[$doc])*
            pub fn $name(self, key: $ty) -> &'a $output {
                $name(self.db, $key::new(self.db, key))
            }
        }
    )*};
}

queries! {
    /// Fills in the struct's fields.
    struct_def(StructDefKey: StructId) -> Fact<()> = check::struct_def;
    enum_def(EnumKey: DeclId) -> Fact<EnumId> = check::enum_def;
    /// Of the block that ends there, or of `$Globals` if it is a member's name.
    cbuffer_layout(BufferKey: (Digest, Loc)) -> Fact<Idx<CBuffer>> = check::cbuffer_layout;
    /// A constant with its value, a static with its initializer, or a uniform with its bindings.
    global_def(GlobalKey: DeclId) -> Fact<GlobalId> = check::global_def;
    /// All that a caller must know of a function that is no template.
    signature(SignatureKey: DeclId) -> Fact<FunctionId> = check::signature;
    /// Of the function that a long list of overloads ends with, and the key of that list.
    overloads(OverloadsKey: (DeclId, Digest)) -> Fact<Overloads> = check::overloads;
    /// All that an item declares, but for the bodies. It has the item's key, and a place in it.
    check_item(ItemKey: (Digest, Loc)) -> Fact<CheckedItem> = check::item;
    /// The function around an entry, and what the pipeline must know of it.
    check_entry(EntryKey: EntryRequest) -> Fact<Entry> = check::entry;
    check_body(BodyId: BodyKey) -> CheckedBody = check::body;
    /// The syntax of a template's body, which has no meaning until there are arguments.
    parse_body(SyntaxKey: (Digest, Loc)) -> Fact<()> = check::syntax;
    emit_function(EmissionKey: Emission) -> Emitted = emit::function;
}
