//! What the application binds: resources and their registers, cbuffers and their members' offsets.

use dxil_hlsl_syntax::{Diagnostic, Place, ast};
use la_arena::Idx;

use super::declare::{UniformDecl, VariableDecl};
use super::{Checked, Checker, Lazy, Qualified};
use crate::hir::{Binding, CBuffer, Global, GlobalId, GlobalKind, Slot};
use crate::types::{Field, Object, ObjectKind, Packer, Packing, Qualifiers, Type};

/// The most resource fields in one global struct, each of which takes an implicit order of its own.
const MAX_RESOURCE_FIELDS: u32 = 1 << 10;
const MAX_CBUFFER_SIZE: u32 = 1 << 16;

/// One field of a global that is a resource or an array of them.
struct ResourceField {
    name: String,
    object: Object,
    count: u32,
    qualifiers: Qualifiers,
}

/// A member of a cbuffer on its way to an offset.
struct Placement {
    field: Field,
    /// What `packoffset` or `register(c0)` asks for.
    offset: Option<u32>,
    at: Place,
}

/// The order in which DXC gives registers to the resources that have none written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rank {
    Alone,
    InStruct,
    /// In a `cbuffer` block, where the last comes first.
    InBuffer,
    TextureBuffer,
}

impl Rank {
    fn slot(self, order: u32, field: usize) -> Slot {
        const LAST: u32 = (1 << 19) - 1;
        let order = order.min(LAST);
        Slot::Implicit((self as u32 * (LAST + 1) + order) * MAX_RESOURCE_FIELDS + field as u32)
    }
}

