//! What the application binds: resources and their registers, cbuffers and their members' offsets.

use dxil_hlsl_syntax::{Diagnostic, Name, Place, ast};
use dxil_spec::ResourceClass;
use la_arena::Idx;

use super::declare::{Position, UniformDecl, VariableDecl};
use super::{Checked, Checker, Lazy, NO_EFFECT, Qualified};
use crate::hir::{Binding, CBuffer, Global, GlobalId, GlobalKind, Group, Rank};
use crate::types::{Field, Object, ObjectKind, Packer, Packing, Qualifiers, Type};

/// The most resource fields in one global struct, each of which is bound apart.
const MAX_RESOURCE_FIELDS: u32 = 1 << 10;
const MAX_CBUFFER_SIZE: u32 = 1 << 16;

/// One field of a global that is a resource or an array of them.
struct ResourceField {
    name: String,
    object: Object,
    lengths: Vec<u32>,
    qualifiers: Qualifiers,
}

/// A member of a cbuffer on its way to an offset.
struct Placement {
    field: Field,
    /// What `packoffset` or `register(c0)` asks for.
    offset: Option<u32>,
    at: Place,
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
        let (types, name) = (&self.program.types, declarator.ident.name.to_string());
        let mut fields = Vec::new();
        match types.as_object(types.innermost(ty)).filter(|_| is_range) {
            Some(object) => {
                let lengths = types.lengths(ty).collect();
                fields.push(ResourceField { name, object, lengths, qualifiers });
            }
            None => self.resource_fields(ty, name, qualifiers, &mut fields),
        }
        let (own, block) =
            (uniform.position.order, self.decls.buffers[uniform.buffer].position.order);
        let order = match uniform.buffer {
            0 if is_range => (Group::Alone, own, 0),
            _ if ty.is_aggregate() => {
                (Group::InBuffer, block, i64::from(own) - i64::from(u32::MAX))
            }
            _ => (Group::InBuffer, block, i64::from(u32::MAX - own)),
        };
        let registers = &declarator.annotations.registers;
        let resources = self.bind_fields(fields, registers, uniform.position, order)?;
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

    fn resource_fields(
        &self,
        ty: Type,
        name: String,
        qualifiers: Qualifiers,
        fields: &mut Vec<ResourceField>,
    ) {
        let types = &self.program.types;
        match ty {
            _ if types.contents(ty).object_fields == 0 => {}
            Type::Object(id) => {
                fields.push(ResourceField {
                    name,
                    object: types[id],
                    lengths: Vec::new(),
                    qualifiers,
                });
            }
            Type::Array(id) => (0..types[id].len).for_each(|index| {
                self.resource_fields(
                    types[id].element,
                    format!("{name}.{index}"),
                    qualifiers,
                    fields,
                );
            }),
            Type::Struct(id) => types[id].fields.iter().for_each(|field| {
                let name = format!("{name}.{}", field.name);
                self.resource_fields(field.ty, name, field.qualifiers, fields);
            }),
            _ => {}
        }
    }

    /// The fields of a class take the registers from the written one on, in order.
    fn bind_fields(
        &mut self,
        fields: Vec<ResourceField>,
        registers: &[ast::Register],
        position: Position,
        order @ (group, block, _): (Group, u32, i64),
    ) -> Checked<Vec<(Object, Binding)>> {
        let (is_lone, is_in_block) = (fields.len() == 1, group == Group::InBuffer && block > 0);
        let mut taken = [0u32; 4];
        let mut bindings = Vec::with_capacity(fields.len());
        for ResourceField { name, object, lengths, qualifiers } in fields {
            let class = object.register_class();
            let written = self.register(registers, class, is_lone)?;
            let taken = &mut taken["tubs".find(class).unwrap_or(0)];
            let register = written.and_then(|it| Some(it.slot?.1.saturating_add(*taken)));
            *taken = taken.saturating_add(lengths.iter().copied().fold(1, u32::saturating_mul));
            let mut space = written.and_then(|it| it.space);
            if let (true, Some(1..), Some(written)) =
                (is_in_block, space.take_if(|_| is_in_block), written)
            {
                self.warn(NO_EFFECT, self.at(written.span), "within a block, the space is ignored");
            }
            // `-auto-binding-space` is only for what stands alone. `$Globals` has order 0.
            let is_automatic = register.is_none() && group == Group::Alone && block > 0;
            let is_buffer = group == Group::InBuffer || object.kind.is_constants();
            let rank = Rank {
                order: match object.kind {
                    ObjectKind::TextureBuffer => (Group::TextureBuffer, position.order, 0),
                    _ => order,
                },
                buffer: is_buffer.then(|| self.buffers_before(block)),
                register_in_block: (register.zip(written).filter(|_| is_in_block))
                    .map(|(register, written)| (register, self.at(written.span))),
            };
            let binding = Binding {
                key: if position.namesakes == 0 {
                    name
                } else {
                    format!("{name}#{}", position.namesakes)
                },
                register: register.filter(|_| !is_in_block),
                space: space.or(self.options.default_space.filter(|_| is_automatic)).unwrap_or(0),
                lengths,
                qualifiers,
                rank,
            };
            bindings.push((object, binding));
        }
        Ok(bindings)
    }

