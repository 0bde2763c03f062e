//! Random programs: structs, globals, functions and control flow around the expressions.
//!
//! Statements stand on indented lines of their own, so that a reducer can drop them.

use std::fmt::Write;
use std::rc::Rc;

use fastrand::Rng;

use super::expr::{Expr, right_operand};
use super::types::{Dialect, Function, Numeric, Scalar, Shape, Struct, Type, UINT, pick};

pub struct Generator {
    pub rng: Rng,
    pub dialect: Dialect,
    text: String,
    /// The definitions that follow all the rest.
    last_text: String,
    pub structs: Vec<Rc<Struct>>,
    pub variables: Vec<Variable>,
    /// Those of the struct being written, which come into scope at its end.
    pub static_members: Vec<Variable>,
    pub functions: Vec<Function>,
    name_count: usize,
    /// What `return` gives, in the function being written.
    result: Option<Numeric>,
    is_pure: bool,
    in_loop: bool,
    /// DXC cannot swizzle a scalar there.
    pub in_template: bool,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub is_writable: bool,
}

impl Variable {
    pub fn new(name: &str, ty: Type) -> Variable {
        Variable { name: name.into(), ty, is_writable: true }
    }

    pub fn constant(name: &str, scalar: Scalar) -> Variable {
        Variable {
            is_writable: false,
            ..Variable::new(name, Type::Numeric(scalar.of(Shape::Scalar)))
        }
    }
}

pub fn generate(rng: Rng, dialect: Dialect) -> String {
    let (text, last_text, structs, variables, static_members, functions) = Default::default();
    let mut it = Generator {
        rng,
        dialect,
        text,
        last_text,
        structs,
        variables,
        static_members,
        functions,
        name_count: 0,
        result: None,
        is_pure: false,
        in_loop: false,
        in_template: false,
    };
    (0..it.rng.u8(..3)).for_each(|_| it.record());
    (0..it.rng.u8(..3)).for_each(|_| it.variable("static "));
    (0..it.rng.u8(..3)).for_each(|_| it.functions());
    (it.result, it.is_pure) = (None, false);
    it.line(0, "void run() {");
    (0..3).for_each(|_| it.variable("  "));
    (0..5).for_each(|_| it.stmt(1));
    for _ in 0..4 {
        it.impure_call().into_iter().for_each(|call| it.line(1, call));
    }
    for Variable { name, ty, .. } in it.variables.clone() {
        let parts = ty.parts(&name);
        let lanes = parts.iter().flat_map(|(part, ty)| {
            ty.shape
                .suffixes()
                .into_iter()
                .map(move |lane| Expr::stored(format!("{part}{lane}"), ty.scalar.of(Shape::Scalar)))
        });
        let sum = lanes.fold("0u".to_owned(), |sum, lane| {
            format!("({sum} * 33 + (uint)({}))", lane.as_word())
        });
        it.line(1, format!("put({sum});"));
    }
    it.text + "}\n" + &it.last_text
}

impl Generator {
    pub fn line(&mut self, depth: usize, text: impl AsRef<str>) {
        _ = writeln!(self.text, "{}{}", "  ".repeat(depth), text.as_ref());
    }

    pub fn name(&mut self, prefix: char) -> String {
        self.name_count += 1;
        format!("{prefix}{}", self.name_count)
    }

    pub fn ty(&mut self) -> Type {
        let ty = match self.rng.u8(..2) {
            0 if !self.structs.is_empty() => Type::Struct(pick(&mut self.rng, &self.structs)),
            _ => Type::Numeric(self.dialect.numeric(&mut self.rng)),
        };
        if self.rng.u8(..4) == 0 && ty.lanes() < 7 {
            Type::Array(Box::new(ty), self.rng.usize(2..=3))
        } else {
            ty
        }
    }

    fn variable(&mut self, prefix: &str) {
        let (name, ty, is_global) = (self.name('v'), self.ty(), prefix == "static ");
        // Globals are initialised before the thread's number is known, which is as good as any.
        let value = |(_, part): &(String, Numeric)| match self.rng.bool() || is_global {
            true => self.fresh(*part).text,
            false => self.expr(part.shape, 1).storable(part.scalar).text,
        };
        let values = ty.parts("").iter().map(value).collect::<Vec<_>>().join(", ");
        let init = match &ty {
            Type::Struct(record) if self.rng.u8(..4) == 0 => format!("({})3", record.name),
            Type::Numeric(_) => values,
            _ => format!("{{ {values} }}"),
        };
        let is_writable = self.rng.u8(..6) > 0;
        self.line(
            0,
            format!(
                "{prefix}{}{} = {init};",
                if is_writable { "" } else { "const " },
                ty.declare(&name)
            ),
        );
        self.variables.push(Variable { name, ty, is_writable });
    }

