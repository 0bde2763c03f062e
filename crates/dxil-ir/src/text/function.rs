//! The grammar of a function's body: blocks, local names and operands.

use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

use super::{
    Result,
    lexer::{Kind, Token},
    parser::Parser,
    shape::is_kept,
};
use crate::{
    Attachment, Block, Body, DebugRecord, Function, MdNode, Op, Origin, Signature, Type, Value,
    ValueData,
};

pub(super) struct FunctionParser<'a> {
    pub(super) p: Parser<'a>,
    pub(super) body: Body,
    signature: Signature,
    /// The metadata nodes that the body mentions and the scope keeps, in order.
    nodes: std::slice::Iter<'a, MdNode>,
    locals: FxHashMap<LocalName<'a>, Local<'a>>,
    /// How many of `locals` are used but not defined yet.
    undefined: usize,
    next_number: u32,
    /// The block being filled.
    pub(super) block: Block,
    pub(super) ordinal: u32,
    /// For each block, the last phi that named it, by ordinal, and the value that it gave.
    pub(super) incoming: ArenaMap<Block, (u32, Value)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum LocalName<'a> {
    Number(u32),
    /// The bytes of a name that fits, which spares hashing and comparing a string.
    Short(u64),
    Long(&'a str),
}

#[derive(Clone, Copy)]
struct Local<'a> {
    entity: Entity,
    /// The first use, until the definition is seen.
    forward_use: Option<Token<'a>>,
}

#[derive(Clone, Copy)]
enum Entity {
    Value(Value),
    Block(Block),
}

impl<'a> LocalName<'a> {
    #[inline]
    fn of(token: Token<'a>) -> LocalName<'a> {
        // The leading one keeps the length.
        let short = |name: &[u8]| name.iter().fold(1, |bits, &byte| bits << 8 | u64::from(byte));
        match (token.kind, token.text.as_bytes()) {
            (Kind::Local, [_, name @ ..]) | (Kind::Label, [name @ .., _])
                if name.len() < 8 && name.first() > Some(&b'9') =>
            {
                LocalName::Short(short(name))
            }
            _ if let Some(Ok(number)) = token.is_numbered().then(|| token.spelling().parse()) => {
                LocalName::Number(number)
            }
            _ => match token.unquoted() {
                name if name.len() < 8 => LocalName::Short(short(name.as_bytes())),
                name => LocalName::Long(name),
            },
        }
    }
}

impl<'a> FunctionParser<'a> {
    /// `p` stands after the signature.
    pub(super) fn new(
        p: Parser<'a>,
        signature: Signature,
        param_names: impl Iterator<Item = Option<Token<'a>>>,
        nodes: &'a [MdNode],
    ) -> Result<FunctionParser<'a>> {
        // At most about one instruction or constant for every 32 bytes of text.
        let expected_values = p.text.len() / 32;
        let body = Body::with_capacity(signature.function_type().params, expected_values);
        let mut parser = FunctionParser {
            block: Block::from_raw(0.into()),
            locals: FxHashMap::with_capacity_and_hasher(expected_values, Default::default()),
            nodes: nodes.iter(),
            incoming: ArenaMap::new(),
            undefined: 0,
            next_number: 0,
            ordinal: 0,
            p,
            body,
            signature,
        };
        for (param, name) in parser.body.params().zip(param_names) {
            parser.define(name, Entity::Value(param))?;
        }
        Ok(parser)
    }

    pub(super) fn parse(mut self) -> Result<Function> {
        self.blocks(None)?;
        if self.undefined > 0 {
            let uses = self.locals.values().filter_map(|local| local.forward_use);
            let first = uses.min_by_key(|it| it.range_in(self.p.text).start).expect("counted");
            return Err(self.p.error(first, format!("use of undefined value `{}`", first.text)));
        }
        self.p.expect_end()?;
        // Only a printed module must number its values as the text that it came from did.
        if self.p.keeps_everything() {
            self.body.compact();
        }
        Ok(Function { signature: self.signature, body: self.body })
    }

    /// Where the opcode of an instruction starts.
    pub(super) fn locate(mut self, ordinal: u32) -> Option<usize> {
        self.blocks(Some(ordinal)).ok()?
    }

