//! What a program computes. Its threads are one wave, whose lanes part at a branch and meet again
//! at the end of the statement, the trip or the call that they left.

use super::syntax::{Expr, Form, INPUT_WORDS, Program, Stmt, THREADS, VARIABLES, Wave};

/// A value for each lane.
type Values = [u32; THREADS as usize];
/// A bit for each lane.
type Lanes = u32;

/// More trips than a generated program makes. A reduced one may never end.
const TRIP_LIMIT: u32 = 1 << 20;

#[derive(Default)]
struct Frame {
    variables: [Values; VARIABLES.len()],
    result: Values,
    /// The lanes that wait after a `break`, and after a `continue`.
    broke: Lanes,
    continued: Lanes,
}

struct Run<'a> {
    program: &'a Program,
    traces: Values,
    trips: u32,
}

impl Program {
    /// Each thread's result and its trace. Nothing, if it doesn't end.
    pub fn evaluate(&self) -> Option<Vec<u32>> {
        let mut run = Run { program: self, traces: Values::default(), trips: 0 };
        let [a, b] = [0, THREADS as usize].map(|first| each(|lane| self.input[first + lane]));
        let results = run.call(
            self.functions.len() - 1,
            [a, b, each(|lane| lane as u32)],
            (1 << THREADS) - 1,
        );
        let words = results.into_iter().zip(run.traces).flat_map(<[u32; 2]>::from);
        (run.trips < TRIP_LIMIT).then(|| words.collect())
    }
}

impl Run<'_> {
    fn call(&mut self, function: usize, args: [Values; 3], lanes: Lanes) -> Values {
        let mut frame = Frame::default();
        frame.variables[..4].copy_from_slice(&[args[0], args[1], args[2], each(|_| 1)]);
        self.stmts(&self.program.functions[function], &mut frame, lanes);
        frame.result
    }

    /// Gives the lanes that reach the end.
    fn stmts(&mut self, stmts: &[Stmt], frame: &mut Frame, lanes: Lanes) -> Lanes {
        stmts
            .iter()
            .fold(lanes, |lanes, stmt| if lanes == 0 { 0 } else { self.stmt(stmt, frame, lanes) })
    }

    fn stmt(&mut self, stmt: &Stmt, frame: &mut Frame, lanes: Lanes) -> Lanes {
        match stmt {
            Stmt::Assign(variable, value) => {
                let value = self.value(value, frame, lanes);
                update(&mut frame.variables[*variable], lanes, |lane, _| value[lane]);
                lanes
            }
            Stmt::Trace(value) => {
                let value = self.value(value, frame, lanes);
                update(&mut self.traces, lanes, |lane, old| {
                    old.wrapping_mul(3).wrapping_add(value[lane])
                });
                lanes
            }
            Stmt::If { condition, then, otherwise, .. } => {
                let taken = self.test(condition, frame, lanes);
                self.stmts(then, frame, taken) | self.stmts(otherwise, frame, lanes & !taken)
            }
            Stmt::Switch(value, cases) => {
                let (value, outer) =
                    (self.value(value, frame, lanes), std::mem::take(&mut frame.broke));
                let find = |label| cases.iter().position(|case| case.0.contains(&label));
                let starting =
                    |case| select(lanes, |lane| find(Some(value[lane])).or(find(None)) == case);
                let fall = |falling, (index, (_, body)): (usize, &(_, Vec<Stmt>))| {
                    self.stmts(body, frame, falling | starting(Some(index)))
                };
                cases.iter().enumerate().fold(0, fall)
                    | starting(None)
                    | std::mem::replace(&mut frame.broke, outer)
            }
            Stmt::Loop { form, counter, condition, body, .. } => {
                update(&mut frame.variables[*counter], lanes, |_, _| 0);
                let outer =
                    (std::mem::take(&mut frame.broke), std::mem::take(&mut frame.continued));
                let (mut looping, mut skips_test) = (lanes, *form == Form::Do);
                while looping != 0 && self.trips < TRIP_LIMIT {
                    self.trips += 1;
                    if !std::mem::take(&mut skips_test) {
                        let staying = self.test(condition, frame, looping);
                        (frame.broke, looping) = (frame.broke | looping & !staying, staying);
                    }
                    looping =
                        self.stmts(body, frame, looping) | std::mem::take(&mut frame.continued);
                    update(&mut frame.variables[*counter], looping, |_, old| {
                        old + u32::from(*form == Form::For)
                    });
                }
                let left = frame.broke;
                (frame.broke, frame.continued) = outer;
                left
            }
            Stmt::Break => {
                frame.broke |= lanes;
                0
            }
            Stmt::Continue => {
                frame.continued |= lanes;
                0
            }
            Stmt::Return(value) => {
                let value = self.value(value, frame, lanes);
                update(&mut frame.result, lanes, |lane, _| value[lane]);
                0
            }
        }
    }

    fn test(&mut self, condition: &Expr, frame: &Frame, lanes: Lanes) -> Lanes {
        let value = self.value(condition, frame, lanes);
        select(lanes, |lane| value[lane] != 0)
    }

    fn value(&mut self, expr: &Expr, frame: &Frame, lanes: Lanes) -> Values {
        match expr {
            Expr::Number(number) => each(|_| *number),
            Expr::Variable(index) => frame.variables[*index],
            Expr::Input(index) => self
                .value(index, frame, lanes)
                .map(|it| self.program.input[it as usize % INPUT_WORDS]),
            Expr::Call(function) => {
                self.call(*function, [1, 2, 0].map(|it| frame.variables[it]), lanes)
            }
            Expr::Wave(op, operand) => {
                let operand = self.value(operand, frame, lanes);
                each(|lane| across_lanes(*op, operand, lanes, lane))
            }
            Expr::Binary(op @ ("&&" | "||"), operands) => {
                let left = self.test(&operands[0], frame, lanes);
                let holds = match *op {
                    "&&" => self.test(&operands[1], frame, left),
                    _ => left | self.test(&operands[1], frame, lanes & !left),
                };
                each(|lane| holds >> lane & 1)
            }
            Expr::Binary(op, operands) => {
                let [left, right] = operands.each_ref().map(|it| self.value(it, frame, lanes));
                each(|lane| binary(op, left[lane], right[lane]))
            }
        }
    }
}

