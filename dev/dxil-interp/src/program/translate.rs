//! From IR to a [`Program`]. A value is a list of registers, so taking a vector or a struct apart,
//! or putting one together, costs no instruction.

use anyhow::{Context, Result, bail, ensure};
use dxil_ir::{Block, Body, CastOp, Flags, Function, IntPredicate, Name, Op as IrOp, Type, Value};
use rustc_hash::FxHashMap;

use super::hints::Hints;
use super::order::Order;
use super::{Edge, Inst, Object, Operand, Output, Parameter, Program, Reg};
use crate::layout;
use crate::number::{I32, Scalar};
use crate::shader::{self, Entry, Shader};
use crate::space::Spaces;
use crate::variation::Rule;
use crate::world::Hint;

pub struct Translator<'a> {
    pub shader: &'a Shader,
    pub spaces: &'a mut Spaces,
    pub program: Program,
    pub numbers: FxHashMap<u64, Reg>,
    pub globals: FxHashMap<Name, u64>,
    callees: FxHashMap<Name, Callee>,
    untranslated: Vec<&'a Function>,
}

#[derive(Clone)]
pub struct Callee {
    pub first_block: u32,
    pub params: Vec<Vec<Operand>>,
    pub results: Vec<Operand>,
}

/// The function that is being translated.
pub struct Frame<'a> {
    pub body: &'a Body,
    pub hints: Hints<'a>,
    callee: Callee,
    values: Vec<Option<Vec<Operand>>>,
    /// The reachable blocks, numbered from the function's first.
    numbers: FxHashMap<Block, usize>,
    orders: [Order; 2],
}

pub fn index(value: Value) -> usize {
    value.into_raw().into_u32() as usize
}

impl Program {
    pub fn new(shader: &Shader, entry: &Entry, spaces: &mut Spaces) -> Result<Program> {
        let mut ids = |rows: &Vec<_>| rows.iter().cloned().map(|row| spaces.id(row)).collect();
        let program = Program {
            entry: entry.clone(),
            layout: shader.layout,
            resources: shader.resources.clone(),
            rows: entry.signatures.each_ref().map(|table| table.iter().map(&mut ids).collect()),
            code: Vec::new(),
            blocks: Vec::new(),
            starts: Vec::new(),
            registers: 0,
            constants: Vec::new(),
            undefs: Vec::new(),
            // The null pointer's.
            objects: vec![Object::Constant(Vec::new())],
            private_size: 0,
            private_values: Vec::new(),
            parameters: Vec::new(),
            results: Vec::new(),
            dictionary: Default::default(),
        };
        let (numbers, globals, callees, untranslated) = Default::default();
        Translator { shader, spaces, program, numbers, globals, callees, untranslated }
            .finish(entry)
    }
}

impl<'a> Translator<'a> {
    fn finish(mut self, entry: &Entry) -> Result<Program> {
        let lists = self.shader.module.globals.iter().filter(|it| it.name == "llvm.global_ctors");
        let constructors = lists.flat_map(|it| &it.initializer).flat_map(|it| it.children());
        let constructors = constructors.filter_map(|it| shader::global(&it.member(1)?));
        for name in constructors.chain([entry.function.clone()]) {
            let callee = self.callee(&name).with_context(|| format!("`{name}` has no body"))?;
            self.program.starts.push(callee.first_block);
        }
        while let Some(function) = self.untranslated.pop() {
            self.function(function, *function.name() == entry.function)?;
        }
        Ok(self.program)
    }

    pub fn register(&mut self) -> Reg {
        self.program.registers += 1;
        self.program.registers - 1
    }

    pub fn fresh(&mut self, ty: Type) -> Vec<Operand> {
        let leaves = self.program.layout.leaves(ty).into_iter();
        leaves.map(|leaf| Operand { reg: self.register(), ty: leaf.ty, is_undef: false }).collect()
    }

    /// Adds the instruction that computes a new register.
    pub fn compute(&mut self, ty: Scalar, inst: impl FnOnce(Reg) -> Inst) -> Operand {
        let reg = self.register();
        self.program.code.push(inst(reg));
        Operand { reg, ty, is_undef: false }
    }

