//! The grammar of each kind of item but a function's body. Each parser takes the item's text.

use smallvec::SmallVec;

use super::{
    Item, ItemKind, Keep, Result, Scope,
    attributes::Position,
    lexer::{Kind, Token},
    metadata::GraphReader,
    parser::Parser,
};
use crate::{
    Attribute, Attributes, Callee, ConstKind, Constant, Effects, FunctionType, Global, Linkage,
    MdId, Name, NamedMetadata, Signature, Type, TypeKind, Visibility,
};

/// What a use of `@name` needs to know, which leaves out bodies and initializers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// The address of a global.
    Global(Constant),
    Function(Callee),
}

const STRING_PREFIX: &str = ".str:";

impl Symbol {
    /// Reads only as much of a global or function as cannot lead to another symbol.
    pub fn parse(item: Item<'_>, scope: &dyn Scope) -> Result<Symbol> {
        if item.kind == ItemKind::Global {
            let (mut parser, name) = Parser::definition(item.text, scope);
            let (mut global, is_defined) = parser.global_head(name)?;
            if is_defined && parser.token.is_word("c") {
                global.initializer = Some(parser.constant(global.ty)?);
            }
            return Ok(Symbol::Global(name_by_content(global, scope).address()));
        }
        let (Signature { name, ty, attributes, .. }, _) =
            Parser::new(item.text, scope).signature()?;
        Ok(Symbol::Function(match item.kind {
            ItemKind::Declaration => Callee::new(name, ty, attributes),
            _ => Callee { name, ty, attributes: Attributes::NONE, effects: Effects::all() },
        }))
    }

    pub(super) fn address(self) -> Constant {
        match self {
            Symbol::Global(address) => address,
            Symbol::Function(callee) => Constant::global(Type::PTR, callee.name),
        }
    }
}

/// The string that [`Keep::Meaning`] gave this name. No item has it.
pub fn string_global(name: &Name) -> Option<Global> {
    let text = name.strip_prefix(STRING_PREFIX)?;
    let initializer = Constant::bytes(&[text.as_bytes(), b"\0"].concat());
    Some(Global {
        linkage: Linkage::Private,
        is_constant: true,
        unnamed_addr: true,
        align: 1,
        initializer: Some(initializer.clone()),
        ..Global::new(name.clone(), initializer.ty)
    })
}

fn name_by_content(global: Global, scope: &dyn Scope) -> Global {
    let is_anonymous = global.linkage == Linkage::Private
        && global.is_constant
        && global.unnamed_addr
        && global.address_space == 0;
    if is_anonymous
        && scope.keep() == Keep::Meaning
        && let Some(Constant { kind: ConstKind::Bytes(bytes), .. }) = &global.initializer
        && let Some(Ok(text)) = bytes.strip_suffix(b"\0").map(str::from_utf8)
        && let Some(string) = string_global(&format!("{STRING_PREFIX}{text}").into())
    {
        return string;
    }
    global
}

/// The string of an [`ItemKind::Setting`](super::ItemKind::Setting).
pub fn parse_string_item(text: &str, scope: &dyn Scope) -> Result<Name> {
    let mut parser = Parser::new(text, scope);
    parser.eat_word("target");
    parser.bump();
    parser.expect(b'=')?;
    let value = parser.expect_kind(Kind::String, "a string")?.name();
    parser.expect_end().map(|()| value.as_ref().into())
}

pub fn parse_named_type(text: &str, scope: &dyn Scope) -> Result<Type> {
    let (mut parser, name) = Parser::definition(text, scope);
    parser.type_definition(name, &mut Some([(name.unquoted(), None)].into_iter().collect()))
}

pub fn parse_attribute_group(text: &str, scope: &dyn Scope) -> Result<Attributes> {
    let (mut parser, _) = Parser::definition(text, scope);
    parser.expect(b'=')?;
    parser.expect(b'{')?;
    let mut attributes = Vec::new();
    while !parser.eat(b'}') {
        attributes.push(parser.attribute()?);
    }
    parser.expect_end().map(|()| attributes.into_iter().collect())
}

pub fn parse_global(text: &str, scope: &dyn Scope) -> Result<Global> {
    let (mut parser, name) = Parser::definition(text, scope);
    let (mut global, is_defined) = parser.global_head(name)?;
    let is_string = parser.token.is_word("c");
    if is_defined {
        global.initializer = Some(parser.constant(global.ty)?);
    }
    while parser.eat(b',') {
        if parser.eat_word("align") {
            global.align = parser.alignment()?;
        } else if parser.eat_word("section") {
            global.section =
                Some(parser.expect_kind(Kind::String, "a string")?.name().as_ref().into());
        } else if !parser.skip_linker_option()? {
            parser.expect_kind(Kind::Meta, "a property of the global")?;
            parser.skip_node()?;
        }
    }
    parser.skip_attributes(Position::Function)?;
    parser.expect_end().map(|()| if is_string { name_by_content(global, scope) } else { global })
}

pub fn parse_declaration(text: &str, scope: &dyn Scope) -> Result<Signature> {
    let mut parser = Parser::new(text, scope);
    let (signature, _) = parser.signature()?;
    parser.skip_attachments()?;
    parser.expect_end().map(|()| signature)
}

pub fn parse_named_metadata(text: &str, scope: &dyn Scope) -> Result<NamedMetadata> {
    let mut reader = GraphReader::default();
    let (name, ids) = named_metadata_nodes(text, scope, &mut reader)?;
    Ok(NamedMetadata { name, nodes: ids.into_iter().map(reader.finish(scope)?).collect() })
}

