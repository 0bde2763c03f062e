//! The salsa database and its inputs.

use std::{
    cell::Cell,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use dxil_ir::{
    Function, Global, Name, NamedMetadata,
    text::{ItemKind, Namespace},
};
use dxil_lower::root_signature::Rules;
use dxil_spec::{Entry, Target, reflection::ResourceTable};
use rustc_hash::FxHashMap;

use crate::queries::{prepared::PreparedFunctions, recall::Recall};
use crate::{Emit, Language, Options, events::EventLog};

/// One function, global, type, attribute group or metadata node, known by its name.
#[salsa::input(debug)]
pub(crate) struct Item {
    /// Whoever finds an item reads this first, since its input may come to stand for another.
    pub(crate) label: Label,
    pub(crate) content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Label {
    pub(crate) name: Name,
    pub(crate) kind: ItemKind,
}

/// This is the one door for front ends: each item is IR text or finished IR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Text(ItemKind, Arc<str>),
    Setting(Name),
    Target(Target),
    Global(Arc<Global>),
    /// With what makes it an entry, if it is one.
    Function(Arc<Function>, Option<Arc<Entry>>),
    Resources(Arc<ResourceTable>),
    Metadata(Arc<NamedMetadata>),
    /// The item was removed, and its input waits to stand for another.
    Vacant,
}

/// A run of items in module order. Cheap steps take a chunk at a time, since a query for each item
/// would cost more than it saves, and threads share out chunks.
#[salsa::input(debug)]
pub(crate) struct Chunk {
    #[returns(deref)]
    pub(crate) items: Vec<Item>,
}

#[salsa::input(debug)]
pub(crate) struct Root {
    #[returns(deref)]
    pub(crate) chunks: Vec<Chunk>,
    /// Changes whenever a name comes or goes. A lookup that finds nothing depends on it.
    #[returns(copy)]
    pub(crate) names_version: u64,
    pub(crate) settings: Settings,
}

/// The options that queries read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Settings {
    pub(crate) triple: Option<Name>,
    pub(crate) optimize: bool,
    pub(crate) check_all: bool,
    pub(crate) root_signature_rules: Rules,
    /// As [`dxil_lower::Context::watched_resources`] says.
    pub(crate) watched_resources: Option<Vec<Name>>,
}

impl Settings {
    pub(crate) fn new(language: Language, options: &Options) -> Settings {
        let is_ir = language == Language::Ir;
        Settings {
            triple: options.triple.as_deref().filter(|_| is_ir).map(Name::from),
            optimize: !options.disable_optimizations,
            check_all: options.check_all || options.emit == Emit::Ir,
            watched_resources: None,
            root_signature_rules: if is_ir { Rules::Llvm } else { Rules::Dxc },
        }
    }
}

/// Each namespace's items.
pub(crate) type Names = [FxHashMap<Name, Item>; Namespace::COUNT];

#[salsa::db]
pub(crate) trait Db: salsa::Database {
    fn root(&self) -> Root;

    fn item(&self, namespace: Namespace, name: &str) -> Option<Item>;

    /// Unwinds with [`Cancelled`] if the compile should stop.
    fn stop_if_cancelled(&self);

    fn recall(&self) -> &Recall;

    fn prepared_functions(&self) -> &PreparedFunctions;

    /// Whether plain work may go to another thread. No result may depend on it.
    fn has_spare_thread(&self) -> bool;
}

/// The payload that unwinds a cancelled compile.
pub(crate) struct Cancelled;

#[salsa::db]
#[derive(Clone)]
pub(crate) struct Database {
    storage: salsa::Storage<Database>,
    root: Option<Root>,
    pub(crate) names: Arc<Names>,
    recall: Arc<Recall>,
    pub(crate) prepared: Arc<PreparedFunctions>,
    pub(crate) events: Arc<EventLog>,
    pub(crate) cancelled: Arc<AtomicBool>,
    /// How many the current compile may use.
    pub(crate) threads: Cell<usize>,
}

impl Default for Database {
    fn default() -> Database {
        let events = Arc::new(EventLog::default());
        let log = events.clone();
        let storage = salsa::Storage::new(Some(Box::new(move |event| log.record(&event))));
        let (names, recall, prepared, cancelled, threads) = Default::default();
        let mut db =
            Database { storage, root: None, names, recall, prepared, events, cancelled, threads };
        let settings = Settings::new(Language::Ir, &Options::default());
        db.root = Some(Root::new(&db, Vec::new(), 0, settings));
        db
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn root(&self) -> Root {
        self.root.expect("made with the database")
    }

    fn item(&self, namespace: Namespace, name: &str) -> Option<Item> {
        let item = self.names[namespace as usize].get(name).copied();
        match item {
            Some(item) if item.label(self).kind == ItemKind::Function => {
                self.recall.note_lookup(item)
            }
            Some(_) => {}
            None => _ = self.root().names_version(self),
        }
        item
    }

    fn recall(&self) -> &Recall {
        &self.recall
    }

    fn prepared_functions(&self) -> &PreparedFunctions {
        &self.prepared
    }

    fn has_spare_thread(&self) -> bool {
        self.threads.get() > 1
    }

    fn stop_if_cancelled(&self) {
        if self.cancelled.load(Ordering::Relaxed) {
            std::panic::resume_unwind(Box::new(Cancelled));
        }
    }
}

impl Content {
    pub(crate) fn kind(&self) -> ItemKind {
        match self {
            Content::Text(kind, _) => *kind,
            Content::Setting(_) | Content::Target(_) => ItemKind::Setting,
            Content::Global(_) => ItemKind::Global,
            Content::Function(..) => ItemKind::Function,
            Content::Metadata(_) | Content::Resources(_) => ItemKind::NamedMetadata,
            Content::Vacant => ItemKind::Ignored,
        }
    }

    pub(crate) fn as_text(&self) -> Option<dxil_ir::text::Item<'_>> {
        match self {
            &Content::Text(kind, ref text) => Some(dxil_ir::text::Item { kind, text }),
            _ => None,
        }
    }

    /// Whether both are functions, and alike up to their bodies.
    pub(crate) fn differs_only_in_body(&self, other: &Content) -> bool {
        match (self, other) {
            (Content::Function(old, was), Content::Function(new, is)) => {
                old.signature == new.signature && was == is
            }
            _ => {
                let [old, new] = [self, other].map(|it| it.as_text()?.header());
                old.is_some() && old == new
            }
        }
    }

    /// About as many as the bytes of its text.
    pub(crate) fn weight(&self) -> usize {
        const BYTES_PER_VALUE: usize = 40;
        match self {
            Content::Text(_, text) => text.len(),
            Content::Function(function, _) => function.body.value_count() * BYTES_PER_VALUE,
            _ => BYTES_PER_VALUE,
        }
    }
}