    /// Nothing, for a function that is only declared.
    pub fn callee(&mut self, name: &Name) -> Option<Callee> {
        if !self.callees.contains_key(name) {
            let function = self.shader.module.functions.iter().find(|it| it.name() == name)?;
            let ty = function.signature.function_type();
            let callee = Callee {
                first_block: self.program.blocks.len() as u32,
                params: ty.params.iter().map(|&param| self.fresh(param)).collect(),
                results: self.fresh(ty.ret),
            };
            self.program.blocks.extend(function.body.reverse_postorder().iter().map(|_| 0));
            self.callees.insert(name.clone(), callee);
            self.untranslated.push(function);
        }
        self.callees.get(name).cloned()
    }

    fn function(&mut self, function: &'a Function, is_entry: bool) -> Result<()> {
        let (body, callee) = (&function.body, self.callees[function.name()].clone());
        let blocks = body.reverse_postorder();
        let numbers: FxHashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let successors = |&block| body.successors(block).iter().map(|it| numbers[it]).collect();
        let mut successors: Vec<Vec<usize>> = blocks.iter().map(successors).collect();
        let forward = Order::new(&successors);
        successors.iter_mut().for_each(|it| it.reverse());
        let orders = [forward, Order::new(&successors)];
        let mut values = vec![None; body.value_count()];
        for (param, operands) in body.params().zip(&callee.params) {
            values[index(param)] = Some(operands.clone());
        }
        for phi in blocks.iter().flat_map(|&block| body.phis(block)) {
            values[index(phi)] = Some(self.fresh(body.ty(phi)));
        }
        let mut frame = Frame { body, hints: Hints::new(body), callee, values, numbers, orders };
        if is_entry {
            self.entry_parameters(&frame);
        }
        for (number, &block) in (frame.callee.first_block as usize..).zip(&blocks) {
            self.program.blocks[number] = self.program.code.len() as u32;
            for &inst in &body[block].insts {
                match body[inst].op {
                    IrOp::Phi => {}
                    op if op.is_terminator() => self.terminator(&frame, block, inst)?,
                    _ => frame.values[index(inst)] = Some(self.instruction(&frame, inst)?),
                }
            }
        }
        Ok(())
    }

    fn entry_parameters(&mut self, frame: &Frame) {
        for (param, operands) in frame.body.params().zip(&frame.callee.params) {
            let output = |it: &Operand| Output { reg: it.reg, ty: it.ty, hint: Hint::of(it.ty) };
            let parameter = match layout::pointee(frame.body.ty(param)) {
                Some(ty) => Parameter::Pointer {
                    reg: operands[0].reg,
                    address: self.variable(ty),
                    leaves: self.program.layout.leaves(ty),
                },
                None => Parameter::Value(operands.iter().map(output).collect()),
            };
            self.program.parameters.push(parameter);
        }
        self.program.results.clone_from(&frame.callee.results);
    }

    pub fn value(&mut self, frame: &Frame, value: Value) -> Result<Vec<Operand>> {
        match frame.body.as_constant(value) {
            Some(constant) => Ok(self.constant(constant)),
            None => frame.values[index(value)].clone().context("a use is not dominated"),
        }
    }

    fn terminator(&mut self, frame: &Frame, block: Block, inst: Value) -> Result<()> {
        let data = &frame.body[inst];
        let edges = data.blocks.iter().map(|&target| self.edge(frame, block, target));
        let mut edges: Vec<Edge> = edges.collect::<Result<_>>()?;
        let first = data.args.first().map(|&arg| self.value(frame, arg)).transpose()?;
        let inst = match (data.op, first) {
            (IrOp::Br, _) => Inst::Branch(self.number(0), [].into(), edges.into()),
            (IrOp::CondBr, Some(test)) => Inst::Branch(test[0].reg, [1].into(), edges.into()),
            (IrOp::Switch, Some(test)) => {
                edges.rotate_left(1);
                let cases = data.args[1..].iter().filter_map(|&it| frame.body.as_int(it));
                let cases: Box<[u64]> = cases.map(|case| case as u64).collect();
                self.program.dictionary.integers.extend(cases.iter().map(|&case| case as u32));
                Inst::Branch(test[0].reg, cases, edges.into())
            }
            (IrOp::Ret, value) => {
                self.copy(&frame.callee.results, &value.unwrap_or_default());
                Inst::Return
            }
            _ => Inst::Unreachable,
        };
        self.program.code.push(inst);
        Ok(())
    }

