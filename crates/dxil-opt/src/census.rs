//! One cheap look at a function, to tell which passes have anything to do.

use dxil_ir::{Body, ConstKind, Dx, Flags, Op, Type};

use crate::dead_code::is_marker;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Census: u8 {
        const CALLS = 1;
        const MARKERS = 1 << 1;
        const ALLOCAS = 1 << 2;
        /// Addresses of globals that a thread may write.
        const GLOBALS = 1 << 3;
        const PRECISE = 1 << 4;
        const STORES = 1 << 5;
        const TOKENS = 1 << 6;
    }
}

impl Census {
    pub(crate) fn of(body: &Body) -> Census {
        let mut census = Census::empty();
        let is_address = |arg| {
            body.as_constant(arg).is_some_and(|it| {
                matches!(it.kind, ConstKind::Global(_) | ConstKind::Expr(_))
                    && it.ty.address_space() != Some(2)
            })
        };
        for inst in body.insts() {
            let data = &body[inst];
            census |= match data.op {
                Op::Call(_) => Census::CALLS,
                Op::Alloca { .. } => Census::ALLOCAS,
                Op::Dx(Dx::Precise) => Census::PRECISE,
                Op::Llvm(_) if data.ty == Type::TOKEN => Census::TOKENS,
                op if is_marker(op) => Census::MARKERS,
                Op::Load { .. }
                | Op::Store { .. }
                | Op::Gep(_)
                | Op::Llvm(_)
                | Op::Phi
                | Op::Select
                    if data.args.iter().any(|&arg| is_address(arg)) =>
                {
                    Census::GLOBALS
                }
                _ => Census::empty(),
            };
            if matches!(data.op, Op::Store { .. }) {
                census |= Census::STORES;
            }
            if data.flags.contains(Flags::PRECISE) {
                census |= Census::PRECISE;
            }
        }
        census
    }
}