fn binary(op: &str, left: u32, right: u32) -> u32 {
    match op {
        "+" => left.wrapping_add(right),
        "*" => left.wrapping_mul(right),
        "^" => left ^ right,
        "&" => left & right,
        ">>" => left >> right,
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        _ => unreachable!("the generator writes no `{op}`"),
    }
}

fn across_lanes(op: Wave, operand: Values, lanes: Lanes, own: usize) -> u32 {
    let before = |end| (0..end).filter(|lane| lanes >> lane & 1 == 1).map(|lane| operand[lane]);
    match op {
        Wave::Lanes => lanes,
        Wave::First => before(operand.len()).next().unwrap_or(0),
        Wave::Sum => before(operand.len()).fold(0, u32::wrapping_add),
        Wave::PrefixSum => before(own).fold(0, u32::wrapping_add),
        Wave::Max => before(operand.len()).max().unwrap_or(0),
        Wave::Count => before(operand.len()).filter(|it| it & 1 == 1).count() as u32,
        Wave::IsFirst => (before(own).count() == 0).into(),
    }
}

fn each(value: impl FnMut(usize) -> u32) -> Values {
    std::array::from_fn(value)
}

fn select(lanes: Lanes, test: impl Fn(usize) -> bool) -> Lanes {
    lanes & (0..THREADS as usize).map(|lane| u32::from(test(lane)) << lane).sum::<u32>()
}

fn update(values: &mut Values, lanes: Lanes, new: impl Fn(usize, u32) -> u32) {
    *values =
        each(|lane| if lanes >> lane & 1 == 1 { new(lane, values[lane]) } else { values[lane] });
}