    fn edge(&mut self, frame: &Frame, from: Block, to: Block) -> Result<Edge> {
        let mut moves = Vec::new();
        for phi in frame.body.phis(to) {
            let incoming = frame.body[phi].incoming().find(|it| it.0 == from);
            let source = self.value(frame, incoming.context("a phi lacks a predecessor")?.1)?;
            moves.extend(pairs(&self.value(frame, phi)?, &source));
        }
        let [from, to] = [from, to].map(|block| frame.numbers[&block]);
        Ok(Edge {
            block: frame.callee.first_block + to as u32,
            ranks: frame.orders.each_ref().map(|order| order.rank(from, to)),
            moves: moves.into(),
        })
    }

    pub fn copy(&mut self, to: &[Operand], from: &[Operand]) {
        self.program.code.push(Inst::Moves(pairs(to, from).collect()));
    }

    fn instruction(&mut self, frame: &Frame, inst: Value) -> Result<Vec<Operand>> {
        let (body, data) = (frame.body, &frame.body[inst]);
        if let IrOp::Call(callee) = data.op {
            return self.call(frame, inst, &body[callee].name);
        }
        let args = data.args.iter().map(|&arg| self.value(frame, arg));
        let mut args: Vec<Vec<Operand>> = args.collect::<Result<_>>()?;
        let layout = self.program.layout;
        // Where a struct's or an array's member is among its scalars.
        let member = |index: u32| {
            let ty = body.ty(data.args[0]);
            let count =
                |index: u32| ty.member(index.into()).map_or(0, |it| layout.leaves(it).len());
            let start = (0..index).map(count).sum::<usize>();
            start..start + count(index)
        };
        Ok(match data.op {
            IrOp::ExtractValue(index) => args[0][member(index)].to_vec(),
            IrOp::InsertValue(index) => {
                let mut whole = args[0].clone();
                whole.splice(member(index), args.swap_remove(1));
                whole
            }
            IrOp::ExtractElement | IrOp::InsertElement | IrOp::ShuffleVector => {
                self.vector_op(frame, inst, args)
            }
            IrOp::Alloca { ty, .. } => {
                let address = self.variable(ty);
                vec![Operand { reg: self.number(address), ty: Scalar::Pointer, is_undef: false }]
            }
            IrOp::Gep(source) => vec![self.gep(frame, inst, source, &args)],
            IrOp::Load { .. } if let Some(handle) = self.load_resource(frame, inst, args[0][0]) => {
                vec![handle]
            }
            IrOp::Load { .. } => {
                let (pointer, hint) = (args[0][0].reg, frame.hints.of(inst));
                let load = |leaf: layout::Leaf| {
                    let hint = if data.ty.is_aggregate() { Hint::of(leaf.ty) } else { hint };
                    self.compute(leaf.ty, |to| Inst::Load([to, pointer], leaf, hint))
                };
                layout.leaves(data.ty).into_iter().map(load).collect()
            }
            IrOp::Store { .. } => {
                let leaves = layout.leaves(body.ty(data.args[0])).into_iter().zip(&args[0]);
                let store = |(leaf, it): (_, &Operand)| Inst::Store([args[1][0].reg, it.reg], leaf);
                self.program.code.extend(leaves.map(store));
                Vec::new()
            }
            IrOp::AtomicRmw(op, _) => {
                let (pointer, Operand { reg, ty, .. }) = (args[0][0].reg, args[1][0]);
                vec![self.compute(ty, |to| Inst::Atomic(op, ty, [to, pointer, reg]))]
            }
            IrOp::CmpXchg(..) => {
                let ([pointer, expected, new], ty) =
                    ([0, 1, 2].map(|n| args[n][0].reg), args[1][0].ty);
                let old = self.compute(ty, |to| Inst::Exchange(ty, [to, pointer, expected, new]));
                let same = |to| Inst::ICmp(IntPredicate::Eq, ty, [to, old.reg, expected]);
                vec![old, self.compute(Scalar::Int(1), same)]
            }
            IrOp::Fence(_) => Vec::new(),
            _ => self.lanewise(frame, inst, &args)?,
        })
    }

