//! The text of blocks and instructions.

use std::fmt::{self, Display, Formatter, Write};

use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

use super::{
    Printer, alignment,
    values::{Commas, Ident, In, address_space, gep_flags},
};
use crate::{BinOp, Block, Body, Flags, Op, Type, Value, ValueData};

struct BodyPrinter<'a> {
    printer: &'a Printer<'a>,
    body: &'a Body,
    values: ArenaMap<Value, usize>,
    blocks: ArenaMap<Block, usize>,
    /// How many edges lead from one block to another, since text has a phi entry for each.
    edges: FxHashMap<(Block, Block), usize>,
}

impl Printer<'_> {
    pub(super) fn body(&self, out: &mut impl Write, body: &Body) -> fmt::Result {
        let (values, blocks, edges) = Default::default();
        let mut it = BodyPrinter { printer: self, body, values, blocks, edges };
        let mut numbers = 0..;
        it.values.extend(body.params().zip(&mut numbers));
        for &block in &body.layout {
            it.blocks.extend([block].into_iter().zip(&mut numbers));
            let results = body[block].insts.iter().filter(|&&inst| body.ty(inst) != Type::VOID);
            it.values.extend(results.copied().zip(&mut numbers));
            for &successor in body.successors(block) {
                *it.edges.entry((block, successor)).or_default() += 1;
            }
        }
        for (position, &block) in body.layout.iter().enumerate() {
            if position > 0 {
                writeln!(out, "\n{}:", it.blocks[block])?;
            }
            for &inst in &body[block].insts {
                writeln!(out, "  {}", fmt::from_fn(|f| it.statement(f, block, inst)))?;
            }
        }
        Ok(())
    }
}

