//! What a program computes.

use std::ops::ControlFlow;

use super::syntax::{Expr, Form, INPUT_WORDS, Program, Stmt, THREADS, VARIABLES};

type Frame = [u32; VARIABLES.len()];

enum Jump {
    Break,
    Continue,
    Return(u32),
}

struct Thread<'a> {
    program: &'a Program,
    trace: u32,
}

impl Program {
    /// A thread's result and its trace.
    pub fn evaluate(&self, id: u32) -> [u32; 2] {
        let mut thread = Thread { program: self, trace: 0 };
        let [a, b] = [id, id + THREADS].map(|index| self.input[index as usize]);
        [thread.call(self.functions.len() - 1, [a, b, id]), thread.trace]
    }
}

impl Thread<'_> {
    fn call(&mut self, function: usize, [a, b, c]: [u32; 3]) -> u32 {
        match self.stmts(&self.program.functions[function], &mut [a, b, c, 1, 0, 0, 0, 0]) {
            ControlFlow::Break(Jump::Return(value)) => value,
            _ => unreachable!("a function ends with `return`"),
        }
    }

    fn stmts(&mut self, stmts: &[Stmt], frame: &mut Frame) -> ControlFlow<Jump> {
        stmts.iter().try_for_each(|stmt| self.stmt(stmt, frame))
    }

    fn stmt(&mut self, stmt: &Stmt, frame: &mut Frame) -> ControlFlow<Jump> {
        match stmt {
            Stmt::Assign(variable, value) => frame[*variable] = self.value(value, frame),
            Stmt::Trace(value) => {
                self.trace = self.trace.wrapping_mul(3).wrapping_add(self.value(value, frame));
            }
            Stmt::If { condition, then, otherwise, .. } => {
                let arm = if self.value(condition, frame) != 0 { then } else { otherwise };
                self.stmts(arm, frame)?;
            }
            Stmt::Switch(value, cases) => {
                let value = self.value(value, frame);
                let find = |label| cases.iter().position(|case| case.0.contains(&label));
                let first = find(Some(value)).or(find(None)).unwrap_or(cases.len());
                match cases[first..].iter().try_for_each(|case| self.stmts(&case.1, frame)) {
                    ControlFlow::Break(Jump::Break) => {}
                    other => other?,
                }
            }
            Stmt::Loop { form, counter, condition, body, .. } => {
                frame[*counter] = 0;
                let mut skips_test = *form == Form::Do;
                while std::mem::take(&mut skips_test) || self.value(condition, frame) != 0 {
                    match self.stmts(body, frame) {
                        ControlFlow::Break(Jump::Break) => break,
                        ControlFlow::Break(Jump::Continue) => {}
                        other => other?,
                    }
                    frame[*counter] += u32::from(*form == Form::For);
                }
            }
            Stmt::Break => return ControlFlow::Break(Jump::Break),
            Stmt::Continue => return ControlFlow::Break(Jump::Continue),
            Stmt::Return(value) => {
                return ControlFlow::Break(Jump::Return(self.value(value, frame)));
            }
        }
        ControlFlow::Continue(())
    }

    fn value(&mut self, expr: &Expr, frame: &Frame) -> u32 {
        let (op, [left, right]) = match expr {
            Expr::Number(number) => return *number,
            Expr::Variable(index) => return frame[*index],
            Expr::Input(index) => {
                return self.program.input[self.value(index, frame) as usize % INPUT_WORDS];
            }
            Expr::Call(function) => return self.call(*function, [frame[1], frame[2], frame[0]]),
            Expr::Binary(op, operands) => (*op, &**operands),
        };
        let left = self.value(left, frame);
        let mut right = || self.value(right, frame);
        match op {
            "+" => left.wrapping_add(right()),
            "*" => left.wrapping_mul(right()),
            "^" => left ^ right(),
            "&" => left & right(),
            ">>" => left >> right(),
            "==" => (left == right()).into(),
            "!=" => (left != right()).into(),
            "<" => (left < right()).into(),
            ">" => (left > right()).into(),
            "&&" => (left != 0 && right() != 0).into(),
            "||" => (left != 0 || right() != 0).into(),
            _ => unreachable!("the generator writes no `{op}`"),
        }
    }
}
