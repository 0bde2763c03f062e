//! Replacing the globals that only stand for resources, before anything is optimised.
//!
//! A constant buffer's member becomes a pointer into the buffer. A global that holds handles becomes
//! a local, which starts with what the module's constructors store, and which promotion then removes.

use dxil_ir::interface::handle::ExplicitLayout;
use dxil_ir::{
    Body, Builder, ConstExpr, ConstKind, Constant, Diagnostic, Dx, Function, Global, Name, Op,
    Place, Type, Value,
};
use rustc_hash::FxHashMap;

use crate::{
    Context, Role,
    facts::{self, Creation, FactKind},
};

const CONSTANT_BUFFER_SPACE: u32 = 2;

struct Substitution<'a, 'b> {
    /// At the start of the entry block.
    b: Builder<'b>,
    context: &'a dyn Context,
    /// The handles that the function itself puts in globals.
    stored: Vec<(Name, u32, Creation)>,
    globals: FxHashMap<Name, Option<Value>>,
}

pub(super) fn run(
    function: &mut Function,
    role: Role,
    context: &dyn Context,
) -> Result<bool, Diagnostic> {
    let body = &function.body;
    let pointers = body.values().filter(|(_, data)| data.ty.is_ptr());
    let pointers: Vec<_> =
        pointers.filter_map(|(it, _)| Some((it, body.as_constant(it)?.clone()))).collect();
    if pointers.is_empty() {
        return Ok(false);
    }
    if role == Role::Export {
        check_no_assignment(function, context)?;
    }
    let body = &mut function.body;
    let stored = facts::stored_handles(body, context);
    let start = body.add_detached_block();
    let mut pass = Substitution {
        b: Builder::new(body, start),
        context,
        stored,
        globals: FxHashMap::default(),
    };
    let mut replacements = FxHashMap::default();
    for (value, constant) in pointers {
        replacements.extend(pass.pointer(&constant)?.map(|new| (value, new)));
    }
    if replacements.is_empty() {
        return Ok(false);
    }
    for inst in body.insts().collect::<Vec<_>>() {
        for arg in &mut body[inst].args {
            *arg = replacements.get(arg).copied().unwrap_or(*arg);
        }
    }
    prepend_to_entry(body, start);
    Ok(true)
}

/// Moves a detached block's instructions to the start of the function.
pub(super) fn prepend_to_entry(body: &mut Body, block: dxil_ir::Block) {
    let (entry, insts) = (body.entry(), std::mem::take(&mut body[block].insts));
    body[entry].insts.splice(..0, insts);
}

/// A handle that an export stored would have to outlive the call.
fn check_no_assignment(function: &Function, context: &dyn Context) -> Result<(), Diagnostic> {
    let body = &function.body;
    for inst in body.insts() {
        let (Op::Store { .. }, &[value, pointer]) = (body[inst].op, &body[inst].args[..]) else {
            continue;
        };
        let Some((global, _)) = body
            .ty(value)
            .is_handle()
            .then(|| facts::global_place(body, context.data_layout(), pointer))
            .flatten()
        else {
            continue;
        };
        if context.fact(&global).is_some() {
            let message =
                format!("an exported function cannot assign to the global resource `{global}`");
            return Err(Diagnostic::error(function.place(inst), message));
        }
    }
    Ok(())
}

impl Substitution<'_, '_> {
    /// What takes the place of a constant pointer, if anything does.
    fn pointer(&mut self, constant: &Constant) -> Result<Option<Value>, Diagnostic> {
        match &constant.kind {
            ConstKind::Global(name) => {
                if !self.globals.contains_key(name) {
                    let replacement = self.global(name)?;
                    self.globals.insert(name.clone(), replacement);
                }
                Ok(self.globals[name])
            }
            ConstKind::Expr(expr) => Ok(match &**expr {
                ConstExpr::Gep { source, base, indices, .. } => self.pointer(base)?.map(|base| {
                    let indices: Vec<_> =
                        indices.iter().map(|it| self.b.constant(it.clone())).collect();
                    self.b.gep(*source, base, &indices)
                }),
                ConstExpr::Cast(op, operand) => {
                    self.pointer(operand)?.map(|operand| self.b.cast(*op, operand, constant.ty))
                }
            }),
            _ => Ok(None),
        }
    }

