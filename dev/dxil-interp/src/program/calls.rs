//! Translates calls: of DXIL's ops, of LLVM's intrinsics, and of functions.

use anyhow::{Context, Result, bail};
use dxil_ir::{Body, Name, Op as IrOp, Value};
use dxil_spec::Op;

use super::translate::{Frame, Translator};
use super::{Call, Inst, Operand, Output};
use crate::layout::{self, Leaf};
use crate::number::Scalar;
use crate::shader;
use crate::space::Space;
use crate::variation::Rule;
use crate::world::Hint;

/// The op that an instruction calls.
pub fn dx_op(body: &Body, inst: Value) -> Option<Op> {
    let IrOp::Call(callee) = body[inst].op else { return None };
    body[callee].name.strip_prefix("dx.op.")?;
    Op::from_opcode(body.as_u32(*body[inst].args.first()?)?)
}

impl Translator<'_> {
    pub fn call(&mut self, frame: &Frame, inst: Value, name: &Name) -> Result<Vec<Operand>> {
        const IGNORED: [&str; 4] = ["llvm.lifetime.", "llvm.dbg.", "llvm.donothing", "llvm.assume"];
        if IGNORED.iter().any(|prefix| name.starts_with(prefix)) {
            return Ok(Vec::new());
        }
        let (data, op) = (&frame.body[inst], dx_op(frame.body, inst));
        let values = &data.args[usize::from(op.is_some())..];
        let args = values.iter().map(|&arg| self.value(frame, arg)).collect::<Result<Vec<_>>>()?;
        let results = self.fresh(data.ty);
        if let Some(callee) = self.callee(name) {
            self.copy(&callee.params.concat(), &args.concat());
            self.program.code.push(Inst::Call(callee.first_block));
            self.copy(&results, &callee.results);
            return Ok(results);
        }
        let space = match op {
            // The load of the variable made the handle.
            Some(Op::CreateHandleForLib) => return Ok(args[0].iter().take(1).copied().collect()),
            Some(op) => Space::Op(op),
            None if name.starts_with("llvm.memcpy.") => {
                return self.copy_memory(frame, inst, &args);
            }
            None if name.starts_with("llvm.") || name.starts_with("dx.op.") => {
                bail!("`{name}` is not interpreted")
            }
            None => Space::Function(name.clone()),
        };
        let mut call = Call {
            space: self.spaces.id(space),
            args: Vec::new(),
            results: self.outputs(frame, inst, &results),
            rule: if data.attachment("dx.precise").is_some() { Rule::Precise } else { Rule::Fast },
            handles: Vec::new(),
            pointees: Vec::new(),
        };
        for (&value, operands) in values.iter().zip(&args) {
            let (ty, position) = (frame.body.ty(value), call.args.len());
            call.handles.extend((ty.struct_name() == Some("dx.types.Handle")).then_some(position));
            call.pointees
                .extend(layout::pointee(ty).map(|it| (position, self.program.layout.leaves(it))));
            call.args.extend(operands);
        }
        match op {
            Some(op) if data.ty.is_vector() => {
                for (lane, &result) in call.results.iter().enumerate() {
                    let args = args.iter().map(|it| it[lane.min(it.len() - 1)]).collect();
                    let call = Call {
                        args,
                        results: vec![result],
                        handles: vec![],
                        pointees: vec![],
                        ..call
                    };
                    self.program.code.push(Inst::Op(op, call.into()));
                }
            }
            Some(op) => self.program.code.push(Inst::Op(op, call.into())),
            None => self.program.code.push(Inst::External(call.into())),
        }
        Ok(results)
    }

    fn outputs(&self, frame: &Frame, inst: Value, results: &[Operand]) -> Vec<Output> {
        let hints: Vec<Option<Hint>> = match frame.body.ty(inst).as_struct() {
            Some(it) => {
                let count = |&field| self.program.layout.leaves(field).len();
                let repeated = |(member, count)| vec![frame.hints.of_member(inst, member); count];
                (0..).zip(it.fields.iter().map(count)).flat_map(repeated).collect()
            }
            None => vec![Some(frame.hints.of(inst)); results.len()],
        };
        let output = |(&Operand { reg, ty, .. }, hint): (&Operand, Option<Hint>)| Output {
            reg,
            ty,
            hint: hint.unwrap_or(Hint::of(ty)),
        };
        results.iter().zip(hints).map(output).collect()
    }

    /// The handle, if this loads a library's variable for a resource.
    pub fn load_resource(
        &mut self,
        frame: &Frame,
        load: Value,
        pointer: Operand,
    ) -> Option<Operand> {
        let (body, mut is_non_uniform) = (frame.body, false);
        let mut base = body[load].args[0];
        while matches!(body[base].op, IrOp::Gep(_) | IrOp::Cast(_)) {
            is_non_uniform |= body[base].attachment("dx.nonuniform").is_some();
            base = body[base].args[0];
        }
        let global = Some(shader::global(body.as_constant(base)?)?);
        self.shader.resources.iter().find(|range| range.global == global)?;
        let flag = Operand { reg: self.number(is_non_uniform.into()), ..pointer };
        let space = self.spaces.id(Space::Op(Op::CreateHandleForLib));
        Some(self.compute(Scalar::Pointer, |reg| {
            let results = vec![Output { reg, ty: Scalar::Pointer, hint: Hint::Bits }];
            let (args, handles, pointees) = (vec![pointer, flag], Vec::new(), Vec::new());
            let call = Call { space, args, results, rule: Rule::Fast, handles, pointees };
            Inst::Op(Op::CreateHandleForLib, call.into())
        }))
    }

    fn copy_memory(
        &mut self,
        frame: &Frame,
        inst: Value,
        args: &[Vec<Operand>],
    ) -> Result<Vec<Operand>> {
        let size =
            frame.body.as_u32(frame.body[inst].args[2]).context("a copy has no fixed size")?;
        let step = if size.is_multiple_of(4) { 4 } else { 2 };
        for offset in (0..size).step_by(step) {
            let leaf = Leaf { offset, ty: Scalar::Int(8 * step as u8) };
            let part =
                self.compute(leaf.ty, |to| Inst::Load([to, args[1][0].reg], leaf, Hint::Bits));
            self.program.code.push(Inst::Store([args[0][0].reg, part.reg], leaf));
        }
        Ok(Vec::new())
    }
}