impl ResourceField {
    fn new(name: String, kind: ObjectKind, qualifiers: Qualifiers) -> ResourceField {
        ResourceField { name, object: Object::plain(kind), count: 1, qualifiers }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn define_uniform(
        &mut self,
        variable: VariableDecl<'a>,
        uniform: UniformDecl,
    ) -> Checked<GlobalId> {
        let declarator = variable.declarator;
        let Qualified { ty, qualifiers } = self.uniform_type(variable)?;
        let symbol = self.qualified_name(self.env.scope, declarator.ident.name.as_str());
        let contents = self.program.types.contents(ty);
        // Within a struct or a `cbuffer` block, DXC binds each element of an array apart.
        let is_range = matches!(self.program.types.innermost(ty), Type::Object(_))
            && (uniform.buffer == 0 || self.is_unsized(ty));
        if !is_range && contents.object_fields > MAX_RESOURCE_FIELDS {
            let message = format!("a variable has at most {MAX_RESOURCE_FIELDS} resource fields");
            return Err(
                self.report(Diagnostic::unsupported(self.at(declarator.ident.span), message))
            );
        }
        if !is_range && self.is_unsized(ty) {
            return self.fail(declarator.ident.span, "an array of structs needs a length");
        }
        let numbers = match contents.has_number {
            true => Some(self.member_offset(uniform, declarator.ident)?),
            false => None,
        };
        let mut fields = Vec::new();
        let whole = ResourceField::new(
            declarator.ident.name.to_string(),
            ObjectKind::ConstantBuffer,
            qualifiers,
        );
        let types = &self.program.types;
        let (element, count) = match is_range {
            true => (types.innermost(ty), types.lengths(ty).fold(1, u32::saturating_mul)),
            false => (ty, 1),
        };
        self.resource_fields(element, ResourceField { count, ..whole }, &mut fields);
        let buffer = &self.decls.buffers[uniform.buffer];
        let rank = match (uniform.buffer, self.program.types.innermost(ty)) {
            (0, Type::Struct(_)) => (Rank::InStruct, uniform.order),
            (0, _) => (Rank::Alone, uniform.order),
            _ => (Rank::InBuffer, buffer.order + (buffer.members.len() - uniform.member) as u32),
        };
        let resources = self.bind_fields(fields, &declarator.annotations.registers, rank)?;
        let kind = GlobalKind::Uniform { numbers, resources };
        Ok(self.program.globals.alloc(Global { symbol, ty, qualifiers, kind }))
    }

    fn uniform_type(&mut self, variable: VariableDecl<'a>) -> Checked<Qualified> {
        let declared = self.declared_type(variable.syntax, variable.declarator)?;
        if self.is_unsized(declared.ty) && self.program.types.contents(declared.ty).has_number {
            return Ok(self.initialize(declared, variable.declarator)?.0);
        }
        Ok(declared)
    }

    fn resource_fields(&self, ty: Type, outer: ResourceField, fields: &mut Vec<ResourceField>) {
        let types = &self.program.types;
        match ty {
            _ if types.contents(ty).object_fields == 0 => {}
            Type::Object(id) => fields.push(ResourceField { object: types[id], ..outer }),
            Type::Array(id) => {
                for index in 0..types[id].len {
                    let element =
                        ResourceField { name: format!("{}.{index}", outer.name), ..outer };
                    self.resource_fields(types[id].element, element, fields);
                }
            }
            Type::Struct(id) => {
                for field in &types[id].fields {
                    let name = format!("{}.{}", outer.name, field.name);
                    let inner = ResourceField { name, qualifiers: field.qualifiers, ..outer };
                    self.resource_fields(field.ty, inner, fields);
                }
            }
            _ => {}
        }
    }

    /// The fields of a class take the registers from the written one on, in order.
    fn bind_fields(
        &mut self,
        fields: Vec<ResourceField>,
        registers: &[ast::Register],
        (rank, order): (Rank, u32),
    ) -> Checked<Vec<(Object, Binding)>> {
        let is_lone = fields.len() == 1;
        let mut taken = [0u32; 4];
        let mut bindings = Vec::with_capacity(fields.len());
        for (index, ResourceField { name, object, count, qualifiers }) in
            fields.into_iter().enumerate()
        {
            let class = object.register_class();
            let (slot, space) = self.register(registers, class, is_lone)?;
            // `-auto-binding-space` is only for what stands alone. `$Globals` has order 0.
            let is_automatic = slot.is_none() && rank == Rank::Alone && order > 0;
            // DXC drops a space that is written within a `cbuffer` block.
            let space = space.filter(|_| rank != Rank::InBuffer);
            let space = space.or(self.options.default_space.filter(|_| is_automatic)).unwrap_or(0);
            let taken = &mut taken["tubs".find(class).unwrap_or(0)];
            let slot = match slot {
                Some(first) => Slot::Register(first.saturating_add(*taken)),
                None if object.kind == ObjectKind::TextureBuffer => {
                    Rank::TextureBuffer.slot(order, index)
                }
                None => rank.slot(order, index),
            };
            *taken = taken.saturating_add(count);
            bindings.push((object, Binding { name, slot, space, count, qualifiers }));
        }
        Ok(bindings)
    }

    /// The register of `class` that is written, and its space.
    fn register(
        &mut self,
        registers: &[ast::Register],
        class: char,
        must_match: bool,
    ) -> Checked<(Option<u32>, Option<u32>)> {
        let stage = match self.options.stage.as_str() {
            "library" => "lib".to_owned(),
            stage => format!("{}s", stage.chars().next().unwrap_or_default()),
        };
        let applies = |register: &&ast::Register| {
            register.profile.is_none_or(|profile| profile.as_str().starts_with(&stage))
        };
        let fits = |register: &&ast::Register| {
            register.slot.is_none_or(|(letter, _)| letter == class || (letter, class) == ('t', 's'))
        };
        let candidates = registers.iter().filter(applies);
        let chosen = (candidates.clone().filter(fits))
            .max_by_key(|register| (register.profile.is_some(), register.slot.is_some()));
        let is_numeric = |register: &&ast::Register| matches!(register.slot, Some(('c' | 'i', _)));
        if let (None, true, Some(wrong)) =
            (chosen, must_match, candidates.clone().find(|register| !is_numeric(register)))
        {
            return self.fail(wrong.span, format!("this resource takes a `{class}` register"));
        }
        let slot = chosen.and_then(|register| register.slot).map(|(_, number)| number);
        Ok((slot, chosen.and_then(|register| register.space)))
    }

    fn member_offset(
        &mut self,
        uniform: UniformDecl,
        ident: ast::Ident,
    ) -> Checked<(Idx<CBuffer>, u32)> {
        let index = uniform.buffer;
        let id = match self.decls.buffers[index].layout {
            Lazy::Known(known) => known?,
            Lazy::Busy => {
                let message =
                    "a constant buffer's layout depends on its own member: is `static` missing?";
                return self.fail(ident.span, message);
            }
            Lazy::Unknown => {
                self.decls.buffers[index].layout = Lazy::Busy;
                let known =
                    self.within(self.decls.buffers[index].env, |this| this.define_cbuffer(index));
                self.decls.buffers[index].layout = self.remember(known);
                known?
            }
        };
        Ok((id, self.program.cbuffers[id].members[uniform.member].1))
    }

    fn define_cbuffer(&mut self, index: usize) -> Checked<Idx<CBuffer>> {
        let buffer = &self.decls.buffers[index];
        let (syntax, order, members) = (buffer.syntax, buffer.order, buffer.members.clone());
        let mut placements = Vec::with_capacity(members.len());
        for id in members {
            let variable = self.decls.variable(id);
            let declared = self.within(variable.env, |this| this.uniform_type(variable))?;
            let annotations = &variable.declarator.annotations;
            let offset = match syntax {
                Some(_) => annotations.pack_offset.map(|offset| offset.bytes),
                None if matches!(self.program.types.innermost(declared.ty), Type::Object(_)) => {
                    None
                }
                // DXC takes any letter for a `c`, even the `t` that a struct has for its textures.
                None => (annotations.registers.iter().rev())
                    .find_map(|register| Some(register.slot?.1.saturating_mul(16))),
            };
            let at = variable.env.at(variable.declarator.ident.span);
            let field = Field::new(variable.declarator.ident.name, declared.ty, declared.qualifiers);
            placements.push(Placement { field, offset, at });
        }
        let (offsets, size) = self.place_members(&placements)?;
        let is_tbuffer = syntax.is_some_and(|syntax| syntax.is_tbuffer);
        if let (true, Some(last)) = (size > MAX_CBUFFER_SIZE && !is_tbuffer, placements.last()) {
            let message =
                format!("the constant buffer has {size} bytes, of {MAX_CBUFFER_SIZE} at most");
            return Err(self.error(last.at, message));
        }
        let name = syntax.map_or("$Globals", |syntax| syntax.ident.name.as_str()).to_owned();
        let kind = if is_tbuffer { ObjectKind::TextureBuffer } else { ObjectKind::ConstantBuffer };
        let field = ResourceField::new(name, kind, Qualifiers::default());
        let registers = syntax.map_or(&[][..], |syntax| &syntax.registers);
        let (_, binding) =
            self.bind_fields(vec![field], registers, (Rank::Alone, order))?.remove(0);
        let members = placements.iter().map(|it| it.field).zip(offsets).collect();
        Ok(self.program.cbuffers.alloc(CBuffer { binding, size, is_tbuffer, members }))
    }

    /// Members without an offset of their own go after the last one that has one.
    fn place_members(&mut self, members: &[Placement]) -> Checked<(Vec<u32>, u32)> {
        let types = &self.program.types;
        let mut end = 0;
        for member in members {
            let (Some(offset), Field { ty, qualifiers, .. }) = (member.offset, member.field) else {
                continue;
            };
            let mut packer = Packer::new(types, Packing::Rows);
            packer.end = offset;
            if packer.place(ty, qualifiers.is_row_major()) != offset {
                let message = format!("a `{}` cannot start at byte {offset}", self.display(ty));
                let error = Diagnostic::error(member.at, message);
                return Err(self.report(error.with_note(None, "it would cross a row of 16 bytes")));
            }
            end = end.max(packer.end);
        }
        let mut packer = Packer::for_cbuffer(types, end, self.options.native_16bit);
        let place = |member: &Placement| {
            let Field { ty, qualifiers, .. } = member.field;
            member.offset.unwrap_or_else(|| packer.place(ty, qualifiers.is_row_major()))
        };
        let offsets = members.iter().map(place).collect();
        Ok((offsets, packer.end))
    }
}