pub(super) fn named_metadata_nodes<'a>(
    text: &'a str,
    scope: &'a dyn Scope,
    reader: &mut GraphReader<'a>,
) -> Result<(Name, Vec<MdId>)> {
    let (mut parser, name) = Parser::definition(text, scope);
    if parser.token.text != "!" {
        return Err(parser.expected("`!{`"));
    }
    parser.bump();
    parser.expect(b'{')?;
    let mut ids = Vec::new();
    parser.list(b'}', |parser| reader.node(parser).map(|id| ids.push(id)))?;
    parser.expect_end().map(|()| (name.name().as_ref().into(), ids))
}

/// Checks named metadata, without following its references.
pub fn check_named_metadata(text: &str, scope: &dyn Scope) -> Result<()> {
    named_metadata_nodes(text, scope, &mut GraphReader::default()).map(drop)
}

/// Checks one numbered node, without following its references.
pub fn check_metadata_node(text: &str, scope: &dyn Scope) -> Result<()> {
    let (mut parser, _) = Parser::definition(text, scope);
    parser.check_node()?;
    parser.expect_end()
}

/// The name of each parameter, where it has one.
pub(super) type ParamNames<'a> = SmallVec<[Option<Token<'a>>; 8]>;

impl<'a> Parser<'a> {
    /// From `define` or `declare` to the attachments.
    pub(super) fn signature(&mut self) -> Result<(Signature, ParamNames<'a>)> {
        self.bump();
        self.skip_attachments()?;
        let (linkage, visibility) = self.linkage();
        let ret_attributes = self.kept_attributes(Position::BeforeType)?;
        let ret = self.ty()?;
        let name = self.expect_kind(Kind::Global, "the function's name")?.name();

        let (mut params, mut names) = (SmallVec::<[Type; 8]>::new(), ParamNames::new());
        let (mut param_attributes, mut variadic) = (SmallVec::<[_; 8]>::new(), false);
        self.expect(b'(')?;
        self.list(b')', |parser| {
            variadic = parser.eat_word("...");
            if !variadic {
                params.push(parser.param_type()?);
                param_attributes.push(parser.kept_attributes(Position::BeforeValue)?);
                names.push((parser.token.kind == Kind::Local).then(|| parser.bump()));
            }
            Ok(())
        })?;
        if param_attributes.iter().all(Attributes::is_empty) {
            param_attributes.clear();
        }

        let _ = self.eat_word("unnamed_addr") || self.eat_word("local_unnamed_addr");
        self.address_space()?;
        let attributes = self.attributes(Position::Function)?;
        while self.skip_linker_option()? {}
        let signature = Signature {
            name: name.as_ref().into(),
            ty: Type::new(TypeKind::Function(FunctionType { ret, params: &params, variadic })),
            linkage: linkage.unwrap_or(Linkage::External),
            visibility,
            attributes,
            ret_attributes,
            param_attributes: param_attributes.into_boxed_slice(),
        };
        Ok((signature, names))
    }

    pub(super) fn alignment(&mut self) -> Result<u32> {
        let start = self.token;
        let align: u32 = self.number()?;
        match align.is_power_of_two() {
            true => Ok(align),
            false => Err(self.error(start, "alignment is not a power of two")),
        }
    }

    fn param_type(&mut self) -> Result<Type> {
        if matches!(self.token.text, "metadata" | "token") { self.ty() } else { self.sized_type() }
    }

    /// Of a parameter's or result's attributes, only those with a type affect the code.
    fn kept_attributes(&mut self, position: Position) -> Result<Attributes> {
        if self.keeps_everything() {
            return self.attributes(position);
        }
        let start = self.position();
        self.skip_attributes(position)?;
        if !self.text.as_bytes()[start..self.position()].contains(&b'(') {
            return Ok(Attributes::NONE);
        }
        let all = Parser::at(self.text, start, self.scope).attributes(position)?;
        Ok(all.iter().filter(|it| matches!(it, Attribute::Typed(..))).cloned().collect())
    }

    fn linkage(&mut self) -> (Option<Linkage>, Visibility) {
        let linkage = self.eat_keyword(Linkage::from_keyword);
        let _ = self.eat_word("dso_local") || self.eat_word("dso_preemptable");
        (linkage, self.eat_keyword(Visibility::from_keyword).unwrap_or(Visibility::Default))
    }

    /// A global up to its initializer, and whether one follows.
    fn global_head(&mut self, name: Token<'_>) -> Result<(Global, bool)> {
        let (linkage, visibility) = self.linkage();
        let unnamed_addr = self.eat_word("unnamed_addr");
        self.eat_word("local_unnamed_addr");
        let address_space = self.address_space()?;
        self.eat_word("externally_initialized");
        let is_constant = self.keyword("`global` or `constant`", |word| match word {
            "constant" => Some(true),
            "global" => Some(false),
            _ => None,
        })?;
        let is_defined = !matches!(linkage, Some(Linkage::External | Linkage::ExternWeak));
        let ty = if is_defined || self.token.kind != Kind::Local {
            self.sized_type()
        } else {
            self.ty()
        };
        let global = Global {
            address_space,
            linkage: linkage.unwrap_or(Linkage::External),
            visibility,
            is_constant,
            unnamed_addr,
            ..Global::new(name.name().as_ref().into(), ty?)
        };
        Ok((global, is_defined))
    }

    /// Passes a property that means nothing to DXIL, if one is next.
    fn skip_linker_option(&mut self) -> Result<bool> {
        if self.eat_word("comdat") {
            if self.token.is(b'(') {
                self.skip_brackets()?;
            }
        } else if self.eat_word("align") {
            self.alignment()?;
        } else if self.eat_word("section") || self.eat_word("partition") {
            self.expect_kind(Kind::String, "a string")?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}