    fn global(&mut self, name: &Name) -> Result<Option<Value>, Diagnostic> {
        match self.context.global(name) {
            Some(global) if global.address_space == CONSTANT_BUFFER_SPACE => {
                self.member(&global).map(Some)
            }
            Some(global) if global.address_space == 0 && facts::holds_handle(global.ty) => {
                Ok(Some(self.local_copy(&global)))
            }
            _ => Ok(None),
        }
    }

    fn member(&mut self, global: &Global) -> Result<Value, Diagnostic> {
        let error = |message| Diagnostic::error(Place::Symbol(global.name.clone()), message);
        let fact = self.context.fact(&global.name);
        let Some(FactKind::Member { buffer, offset, unpadded }) = fact.as_deref().map(|it| &it.0)
        else {
            return Err(error(format!(
                "`!hlsl.cbs` lists `{}` in no constant buffer",
                global.name
            )));
        };
        let own = self.stored.iter().rfind(|(name, ..)| name == buffer).map(|it| it.2.clone());
        let creation = own.or_else(|| Some(self.constructed(buffer).pop()?.1));
        let creation = creation.ok_or_else(|| {
            error(format!(
                "Load of \"{buffer}\" is not a global resource handle: nothing creates it"
            ))
        })?;
        let (handle, pointer) = (self.create(&creation), Type::ptr(CONSTANT_BUFFER_SPACE));
        let base = self.b.inst(Op::Dx(Dx::GetBasePointer), pointer, &[handle]);
        let member = self.at(base, *offset);
        if !*unpadded || global.ty.bits().is_some() {
            return Ok(member);
        }
        // A target type carries the member's type past the passes that would split a value of it.
        let carrier =
            self.b.undef(ExplicitLayout { fields: global.ty, size: 0, offsets: &[] }.to_type());
        Ok(self.b.inst(Op::Dx(Dx::UnpaddedMember), pointer, &[member, carrier]))
    }

    fn local_copy(&mut self, global: &Global) -> Value {
        let local = self.b.alloca(global.ty);
        if let Some(initializer) = &global.initializer {
            self.store_numbers(local, 0, initializer);
        }
        for (offset, creation) in self.constructed(&global.name) {
            let (handle, place) = (self.create(&creation), self.at(local, offset));
            self.b.store(handle, place);
        }
        local
    }

    /// Stores the parts of a constant that are not handles.
    fn store_numbers(&mut self, local: Value, offset: u32, constant: &Constant) {
        if constant.is_undefined() || constant.ty.is_handle() {
            return;
        }
        if !facts::holds_handle(constant.ty) {
            let (value, place) = (self.b.constant(constant.clone()), self.at(local, offset));
            self.b.store(value, place);
            return;
        }
        let layout = self.context.data_layout();
        for (index, member) in (0..).map_while(|index| Some((index, constant.member(index)?))) {
            let inner = layout.member_offset(constant.ty, index).unwrap_or(0) as u32;
            self.store_numbers(local, offset.wrapping_add(inner), &member);
        }
    }

    fn constructed(&self, global: &Name) -> Vec<(u32, Creation)> {
        match self.context.fact(global).as_deref().map(|it| &it.0) {
            Some(FactKind::Handles(handles)) => handles.clone(),
            _ => Vec::new(),
        }
    }

    fn create(&mut self, creation: &Creation) -> Value {
        let args: Vec<_> = creation.args.iter().map(|it| self.b.constant(it.clone())).collect();
        self.b.inst(creation.op, creation.ty, &args)
    }

    fn at(&mut self, base: Value, bytes: u32) -> Value {
        if bytes == 0 {
            return base;
        }
        let offset = self.b.i32(bytes);
        self.b.gep(Type::I8, base, &[offset])
    }
}
