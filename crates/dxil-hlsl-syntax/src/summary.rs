//! What an item declares and mentions, which is all that tells one what another may depend on.
//!
//! An item has parts: its outline, which is all outside the bodies of functions, and each body.

use std::sync::OnceLock;

use crate::ast::{
    Decl, DeclKind, Declarators, ExprKind, Function, Literal, Modifiers, Struct, Type, TypeKind,
};
use crate::name::sym;
use crate::{Digest, Digester, Item, Name, Span, TokenKind};

#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// What it declares in a namespace.
    pub declared: Vec<(Name, Role)>,
    /// The functions, structs and statics within its structs, which another item may complete.
    pub members: Vec<Name>,
    /// The type of its variables that the application binds outside any block: the last name in it,
    /// or the empty one.
    pub uniform_type: Option<Name>,
    pub has_using_directive: bool,
    /// Whether a register names a profile, as in `register(ps, t0)`.
    pub names_profile: bool,
    has_template: bool,
    /// Attributes can name a function in a string.
    named_in_strings: Vec<Name>,
    /// The tokens that only declare a name.
    declarators: Vec<u32>,
    /// How many tokens the bodies before each one have, and last all of them.
    hidden: Vec<u32>,
    parts: Vec<OnceLock<Part>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A plain function, whose meaning owes nothing to its overloads.
    Function,
    /// What must see the earlier declarations of its name.
    Other,
    /// It takes part in a declaration that is spread over several items: a prototype, a
    /// specialisation, or a definition outside its struct.
    Partial,
}

#[derive(Clone, Debug)]
pub struct Part {
    /// Of its tokens.
    pub digest: Digest,
    pub mentions: Box<[Mention]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention {
    pub name: Name,
    /// It may also stand for what is declared further down.
    pub looks_ahead: bool,
    /// It follows a `::` or a `.`, where the parser goes by [`Unit::kind_of`](crate::Unit::kind_of).
    pub is_qualified: bool,
}

impl Item {
    pub fn summary(&self) -> &Summary {
        self.summary.0.get_or_init(|| {
            let mut summary = Summary::default();
            summary.declaration(&self.decl, Level::File);
            summary.declarators.sort_unstable();
            let lengths = self.bodies.iter().scan(0, |sum, body| {
                *sum += body.end - body.start;
                Some(*sum)
            });
            summary.hidden = [0].into_iter().chain(lengths).collect();
            summary.parts = vec![OnceLock::new(); summary.hidden.len()];
            summary
        })
    }

    /// The outline is part 0.
    pub fn part(&self, index: u32) -> Option<&Part> {
        let read = || match index.checked_sub(1) {
            Some(body) => self.read([self.bodies[body as usize]], true),
            None => {
                let starts = [0].into_iter().chain(self.bodies.iter().map(|it| it.end));
                let ends = self.bodies.iter().map(|it| it.start).chain([self.tokens.len() as u32]);
                self.read(starts.zip(ends).map(|(start, end)| Span { start, end }), false)
            }
        };
        Some(self.summary().parts.get(index as usize)?.get_or_init(read))
    }

    /// The part in which a span starts, and the span counted within that part.
    pub fn to_part(&self, span: Span) -> (u32, Span) {
        let passed = |token: u32| self.bodies.partition_point(|body| body.end <= token);
        let before = passed(span.start);
        match self.bodies.get(before).filter(|body| body.start <= span.start) {
            // A whole body goes by one name, whatever its length.
            Some(&body) if body == span => (before as u32 + 1, Span { start: 0, end: u32::MAX }),
            Some(body) => {
                let (start, end) = (span.start - body.start, span.end - body.start);
                (before as u32 + 1, Span { start, end })
            }
            None => {
                // A body counts as one token, so that what follows it has a number of its own.
                let outside = |token: u32| {
                    token + passed(token) as u32 - self.summary().hidden[passed(token)]
                };
                (0, Span { start: outside(span.start), end: outside(span.end) })
            }
        }
    }

