//! The grammar of types.

use std::fmt;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    Namespace, Result,
    lexer::{Kind, Token},
    parser::Parser,
};
use crate::{FunctionType, StructType, Type, TypeKind};

const MAX_LANES: u32 = 1024;

/// While a named type is being defined: the others that it has met, `None` until they are complete.
/// Definitions don't go through the scope, which could not survive a cycle.
pub(super) type Definitions<'a> = FxHashMap<&'a str, Option<Type>>;

type Types = SmallVec<[Type; 8]>;

impl<'a> Parser<'a> {
    pub(super) fn at_type(&self) -> bool {
        match self.token.kind {
            Kind::Word => {
                let text = self.token.text;
                simple_type(text).is_some() || matches!(text, "ptr" | "target") || is_int(text)
            }
            kind => matches!(kind, Kind::Local | Kind::Punct(b'<' | b'[' | b'{')),
        }
    }

    #[inline]
    pub(super) fn ty(&mut self) -> Result<Type> {
        self.ty_within(&mut None)
    }

    /// The type of something that memory can hold.
    pub(super) fn sized_type(&mut self) -> Result<Type> {
        self.member_type(&mut None)
    }

    /// `addrspace(N)`, or 0.
    pub(super) fn address_space(&mut self) -> Result<u32> {
        if !self.eat_word("addrspace") {
            return Ok(0);
        }
        self.expect(b'(')?;
        let space = self.number()?;
        self.expect(b')')?;
        Ok(space)
    }

    /// What follows `%name =`.
    pub(super) fn type_definition(
        &mut self,
        name: Token<'a>,
        within: &mut Option<Definitions<'a>>,
    ) -> Result<Type> {
        self.expect_word("type")?;
        let written = name.name();
        let label = if self.keeps_everything() { &written } else { without_number(&written) };
        let ty = if self.eat_word("opaque") {
            Type::new(TypeKind::Opaque(label))
        } else if self.token.is(b'{') || self.token.is(b'<') && self.peek().is(b'{') {
            self.struct_type(Some(label), within)?
        } else {
            let alias = self.ty_within(within)?;
            if alias.is_too_long_to_print() {
                return Err(self.error(name, "this type is too long when it is written out"));
            }
            alias
        };
        self.expect_end().map(|()| ty)
    }

    #[inline]
    fn ty_within(&mut self, within: &mut Option<Definitions<'a>>) -> Result<Type> {
        let ty = match self.eat_keyword(simple_type) {
            Some(ty) => ty,
            None if self.eat_word("ptr") => return Ok(Type::ptr(self.address_space()?)),
            None => self.recent_or_compound_type(within)?,
        };
        match self.token.kind {
            Kind::Punct(b'*' | b'(') => self.type_suffixes(ty, within),
            Kind::Word if self.token.text == "addrspace" => self.type_suffixes(ty, within),
            _ => Ok(ty),
        }
    }

    /// Parameter lists, and the stars of old IR, which mean `ptr` as they do to LLVM.
    fn type_suffixes(
        &mut self,
        mut ty: Type,
        within: &mut Option<Definitions<'a>>,
    ) -> Result<Type> {
        loop {
            let start = self.token;
            if start.is(b'*') || start.is_word("addrspace") {
                ty = Type::ptr(self.address_space()?);
                self.expect(b'*')?;
            } else if self.eat(b'(') {
                let (mut params, mut variadic) = (Types::new(), false);
                self.list(b')', |parser| {
                    variadic = parser.eat_word("...");
                    if !variadic {
                        params.push(parser.nested(|parser| parser.ty_within(within))?);
                    }
                    Ok(())
                })?;
                let function = FunctionType { ret: ty, params: &params, variadic };
                ty = self.within_depth(start, TypeKind::Function(function))?;
            } else {
                return Ok(ty);
            }
        }
    }

    fn recent_or_compound_type(&mut self, within: &mut Option<Definitions<'a>>) -> Result<Type> {
        let mut recent = self.recent_types.into_iter().flatten();
        if let Some((_, ty)) = recent.find(|(spelling, _)| self.eat_phrase(spelling)) {
            return Ok(ty);
        }
        let start = self.position();
        let ty = self.nested(|parser| parser.compound_type(within))?;
        let spelling = self.text[start..self.position()].trim_ascii_end();
        // A comment after the type would be taken for part of it.
        if spelling.ends_with([')', '>']) && memchr::memchr(b';', spelling.as_bytes()).is_none() {
            self.recent_types.rotate_right(1);
            self.recent_types[0] = Some((spelling, ty));
        }
        Ok(ty)
    }

