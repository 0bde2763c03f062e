//! Programs about what an optimiser can know of an integer: counters that may wrap, tests at the ends
//! of their ranges, bit fields, and flags. Their sums and products of small floats are exact.

use std::fmt::Write;

use fastrand::Rng;

use super::shader::INPUT_WORDS;
use super::types::pick;

struct Writer {
    rng: Rng,
    /// The `uint`s in scope, the latest last.
    values: Vec<String>,
    /// Most constants are near this.
    centre: u32,
}

pub fn generate(mut rng: Rng) -> String {
    let centre = pick(&mut rng, &[0, 0, 0, 0, 8, 1 << 31]);
    let mut writer = Writer { rng, values: vec!["thread".into()], centre };
    let mut text = String::from(
        "void run() { uint sum = 0, fuel = 0, table[8] = { 3, 1, 4, 1, 5, 9, 2, thread }; bool flag = false;\n",
    );
    for _ in 0..4 {
        _ = writeln!(text, "  fuel = 0; {} put(sum + flag);", writer.statement(3));
    }
    text + "}\n"
}

impl Writer {
    fn constant(&mut self) -> String {
        format!("{}u", self.centre.wrapping_add_signed(self.rng.i32(-3..9)))
    }

    fn value(&mut self) -> String {
        let first = if self.rng.u8(..3) > 0 { self.values.len() - 1 } else { 0 };
        pick(&mut self.rng, &self.values[first..])
    }

    fn expr(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.value();
        }
        let (x, constant, small) = (self.expr(depth - 1), self.constant(), self.rng.u32(1..6));
        let (count, mask) = (self.rng.u32(..32), self.rng.u32(..) >> self.rng.u32(..32));
        match self.rng.u8(..14) {
            0 => format!("({x} + {constant})"),
            1 => format!("({constant} - {x})"),
            2 => format!("({x} {} {small}u)", pick(&mut self.rng, &["*", "/", "%", "<<", ">>"])),
            3 => format!("(uint)((int){x} {} {small})", pick(&mut self.rng, &["/", "%", ">>"])),
            4 | 5 => format!("({x} {} {count})", pick(&mut self.rng, &["<<", ">>"])),
            6 | 7 => format!("({x} {} {mask}u)", pick(&mut self.rng, &["&", "&", "|", "^"])),
            8 => format!(
                "({x} {} {})",
                pick(&mut self.rng, &["+", "-", "*", "&", "|", "^"]),
                self.expr(depth - 1)
            ),
            9 => format!("{}({x}, {constant})", pick(&mut self.rng, &["min", "max"])),
            10 => {
                format!("(uint){}((int){x}, (int){constant})", pick(&mut self.rng, &["min", "max"]))
            }
            11 => format!("({} ? {x} : {constant})", self.test(0)),
            12 => format!("(({x} | {mask}u) ^ {mask}u)"),
            _ => x,
        }
    }

    fn compare(&mut self, x: &str) -> String {
        let other = if self.rng.u8(..4) == 0 { self.expr(1) } else { self.constant() };
        let cast = pick(&mut self.rng, &["", "(int)"]);
        format!(
            "{cast}{x} {} {cast}{other}",
            pick(&mut self.rng, &["<", "<", "<=", ">", ">=", "!=", "!=", "=="])
        )
    }

    fn test(&mut self, depth: u32) -> String {
        let depth = self.rng.u32(..=depth);
        let x = self.expr(depth);
        let test = self.compare(&x);
        match self.rng.u8(..8) {
            0 => format!("{test} && {}", self.test(0)),
            1 => format!("({test} || {})", self.test(0)),
            _ => test,
        }
    }

    fn start(&mut self) -> String {
        let word = format!("get({})", self.rng.usize(..INPUT_WORDS));
        match self.rng.u8(..5) {
            0 => word,
            1 => format!("({word} & 7) + {}", self.constant()),
            2 => self.expr(1),
            _ => self.constant(),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        let name = format!("v{}", self.values.len());
        if depth == 0 {
            return self.leaf();
        }
        let (start, outer_test) = (self.start(), self.test(1));
        self.values.push(name.clone());
        let step = pick(&mut self.rng, &[1, 1, 1, -1, -1, 2, -3, 16, i32::MAX]) as u32;
        let (test, first, second) = (self.compare(&name), self.statement(depth - 1), self.leaf());
        let body = format!("{first} {second} if (++fuel > 12) break;");
        let hint = pick(&mut self.rng, &["", "[loop] "]);
        let text = match self.rng.u8(..6) {
            0 | 1 => {
                format!("{hint}for (uint {name} = {start}; {test}; {name} += {step}u) {{ {body} }}")
            }
            2 => format!(
                "uint {name} = {start}; {hint}do {{ {body} {name} += {step}u; }} while ({test});"
            ),
            3 => format!(
                "uint {name} = {start}; {hint}for (; {outer_test}; {name} += {step}u) {{ if (!({test})) break; {body} }}"
            ),
            _ => format!(
                "uint {name} = {start}; [branch] if ({test}) {{ {first} {second} }} else {{ {second} {} }}",
                self.leaf()
            ),
        };
        self.values.pop();
        format!("{{ {text} }}")
    }

    fn leaf(&mut self) -> String {
        let floats = [(); 3].map(|()| format!("(float)({} & 7)", self.expr(1)));
        let [a, b, c] = &floats;
        match self.rng.u8(..9) {
            0..3 => format!("sum = sum * 3 + ({});", self.test(2)),
            3 | 4 => format!("sum = sum * 33 + {};", self.expr(4)),
            5 => format!(
                "if ({}) flag = {};",
                self.test(0),
                pick(&mut self.rng, &["false", "false", "true", "!flag"])
            ),
            6 => format!(
                "sum += table[(({} & 1) + 2) * 2 - ({} & 1) - 1]++;",
                self.value(),
                self.value()
            ),
            7 => format!("sum += (uint)({a} * {b} * {c}) ^ (uint)(float(sum & 3) * {b} * {c});"),
            _ => format!(
                "sum += (uint)((({a} + {b}) * 0.5f + ({b} + {c} + {a}) * 0.25f + {c}) * 4);"
            ),
        }
    }
}
