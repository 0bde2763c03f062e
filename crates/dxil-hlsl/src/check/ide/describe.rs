//! A symbol's declaration as it is written, and what the checker has worked out about it.

use dxil_hlsl_syntax::ast::{self, Modifiers};
use dxil_hlsl_syntax::{ItemSpan, Name, Span};
use dxil_spec::reflection::DeclaredResource;

use super::{Goal, Local, Walker, namespace};
use crate::binding::Binding;
use crate::check::Reported;
use crate::hir::{CBuffer, Expr, ExprKind, FunctionId, GlobalKind};
use crate::ide::{Kind, Symbol};
use crate::names::{
    self, Env, FunctionDecl, RecordDecl, ScopeKind, VariableId, Wanted, record_name,
};
use crate::types::{FieldRef, Packing, Scalar, StructId, Type};
use crate::{Loc, constant};

/// The most numbers of a constant that are shown.
const MAX_NUMBERS: usize = 32;

impl<'a> Walker<'_, 'a> {
    /// A list of completions shows no facts, and must not wait for them.
    pub(super) fn is_brief(&self) -> bool {
        matches!(self.goal, Goal::Completions(_))
    }

    pub(super) fn describe(&mut self, name: Name, symbol: names::Symbol) -> Option<Symbol> {
        let (cx, decls) = (self.checker.cx, &self.checker.decls);
        if let Some((env, _)) = decls.name_of(symbol).filter(|_| !self.is_brief()) {
            cx.keys.item(env.item);
        }
        match symbol {
            names::Symbol::Namespace(_) if self.is_brief() => {
                Some(Symbol::new(name, Kind::Namespace, String::new()))
            }
            names::Symbol::Namespace(_) => Some(namespace(cx, name)),
            names::Symbol::Record(id) => Some(self.record_symbol(name, id)),
            names::Symbol::Type(own) => {
                let Type::Struct(id) = own.ty else { return None };
                let record =
                    self.checker.quietly(|it| it.find(it.defs.types[id].decl.ok_or(Reported)?));
                self.describe(name, record?)
            }
            names::Symbol::Enum(id) => {
                let (env, span) = decls.name_of(symbol)?;
                let keyword =
                    if decls.enumeration(id).syntax.is_scoped { "enum class" } else { "enum" };
                let label = format!("{keyword} {}", self.qualified(env, name));
                Some(self.at(env.place(span), Symbol::new(name, Kind::Enum, label)))
            }
            names::Symbol::Variant(id) => {
                let names::EnumDecl { syntax, env } = decls.enumeration(id);
                let ident = syntax.variants.iter().find(|it| it.ident.name == name)?.ident;
                let known = (!self.is_brief()).then(|| self.checker.quietly(|it| it.enum_type(id)));
                let plain = Symbol::new(name, Kind::Variant, name.to_string());
                let symbol = known.flatten().and_then(|it| self.variant(name, Type::Enum(it)));
                Some(self.at(env.place(ident.span), symbol.unwrap_or(plain)))
            }
            names::Symbol::Value(_, ty) => self.variant(name, ty),
            names::Symbol::Alias(id) => {
                let names::AliasDecl { syntax, declarator, env, .. } = decls.alias(id);
                let label = format!("typedef {}", self.written(env, syntax, declarator));
                Some(
                    self.at(env.place(declarator.ident.span), Symbol::new(name, Kind::Type, label)),
                )
            }
            names::Symbol::BuiltinTemplate(_) | names::Symbol::Local(_) => None,
            names::Symbol::Variable(id) => Some(self.global(name, id)),
            names::Symbol::Field(field) => Some(self.field(name, field)),
            names::Symbol::Function(id) => {
                let decl = decls.function(id);
                let is_plain = decl.decl.templates.is_empty() && !self.is_brief();
                let known = is_plain.then(|| self.checker.quietly(|it| it.plain_function(id)));
                (known.flatten().and_then(|it| self.instance(name, it)))
                    .or_else(|| Some(self.function_symbol(name, decl)))
            }
        }
    }

    pub(super) fn local(&mut self, Local { ident, kind, ty, id }: Local<'a>) -> Symbol {
        let known = id.map(|it| &self.checker.frame.body.locals[it]);
        let is_written = |it: &&ast::Type| {
            matches!(it.kind, ast::TypeKind::Named(_))
                && known.is_none_or(|it| !matches!(it.ty, Type::Array(_)))
        };
        let written = ty.filter(is_written).map(|it| self.syntax().spell(it.span));
        let resolved = known.map(|it| self.checker.display(it.ty));
        let word = if kind == Kind::TemplateParameter { "typename" } else { "" };
        let head = written.as_deref().or(resolved.as_deref()).unwrap_or(word);
        let mut symbol =
            Symbol::new(ident.name, kind, format!("{head} {}", ident.name).trim().into());
        if let Some(resolved) = resolved.as_ref().filter(|it| !head.contains(*it)) {
            symbol.facts.push(format!("Type `{resolved}`"));
        }
        symbol.facts.extend(known.and_then(|it| Some(self.value(it.ty, it.value.as_ref()?))));
        if kind == Kind::TemplateParameter {
            symbol.facts.extend(match self.checker.lookup(ident.name, Wanted::Anything).first() {
                Some(names::Symbol::Type(it)) => {
                    Some(format!("Type `{}`", self.checker.display(it.ty)))
                }
                Some(&names::Symbol::Value(bits, ty)) => Some(self.value(ty, &[bits])),
                _ => None,
            });
        }
        self.at(self.checker.env.place(ident.span), symbol)
    }

    /// A function whose types are known, and so which of the declarations of its name are its own.
    pub(super) fn instance(&mut self, name: Name, id: FunctionId) -> Option<Symbol> {
        let (defs, function) = (self.checker.defs, &self.checker.defs.functions[id]);
        let origin = function.origin()?;
        let all = self.checker.quietly(|it| it.declarations_of(id))?;
        let mut symbol = self.function_symbol(name, all.first()?.0);
        symbol.declaration = Some(self.name_in(defs.decls[origin.decl].at, name));
        symbol.definition = Some(self.name_in(function.at, name));
        if origin.is_instance {
            let (result, rest) =
                (defs.types.display(function.result), function.display(&defs.types));
            symbol.facts.push(format!("Instance `{result} {rest}`"));
        }
        Some(symbol)
    }

    pub(super) fn buffer(&mut self, syntax: &ast::Buffer) -> Symbol {
        let (name, keyword) =
            (syntax.ident.name, if syntax.is_tbuffer { "tbuffer" } else { "cbuffer" });
        let mut symbol = Symbol::new(name, Kind::Buffer, format!("{keyword} {name}"));
        let cx = self.checker.cx;
        let item = cx.check_item(cx.item_key(self.checker.env.item)).value.as_ref().ok();
        if let Some(buffer) =
            item.and_then(|it| it.buffers.first()).map(|&it| &cx.defs.cbuffers[it])
        {
            symbol.facts.push(format!("Size {}", buffer.size));
            bind(&mut symbol, class_of(buffer), &buffer.binding);
        }
        self.at(self.checker.env.place(syntax.ident.span), symbol)
    }

    /// Of a member of a `cbuffer` or a `ConstantBuffer`, or of a field of one.
    pub(super) fn offset_in_cbuffer(&self, value: &Expr) -> Option<u32> {
        let defs = self.checker.defs;
        match &value.kind {
            ExprKind::Contents(_) => Some(0),
            &ExprKind::Global(id) => match defs.globals[id].kind {
                GlobalKind::Uniform { numbers, .. } => Some(numbers?.1),
                _ => None,
            },
            ExprKind::Field(whole, index) if let Type::Struct(id) = whole.ty => {
                let own = defs.types.field_offsets(id, Packing::Rows).get(*index)?;
                self.offset_in_cbuffer(whole)?.checked_add(*own)
            }
            _ => None,
        }
    }

    fn at(&self, place: ItemSpan, symbol: Symbol) -> Symbol {
        let token = Some(self.checker.cx.unit.token_at(place));
        Symbol { declaration: token, definition: token, ..symbol }
    }

    /// The token that is `name` in a path.
    fn name_in(&self, path: Loc, name: Name) -> u32 {
        let (unit, place) = (self.checker.cx.unit, self.checker.cx.keys.place(path));
        let (first, len) = (unit.token_at(place), place.span.end - place.span.start);
        (first..first + len)
            .rfind(|&it| unit.source.tokens()[it as usize].text == name)
            .unwrap_or(first)
    }

    fn qualified(&self, env: Env, name: Name) -> String {
        self.checker.qualified_name(env.scope, name.as_str())
    }

    fn written(&self, env: Env, ty: &ast::Type, declarator: &ast::Declarator) -> String {
        let item = self.checker.item(env);
        let ty = match &ty.kind {
            ast::TypeKind::Struct(_) => "struct { ... }".to_owned(),
            ast::TypeKind::Enum(_) => "enum { ... }".to_owned(),
            _ => item.spell(ty.span),
        };
        let dim = |it: &Option<ast::Expr>| {
            format!("[{}]", item.spell(it.as_ref().map_or(Span::default(), |it| it.span)))
        };
        let dims = String::from_iter(declarator.dims.iter().map(dim));
        format!("{ty} {}{dims}", self.qualified(env, declarator.ident.name))
    }

    fn function_symbol(
        &self,
        name: Name,
        FunctionDecl { decl, syntax, env }: FunctionDecl,
    ) -> Symbol {
        let item = self.checker.item(env);
        let is_method = matches!(self.checker.decls[env.scope].kind, ScopeKind::Struct(_));
        let start = match decl.templates.is_empty() {
            true => syntax.result.span.start,
            false => decl.span.start,
        };
        let result = item.spell(Span { start, ..syntax.result.span });
        let head = format!("{result} {}", self.qualified(env, name));
        let kind = if is_method { Kind::Method } else { Kind::Function };
        let params = syntax.params.iter().map(|it| item.spell(it.span));
        self.at(env.place(syntax.path.last.ident.span), Symbol::function(name, kind, &head, params))
    }

    fn record_symbol(&mut self, name: Name, id: names::RecordId) -> Symbol {
        let decls = &self.checker.decls;
        let own @ RecordDecl { syntax, params, env, .. } = decls.record(id);
        let family = decls[env.scope].all(name).filter_map(names::Symbol::as_record);
        let family = Vec::from_iter(family.map(|it| decls.record(it)));
        let token = |it: Option<&RecordDecl>| {
            let it = it.unwrap_or(&own);
            Some(self.checker.cx.unit.token_at(it.env.place(record_name(it.syntax))))
        };
        let names = params.map(|it| Vec::from_iter(it.iter().map(|it| it.ident.name.as_str())));
        let params = names.map(|it| format!("<{}>", it.join(", "))).unwrap_or_default();
        let label = format!("struct {}{params}", self.qualified(env, name));
        let mut symbol = Symbol {
            declaration: token(family.first()),
            definition: token(family.iter().find(|it| it.syntax.members.is_some())),
            ..Symbol::new(name, Kind::Type, label)
        };
        let has_layout = params.is_empty() && !self.is_brief();
        let ty = has_layout.then(|| {
            self.checker.quietly(|it| it.apart(env, |it| it.record_type(id, None, syntax.span)))
        });
        let types = &self.checker.defs.types;
        if let Some(ty) = ty.flatten().filter(|&it| types.contents(it).has_number) {
            let [rows, natural] =
                [Packing::Rows, Packing::Natural].map(|it| types.size(ty, false, it));
            symbol.facts.push(format!(
                "Size {rows} in a constant buffer, {natural} in a structured buffer"
            ));
        }
        symbol
    }

    fn variant(&self, name: Name, ty: Type) -> Option<Symbol> {
        let Type::Enum(id) = ty else { return None };
        let enumeration = &self.checker.defs.types[id];
        let variant = enumeration.variants.get(&name)?;
        let value = constant::wide(variant.bits, enumeration.underlying);
        let symbol =
            Symbol::new(name, Kind::Variant, format!("{}::{name} = {value}", enumeration.name));
        Some(self.at(self.checker.cx.keys.place(variant.at), symbol))
    }

    fn field(&self, name: Name, FieldRef { owner, index, ty, bits, at }: FieldRef) -> Symbol {
        let types = &self.checker.defs.types;
        let label = format!("{} {}::{name}", types.display(ty), types[owner].name);
        let mut symbol = Symbol::new(name, Kind::Field, label);
        if !self.is_brief() && types.contents(ty).has_number {
            symbol.facts.extend(self.offsets(owner, index));
            symbol.facts.extend(bits.map(|it| format!("{} bits from bit {}", it.width, it.offset)));
        }
        match at {
            Some(at) => self.at(self.checker.cx.keys.place(at), symbol),
            None => symbol,
        }
    }

    fn offsets(&self, owner: StructId, index: usize) -> Option<String> {
        let of = |packing| self.checker.defs.types.field_offsets(owner, packing).get(index);
        let (rows, natural) = (of(Packing::Rows)?, of(Packing::Natural)?);
        Some(format!(
            "Within its struct: offset {rows} in a constant buffer, {natural} in a structured buffer"
        ))
    }

    fn global(&mut self, name: Name, id: VariableId) -> Symbol {
        let names::VariableDecl { syntax, declarator, env, params, .. } =
            self.checker.decls.variable(id);
        let is_const = syntax.modifiers.contains(Modifiers::STATIC | Modifiers::CONST);
        let kind = if is_const { Kind::Constant } else { Kind::Variable };
        let symbol = Symbol::new(name, kind, self.written(env, syntax, declarator));
        let mut symbol = self.at(env.place(declarator.ident.span), symbol);
        let is_plain = params.is_none() && !self.is_brief();
        let Some(Some(id)) = is_plain.then(|| self.checker.quietly(|it| it.global(id))) else {
            return symbol;
        };
        let (defs, global) = (self.checker.defs, &self.checker.defs.globals[id]);
        match &global.kind {
            GlobalKind::Constant(value) => symbol.facts.push(self.value(global.ty, value)),
            GlobalKind::GroupShared => {
                symbol.facts.push(format!("Size {}", defs.types.size_of(global.ty)));
            }
            GlobalKind::Static(_) | GlobalKind::Subobject(_) => {}
            GlobalKind::Uniform { numbers, resources } => {
                if let &Some((buffer, at)) = numbers {
                    let buffer = &defs.cbuffers[buffer];
                    let size =
                        defs.types.size(global.ty, global.qualifiers.is_row_major(), Packing::Rows);
                    let owner = DeclaredResource::name_of(&buffer.binding.key);
                    symbol.facts.push(format!("Offset {} in `{owner}`, size {size}", offset(at)));
                    bind(&mut symbol, class_of(buffer), &buffer.binding);
                } else if let [(object, binding)] = &resources[..] {
                    bind(&mut symbol, object.register_class(), binding);
                }
            }
        }
        symbol
    }

    fn value(&self, ty: Type, numbers: &[u64]) -> String {
        let types = &self.checker.defs.types;
        let number = |(&bits, leaf): (&u64, Type)| match types.numeric(leaf).map(|it| it.scalar) {
            Some(Scalar::Bool) => (bits != 0).to_string(),
            Some(it) if it.is_float() && it.bits() <= 32 => {
                format!("{:?}", f64::from_bits(bits) as f32)
            }
            Some(it) if it.is_float() => format!("{:?}", f64::from_bits(bits)),
            Some(it) => constant::wide(bits, it).to_string(),
            None => String::new(),
        };
        let shown =
            Vec::from_iter(numbers.iter().zip(types.leaves(ty)).take(MAX_NUMBERS).map(number));
        match numbers.len() {
            1 => format!("Value `{}`", shown.concat()),
            ..=MAX_NUMBERS => format!("Value `{{ {} }}`", shown.join(", ")),
            _ => format!("Value `{{ {}, ... }}`", shown.join(", ")),
        }
    }
}

/// In bytes, and as `packoffset` would say it.
pub(super) fn offset(bytes: u32) -> String {
    let lane = ["x", "y", "z", "w"][bytes as usize % 16 / 4];
    match bytes % 4 {
        0 => format!("{bytes} (`c{}.{lane}`)", bytes / 16),
        _ => bytes.to_string(),
    }
}

fn class_of(buffer: &CBuffer) -> char {
    if buffer.is_tbuffer { 't' } else { 'b' }
}

fn bind(symbol: &mut Symbol, class: char, binding: &Binding) {
    match binding.register {
        Some(register) => {
            symbol.facts.push(format!("`register({class}{register}, space{})`", binding.space))
        }
        None => symbol.unbound = Some(DeclaredResource::name_of(&binding.key).to_owned()),
    }
}