    /// Undoes [`to_part`](Self::to_part).
    pub fn from_part(&self, part: u32, span: Span) -> Span {
        if let Some(body) = part.checked_sub(1) {
            let body = self.bodies[body as usize];
            return if span.end == u32::MAX { body } else { span.shifted(body.start) };
        }
        let hidden = &self.summary().hidden;
        let whole = |token: u32| {
            let bodies = self.bodies.iter().zip(hidden).zip(0..);
            let passed = bodies
                .take_while(|((it, hidden), index)| it.start + index - **hidden < token)
                .count();
            token + hidden[passed] - passed as u32
        };
        Span { start: whole(span.start), end: whole(span.end) }
    }

    fn read(&self, runs: impl IntoIterator<Item = Span>, is_body: bool) -> Part {
        let (summary, mut digester) = (self.summary(), Digester::default());
        let is_template = summary.has_template;
        let mut mentions = Vec::new();
        if !is_body {
            self.namespace.iter().for_each(|name| _ = digester.text(name.as_str()).text("::"));
            let named = summary.named_in_strings.iter();
            mentions.extend(named.map(|&name| Mention {
                name,
                looks_ahead: true,
                is_qualified: false,
            }));
        }
        for run in runs {
            for at in run.start..run.end {
                let token = self.tokens[at as usize];
                digester.marked_text(
                    token.text.as_str(),
                    token.pack_matrix.map_or(0, |it| 1 + it as u8),
                );
                let is_name = token.kind == TokenKind::Word && !token.text.is_reserved();
                if is_name && (is_body || summary.declarators.binary_search(&at).is_err()) {
                    mentions.extend(self.mention(at as usize, is_template, is_body));
                    mentions.extend(self.method_mention(at as usize));
                }
            }
            digester.text("");
        }
        // In the order of the source, as the numbers of names differ from one process to the next.
        let mut seen = rustc_hash::FxHashSet::default();
        mentions.retain(|it| seen.insert((it.name, it.looks_ahead, it.is_qualified)));
        Part { digest: digester.finish(), mentions: mentions.into() }
    }

    /// What decides whether the `<` of `.name <` starts arguments.
    fn method_mention(&self, at: usize) -> Option<Mention> {
        let [before, name, next] = self.tokens.get(at.checked_sub(1)?..at + 2)? else {
            return None;
        };
        (before.text == sym::DOT && next.text == sym::LT).then(|| Mention {
            name: crate::parse::as_method(name.text),
            looks_ahead: false,
            is_qualified: true,
        })
    }

