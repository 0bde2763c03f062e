//! Keys: digests of all that an item or a body can mean.
//!
//! An item's key covers its outline, the dialect, and the keys of the items that declare the names
//! which it mentions. Whatever a query can look up is among those, and a name that nothing declares
//! adds nothing, so declaring it changes the key. A body's key is made in the same way. It covers
//! its callees' outlines, and not their bodies.

mod graph;

use std::cell::RefCell;

use dxil_hlsl_syntax::{
    Digest, Digester, Item, ItemId, ItemSpan, Mention, Name, Part, Role, Span, Unit,
};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use self::graph::{Graph, Node};
use crate::CheckOptions;
use crate::types::ObjectKind;

/// A run of tokens, named so that it is the same in every unit that has the item's outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Loc {
    item: Anchor,
    /// 0 for the outline, or else the number of a body.
    part: u32,
    start: u32,
    end: u32,
}

/// The digest of an outline, and of how many equal ones come before it.
type Anchor = [u32; 2];

/// Items that depend on one another in a circle have the same one.
pub(crate) type Component = u32;

/// Works out each key when it is first asked for.
pub(crate) struct Keys<'a> {
    unit: &'a Unit,
    dialect: Digest,
    /// Only a register for a profile can tell it.
    stage: u32,
    families: FxHashMap<Name, Family>,
    declarations: Vec<Declaration>,
    /// The names under which `using namespace` and the members of `$Globals` are filed.
    directives: Name,
    globals: Name,
    graph: RefCell<Graph>,
    anchors: RefCell<Anchors>,
}

/// All the declarations of one name, in any namespace.
#[derive(Clone, Copy)]
struct Family {
    last: u32,
    /// Some are [`Role::Partial`], so the later ones bear on the earlier.
    is_spread: bool,
}

/// As a node of the graph, it stands for itself and for those of its name before it.
#[derive(Clone, Copy)]
struct Declaration {
    item: u32,
    previous: Option<u32>,
    /// It is this one of the namespaces around the item, and so owes nothing to its tokens.
    namespace: Option<u8>,
}

#[derive(Default)]
struct Anchors {
    by_item: Vec<Option<Anchor>>,
    items: FxHashMap<Anchor, ItemId>,
}

impl<'a> Keys<'a> {
    pub fn new(unit: &'a Unit, options: &CheckOptions) -> Keys<'a> {
        let mut keys = Keys {
            unit,
            dialect: Digester::default().text(&format!("{:?}", options.dialect)).finish(),
            stage: options.stage as u32,
            families: FxHashMap::with_capacity_and_hasher(unit.items.len(), Default::default()),
            declarations: Vec::with_capacity(unit.items.len()),
            directives: Name::new("using namespace"),
            globals: Name::new("$Globals"),
            graph: RefCell::default(),
            anchors: RefCell::new(Anchors {
                by_item: vec![None; unit.items.len()],
                ..Anchors::default()
            }),
        };
        let mut namespaces = FxHashSet::default();
        for (index, item) in (0..).zip(&unit.items) {
            for depth in 0..item.namespace.len() {
                if namespaces.insert(&item.namespace[..=depth]) {
                    keys.add(item.namespace[depth], index, Some(depth as u8), false);
                }
            }
            let summary = item.summary();
            for &(name, role) in &summary.declared {
                keys.add(name, index, None, role == Role::Partial);
            }
            if summary.has_using_directive {
                keys.add(keys.directives, index, None, false);
            }
            if summary.declared.is_empty() {
                keys.add(Name::new(""), index, None, false);
            }
        }
        for index in 0..unit.items.len() as u32 {
            if keys.is_in_globals(ItemId(index)) {
                keys.add(keys.globals, index, None, true);
            }
        }
        keys.graph = RefCell::new(Graph::new(unit.items.len() + keys.declarations.len()));
        keys
    }

    fn add(&mut self, name: Name, item: u32, namespace: Option<u8>, is_partial: bool) {
        let last = self.declarations.len() as u32;
        let is_spread = is_partial || self.families.get(&name).is_some_and(|it| it.is_spread);
        let previous = self.families.insert(name, Family { last, is_spread }).map(|it| it.last);
        self.declarations.push(Declaration { item, previous, namespace });
    }

    /// Whether the item's variables are members of `$Globals`: all but those that are plainly
    /// resources, so that one more of these changes no other key.
    pub fn is_in_globals(&self, item: ItemId) -> bool {
        self.syntax(item).summary().uniform_type.is_some_and(|name| {
            ObjectKind::named(name.as_str()).is_none() || self.families.contains_key(&name)
        })
    }

    fn syntax(&self, item: ItemId) -> &'a Item {
        &self.unit.items[item.0 as usize]
    }

    pub fn item(&self, item: ItemId) -> Digest {
        self.node(item.0).key
    }

    pub fn component(&self, item: ItemId) -> Component {
        self.node(item.0).component
    }

    /// The key of the body in which `body` starts. `None` if no key so far covers its item.
    pub fn body(&self, body: Loc) -> Option<Digest> {
        let item = *self.anchors.borrow().items.get(&body.item)?;
        let (part, mut digester) = (self.syntax(item).part(body.part)?, Digester::default());
        digester.digest(self.item(item));
        self.add_tokens(part, &mut digester);
        for node in part.mentions.iter().filter_map(|it| self.meaning(it, item)) {
            digester.digest(self.node(node).key);
        }
        Some(digester.finish())
    }

    /// The items that the keys so far cover, in order.
    pub fn covered(&self) -> impl Iterator<Item = ItemId> {
        (0..self.unit.items.len() as u32)
            .filter(|&it| self.graph.borrow().get(it).is_some())
            .map(ItemId)
    }