    /// How many blocks and `ConstantBuffer`s come before that order, `$Globals` included.
    fn buffers_before(&self, order: u32) -> u32 {
        self.decls.buffer_orders.partition_point(|&it| it < order) as u32
    }

    /// For `-flegacy-resource-reservation`: notes the written registers, used or not.
    pub(super) fn reserve_registers(&mut self) {
        let uniforms = self.decls.buffers[0].members.clone().into_iter();
        let mut bindings = Vec::new();
        for global in uniforms.filter_map(|id| self.global(id).ok()).collect::<Vec<_>>() {
            if let GlobalKind::Uniform { resources, .. } = &self.program.globals[global].kind {
                bindings.extend(resources.iter().map(|(it, binding)| (*it, binding.clone())));
            }
        }
        for index in 1..self.decls.buffers.len() {
            let env = self.decls.buffers[index].env;
            bindings.extend(self.within(env, |this| this.bind_cbuffer(index)));
        }
        self.program.reserved.extend(bindings.into_iter().filter_map(|(object, binding)| {
            let class = ResourceClass::ALL
                .iter()
                .find(|it| it.register_letter() == object.register_class());
            let size =
                Some(binding.count()).filter(|&it| it > 0).unwrap_or(dxil_spec::Binding::UNBOUNDED);
            Some((
                *class?,
                dxil_spec::Binding { space: binding.space, lower: binding.register?, size },
            ))
        }));
    }