    fn mention(&self, at: usize, is_template: bool, is_body: bool) -> Option<Mention> {
        let next = self.tokens.get(at + 1).map_or(sym::EMPTY, |it| it.text);
        let before = at.checked_sub(1).map(|at| self.tokens[at]);
        let previous = before.map_or(sym::EMPTY, |it| it.text);
        if previous == sym::DOT && next != sym::COLON2 && next != sym::LT {
            return None;
        }
        let follows_type = previous == sym::GT
            || before.is_some_and(|it| it.kind == TokenKind::Word && !it.text.is_reserved());
        // A template calls what stands beside its arguments' types, and a prototype within a body
        // declares what may be defined anywhere.
        let looks_ahead = matches!(previous, sym::STRUCT | sym::CLASS)
            || (next == sym::L_PAREN || next == sym::LT) && is_template
            || next == sym::L_PAREN && is_body && follows_type;
        Some(Mention {
            name: self.tokens[at].text,
            looks_ahead,
            is_qualified: previous == sym::COLON2,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Level {
    File,
    Buffer,
    Struct,
}

impl Summary {
    fn declare(&mut self, name: Name, role: Role, level: Level) {
        match level {
            Level::Struct => self.members.push(name),
            _ => self.declared.push((name, role)),
        }
    }

    fn declaration(&mut self, decl: &Decl, level: Level) {
        self.has_template |= !decl.templates.is_empty();
        match &decl.kind {
            DeclKind::Variables(variables) => self.variables(decl, variables, level),
            DeclKind::Typedef(Declarators { ty, declarators }) => {
                self.ty(ty, level);
                declarators.iter().for_each(|it| self.declare(it.ident.name, Role::Other, level));
            }
            DeclKind::Function(function) => self.function(decl, function, level),
            DeclKind::Struct(record) => self.record(record, level),
            DeclKind::Enum(syntax) => self.enumeration(syntax, level),
            DeclKind::Buffer(buffer) => {
                self.declare(buffer.ident.name, Role::Other, level);
                self.names_profile |= buffer.registers.iter().any(|it| it.profile.is_some());
                buffer.members.iter().for_each(|it| self.declaration(it, Level::Buffer));
            }
            DeclKind::Namespace(name, members) => {
                self.declare(*name, Role::Other, level);
                members.iter().for_each(|it| self.declaration(it, level));
            }
            DeclKind::Using(path) => self.declare(path.last.ident.name, Role::Other, level),
            DeclKind::UsingNamespace(_) => self.has_using_directive = true,
            DeclKind::Instantiation(_) | DeclKind::StaticAssert { .. } => {}
        }
    }

    fn variables(
        &mut self,
        decl: &Decl,
        Declarators { ty, declarators }: &Declarators,
        level: Level,
    ) {
        self.ty(ty, level);
        let is_own = ty.modifiers.intersects(Modifiers::STATIC | Modifiers::GROUPSHARED);
        for it in declarators {
            self.declarators.push(it.ident.span.start);
            self.names_profile |= it.annotations.registers.iter().any(|it| it.profile.is_some());
            let is_partial = it.owner.is_some() || it.args.is_some();
            if is_own || level != Level::Struct {
                self.declare(
                    it.ident.name,
                    if is_partial { Role::Partial } else { Role::Other },
                    level,
                );
            }
            if level == Level::File && !is_own && !is_partial && decl.templates.is_empty() {
                self.uniform_type = Some(match &ty.kind {
                    TypeKind::Named(path) => path.last.ident.name,
                    _ => sym::EMPTY,
                });
            }
        }
    }

    fn function(&mut self, decl: &Decl, function: &Function, level: Level) {
        let (path, is_template) = (&function.path, !decl.templates.is_empty());
        let is_partial = function.body.is_none()
            || !path.qualifiers.is_empty()
            || decl.templates.last().is_some_and(Vec::is_empty);
        let role = match (is_partial, is_template) {
            (true, _) => Role::Partial,
            (false, true) => Role::Other,
            (false, false) => Role::Function,
        };
        self.declare(path.last.ident.name, role, level);
        self.declarators.push(path.last.ident.span.start);
        self.declarators.extend(function.params.iter().filter_map(|it| {
            let ident = it.declarator.ident;
            (ident.name != sym::EMPTY).then_some(ident.span.start)
        }));
        let named =
            decl.attributes.iter().filter(|it| it.name.name.as_str() == "patchconstantfunc");
        self.named_in_strings.extend(named.flat_map(|it| &it.args).filter_map(
            |it| match it.kind {
                ExprKind::Literal(Literal::String(name)) => Some(name),
                _ => None,
            },
        ));
    }

    fn ty(&mut self, ty: &Type, level: Level) {
        match &ty.kind {
            TypeKind::Struct(record) => self.record(record, level),
            TypeKind::Enum(syntax) => self.enumeration(syntax, level),
            _ => {}
        }
    }

    fn record(&mut self, record: &Struct, level: Level) {
        if let Some(path) = &record.path {
            let is_partial =
                record.members.is_none() || path.last.args.is_some() || !path.qualifiers.is_empty();
            self.declarators.push(path.last.ident.span.start);
            self.declare(
                path.last.ident.name,
                if is_partial { Role::Partial } else { Role::Other },
                level,
            );
        }
        record.members.iter().flatten().for_each(|it| self.declaration(it, Level::Struct));
    }

    fn enumeration(&mut self, syntax: &crate::ast::Enum, level: Level) {
        let variants = syntax.variants.iter().filter(|_| !syntax.is_scoped).map(|it| it.ident);
        for ident in syntax.ident.into_iter().chain(variants).filter(|_| level != Level::Struct) {
            self.declare(ident.name, Role::Other, level);
        }
    }
}