    /// If `item` ends a long chain of dependencies, the items below it that weren't returned before,
    /// the lowest first. Checking them in that order keeps the stack low.
    pub fn take_chain_below(&self, item: ItemId) -> Vec<ItemId> {
        const SHORT: u32 = 128;
        let height = self.node(item.0).height;
        if height < SHORT {
            return Vec::new();
        }
        let below = self.graph.borrow_mut().take_below(height).into_iter();
        below.filter(|&it| (it as usize) < self.unit.items.len()).map(ItemId).collect()
    }

    fn node(&self, node: u32) -> Node {
        self.graph.borrow_mut().resolve(node, |node| self.describe(node))
    }

    /// A node's own digest, and the nodes that it depends on.
    fn describe(&self, node: u32) -> (Digest, Vec<u32>) {
        let (items, mut digester) = (self.unit.items.len() as u32, Digester::default());
        let mut edges = Vec::new();
        if let Some(index) = node.checked_sub(items) {
            let Declaration { item, previous, namespace } = self.declarations[index as usize];
            edges.extend(previous.map(|it| items + it));
            match namespace {
                Some(depth) => self.syntax(ItemId(item)).namespace[..=usize::from(depth)]
                    .iter()
                    .for_each(|name| _ = digester.text(name.as_str())),
                None => edges.push(item),
            }
            return (digester.finish(), edges);
        }
        let (id, item) = (ItemId(node), self.syntax(ItemId(node)));
        let (summary, outline) = (item.summary(), item.part(0).expect("every item has an outline"));
        let [low, high] = self.anchor(id);
        digester.digest(self.dialect).number(low).number(high);
        digester.number(if summary.names_profile { self.stage } else { u32::MAX });
        self.add_tokens(outline, &mut digester);
        let plain = |name| Mention { name, looks_ahead: false, is_qualified: false };
        let is_spread = |name: &Name| self.families.get(name).is_some_and(|it| it.is_spread);
        let own = summary
            .declared
            .iter()
            .filter(|(name, role)| *role != Role::Function || is_spread(name));
        let implied = (own.map(|&(name, _)| name))
            .chain(summary.members.iter().copied().filter(is_spread))
            .chain([self.directives])
            .chain(self.is_in_globals(id).then_some(self.globals));
        let mentions = outline.mentions.iter().copied().chain(implied.map(plain));
        for mention in mentions {
            // Which name an edge is for tells a name that was found from one that wasn't.
            let meaning = self.meaning(&mention, id);
            digester.number(meaning.is_some());
            edges.extend(meaning);
        }
        (digester.finish(), edges)
    }

    fn add_tokens(&self, part: &Part, digester: &mut Digester) {
        digester.digest(part.digest);
        for mention in part.mentions.iter().filter(|it| it.is_qualified) {
            digester.number(self.unit.kind_of(mention.name).map_or(0, |it| it as u8 + 1));
        }
    }

    /// The node for all that a name may stand for in `item`.
    fn meaning(&self, mention: &Mention, item: ItemId) -> Option<u32> {
        let family = self.families.get(&mention.name)?;
        let index = match mention.looks_ahead || family.is_spread {
            true => family.last,
            false => self.up_to(family, item).next()?,
        };
        Some(self.unit.items.len() as u32 + index)
    }

    /// A family's declarations in `item` and before it, the latest first.
    fn up_to(&self, family: &Family, item: ItemId) -> impl Iterator<Item = u32> {
        let all =
            std::iter::successors(Some(family.last), |&it| self.declarations[it as usize].previous);
        all.skip_while(move |&it| self.declarations[it as usize].item > item.0)
    }

    fn anchor(&self, id: ItemId) -> Anchor {
        let mut anchors = self.anchors.borrow_mut();
        if let Some(known) = anchors.by_item[id.0 as usize] {
            return known;
        }
        let outline = |item: u32| self.syntax(ItemId(item)).part(0).map_or(0, |it| it.digest);
        let name =
            self.syntax(id).summary().declared.first().map_or_else(|| Name::new(""), |it| it.0);
        let earlier =
            self.up_to(&self.families[&name], id).map(|it| self.declarations[it as usize].item);
        let copies = earlier.filter(|&it| it < id.0 && outline(it) == outline(id.0)).count();
        let digest = outline(id.0).wrapping_add(copies as Digest);
        let anchor = [digest as u32, (digest >> 32) as u32];
        anchors.by_item[id.0 as usize] = Some(anchor);
        anchors.items.insert(anchor, id);
        anchor
    }

    pub fn loc(&self, ItemSpan { item, span }: ItemSpan) -> Loc {
        let is_covered = self.anchors.borrow().by_item[item.0 as usize].is_some();
        debug_assert!(is_covered, "a query read an item that no key covers");
        let (part, Span { start, end }) = self.syntax(item).to_part(span);
        Loc { item: self.anchor(item), part, start, end }
    }

    /// For a place that one of the keys so far covers.
    pub fn place(&self, loc: Loc) -> ItemSpan {
        let item = self.anchors.borrow().items[&loc.item];
        ItemSpan {
            item,
            span: self.syntax(item).from_part(loc.part, Span { start: loc.start, end: loc.end }),
        }
    }

    pub fn locator(&self) -> Locator {
        Locator(self.anchors.borrow().items.clone())
    }
}

/// Finds the [`Loc`]s of one compile in its unit.
#[derive(Clone, Debug, Default)]
pub struct Locator(FxHashMap<Anchor, ItemId>);

impl Locator {
    pub fn place(&self, loc: Loc, unit: &Unit) -> Option<ItemSpan> {
        let item = *self.0.get(&loc.item)?;
        let span = Span { start: loc.start, end: loc.end };
        Some(ItemSpan { item, span: unit.items[item.0 as usize].from_part(loc.part, span) })
    }
}
