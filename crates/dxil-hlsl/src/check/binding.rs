//! What the application binds: resources and their registers, cbuffers and their members' offsets.

use dxil_hlsl_syntax::{Diagnostic, Name, ast};
use dxil_spec::Stage;
use la_arena::Idx;

use super::{Checked, Checker, Lazy, NO_EFFECT, Rank};
use crate::Loc;
use crate::binding::{Binding, Home};
use crate::hir::{CBuffer, Global, GlobalKind};
use crate::names::{BufferDecl, UniformDecl, VariableDecl};
use crate::types::{Field, Object, ObjectKind, Packer, Packing, Qualified, Qualifiers, Type};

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
    at: Loc,
}

impl<'a> Checker<'a> {
    pub(super) fn define_uniform(
        &mut self,
        variable: VariableDecl<'a>,
        uniform: UniformDecl,
    ) -> Checked<Global> {
        let declarator = variable.declarator;
        let Qualified { ty, qualifiers } = self.uniform_type(variable)?;
        let symbol = self.qualified_name(self.env.scope, declarator.ident.name.as_str());
        let contents = self.defs.types.contents(ty);
        // Within a struct or a `cbuffer` block, DXC binds each element of an array apart.
        let is_range = matches!(self.defs.types.innermost(ty), Type::Object(_))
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
        let at = self.at(declarator.ident.span);
        let numbers = match contents.has_number {
            true => self
                .cbuffer(uniform.buffer, at)
                .map(|id| Some((id, self.defs.cbuffers[id].members[uniform.member].1)))?,
            false => None,
        };
        let (types, name) = (&self.defs.types, declarator.ident.name.to_string());
        let mut fields = Vec::new();
        match types.as_object(types.innermost(ty)).filter(|_| is_range) {
            Some(object) => {
                let lengths = types.lengths(ty).collect();
                fields.push(ResourceField { name, object, lengths, qualifiers });
            }
            None => self.resource_fields(ty, name, qualifiers, &mut fields),
        }
        let home = match uniform.buffer {
            0 if is_range => Home::Alone(at),
            buffer => Home::InBuffer {
                block: self.block_end(buffer),
                variable: at,
                is_aggregate: ty.is_aggregate(),
            },
        };
        let resources =
            self.bind_fields(fields, &declarator.annotations.registers, uniform.namesakes, home)?;
        Ok(Global::new(
            symbol,
            Qualified { ty, qualifiers },
            GlobalKind::Uniform { numbers, resources },
            at,
        ))
    }

    fn buffer(&self, index: usize) -> &'a BufferDecl<'a> {
        &self.cx.decls.file().buffers[index]
    }

    /// `None` for `$Globals`.
    fn block_end(&self, buffer: usize) -> Option<Loc> {
        self.buffer(buffer).syntax.map(|(_, end)| self.at_in(self.buffer(buffer).env, end))
    }

    fn uniform_type(&mut self, variable: VariableDecl<'a>) -> Checked<Qualified> {
        let declared = self.declared_type(variable.syntax, variable.declarator)?;
        if self.is_unsized(declared.ty) && self.defs.types.contents(declared.ty).has_number {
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
        let types = &self.defs.types;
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
        namesakes: u32,
        home: Home,
    ) -> Checked<Vec<(Object, Binding)>> {
        let (is_lone, is_in_block) =
            (fields.len() == 1, matches!(home, Home::InBuffer { block: Some(_), .. }));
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
            let is_automatic = register.is_none() && matches!(home, Home::Alone(_));
            let binding = Binding {
                key: if namesakes == 0 { name } else { format!("{name}#{namesakes}") },
                register: register.filter(|_| !is_in_block),
                space: space.or(self.options.default_space.filter(|_| is_automatic)).unwrap_or(0),
                lengths,
                qualifiers,
                home,
                register_in_block: (register.zip(written).filter(|_| is_in_block))
                    .map(|(register, written)| (register, self.at(written.span))),
            };
            bindings.push((object, binding));
        }
        Ok(bindings)
    }