    fn compound_type(&mut self, within: &mut Option<Definitions<'a>>) -> Result<Type> {
        let start = self.token;
        match start.kind {
            Kind::Local => self.named_type(within),
            Kind::Punct(b'{') => self.struct_type(None, within),
            Kind::Punct(b'<') if self.peek().is(b'{') => self.struct_type(None, within),
            Kind::Punct(b'<') => {
                let (lanes, element) = self.sequence(b'>', within)?;
                if !(1..=u64::from(MAX_LANES)).contains(&lanes) {
                    return Err(self.error(start, format!("a vector has 1 to {MAX_LANES} lanes")));
                } else if !(element.is_int() || element.is_float() || element.is_ptr()) {
                    return Err(
                        self.error(start, format!("invalid vector element type `{element}`"))
                    );
                }
                Ok(Type::vector(element, lanes as u32))
            }
            Kind::Punct(b'[') => {
                let (len, element) = self.sequence(b']', within)?;
                self.within_depth(start, TypeKind::Array(element, len))
            }
            Kind::Word if start.text == "target" => self.target_type(within),
            Kind::Word if is_int(start.text) => match self.bump().text[1..].parse() {
                Ok(bits @ 1..=Type::MAX_INT_BITS) => Ok(Type::int(bits)),
                _ => {
                    let most = Type::MAX_INT_BITS;
                    let message =
                        format!("`{}` is not supported: widths are 1 to {most}", start.text);
                    Err(self.error(start, message))
                }
            },
            _ => Err(self.expected("a type")),
        }
    }

    /// `[N x T]` or `<N x T>`.
    fn sequence(&mut self, close: u8, within: &mut Option<Definitions<'a>>) -> Result<(u64, Type)> {
        self.bump();
        let len = self.number()?;
        self.expect_word("x")?;
        let element = self.member_type(within)?;
        self.expect(close).map(|()| (len, element))
    }

    fn member_type(&mut self, within: &mut Option<Definitions<'a>>) -> Result<Type> {
        let start = self.token;
        let ty = self.ty_within(within)?;
        if ty.is_sized() { Ok(ty) } else { Err(self.error(start, format!("`{ty}` has no size"))) }
    }

    fn struct_type(
        &mut self,
        name: Option<&str>,
        within: &mut Option<Definitions<'a>>,
    ) -> Result<Type> {
        let start = self.token;
        let packed = self.eat(b'<');
        self.expect(b'{')?;
        let mut fields = Types::new();
        self.list(b'}', |parser| parser.member_type(within).map(|ty| fields.push(ty)))?;
        if packed {
            self.expect(b'>')?;
        }
        self.within_depth(start, TypeKind::Struct(StructType { name, fields: &fields, packed }))
    }

    fn target_type(&mut self, within: &mut Option<Definitions<'a>>) -> Result<Type> {
        let start = self.bump();
        self.expect(b'(')?;
        let name = self.expect_kind(Kind::String, "the name of a target type")?.name();
        let (mut types, mut ints) = (Types::new(), SmallVec::<[u32; 8]>::new());
        while self.eat(b',') {
            if ints.is_empty() && !(self.token.kind == Kind::Word && self.token.is_numbered()) {
                types.push(self.ty_within(within)?);
            } else {
                ints.push(self.number()?);
            }
        }
        self.expect(b')')?;
        self.within_depth(start, Type::target(&name, &types, &ints).kind())
    }

    fn named_type(&mut self, within: &mut Option<Definitions<'a>>) -> Result<Type> {
        let token = self.bump();
        let undefined = || self.error(token, format!("use of undefined type `{}`", token.text));
        let Some(definitions) = within else {
            return self.scope.named_type(&token.name()).ok_or_else(undefined)?;
        };
        match definitions.get(token.unquoted()) {
            Some(&Some(ty)) => return Ok(ty),
            // Only the star of old IR can break the cycle, and it forgets its pointee.
            Some(None) if self.token.is(b'*') => return Ok(Type::I8),
            Some(None) => {
                return Err(self.error(token, format!("`{}` contains itself", token.text)));
            }
            None => definitions.insert(token.unquoted(), None),
        };
        let text = self.scope.text(Namespace::Type, &token.name()).ok_or_else(undefined)?;
        let (mut parser, name) = self.inner_definition(text);
        let ty = parser.type_definition(name, within)?;
        within.get_or_insert_default().insert(token.unquoted(), Some(ty));
        Ok(ty)
    }

    fn within_depth(&self, start: Token<'_>, kind: TypeKind<'_>) -> Result<Type> {
        let ty = Type::new(kind);
        if ty.depth() > Type::MAX_DEPTH { Err(self.too_deep(start)) } else { Ok(ty) }
    }
}

impl Type {
    /// Only a named struct prints as its name, so a few types that each hold the last one twice
    /// have a text without end. Readers refuse such a type.
    pub fn is_too_long_to_print(self) -> bool {
        struct Room(usize);
        impl fmt::Write for Room {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.checked_sub(text.len()).map(|left| self.0 = left).ok_or(fmt::Error)
            }
        }
        fmt::write(&mut Room(1 << 16), format_args!("{self}")).is_err()
    }
}

#[inline]
fn simple_type(word: &str) -> Option<Type> {
    Some(match word {
        "i32" => Type::I32,
        "float" => Type::F32,
        "i1" => Type::I1,
        "i8" => Type::I8,
        "i16" => Type::I16,
        "i64" => Type::I64,
        "half" => Type::F16,
        "double" => Type::F64,
        "void" => Type::VOID,
        "label" => Type::LABEL,
        "token" => Type::TOKEN,
        "metadata" => Type::METADATA,
        _ => return None,
    })
}

fn is_int(word: &str) -> bool {
    word.strip_prefix('i').is_some_and(is_number)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `class.Buffer.7` is `class.Buffer`. In DXIL's own names a number is part of the meaning.
fn without_number(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((stem, number)) if is_number(number) && !name.starts_with("dx.") => stem,
        _ => name,
    }
}