impl BodyPrinter<'_> {
    fn statement(&self, f: &mut Formatter<'_>, block: Block, inst: Value) -> fmt::Result {
        let data = &self.body[inst];
        if let Op::Debug(record) = data.op {
            let operands = Commas(data.args.iter().map(|&arg| self.value(arg)));
            return write!(f, "  #{}({operands})", record.keyword());
        } else if let Some(number) = self.values.get(inst) {
            write!(f, "%{number} = ")?;
        }
        write!(f, "{}{}", data.op.keyword(), flags(data))?;
        self.operands(f, block, inst)?;
        data.attachments.iter().try_for_each(|it| write!(f, ", {}", self.printer.attachment(it)))
    }

    fn operands(&self, f: &mut Formatter<'_>, block: Block, inst: Value) -> fmt::Result {
        let data = &self.body[inst];
        let ty = self.printer.ty(data.ty);
        let all = Commas(data.call_args().iter().map(|&arg| self.typed(arg)));
        let pair = fmt::from_fn(|f| {
            write!(f, "{}, {}", self.typed(data.args[0]), self.value(data.args[1]))
        });
        let targets = Commas(data.blocks.iter().map(|&target| self.label(target)));
        match data.op {
            Op::Binary(_) => write!(f, " {pair}"),
            Op::ICmp(predicate) => write!(f, " {} {pair}", predicate.keyword()),
            Op::FCmp(predicate) => write!(f, " {} {pair}", predicate.keyword()),
            Op::Cast(_) => write!(f, " {all} to {ty}"),
            Op::ExtractValue(index) | Op::InsertValue(index) => write!(f, " {all}, {index}"),
            Op::Phi => {
                let entries = data.blocks.iter().zip(&data.args).flat_map(|(&from, &value)| {
                    (0..self.edges.get(&(from, block)).copied().unwrap_or(1)).map(move |_| {
                        fmt::from_fn(move |f| {
                            write!(f, "[ {}, {} ]", self.value(value), self.block(from))
                        })
                    })
                });
                write!(f, " {ty} {}", Commas(entries))
            }
            Op::Alloca { ty, align } => {
                let space = data.ty.address_space().unwrap_or_default();
                let comma = if space == 0 { "" } else { "," };
                write!(
                    f,
                    " {}{}{comma}{}",
                    self.printer.ty(ty),
                    alignment(align),
                    address_space(space)
                )
            }
            Op::Load { align } => write!(f, " {ty}, {all}{}", alignment(align)),
            Op::Store { align } => write!(f, " {all}{}", alignment(align)),
            Op::Gep(source) => write!(f, " {}, {all}", self.printer.ty(source)),
            Op::AtomicRmw(op, ordering) => {
                write!(f, " {} {all} {}", op.keyword(), ordering.keyword())
            }
            Op::CmpXchg(success, failure) => {
                write!(f, " {all} {} {}", success.keyword(), failure.keyword())
            }
            Op::Fence(ordering) => write!(f, " {}", ordering.keyword()),
            Op::Call(_) | Op::Llvm(_) | Op::Dx(_) => {
                let (name, ty) = self.callee(inst);
                write!(f, " {} @{}({all})", self.printer.ty(ty), Ident(name))?;
                data.args[data.call_args().len()..].iter().try_for_each(|&token| {
                    write!(f, " [ \"convergencectrl\"({}) ]", self.typed(token))
                })
            }
            Op::Ret if data.args.is_empty() => f.write_str(" void"),
            Op::Br => write!(f, " {targets}"),
            Op::CondBr => write!(f, " {all}, {targets}"),
            Op::Switch => {
                for (index, (target, value)) in data.incoming().enumerate() {
                    let (before, after) = if index == 0 { (" ", " [") } else { ("\n    ", "") };
                    write!(f, "{before}{}, {}{after}", self.typed(value), self.label(target))?;
                }
                f.write_str("\n  ]")
            }
            Op::Unreachable => Ok(()),
            _ => write!(f, " {all}"),
        }
    }

    /// The callee's name and the type to write before it.
    fn callee(&self, call: Value) -> (&str, Type) {
        let Op::Call(callee) = self.body[call].op else {
            return (self.printer.intrinsics.of(self.body, call), self.body.ty(call));
        };
        let callee = &self.body[callee];
        let variadic = callee.ty.as_function().is_some_and(|ty| ty.variadic);
        (&callee.name, if variadic { callee.ty } else { self.body.ty(call) })
    }

    fn typed(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| {
            write!(f, "{} {}", self.printer.ty(self.body.ty(value)), self.value(value))
        })
    }

    fn value(&self, value: Value) -> impl Display {
        let value = self.body.resolve(value);
        let data = &self.body[value];
        fmt::from_fn(move |f| match (data.op, self.values.get(value)) {
            (Op::Const(constant), _) => In(self.printer.style(), &self.body[constant]).fmt(f),
            (Op::Metadata, _) => self.metadata(f, data),
            (_, Some(number)) => write!(f, "%{number}"),
            (_, None) => f.write_str("<badref>"),
        })
    }

    fn metadata(&self, f: &mut Formatter<'_>, data: &ValueData) -> fmt::Result {
        match (data.attachments.first(), &data.args[..]) {
            (Some(attachment), _) => self.printer.node_reference(&attachment.node).fmt(f),
            (None, []) => f.write_str("!{}"),
            (None, &[value]) => self.typed(value).fmt(f),
            (None, values) => {
                write!(f, "!DIArgList({})", Commas(values.iter().map(|&value| self.typed(value))))
            }
        }
    }

    fn block(&self, block: Block) -> impl Display {
        fmt::from_fn(move |f| match self.blocks.get(block) {
            Some(number) => write!(f, "%{number}"),
            None => f.write_str("<badref>"),
        })
    }

    fn label(&self, block: Block) -> impl Display {
        fmt::from_fn(move |f| write!(f, "label {}", self.block(block)))
    }
}

/// Each with a space before it.
fn flags(data: &ValueData) -> impl Display {
    let assumed = match data.op {
        Op::Binary(BinOp::Or) => "disjoint",
        Op::ICmp(_) => "samesign",
        _ => "nneg",
    };
    let words = [
        (Flags::NUW, "nuw"),
        (Flags::NSW, "nsw"),
        (Flags::EXACT, "exact"),
        (Flags::ASSUMED, assumed),
        (Flags::VOLATILE, "volatile"),
        (Flags::FAST, "fast"),
        (Flags::REASSOC, "reassoc"),
        (Flags::NNAN, "nnan"),
        (Flags::NINF, "ninf"),
        (Flags::NSZ, "nsz"),
        (Flags::ARCP, "arcp"),
        (Flags::CONTRACT, "contract"),
        (Flags::AFN, "afn"),
        (Flags::PRECISE, "precise"),
    ];
    fmt::from_fn(move |f| {
        if let Op::Gep(_) = data.op {
            return gep_flags(data.flags).fmt(f);
        }
        let mut unwritten = data.flags;
        for (flag, word) in words {
            if unwritten.contains(flag) {
                unwritten.remove(flag);
                write!(f, " {word}")?;
            }
        }
        Ok(())
    })
}