    /// The rest of a function whose head is written. If it is pure, it can write only its `own`
    /// variables. It returns early only if it has a numeric `result`.
    pub fn body(
        &mut self,
        others: &[Variable],
        own: impl IntoIterator<Item = Variable>,
        result: Option<Numeric>,
        is_pure: bool,
        value: impl FnOnce(&mut Self) -> String,
    ) {
        let outer = self.variables.clone();
        self.variables.extend_from_slice(others);
        self.variables.iter_mut().for_each(|variable| variable.is_writable &= !is_pure);
        self.variables.extend(own);
        (self.result, self.is_pure) = (result, is_pure);
        (0..self.rng.u8(..3)).for_each(|_| self.stmt(2));
        let value = value(self);
        self.line(0, format!("return {value}; }}"));
        self.variables = outer;
    }

    /// What `write` writes goes to the end of the program.
    pub fn later(&mut self, write: impl FnOnce(&mut Self)) {
        std::mem::swap(&mut self.text, &mut self.last_text);
        write(self);
        std::mem::swap(&mut self.text, &mut self.last_text);
    }

    pub fn value_for(&mut self, ty: Numeric) -> String {
        self.convertible(ty.shape, 2).storable(ty.scalar).text
    }

    /// A part of a variable, of the given shape if there is one.
    pub fn place(&mut self, shape: Option<Shape>, is_target: bool) -> Option<Expr> {
        let usable: Vec<_> =
            self.variables.iter().filter(|it| it.is_writable || !is_target).cloned().collect();
        let Variable { name: mut text, mut ty, .. } = self.rng.choice(usable)?;
        let Numeric { scalar, shape: own } = loop {
            ty = match ty {
                Type::Numeric(numeric) => break numeric,
                Type::Array(element, len) => {
                    text += &self.subscript(len);
                    *element
                }
                Type::Struct(record) => {
                    let (field, ty) = pick(&mut self.rng, &record.fields);
                    _ = write!(text, ".{field}");
                    ty
                }
            };
        };
        let wanted = shape
            .unwrap_or_else(|| pick(&mut self.rng, &[own, own, Shape::Scalar, Shape::Vector(2)]));
        let is_indexed = self.rng.bool();
        text += &match (own, wanted) {
            _ if own == wanted => String::new(),
            (Shape::Vector(len), Shape::Scalar) if is_indexed => self.subscript(len),
            (Shape::Matrix(rows, columns), Shape::Scalar) if is_indexed => {
                self.subscript(rows) + &self.subscript(columns)
            }
            (Shape::Matrix(rows, columns), Shape::Vector(len)) if len == columns => {
                self.subscript(rows)
            }
            (_, Shape::Matrix(..)) => return None,
            (Shape::Scalar, _) if self.in_template => return None,
            _ if is_target && wanted.lanes() > own.lanes() => return None,
            _ => format!(".{}", self.swizzle(own, wanted.lanes(), !is_target)),
        };
        Some(Expr::stored(text, scalar.of(wanted)))
    }

    fn subscript(&mut self, len: usize) -> String {
        match self.rng.u8(..4) {
            0 => format!("[get({}) % {len}]", self.rng.u8(..16)),
            1 if self.in_loop => format!("[i % {len}]"),
            _ => format!("[{}]", self.rng.usize(..len)),
        }
    }

    fn block(&mut self, depth: usize, head: String, tail: &str) {
        let outer = self.variables.len();
        self.line(0, head + " {");
        (0..self.rng.u8(1..=2)).for_each(|_| self.stmt(depth + 1));
        self.line(0, format!("}}{tail}"));
        self.variables.truncate(outer);
    }

    fn condition(&mut self) -> String {
        self.comparison(Shape::Scalar, 1).text
    }

    fn stmt(&mut self, depth: usize) {
        let stmt = match self.rng.u8(if depth > 2 { 4..16 } else { 0..16 }) {
            0 | 1 => return self.branch(depth),
            2 => return self.repetition(depth),
            3 => return self.switch(depth),
            4 => return self.variable(&"  ".repeat(depth)),
            5 => self.jump(),
            6..9 if !self.is_pure => Some(self.output()),
            9 | 10 if !self.is_pure => self.impure_call(),
            11 => self.copy(),
            12 => self.update(),
            13 if !self.is_pure => Some(self.size()),
            _ => None,
        };
        let assignment = |it: &mut Self| {
            let target = it.place(None, true)?;
            Some(format!("{} = {};", target.text, it.value_for(target.ty)))
        };
        if let Some(stmt) = stmt.or_else(|| assignment(self)) {
            self.line(depth, stmt);
        }
    }

