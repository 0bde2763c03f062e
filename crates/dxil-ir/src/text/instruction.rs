//! The grammar of instructions. The verifier checks whatever isn't needed to find a result's type.

use smallvec::SmallVec;

use super::{
    Result, Symbol,
    attributes::Position,
    function::FunctionParser,
    lexer::{Kind, Token},
    parser::Parser,
};
use crate::{
    AtomicOp, BinOp, Callee, CastOp, Flags, FloatPredicate, IntPredicate, Op, Operands, Ordering,
    Type, Value, ValueData,
};

type Rule = for<'a, 'b> fn(&'b mut FunctionParser<'a>) -> Result<ValueData>;

fn rule(opcode: &str) -> Option<Rule> {
    Some(match opcode {
        "call" => |it| it.call(),
        "tail" | "notail" | "musttail" => |it| it.p.expect_word("call").and_then(|()| it.call()),
        "load" => |it| it.load(),
        "store" => |it| it.store(),
        "getelementptr" => |it| it.gep(),
        "alloca" => |it| it.alloca(),
        "icmp" => |it| it.compare(|word| IntPredicate::from_keyword(word).map(Op::ICmp)),
        "fcmp" => |it| it.compare(|word| FloatPredicate::from_keyword(word).map(Op::FCmp)),
        "fneg" => |it| it.typed_operands::<1>(Op::FNeg, |[operand]| operand),
        "freeze" => |it| it.typed_operands::<1>(Op::Freeze, |[operand]| operand),
        "select" => |it| it.typed_operands(Op::Select, |[_, if_true, _]| if_true),
        "extractelement" => {
            |it| it.typed_operands(Op::ExtractElement, |[vector, _]| vector.scalar())
        }
        "insertelement" => |it| it.typed_operands(Op::InsertElement, |[vector, _, _]| vector),
        "shufflevector" => |it| it.shuffle(),
        "extractvalue" => |it| it.extract_value(),
        "insertvalue" => |it| it.insert_value(),
        "phi" => |it| it.phi(),
        "atomicrmw" => |it| it.atomic_rmw(),
        "cmpxchg" => |it| it.cmpxchg(),
        "fence" => |it| Ok(ValueData::new(Op::Fence(it.ordering()?), Type::VOID, &[])),
        "ret" => |it| it.ret(),
        "br" => |it| it.br(),
        "switch" => |it| it.switch(),
        "unreachable" => |_| Ok(ValueData::new(Op::Unreachable, Type::VOID, &[])),
        _ => return None,
    })
}