    fn lanewise(
        &mut self,
        frame: &Frame,
        inst: Value,
        args: &[Vec<Operand>],
    ) -> Result<Vec<Operand>> {
        let data = &frame.body[inst];
        let rule = if data.flags.contains(Flags::FAST) { Rule::Fast } else { Rule::Precise };
        if matches!(data.op, IrOp::ICmp(_) | IrOp::FCmp(_)) {
            let constants = data.args.iter().filter_map(|&arg| frame.body.as_constant(arg));
            constants.for_each(|constant| self.program.dictionary.add(constant));
        }
        let lanes = args.last().map_or(0, Vec::len);
        let types = self.program.layout.leaves(data.ty);
        ensure!(
            data.op == IrOp::Select || types.len() == lanes,
            "a cast between shapes is not interpreted"
        );
        let mut results = Vec::new();
        for lane in 0..lanes {
            let arg = |index: usize| args[index][lane.min(args[index].len() - 1)];
            let (ty, a, b) = (types[lane].ty, arg(0), arg(args.len() - 1));
            results.push(match data.op {
                IrOp::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => Operand { ty, ..a },
                IrOp::Cast(op) => self.compute(ty, |to| Inst::Cast(op, [ty, a.ty], [to, a.reg])),
                IrOp::Binary(op) => {
                    self.compute(ty, |to| Inst::Binary(op, ty, data.flags, [to, a.reg, b.reg]))
                }
                IrOp::ICmp(op) => self.compute(ty, |to| Inst::ICmp(op, a.ty, [to, a.reg, b.reg])),
                IrOp::FCmp(op) => {
                    self.compute(ty, |to| Inst::FCmp(op, a.ty, rule, [to, a.reg, b.reg]))
                }
                IrOp::Select => self.compute(ty, |to| Inst::Select([to, a.reg, arg(1).reg, b.reg])),
                op => bail!("`{}` is not interpreted", op.keyword()),
            });
        }
        Ok(results)
    }

    fn vector_op(
        &mut self,
        frame: &Frame,
        inst: Value,
        mut args: Vec<Vec<Operand>>,
    ) -> Vec<Operand> {
        let data = &frame.body[inst];
        let (mut lanes, last) = (std::mem::take(&mut args[0]), data.args[data.args.len() - 1]);
        let (ty, position) = (lanes[0].ty, args[args.len() - 1][0]);
        let undef = Operand { reg: self.undef(ty), ty, is_undef: true };
        match (data.op, frame.body.as_u32(last).map(|it| it as usize)) {
            (IrOp::ExtractElement, Some(lane)) => vec![*lanes.get(lane).unwrap_or(&undef)],
            (IrOp::ExtractElement, None) => {
                let choices = lanes.iter().chain([&undef]).map(|it| it.reg).collect();
                vec![self.compute(ty, |to| Inst::Pick([to, position.reg], choices))]
            }
            (IrOp::InsertElement, Some(lane)) => {
                lanes.get_mut(lane).into_iter().for_each(|it| *it = args[1][0]);
                lanes
            }
            (IrOp::InsertElement, None) => {
                let choose = |(number, old): (u64, Operand)| {
                    let number = self.number(number);
                    let test =
                        |to| Inst::ICmp(IntPredicate::Eq, position.ty, [to, position.reg, number]);
                    let test = self.compute(Scalar::Int(1), test).reg;
                    self.compute(ty, |to| Inst::Select([to, test, args[1][0].reg, old.reg]))
                };
                (0..).zip(lanes).map(choose).collect()
            }
            _ => {
                lanes.extend(&args[1]);
                let chosen = |lane| {
                    lanes.get(frame.body.as_constant(last)?.member(lane)?.as_int()? as usize)
                };
                (0..data.ty.lanes().into()).map(|lane| *chosen(lane).unwrap_or(&undef)).collect()
            }
        }
    }

    fn gep(&mut self, frame: &Frame, inst: Value, source: Type, args: &[Vec<Operand>]) -> Operand {
        let (mut address, mut ty) = (args[0][0], Type::array(source, 1));
        for (&index, operands) in frame.body[inst].args.iter().zip(args).skip(1) {
            let known = frame.body.as_constant(index).and_then(|it| it.as_signed());
            let (reg, index_ty, stride) = match known {
                Some(index) if ty.as_struct().is_some() => {
                    (self.number(1), I32, self.step(ty, index as i64))
                }
                _ => (operands[0].reg, operands[0].ty, self.step(ty, 1)),
            };
            if known != Some(0) {
                let offset = |to| Inst::Offset([to, address.reg, reg], index_ty, stride as u32);
                address = self.compute(Scalar::Pointer, offset);
            }
            ty = ty.member(known.unwrap_or(0) as u64).unwrap_or(ty);
        }
        address
    }
}

fn pairs(to: &[Operand], from: &[Operand]) -> impl Iterator<Item = [Reg; 2]> {
    to.iter().zip(from).map(|(to, from)| [to.reg, from.reg])
}