    /// The register of `class` that is written.
    fn register(
        &mut self,
        registers: &[ast::Register],
        class: char,
        must_match: bool,
    ) -> Checked<Option<ast::Register>> {
        let stage = match self.cx.options.stage {
            Stage::Library => "lib".to_owned(),
            stage => format!("{}s", &stage.name()[..1]),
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

    /// `at` is the name of one of its members, or else anywhere in its block.
    pub(super) fn cbuffer(&mut self, index: usize, at: Loc) -> Checked<Idx<CBuffer>> {
        match self.known.buffers.insert(index, Lazy::Busy) {
            Some(Lazy::Known(known)) => {
                self.known.buffers.insert(index, Lazy::Known(known));
                return known;
            }
            Some(Lazy::Busy) => {
                let message =
                    "a constant buffer's layout depends on its own member: is `static` missing?";
                return Err(self.error(at, message));
            }
            _ => {}
        }
        let buffer = self.buffer(index);
        let first =
            buffer.members.first().map(|&it| self.decls.variable(it)).filter(|_| index == 0);
        let env = first.map_or(buffer.env, |it| it.env);
        let name = first.map(|it| self.at_in(env, it.declarator.ident.span));
        let key = (self.cx.keys.item(env.item), self.block_end(index).or(name).unwrap_or(at));
        let known = match self.is_shared(env, Rank::Buffer) {
            true => self.ask(env, |cx| cx.cbuffer_layout(key)).copied(),
            false => (self.apart(env, |this| this.define_cbuffer(index)))
                .map(|it| self.defs.cbuffers.intern(key, || it)),
        };
        let remembered = self.remember(known);
        self.known.buffers.insert(index, remembered);
        known
    }

    fn define_cbuffer(&mut self, index: usize) -> Checked<CBuffer> {
        let (syntax, members) =
            (self.buffer(index).syntax.map(|it| it.0), &self.buffer(index).members);
        let mut placements = Vec::with_capacity(members.len());
        let mut outcome = Ok(());
        for &id in members {
            let variable = self.decls.variable(id);
            let declared = self.within(variable.env, |this| this.uniform_type(variable));
            let Ok(declared) = declared.inspect_err(|&it| outcome = Err(it)) else { continue };
            let annotations = &variable.declarator.annotations;
            let offset = match syntax {
                Some(_) => {
                    let mut registers = annotations.registers.iter();
                    if let Some(row) = registers.find(|it| matches!(it.slot, Some(('c', _)))) {
                        let message = "within a block this is ignored: write `packoffset`";
                        self.warn(NO_EFFECT, self.at_in(variable.env, row.span), message);
                    }
                    annotations.pack_offset.map(|offset| offset.bytes)
                }
                None if matches!(self.defs.types.innermost(declared.ty), Type::Object(_)) => None,
                // DXC takes any letter for a `c`, even the `t` that a struct has for its textures.
                None => (annotations.registers.iter().rev())
                    .find_map(|register| Some(register.slot?.1.saturating_mul(16))),
            };
            let at = self.at_in(variable.env, variable.declarator.ident.span);
            let scope = if index == 0 { variable.env.scope } else { self.root };
            let name = self.qualified_name(scope, variable.declarator.ident.name.as_str());
            placements.push(Placement {
                field: Field::new(Name::new(&name), declared),
                offset,
                at,
            });
        }
        outcome?;
        let has_offset = placements.iter().any(|it| it.offset.is_some());
        let is_loose = |it: &&Placement| {
            it.offset.is_none() && self.defs.types.contents(it.field.ty).has_number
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
        Ok(CBuffer { binding, size, is_tbuffer, members })
    }

    fn bind_cbuffer(&mut self, index: usize) -> Checked<(Object, Binding)> {
        let syntax = self.buffer(index).syntax.map(|it| it.0);
        let name = syntax.map_or("$Globals", |syntax| syntax.ident.name.as_str()).to_owned();
        let object = Object::plain(match syntax.is_some_and(|it| it.is_tbuffer) {
            true => ObjectKind::TextureBuffer,
            false => ObjectKind::ConstantBuffer,
        });
        let field =
            ResourceField { name, object, lengths: Vec::new(), qualifiers: Default::default() };
        let registers = syntax.map_or(&[][..], |syntax| &syntax.registers);
        let home = self.block_end(index).map_or(Home::Globals, Home::Alone);
        Ok(self.bind_fields(vec![field], registers, self.buffer(index).namesakes, home)?.remove(0))
    }

    /// Members without an offset of their own go after the last one that has one.
    fn place_members(&mut self, members: &[Placement], is_block: bool) -> Checked<(Vec<u32>, u32)> {
        let types = &self.defs.types;
        if let Some(long) = members.iter().find(|it| types.contents(it.field.ty).has_long_vector) {
            return Err(self
                .error(long.at, "a constant buffer cannot hold a vector of more than four lanes"));
        }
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
