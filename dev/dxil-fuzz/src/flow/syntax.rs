//! The programs, and their text.

use std::fmt::{self, Display, Formatter};

pub const THREADS: u32 = 8;
pub const INPUT_WORDS: usize = 16;

/// Each function's parameters, then its flag. Counters of loops follow, one for each depth.
pub const VARIABLES: [&str; 8] = ["a", "b", "c", "one", "flag", "i", "j", "k"];
/// The parameter that is always 1, so that tests of it fold after inlining.
pub const ONE: usize = 3;
pub const FLAG: usize = 4;
pub const COUNTERS: usize = 5;

#[derive(Clone)]
pub struct Program {
    pub input: [u32; INPUT_WORDS],
    /// Each calls only those before it, and the entry calls the last.
    pub functions: Vec<Vec<Stmt>>,
}

/// A `uint`, or a `bool` that counts as one.
#[derive(Clone)]
pub enum Expr {
    Number(u32),
    Variable(usize),
    Input(Box<Expr>),
    Binary(&'static str, Box<[Expr; 2]>),
    Call(usize),
    Wave(Wave, Box<Expr>),
}

#[derive(Clone, Copy)]
pub enum Wave {
    /// The active lanes, as bits. Like `IsFirst`, it ignores its operand.
    Lanes,
    IsFirst,
    First,
    Sum,
    PrefixSum,
    Max,
    /// Of the odd operands.
    Count,
}

#[derive(Clone)]
pub enum Stmt {
    Assign(usize, Expr),
    /// Mixes a value into the thread's trace, in memory.
    Trace(Expr),
    If {
        hint: &'static str,
        condition: Expr,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    /// A label of `None` is the default.
    Switch(Expr, Vec<(Vec<Option<u32>>, Vec<Stmt>)>),
    Loop {
        hint: &'static str,
        form: Form,
        counter: usize,
        condition: Expr,
        body: Vec<Stmt>,
    },
    Break,
    Continue,
    Return(Expr),
}

/// The counter starts at 0. Only `for` steps it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    For,
    While,
    Do,
}

impl Expr {
    pub fn with(self, op: &'static str, other: Expr) -> Expr {
        Expr::Binary(op, Box::new([self, other]))
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "StructuredBuffer<uint> In : register(t0);")?;
        writeln!(f, "RWStructuredBuffer<uint> Out : register(u0);\nstatic uint thread;")?;
        for (index, body) in self.functions.iter().enumerate() {
            writeln!(f, "\nuint f{index}(uint a, uint b, uint c, uint one) {{")?;
            write!(f, "  uint flag = 0, i = 0, j = 0, k = 0;\n{}}}\n", Indented(body, 1))?;
        }
        let last = self.functions.len() - 1;
        writeln!(f, "\n[numthreads({THREADS}, 1, 1)]\nvoid main(uint id : SV_GroupIndex) {{")?;
        writeln!(
            f,
            "  thread = id;\n  Out[2 * id] = f{last}(In[id], In[id + {THREADS}], id, 1);\n}}"
        )
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Expr::Number(number) => write!(f, "{number}u"),
            Expr::Variable(index) => f.write_str(VARIABLES[*index]),
            Expr::Input(index) => write!(f, "In[{index} % {INPUT_WORDS}]"),
            Expr::Binary(op, operands) => write!(f, "({} {op} {})", operands[0], operands[1]),
            Expr::Call(function) => write!(f, "f{function}(b, c, a, one)"),
            Expr::Wave(op, operand) => match op {
                Wave::Lanes => f.write_str("WaveActiveBallot(true).x"),
                Wave::IsFirst => f.write_str("uint(WaveIsFirstLane())"),
                Wave::First => write!(f, "WaveReadLaneFirst({operand})"),
                Wave::Sum => write!(f, "WaveActiveSum({operand})"),
                Wave::PrefixSum => write!(f, "WavePrefixSum({operand})"),
                Wave::Max => write!(f, "WaveActiveMax({operand})"),
                Wave::Count => write!(f, "WaveActiveCountBits({operand} & 1)"),
            },
        }
    }
}

struct Indented<'a>(&'a [Stmt], usize);

impl Display for Indented<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let indent = "  ".repeat(self.1);
        let block = |stmts| format!("{{\n{}{indent}}}", Indented(stmts, self.1 + 1));
        self.0.iter().try_for_each(|stmt| {
            let text = match stmt {
                Stmt::Assign(variable, value) => format!("{} = {value};", VARIABLES[*variable]),
                Stmt::Trace(value) => {
                    format!("Out[2 * thread + 1] = Out[2 * thread + 1] * 3 + {value};")
                }
                Stmt::If { hint, condition, then, otherwise } if otherwise.is_empty() => {
                    format!("{hint}if ({condition}) {}", block(then))
                }
                Stmt::If { hint, condition, then, otherwise } => {
                    format!("{hint}if ({condition}) {} else {}", block(then), block(otherwise))
                }
                Stmt::Switch(value, cases) => {
                    let label = |it: &Option<u32>| {
                        it.map_or("default: ".into(), |it| format!("case {it}: "))
                    };
                    let cases = cases.iter().map(|(labels, body)| {
                        format!(
                            "{indent}{}{}\n",
                            labels.iter().map(label).collect::<String>(),
                            block(body)
                        )
                    });
                    format!("switch ({value}) {{\n{}{indent}}}", cases.collect::<String>())
                }
                Stmt::Loop { hint, form, counter, condition, body } => {
                    let (counter, body) = (VARIABLES[*counter], block(body));
                    match form {
                        Form::For => {
                            format!("{hint}for ({counter} = 0; {condition}; {counter}++) {body}")
                        }
                        Form::While => format!("{counter} = 0; {hint}while ({condition}) {body}"),
                        Form::Do => format!("{counter} = 0; {hint}do {body} while ({condition});"),
                    }
                }
                Stmt::Break => "break;".into(),
                Stmt::Continue => "continue;".into(),
                Stmt::Return(value) => format!("return {value};"),
            };
            writeln!(f, "{indent}{text}")
        })
    }
}