    /// Parses to the closing brace, or stops at an instruction and returns its position.
    fn blocks(&mut self, stop_at: Option<u32>) -> Result<Option<usize>> {
        while self.p.token.kind == Kind::Meta {
            let attachment = self.attachment()?;
            self.body.attachments.extend(attachment);
        }
        self.p.expect(b'{')?;
        loop {
            let label = (self.p.token.kind == Kind::Label).then(|| self.p.bump());
            self.start_block(label)?;
            loop {
                if self.p.token.kind == Kind::Hash {
                    self.debug_record()?;
                    continue;
                }
                let name = (self.p.token.kind == Kind::Local).then(|| self.p.bump());
                if name.is_some() {
                    self.p.expect(b'=')?;
                }
                if stop_at == Some(self.ordinal) {
                    return Ok(Some(self.p.position()));
                } else if self.statement(name)?.is_terminator() {
                    break;
                }
            }
            if self.p.eat(b'}') {
                return Ok(None);
            }
        }
    }

    fn start_block(&mut self, label: Option<Token<'a>>) -> Result<()> {
        self.block = match self.forward_entity(label) {
            Some(Entity::Block(block)) => block,
            _ => self.body.add_detached_block(),
        };
        self.body.layout.push(self.block);
        self.body[self.block].insts.reserve(8);
        self.define(label, Entity::Block(self.block))
    }

    fn statement(&mut self, name: Option<Token<'a>>) -> Result<Op> {
        let mut data = self.instruction()?;
        while self.p.eat(b',') {
            data.attachments.extend(self.attachment()?);
        }
        let (op, ty) = (data.op, data.ty);
        data.origin = Origin::new(self.ordinal);
        self.ordinal += 1;
        if ty == Type::VOID {
            if let Some(name) = name {
                return Err(self.p.error(name, "instructions returning void cannot have a name"));
            }
            self.append(data);
            return Ok(op);
        }
        let value = match self.forward_entity(name) {
            Some(Entity::Value(value)) if self.body.ty(value) == ty => {
                self.body[value] = data;
                self.body[self.block].insts.push(value);
                value
            }
            _ => self.append(data),
        };
        self.define(name, Entity::Value(value)).map(|()| op)
    }

    /// Adds an instruction without a name.
    pub(super) fn append(&mut self, mut data: ValueData) -> Value {
        if data.origin == Origin::default() {
            data.origin = Origin::new(self.ordinal);
        }
        let value = self.body.add_value(data);
        self.body[self.block].insts.push(value);
        value
    }

    /// What earlier uses of a name that is about to be defined took it for.
    #[inline]
    fn forward_entity(&self, name: Option<Token<'a>>) -> Option<Entity> {
        if self.undefined == 0 {
            return None;
        }
        let local =
            self.locals.get(&name.map_or(LocalName::Number(self.next_number), LocalName::of))?;
        local.forward_use.map(|_| local.entity)
    }

    fn define(&mut self, token: Option<Token<'a>>, entity: Entity) -> Result<()> {
        let name = token.map_or(LocalName::Number(self.next_number), LocalName::of);
        if let LocalName::Number(number) = name {
            self.next_number = self.next_number.max(number.saturating_add(1));
        }
        let Some(earlier) = self.locals.insert(name, Local { entity, forward_use: None }) else {
            return Ok(());
        };
        let Some(used) = earlier.forward_use else {
            let token = token.unwrap_or(self.p.token);
            return Err(self.p.error(token, format!("redefinition of `%{}`", token.spelling())));
        };
        self.undefined -= 1;
        match (self.type_of(entity), self.type_of(earlier.entity)) {
            (defined, expected) if defined == expected => Ok(()),
            (defined, expected) => Err(self.mistyped(used, defined, expected)),
        }
    }

    fn type_of(&self, entity: Entity) -> Type {
        match entity {
            Entity::Value(value) => self.body.ty(value),
            Entity::Block(_) => Type::LABEL,
        }
    }

    #[cold]
    fn mistyped(&self, used: Token<'_>, defined: Type, expected: Type) -> Box<super::Error> {
        let name = used.text;
        self.p.error(
            used,
            format!("'{name}' defined with type '{defined}' but expected '{expected}'"),
        )
    }