fn flag(word: &str) -> Option<Flags> {
    Some(match word {
        "nuw" => Flags::NUW,
        "nsw" => Flags::NSW,
        "exact" => Flags::EXACT,
        "disjoint" | "nneg" | "samesign" => Flags::ASSUMED,
        "volatile" => Flags::VOLATILE,
        "reassoc" => Flags::REASSOC,
        "nnan" => Flags::NNAN,
        "ninf" => Flags::NINF,
        "nsz" => Flags::NSZ,
        "arcp" => Flags::ARCP,
        "contract" => Flags::CONTRACT,
        "afn" => Flags::AFN,
        "fast" => Flags::FAST,
        "precise" => Flags::PRECISE,
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn at_opcode(&self) -> bool {
        let word = self.token.text;
        rule(word).is_some()
            || BinOp::from_keyword(word).is_some()
            || CastOp::from_keyword(word).is_some()
    }

    #[inline]
    fn flags(&mut self) -> Flags {
        // Clang puts these on nearly every float operation.
        let usual = match self.eat_phrase("reassoc nnan ninf nsz arcp afn ") {
            true => Flags::FAST - Flags::CONTRACT,
            false => Flags::empty(),
        };
        usual | std::iter::from_fn(|| self.eat_keyword(flag)).collect()
    }

    /// Takes a comma that leads to another operand rather than to an attachment.
    fn eat_operand_comma(&mut self) -> bool {
        self.token.is(b',') && self.peek().kind != Kind::Meta && self.eat(b',')
    }

    /// `, align N`, or 0.
    fn trailing_alignment(&mut self) -> Result<u32> {
        if !self.eat_operand_comma() {
            return Ok(0);
        }
        self.expect_word("align")?;
        self.alignment()
    }
}

impl<'a> FunctionParser<'a> {
    pub(super) fn instruction(&mut self) -> Result<ValueData> {
        if let Some(op) = self.p.eat_keyword(BinOp::from_keyword) {
            let flags = self.p.flags();
            let args = self.pair()?;
            Ok(ValueData { flags, ..ValueData::new(Op::Binary(op), self.body.ty(args[0]), &args) })
        } else if let Some(rule) = self.p.eat_keyword(rule) {
            rule(self)
        } else if let Some(op) = self.p.eat_keyword(CastOp::from_keyword) {
            let flags = self.p.flags();
            let operand = self.typed_value()?;
            self.p.expect_word("to")?;
            Ok(ValueData {
                flags,
                ..ValueData::new(Op::Cast(op), self.p.sized_type()?, &[operand])
            })
        } else if let word @ ("invoke" | "callbr" | "indirectbr" | "va_arg" | "landingpad"
        | "resume" | "ptrtoaddr") = self.p.token.text
        {
            Err(self.p.error(self.p.token, format!("DXIL has no `{word}` instruction")))
        } else {
            Err(self.p.expected("instruction opcode"))
        }
    }

    /// `T a, b`
    fn pair(&mut self) -> Result<[Value; 2]> {
        let lhs = self.typed_value()?;
        self.p.expect(b',')?;
        Ok([lhs, self.value(self.body.ty(lhs))?])
    }

    /// `T a, U b, ...`
    fn typed_values<const N: usize>(&mut self) -> Result<[Value; N]> {
        let mut values = [self.typed_value()?; N];
        for value in &mut values[1..] {
            self.p.expect(b',')?;
            *value = self.typed_value()?;
        }
        Ok(values)
    }

    fn typed_operands<const N: usize>(
        &mut self,
        op: Op,
        result: fn([Type; N]) -> Type,
    ) -> Result<ValueData> {
        let flags = self.p.flags();
        let args = self.typed_values::<N>()?;
        Ok(ValueData {
            flags,
            ..ValueData::new(op, result(args.map(|it| self.body.ty(it))), &args)
        })
    }

    fn compare(&mut self, predicate: fn(&str) -> Option<Op>) -> Result<ValueData> {
        let flags = self.p.flags();
        let op = self.p.keyword("a comparison predicate", predicate)?;
        let args = self.pair()?;
        Ok(ValueData {
            flags,
            ..ValueData::new(op, self.body.ty(args[0]).with_scalar(Type::I1), &args)
        })
    }

    fn shuffle(&mut self) -> Result<ValueData> {
        self.typed_operands(Op::ShuffleVector, |[lhs, _, mask]| mask.with_scalar(lhs.scalar()))
    }

    /// The indices of `extractvalue` or `insertvalue`, each with the type that it selects.
    fn member_path(&mut self, mut ty: Type) -> Result<SmallVec<[(u32, Type); 4]>> {
        let mut path = SmallVec::new();
        self.p.expect(b',')?;
        loop {
            let start = self.p.token;
            let index: u32 = self.p.number()?;
            let in_range = ty.is_aggregate() && Some(u64::from(index)) < ty.member_count();
            let member = ty.member(index.into()).filter(|_| in_range);
            ty = member
                .ok_or_else(|| self.p.error(start, format!("`{ty}` has no member {index}")))?;
            path.push((index, ty));
            if !self.p.eat_operand_comma() {
                return Ok(path);
            }
        }
    }

    fn extract_value(&mut self) -> Result<ValueData> {
        let mut whole = self.typed_value()?;
        let mut path = self.member_path(self.body.ty(whole))?;
        let (last, ty) = path.pop().expect("a path is never empty");
        for (index, ty) in path {
            whole = self.append(ValueData::new(Op::ExtractValue(index), ty, &[whole]));
        }
        Ok(ValueData::new(Op::ExtractValue(last), ty, &[whole]))
    }

    fn insert_value(&mut self) -> Result<ValueData> {
        let [outermost, mut member] = self.typed_values()?;
        let path = self.member_path(self.body.ty(outermost))?;
        let mut wholes: SmallVec<[Value; 4]> = SmallVec::from_slice(&[outermost]);
        for (depth, &(index, ty)) in path[..path.len() - 1].iter().enumerate() {
            wholes.push(self.append(ValueData::new(Op::ExtractValue(index), ty, &[wholes[depth]])));
        }
        let insert = |parser: &Self, depth: usize, member| {
            let whole = wholes[depth];
            ValueData::new(Op::InsertValue(path[depth].0), parser.body.ty(whole), &[whole, member])
        };
        for depth in (1..path.len()).rev() {
            member = self.append(insert(self, depth, member));
        }
        Ok(insert(self, 0, member))
    }

    fn phi(&mut self) -> Result<ValueData> {
        let flags = self.p.flags();
        let mut phi = ValueData { flags, ..ValueData::new(Op::Phi, self.p.sized_type()?, &[]) };
        while self.p.token.is(b'[') {
            let start = self.p.bump();
            let value = self.value(phi.ty)?;
            self.p.expect(b',')?;
            let block = self.block_name()?;
            self.p.expect(b']')?;
            match self.incoming.insert(block, (self.ordinal, value)) {
                Some(earlier) if earlier == (self.ordinal, value) => {}
                Some((ordinal, _)) if ordinal == self.ordinal => {
                    return Err(self.p.error(start, "a phi has two values for the same block"));
                }
                _ => phi.add_incoming(block, value),
            }
            self.p.eat_operand_comma();
        }
        Ok(phi)
    }

    fn alloca(&mut self) -> Result<ValueData> {
        let (mut ty, mut align, mut space) = (self.p.sized_type()?, 0, 0);
        while self.p.eat_operand_comma() {
            let start = self.p.token;
            if self.p.eat_word("align") {
                align = self.p.alignment()?;
            } else if start.is_word("addrspace") {
                space = self.p.address_space()?;
            } else {
                let count = self.typed_value()?;
                ty = match self.body.as_u32(count) {
                    Some(1) => ty,
                    Some(count) => Type::array(ty, count.into()),
                    None => {
                        return Err(self.p.error(start, "DXIL has no `alloca` of variable size"));
                    }
                };
            }
        }
        Ok(ValueData::new(Op::Alloca { ty, align }, Type::ptr(space), &[]))
    }

    fn plain_access_flags(&mut self) -> Result<Flags> {
        match self.p.token.is_word("atomic") {
            true => Err(self.p.error(self.p.token, "DXIL has no atomic load or store")),
            false => Ok(self.p.flags()),
        }
    }

    fn load(&mut self) -> Result<ValueData> {
        let flags = self.plain_access_flags()?;
        let ty = self.p.sized_type()?;
        self.p.expect(b',')?;
        let pointer = self.typed_value()?;
        let op = Op::Load { align: self.p.trailing_alignment()? };
        Ok(ValueData { flags, ..ValueData::new(op, ty, &[pointer]) })
    }

    fn store(&mut self) -> Result<ValueData> {
        let flags = self.plain_access_flags()?;
        let args = self.typed_values::<2>()?;
        let op = Op::Store { align: self.p.trailing_alignment()? };
        Ok(ValueData { flags, ..ValueData::new(op, Type::VOID, &args) })
    }

    fn gep(&mut self) -> Result<ValueData> {
        let flags = self.p.gep_flags();
        let source = self.p.sized_type()?;
        self.p.expect(b',')?;
        let base = self.typed_value()?;
        let mut gep =
            ValueData { flags, ..ValueData::new(Op::Gep(source), self.body.ty(base), &[base]) };
        while self.p.eat_operand_comma() {
            gep.args.push(self.typed_value()?);
        }
        Ok(gep)
    }

    /// A scope and an ordering. DXIL has only the widest scope, which serves for any.
    fn ordering(&mut self) -> Result<Ordering> {
        if self.p.eat_word("syncscope") {
            self.p.skip_brackets()?;
        }
        self.p.keyword("an atomic ordering", Ordering::from_keyword)
    }

    fn atomic_rmw(&mut self) -> Result<ValueData> {
        let flags = self.p.flags();
        let operation =
            self.p.keyword("an atomic operation that DXIL has", AtomicOp::from_keyword)?;
        let args = self.typed_values::<2>()?;
        let op = Op::AtomicRmw(operation, self.ordering()?);
        self.p.trailing_alignment()?;
        Ok(ValueData { flags, ..ValueData::new(op, self.body.ty(args[1]), &args) })
    }

    fn cmpxchg(&mut self) -> Result<ValueData> {
        // A strong exchange is one way for a weak one to behave.
        self.p.eat_word("weak");
        let flags = self.p.flags();
        let args = self.typed_values::<3>()?;
        let op = Op::CmpXchg(self.ordering()?, self.ordering()?);
        self.p.trailing_alignment()?;
        let ty = Type::tuple(&[self.body.ty(args[1]), Type::I1]);
        Ok(ValueData { flags, ..ValueData::new(op, ty, &args) })
    }

    fn call(&mut self) -> Result<ValueData> {
        let mut flags = self.p.flags();
        self.p.skip_attributes(Position::BeforeType)?;
        let written = self.p.ty()?;
        let ret = written.as_function().map_or(written, |function| function.ret);
        if self.p.token.kind == Kind::Local {
            return Err(self.p.error(self.p.token, "DXIL has no indirect calls"));
        }
        let name = self.p.expect_kind(Kind::Global, "the name of a function")?;
        if !(ret.is_sized() || ret == Type::VOID || ret == Type::TOKEN) {
            return Err(self.p.error(name, format!("a call cannot return `{ret}`")));
        }
        let mut args = self.arguments()?;
        let op = match Op::from_intrinsic_name(name.unquoted()) {
            Some(op) => op,
            None => self.callee(name, ret, &args)?,
        };
        self.p.skip_attributes(Position::CallSite)?;
        if let Some(token) = self.bundles()? {
            flags |= Flags::CONTROLLED;
            args.push(token);
        }
        Ok(ValueData { flags, args, ..ValueData::new(op, ret, &[]) })
    }

    fn arguments(&mut self) -> Result<Operands> {
        let mut args = Operands::new();
        self.p.expect(b'(')?;
        while !self.p.eat(b')') {
            if !args.is_empty() && !self.p.eat(b',') {
                return Err(self.p.expected("`,` or `)`"));
            }
            let ty = self.p.ty()?;
            if ty != Type::METADATA {
                self.p.skip_attributes(Position::BeforeValue)?;
            }
            args.push(self.value(ty)?);
        }
        Ok(args)
    }

    fn callee(&mut self, name: Token<'a>, ret: Type, args: &[Value]) -> Result<Op> {
        let callee = match self.p.scope.symbol(&name.name()) {
            // Intrinsics need no declaration. The back end reports those that it doesn't know.
            None if name.unquoted().starts_with("llvm.") => {
                let params: Vec<_> = args.iter().map(|&arg| self.body.ty(arg)).collect();
                Callee::new(
                    name.name().as_ref().into(),
                    Type::function(ret, &params),
                    <_>::default(),
                )
            }
            symbol => match symbol.unwrap_or_else(|| self.p.resolve_symbol(name))? {
                Symbol::Function(callee) => callee,
                Symbol::Global(_) => {
                    return Err(self.p.error(name, format!("`{}` is not a function", name.text)));
                }
            },
        };
        Ok(Op::Call(self.body.add_callee(&callee)))
    }

    /// Operand bundles, of which only a convergence token matters.
    fn bundles(&mut self) -> Result<Option<Value>> {
        let mut token = None;
        if self.p.eat(b'[') {
            while !self.p.eat(b']') {
                let tag = self.p.expect_kind(Kind::String, "the name of an operand bundle")?;
                let args = self.arguments()?;
                if tag.unquoted() == "convergencectrl" {
                    token = args.first().copied();
                }
                self.p.eat(b',');
            }
        }
        Ok(token)
    }

    fn ret(&mut self) -> Result<ValueData> {
        let value = if self.p.eat_word("void") { None } else { Some(self.typed_value()?) };
        Ok(ValueData::new(Op::Ret, Type::VOID, value.as_slice()))
    }

    fn br(&mut self) -> Result<ValueData> {
        let mut branch = ValueData::new(Op::Br, Type::VOID, &[]);
        if !self.p.token.is_word("label") {
            branch.op = Op::CondBr;
            branch.args.push(self.typed_value()?);
            self.p.expect(b',')?;
            branch.blocks.push(self.label()?);
            self.p.expect(b',')?;
        }
        branch.blocks.push(self.label()?);
        Ok(branch)
    }

    fn switch(&mut self) -> Result<ValueData> {
        let mut switch = ValueData::new(Op::Switch, Type::VOID, &[]);
        loop {
            switch.args.push(self.typed_value()?);
            self.p.expect(b',')?;
            switch.blocks.push(self.label()?);
            if switch.args.len() == 1 {
                self.p.expect(b'[')?;
            }
            if self.p.eat(b']') {
                return Ok(switch);
            }
        }
    }
}
