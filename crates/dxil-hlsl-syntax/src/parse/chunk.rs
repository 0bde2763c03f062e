//! Parsing as a query: a chunk of items, shared by all who have its tokens and agree on the names
//! that it looks up.
//!
//! A chunk is parsed alone. It stops before an item that has an error or looks past the chunk's
//! end, and the unit parses the rest itself. So where the cuts fall changes only how much is shared.

use std::mem::{swap, take};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use salsa::Database;
use xxhash_rust::xxh3::xxh3_64;

use super::Parser;
use super::scope::Declared;
use crate::memo::{self, Key, Read, State};
use crate::name::sym;
use crate::{Diagnostic, Item, Name, NameKind, Preprocessed, Span, Token};

/// A query costs as much as a few items, and an edit parses one chunk again.
const AVERAGE_ITEMS: u64 = 16;
const ENOUGH_TOKENS: usize = 8192;
/// A table of numbers isn't parsed again for an edit below it.
const LONG_ITEM: usize = 512;

/// About how many bytes of tree a token outside the bodies becomes.
const TREE_WEIGHT: usize = 96;

#[derive(Default)]
pub(super) struct Chunk {
    reads: Vec<Read>,
    pub items: Vec<Arc<Item>>,
    /// Of each item. Like the warnings' places, they count from the chunk's first token.
    pub starts: Vec<u32>,
    warnings: Vec<Diagnostic<Span>>,
    /// How many tokens were parsed.
    len: u32,
    visible: Vec<(Name, NameKind)>,
    members: Vec<(Name, NameKind)>,
}

/// A unit at the start of a chunk.
#[derive(Default)]
struct Start {
    declared: Declared,
    source: Option<Arc<Preprocessed>>,
    tokens: Range<usize>,
    namespace: Vec<Name>,
    /// Of the answers that it was the first to ask for.
    weight: usize,
}

/// The length of the chunk that `tokens` start with, which is 0 at either end of a namespace. The
/// first `in_file` are of one file.
///
/// A chunk's last item decides the cut, so an edit moves no other.
pub(super) fn len(tokens: &[Token], in_file: usize) -> u32 {
    let mut end = 0;
    while tokens.get(end).is_some_and(|it| !matches!(it.text, sym::NAMESPACE | sym::R_BRACE)) {
        let (len, name) = guess_item(&tokens[end..]);
        end += len;
        if end >= in_file.min(ENOUGH_TOKENS)
            || len >= LONG_ITEM
            || xxh3_64(name.as_str().as_bytes()).is_multiple_of(AVERAGE_ITEMS)
        {
            break;
        }
    }
    end as u32
}

/// The length and the name of the first item, by its punctuation alone.
fn guess_item(tokens: &[Token]) -> (usize, Name) {
    let (mut at, mut name, mut brackets) = (0, None, 0);
    while let Some(token) = tokens.get(at) {
        let opens =
            |text| matches!(text, sym::L_PAREN | sym::L_BRACE | sym::EQ | sym::COLON | sym::SEMI);
        if name.is_none() && at > 0 && brackets == 0 && opens(token.text) {
            name = Some(tokens[at - 1].text);
        }
        at += 1;
        match token.text {
            sym::L_BRACKET => brackets += 1,
            sym::R_BRACKET => brackets -= 1,
            sym::SEMI => break,
            sym::L_BRACE => {
                at += super::closing_brace(&tokens[at - 1..]).unwrap_or(tokens.len() - at);
                if tokens.get(at).is_none_or(|it| !matches!(it.text, sym::SEMI | sym::COMMA)) {
                    break;
                }
            }
            _ => {}
        }
    }
    (at, name.unwrap_or(sym::EMPTY))
}