    /// Resolves the `%name` at the cursor, which must have type `ty`.
    #[inline]
    fn local(&mut self, ty: Type) -> Result<Entity> {
        let token = self.p.bump();
        let known = self.locals.get(&LocalName::of(token)).map(|local| local.entity);
        let entity = known.unwrap_or_else(|| self.forward_reference(token, ty));
        match self.type_of(entity) {
            defined if defined == ty => Ok(entity),
            defined => Err(self.mistyped(token, defined, ty)),
        }
    }

    fn forward_reference(&mut self, token: Token<'a>, ty: Type) -> Entity {
        let entity = match ty == Type::LABEL {
            true => Entity::Block(self.body.add_detached_block()),
            false => Entity::Value(self.body.add_value(ValueData::new(Op::Unreachable, ty, &[]))),
        };
        self.undefined += 1;
        self.locals.insert(LocalName::of(token), Local { entity, forward_use: Some(token) });
        entity
    }

    pub(super) fn value(&mut self, ty: Type) -> Result<Value> {
        if ty == Type::METADATA {
            return self.metadata_value();
        } else if self.p.token.kind != Kind::Local {
            let constant = self.p.constant(ty)?;
            return Ok(self.body.add_constant(constant));
        }
        let token = self.p.token;
        match self.local(ty)? {
            Entity::Value(value) => Ok(value),
            Entity::Block(_) => Err(self.p.error(token, "a block cannot be used as a value")),
        }
    }

    pub(super) fn typed_value(&mut self) -> Result<Value> {
        let ty = self.p.ty()?;
        self.value(ty)
    }

    pub(super) fn block_name(&mut self) -> Result<Block> {
        if self.p.token.kind != Kind::Local {
            return Err(self.p.expected("the name of a block"));
        }
        match self.local(Type::LABEL)? {
            Entity::Block(block) => Ok(block),
            Entity::Value(_) => unreachable!("no value has type label"),
        }
    }

    /// `label %name`
    pub(super) fn label(&mut self) -> Result<Block> {
        self.p.expect_word("label")?;
        self.block_name()
    }

    /// `!kind !node`, or `None` if it is dropped.
    fn attachment(&mut self) -> Result<Option<Attachment>> {
        if !self.p.at_attachment() {
            return Err(self.p.expected("a metadata attachment"));
        }
        let kind = self.p.bump();
        let node = self.node(is_kept(kind))?;
        Ok(node.map(|node| Attachment { kind: kind.name().as_ref().into(), node }))
    }

    fn node(&mut self, has_meaning: bool) -> Result<Option<MdNode>> {
        self.p.skip_node()?;
        Ok((has_meaning || self.p.keeps_everything()).then(|| self.nodes.next().cloned()).flatten())
    }

    /// A node, a string, a value or `!DIArgList(values)` as an operand.
    fn metadata_value(&mut self) -> Result<Value> {
        let mut data = ValueData::new(Op::Metadata, Type::METADATA, &[]);
        if self.p.token.text == "!DIArgList" {
            self.p.bump();
            self.p.expect(b'(')?;
            while !self.p.eat(b')') {
                data.args.push(self.plain_value()?);
                self.p.eat(b',');
            }
        } else if self.p.token.kind == Kind::Meta {
            let node = self.node(false)?;
            data.attachments.extend(node.map(|node| Attachment { kind: "".into(), node }));
        } else {
            data.args.push(self.plain_value()?);
        }
        if !self.p.keeps_everything() {
            data.args.clear();
        }
        Ok(self.body.add_value(data))
    }

    fn plain_value(&mut self) -> Result<Value> {
        let ty = self.p.sized_type()?;
        self.value(ty)
    }

    fn debug_record(&mut self) -> Result<()> {
        let Some(record) = DebugRecord::from_keyword(self.p.token.spelling()) else {
            return Err(self.p.expected("an instruction"));
        };
        self.p.bump();
        let mut data = ValueData::new(Op::Debug(record), Type::VOID, &[]);
        self.p.expect(b'(')?;
        while !self.p.eat(b')') {
            data.args.push(self.metadata_value()?);
            self.p.eat(b',');
        }
        if self.p.keeps_everything() {
            self.append(data);
        }
        Ok(())
    }
}