    /// The register of `class` that is written.
    fn register(
        &mut self,
        registers: &[ast::Register],
        class: char,
        must_match: bool,
    ) -> Checked<Option<ast::Register>> {
        let stage = match self.options.stage.as_str() {
            "library" => "lib".to_owned(),
            stage => format!("{}s", stage.chars().next().unwrap_or_default()),
        };
        let applies = |register: &&ast::Register| {
            register.profile.is_none_or(|profile| profile.as_str().starts_with(&stage))
        };
        let fits = |register: &&ast::Register| {
            register.slot.is_none_or(|(letter, _)| {
                letter == class
                    || (letter, class) == ('t', 's')
                    || must_match && (letter, class) == ('s', 't')
            })
        };
        let candidates = registers.iter().filter(applies);
        let chosen = (candidates.clone().filter(fits)).max_by_key(|register| {
            (register.profile.is_some(), register.slot.map(|it| it.0 == class))
        });
        let is_numeric = |register: &&ast::Register| matches!(register.slot, Some(('c' | 'i', _)));
        if let (None, true, Some(wrong)) =
            (chosen, must_match, candidates.clone().find(|register| !is_numeric(register)))
        {
            return self.fail(wrong.span, format!("this resource takes a `{class}` register"));
        }
        let differs = |other: &&ast::Register| {
            chosen.is_some_and(|it| {
                it.profile == other.profile
                    && it
                        .slot
                        .zip(other.slot)
                        .is_some_and(|(own, other)| own.0 == other.0 && own != other)
            })
        };
        if let Some(other) = candidates.clone().find(differs) {
            return self.fail(other.span, "this resource is given two registers");
        }
        Ok(chosen.copied())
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
        let (syntax, members) = (buffer.syntax, buffer.members.clone());
        let mut placements = Vec::with_capacity(members.len());
        for id in members {
            let variable = self.decls.variable(id);
            let declared = self.within(variable.env, |this| this.uniform_type(variable))?;
            let annotations = &variable.declarator.annotations;
            let offset = match syntax {
                Some(_) => {
                    let mut registers = annotations.registers.iter();
                    if let Some(row) = registers.find(|it| matches!(it.slot, Some(('c', _)))) {
                        let message = "within a block this is ignored: write `packoffset`";
                        self.warn(NO_EFFECT, variable.env.at(row.span), message);
                    }
                    annotations.pack_offset.map(|offset| offset.bytes)
                }
                None if matches!(self.program.types.innermost(declared.ty), Type::Object(_)) => {
                    None
                }
                // DXC takes any letter for a `c`, even the `t` that a struct has for its textures.
                None => (annotations.registers.iter().rev())
                    .find_map(|register| Some(register.slot?.1.saturating_mul(16))),
            };
            let at = variable.env.at(variable.declarator.ident.span);
            let scope = if index == 0 { variable.env.scope } else { self.root };
            let name = self.qualified_name(scope, variable.declarator.ident.name.as_str());
            let field =
                Field { name: Name::new(&name), ty: declared.ty, qualifiers: declared.qualifiers };
            placements.push(Placement { field, offset, at });
        }
        let has_offset = placements.iter().any(|it| it.offset.is_some());
        let is_loose = |it: &&Placement| {
            it.offset.is_none() && self.program.types.contents(it.field.ty).has_number
        };
        if let Some(loose) = placements.iter().find(is_loose).filter(|_| has_offset && index > 0) {
            let message = "this has no `packoffset`, though others have: it goes after them";
            self.warn("packoffset-mix", loose.at, message);
        }
        let (offsets, size) = self.place_members(&placements, index > 0)?;
        let is_tbuffer = syntax.is_some_and(|syntax| syntax.is_tbuffer);
        if let (true, Some(last)) = (size > MAX_CBUFFER_SIZE && !is_tbuffer, placements.last()) {
            let message =
                format!("the constant buffer has {size} bytes, of {MAX_CBUFFER_SIZE} at most");
            return Err(self.error(last.at, message));
        }
        let (_, binding) = self.bind_cbuffer(index)?;
        let members = placements.iter().map(|it| it.field).zip(offsets).collect();
        Ok(self.program.cbuffers.alloc(CBuffer { binding, size, is_tbuffer, members }))
    }

    fn bind_cbuffer(&mut self, index: usize) -> Checked<(Object, Binding)> {
        let (syntax, position) =
            (self.decls.buffers[index].syntax, self.decls.buffers[index].position);
        let name = syntax.map_or("$Globals", |syntax| syntax.ident.name.as_str()).to_owned();
        let object = Object::plain(match syntax.is_some_and(|it| it.is_tbuffer) {
            true => ObjectKind::TextureBuffer,
            false => ObjectKind::ConstantBuffer,
        });
        let field =
            ResourceField { name, object, lengths: Vec::new(), qualifiers: Default::default() };
        let registers = syntax.map_or(&[][..], |syntax| &syntax.registers);
        Ok(self
            .bind_fields(vec![field], registers, position, (Group::Alone, position.order, 0))?
            .remove(0))
    }

    /// Members without an offset of their own go after the last one that has one.
    fn place_members(&mut self, members: &[Placement], is_block: bool) -> Checked<(Vec<u32>, u32)> {
        let types = &self.program.types;
        let (mut end, mut taken) = (0, Vec::new());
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
            taken.extend((packer.end > offset).then_some((offset, packer.end, member)));
        }
        taken.sort_by_key(|&(start, ..)| start);
        let overlaps = |[(start, end, _), (next, ..)]: &&[_; 2]| start < next && next < end;
        if let Some([(.., first), (.., second)]) =
            taken.array_windows().find(overlaps).filter(|_| is_block)
        {
            return Err(self.error(second.at, format!("this overlaps `{}`", first.field.name)));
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