impl Parser<'_> {
    /// Passes the items that the chunk of these `tokens` of the unit holds.
    pub(super) fn take_chunk<'db>(
        &mut self,
        db: &'db dyn Database,
        source: &Arc<Preprocessed>,
        tokens: Range<u32>,
        namespace: &[Name],
        weight: &mut usize,
    ) -> &'db Chunk {
        let tokens = tokens.start as usize..tokens.end as usize;
        let packing = |it: &Token| it.pack_matrix.map_or(0, |it| it as u8 + 1);
        let spellings = source.tokens()[tokens.clone()].iter().map(|it| (it.text, packing(it)));
        let digest = memo::digest(namespace.iter().map(|&name| (name, 3)).chain(spellings));
        let (declared, namespace) = (take(&mut self.names.own), namespace.to_vec());
        let mut start =
            Start { declared, source: Some(source.clone()), tokens, namespace, weight: 0 };
        let chunk = memo::ask(db, parse_chunk, digest, &mut start);
        swap(&mut self.names.own, &mut start.declared);
        *weight += start.weight;

        chunk.visible.iter().for_each(|&(name, kind)| self.names.declare(name, kind));
        chunk.members.iter().for_each(|&(name, kind)| self.names.own.add_member(name, kind));
        self.diagnostics.extend_from_slice(&chunk.warnings);
        self.at = chunk.len;
        chunk
    }
}

#[salsa::tracked(no_eq)]
fn parse_chunk<'db>(_db: &'db dyn Database, _key: Key<'db>) -> Chunk {
    memo::with_state(|start: &mut Start| {
        let source = start.source.as_ref().expect("it is only taken while it is lent");
        let mut parser = Parser::new(&source.tokens()[start.tokens.clone()], None);
        parser.names.earlier = Some(&start.declared);
        // The unit's spare allowance is not given to each chunk anew.
        parser.lookahead_budget = 16 * start.tokens.len();
        let mut chunk = parser.chunk(&start.namespace);
        let mut asked = parser.names.asked.take();
        let mut seen = FxHashSet::default();
        asked.retain(|&name| seen.insert(name));
        chunk.reads = asked.into_iter().map(|name| start.read(name)).collect();
        start.weight += chunk.weight();
        chunk
    })
}

impl Parser<'_> {
    fn chunk(&mut self, namespace: &[Name]) -> Chunk {
        let mut chunk = Chunk::default();
        while !self.is_at_end() && !matches!(self.peek(), sym::NAMESPACE | sym::R_BRACE) {
            let (scope, members) = (self.names.enter(), self.names.members.len());
            let item = self.item(namespace).ok();
            let Some(item) = item.filter(|_| self.error_count == 0 && !self.has_seen_end.get())
            else {
                self.names.leave(scope);
                self.names.members.truncate(members);
                break;
            };
            chunk.starts.extend(item.is_some().then_some(chunk.len));
            chunk.items.extend(item);
            let warnings = self.diagnostics.drain(..);
            chunk.warnings.extend(warnings.map(|it| it.map_place(|span| span.shifted(chunk.len))));
            chunk.len += self.forget_passed_tokens();
        }
        Chunk {
            visible: self.names.visible().collect(),
            members: take(&mut self.names.members),
            ..chunk
        }
    }
}

impl Start {
    fn read(&self, name: Name) -> Read {
        let [visible, anywhere] =
            self.declared.kinds(name).map(|it| it.map_or(0, |it| it as u64 + 1));
        (name, visible << 8 | anywhere)
    }
}

impl State for Start {
    type Answer = Chunk;

    fn first_difference(&self, chunk: &Chunk) -> Option<Read> {
        chunk
            .reads
            .iter()
            .find_map(|theirs| Some(self.read(theirs.0)).filter(|ours| ours != theirs))
    }
}

impl Chunk {
    fn weight(&self) -> usize {
        let bodies = self.items.iter().flat_map(|it| &it.bodies).map(|it| it.end - it.start);
        let (all, outside) = (self.len as usize, (self.len - bodies.sum::<u32>()) as usize);
        memo::WEIGHT + all * size_of::<Token>() + outside * TREE_WEIGHT
    }
}
