//! Gathers what each watched function has noted into the program's [`Symbols`].

use std::sync::Arc;

use dxil_ir as ir;
use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

use super::reach::Program;
use crate::Places;
use crate::db::Context;
use crate::emit::watch::{self, MOST_LEAVES};
use crate::emit::{Emitted, Instance};
use crate::hir::{Body, FunctionId, FunctionKind, GlobalId, GlobalKind};
use crate::symbols::{
    self, Code, Encoding, Field, Scope, Source, Symbols, TypeKind, Variable, VariableKind, Watch,
};
use crate::types::{Qualifiers, Scalar, Shape, StructId, Type};

pub(super) struct Gatherer<'a> {
    cx: Context<'a>,
    symbols: Symbols,
    code: FxHashMap<ir::Name, Arc<Code>>,
    /// By whether their matrices lie by rows.
    types: FxHashMap<(Type, bool), u32>,
    globals: FxHashMap<GlobalId, u32>,
    /// The scope of each function.
    functions: FxHashMap<FunctionId, u32>,
}

fn push<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}

impl<'a> Gatherer<'a> {
    pub fn new(cx: Context<'a>) -> Gatherer<'a> {
        let (symbols, code, types, globals, functions) = Default::default();
        Gatherer { cx, symbols, code, types, globals, functions }
    }

    /// `places` also knows the copies of functions that `-exports` makes.
    pub fn finish(mut self, places: &Places) -> Source {
        if places
            .functions
            .iter()
            .any(|(name, own)| self.code.get(name).is_none_or(|it| !Arc::ptr_eq(&it.places, own)))
        {
            let by_places: FxHashMap<_, _> =
                self.code.into_values().map(|it| (it.places.as_ptr(), it)).collect();
            let code = |own: &[_]| by_places.get(&own.as_ptr()).cloned();
            self.code = places
                .functions
                .iter()
                .filter_map(|(name, own)| Some((name.clone(), code(own)?)))
                .collect();
        }
        Source { symbols: self.symbols, code: self.code }
    }

    pub fn add(&mut self, program: &Program, instance: &Instance, emitted: &Emitted) {
        let Some(watches) = &emitted.watches else { return };
        let (function, body) =
            (&self.cx.defs.functions[instance.function], program.bodies[&instance.function].0);
        // A wrapper's code belongs to the entry that it calls.
        let shown = match function.kind {
            FunctionKind::Wrapper { .. } => body.uses.calls.last().map(|it| it.0),
            _ => None,
        };
        let mut scopes = vec![self.function(shown.unwrap_or(instance.function))];
        for &watch::Block { parent, start: at, .. } in &watches.blocks {
            let block =
                Scope::Block { parent: scopes[parent as usize], at: at.unwrap_or(function.at) };
            scopes.push(push(&mut self.symbols.scopes, block));
        }
        body.uses.globals.iter().for_each(|&global| _ = self.global(global));
        let locals = watches.locals.iter().filter_map(|&(local, scope)| {
            let end =
                scope.checked_sub(1).map_or(Watch::RETURN, |it| watches.blocks[it as usize].end);
            Some((
                local,
                (self.local(instance.function, body, local, scopes[scope as usize])?, end),
            ))
        });
        let locals: ArenaMap<_, _> = locals.collect();
        let leaves = watches.leaves.iter().map(
            |&watch::Leaf { variable, leaf, from, until, scope_start }| {
                let (variable, scope_end, last) = match variable {
                    // A `case` label can jump past the declaration.
                    watch::Variable::Local(local) => {
                        let (variable, end) = locals.get(local).copied().unwrap_or((u32::MAX, 0));
                        (variable, end, end)
                    }
                    // It keeps what its initializer gives it, unless the program changes it.
                    watch::Variable::Static(id) if !program.written.contains(&id) => {
                        (self.global(id), u32::MAX, u32::MAX)
                    }
                    watch::Variable::Static(id) => (self.global(id), u32::MAX, Watch::RETURN),
                };
                Watch { variable, leaf, from, until: until.min(last), scope_start, scope_end }
            },
        );
        let code = Code {
            watches: leaves.collect(),
            scope: scopes[0],
            is_synthetic: function.origin().is_none(),
            places: emitted.places.clone(),
            scopes: watches.scopes.iter().map(|&scope| scopes[scope as usize]).collect(),
        };
        self.code.insert(emitted.function.name().clone(), Arc::new(code));
    }

    fn function(&mut self, id: FunctionId) -> u32 {
        if let Some(&known) = self.functions.get(&id) {
            return known;
        }
        let function = &self.cx.defs.functions[id];
        let described = symbols::Function {
            name: function.name.clone(),
            at: function.at,
            result: (function.result != Type::Void)
                .then(|| self.declared(function.result, function.qualifiers)),
            params: function
                .params
                .iter()
                .map(|it| self.declared(it.ty, Qualifiers::default()))
                .collect(),
        };
        let scope = Scope::Function(push(&mut self.symbols.functions, described));
        let scope = push(&mut self.symbols.scopes, scope);
        *self.functions.entry(id).or_insert(scope)
    }

    fn local(
        &mut self,
        id: FunctionId,
        body: &Body,
        local: crate::hir::LocalId,
        scope: u32,
    ) -> Option<u32> {
        let (function, it, position) =
            (&self.cx.defs.functions[id], &body.locals[local], local.into_raw().into_u32());
        let argument = if (position as usize) < function.params.len() { position + 1 } else { 0 };
        let variable = Variable {
            name: it.name.map_or("this".into(), |name| name.0.to_string()),
            at: watch::declared_at(body, function, local)?,
            ty: self.declared(it.ty, it.qualifiers),
            alias: alias(it.qualifiers),
            is_const: it.qualifiers.is_const,
            kind: VariableKind::Local { scope, argument },
        };
        Some(push(&mut self.symbols.variables, variable))
    }

    fn global(&mut self, id: GlobalId) -> u32 {
        if let Some(&known) = self.globals.get(&id) {
            return known;
        }
        let global = &self.cx.defs.globals[id];
        let leaves = self.cx.defs.types.leaf_count(global.ty);
        let kind = match &global.kind {
            GlobalKind::Static(bits) if global.view.is_none() && leaves <= MOST_LEAVES => {
                VariableKind::Static {
                    initial: bits.as_ref().map_or(vec![0; leaves], |it| it.to_vec()),
                }
            }
            GlobalKind::Static(_) => VariableKind::Static { initial: Vec::new() },
            GlobalKind::GroupShared => VariableKind::GroupShared { symbol: global.symbol.clone() },
            GlobalKind::Constant(bits) => VariableKind::Constant {
                bits: if leaves <= MOST_LEAVES { bits.to_vec() } else { Vec::new() },
            },
            GlobalKind::Uniform { .. } | GlobalKind::Subobject(_) => VariableKind::Fixed,
        };
        // The symbol has the scopes around the name before it, and what tells it from namesakes after.
        let name = global.symbol.rsplit("::").next().unwrap_or_default();
        let name =
            name.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
        let variable = Variable {
            name: name.to_owned(),
            at: global.at,
            ty: self.declared(global.ty, global.qualifiers),
            alias: alias(global.qualifiers),
            is_const: global.qualifiers.is_const,
            kind,
        };
        let index = push(&mut self.symbols.variables, variable);
        *self.globals.entry(id).or_insert(index)
    }

    fn declared(&mut self, ty: Type, qualifiers: Qualifiers) -> u32 {
        self.ty(ty, qualifiers.row_major.unwrap_or(self.cx.options.dialect.row_major))
    }

    fn ty(&mut self, ty: Type, is_row_major: bool) -> u32 {
        let types = &self.cx.defs.types;
        let is_matrix = types
            .innermost(ty)
            .as_numeric()
            .is_some_and(|it| matches!(it.shape, Shape::Matrix(..)));
        let key = (ty, is_row_major && is_matrix);
        if let Some(&known) = self.types.get(&key) {
            return known;
        }
        let mut repeated = |element, count: usize| {
            let element = self.ty(element, is_row_major);
            let each = &self.symbols.types[element as usize];
            (element, each.size.saturating_mul(count as u64), each.align)
        };
        let (kind, size, align) = match ty {
            Type::Numeric(it) if it.shape == Shape::Scalar => scalar(it.scalar),
            Type::Numeric(it) => {
                let (element, size, align) = repeated(Type::scalar(it.scalar), it.lanes());
                let kind = match it.shape {
                    Shape::Matrix(rows, columns) => TypeKind::Matrix {
                        element,
                        rows: rows.into(),
                        columns: columns.into(),
                        is_row_major,
                    },
                    _ => TypeKind::Vector { element, lanes: it.lanes() as u32 },
                };
                (kind, size, align)
            }
            Type::Array(id) => {
                let (element, size, align) = repeated(types[id].element, types[id].len as usize);
                (TypeKind::Array { element, length: types[id].len }, size, align)
            }
            Type::Enum(id) => {
                let (underlying, size, align) = repeated(Type::scalar(types[id].underlying), 1);
                let variants =
                    types[id].variants.iter().map(|(name, it)| (name.to_string(), it.bits as i64));
                let mut variants: Vec<_> = variants.collect();
                variants.sort_by(|a, b| (a.1, &a.0).cmp(&(b.1, &b.0)));
                (TypeKind::Enum { underlying, variants }, size, align)
            }
            Type::Struct(id) => self.structure(id),
            Type::Object(_) | Type::String | Type::Void => (TypeKind::Object, 32, 32),
        };
        let (name, leaves) = (types.display(ty), types.leaf_count(ty) as u64);
        let index =
            push(&mut self.symbols.types, symbols::Type { name, size, align, leaves, kind });
        *self.types.entry(key).or_insert(index)
    }

    /// As C lays it out.
    fn structure(&mut self, id: StructId) -> (TypeKind, u64, u64) {
        let declared = &self.cx.defs.types[id];
        let (mut fields, mut size, mut align) = (Vec::new(), 0_u64, 8);
        let pad = |size: u64, align| size.checked_next_multiple_of(align).unwrap_or(size);
        for (index, field) in declared.fields.iter().enumerate() {
            let ty = self.declared(field.ty, field.qualifiers);
            let bit_fields = declared.bit_fields(index).iter().map(|it| {
                (it.name.to_string(), self.ty(it.ty, false), it.bits.offset, it.bits.width)
            });
            let bit_fields = bit_fields.collect();
            let own = &self.symbols.types[ty as usize];
            let offset = pad(size, own.align);
            (size, align) = (offset.saturating_add(own.size), align.max(own.align));
            let name = (index > 0 || !declared.has_base).then(|| field.name.to_string());
            fields.push(Field { name, ty, alias: alias(field.qualifiers), offset, bit_fields });
        }
        (TypeKind::Struct { fields }, pad(size, align), align)
    }
}

fn alias(qualifiers: Qualifiers) -> Option<String> {
    qualifiers.alias.map(|it| it.to_string())
}

fn scalar(scalar: Scalar) -> (TypeKind, u64, u64) {
    let (encoding, bits) = match scalar {
        Scalar::Bool => (Encoding::Bool, 32),
        _ if scalar.is_float() => (Encoding::Float, scalar.bits()),
        _ if scalar.is_signed_int() => (Encoding::Signed, scalar.bits()),
        _ => (Encoding::Unsigned, scalar.bits()),
    };
    let size = u64::from(scalar.size()) * 8;
    (TypeKind::Scalar { encoding, bits }, size, size)
}