    fn branch(&mut self, depth: usize) {
        let head = format!(
            "{}if ({})",
            pick(&mut self.rng, &["", "", "[branch] ", "[flatten] "]),
            self.condition()
        );
        self.block(depth, head, "");
        if self.rng.bool() {
            self.block(depth, "else".into(), "");
        }
    }

    fn repetition(&mut self, depth: usize) {
        let was_in_loop = std::mem::replace(&mut self.in_loop, true);
        let bound = format!("get({}) % 4", self.rng.u8(..16));
        let (head, tail) = match self.rng.u8(..4) {
            0 => ("{ [unroll] for (uint i = 0; i < 2; i++)".into(), " }".into()),
            1 => (format!("{{ for (uint i = {bound}; i > 0; --i)"), " }".into()),
            2 => (format!("{{ uint i = 0; [loop] while (i++ < {bound})"), " }".into()),
            _ => ("{ uint i = 0; do".into(), format!(" while (++i < {bound}); }}")),
        };
        self.variables.push(Variable::constant("i", UINT));
        self.block(depth, head, &tail);
        self.variables.pop();
        self.in_loop = was_in_loop;
    }

    fn switch(&mut self, depth: usize) {
        let value = self.int(Shape::Scalar, 1).text;
        self.line(0, format!("switch ((int){value} & 3) {{"));
        let mut labels = ["case 0:", "case 1: case 3:", "default:"];
        self.rng.shuffle(&mut labels);
        for label in labels {
            let tail = if self.rng.u8(..3) > 0 { " break;" } else { "" };
            self.block(depth + 1, label.into(), tail);
        }
        self.line(0, "}");
    }

    fn jump(&mut self) -> Option<String> {
        let jump = match self.result {
            _ if self.in_loop && self.rng.u8(..4) > 0 => {
                pick(&mut self.rng, &["break", "continue"]).into()
            }
            result => format!("return {}", self.value_for(result?)),
        };
        Some(format!("if ({}) {jump};", self.condition()))
    }

    /// Puts out one lane of an expression, and its exact type.
    fn output(&mut self) -> String {
        let shape = self.dialect.numeric(&mut self.rng).shape;
        let mut it = self.expr(shape, 3);
        it.text += &pick(&mut self.rng, &shape.suffixes());
        format!("put({}); put(kind({}));", it.as_word(), it.text)
    }

    /// Puts out the size of a type, a variable or an expression.
    fn size(&mut self) -> String {
        let Numeric { shape, .. } = self.dialect.numeric(&mut self.rng);
        let measured = match (self.rng.u8(..4), self.rng.choice(&self.variables)) {
            (0, Some(variable)) => variable.name.clone(),
            (1, _) => self.expr(shape, 1).text,
            (2, _) => {
                let scalar = pick(
                    &mut self.rng,
                    &["min16float", "min10float", "min16int", "min12int", "min16uint"],
                );
                UINT.of(shape).to_string().replace("uint", scalar)
            }
            _ => self.ty().declare(""),
        };
        format!("put(sizeof({measured}));")
    }

    /// A compound assignment or an increment, perhaps where short-circuiting may skip it.
    fn update(&mut self) -> Option<String> {
        let Expr { text: target, ty, .. } =
            self.place(None, true).filter(|it| it.ty.scalar.is_int())?;
        let wraps = matches!(ty.scalar, Scalar::Unsigned(_));
        let update =
            match pick(&mut self.rng, &["^=", "|=", ">>=", "<<=", "+=", "-=", "*=", "++", "--"]) {
                op @ ("++" | "--") if wraps => format!("{target}{op}"),
                op => {
                    let op = if wraps || !op.starts_with(['+', '-', '*']) { op } else { "&=" };
                    format!("{target} {op} {}", right_operand(op, ty.shape, self.int(ty.shape, 1)))
                }
            };
        // Before HLSL 2021 both sides are evaluated, in no defined order, so the test reads no variable.
        Some(match self.rng.bool() && ty.shape == Shape::Scalar {
            true => format!(
                "(get({}) & 1) {} ({update});",
                self.rng.u8(..16),
                pick(&mut self.rng, &["&&", "||"])
            ),
            false => update + ";",
        })
    }
}
