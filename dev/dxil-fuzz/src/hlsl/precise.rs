//! Programs whose floats are rounded, and whose every output is `precise`. The values get there
//! through integers, conditions, memory and calls, none of which is marked.

use std::fmt::Write;

use fastrand::Rng;

use super::shader::INPUT_WORDS;
use super::types::pick;

const DECLARATIONS: &str = "static float kept;
struct Plain { float a; int b; };
struct Marked { precise float a; float b; };
float mixed(float a, float b) { return (a + b) - a; }
void split(float a, out float high, inout float low) { high = a + 4096; low += high - 4096; }
precise float marked_result(float a, float b) { return a * 0.3 - b; }
void marked_out(float a, precise out float b) { b = a - 0.7; }
";

struct Writer {
    rng: Rng,
    /// Floats that are ready to be read.
    values: Vec<String>,
}

pub fn generate(rng: Rng) -> String {
    let mut writer = Writer { rng, values: Vec::new() };
    let mut text = format!("{DECLARATIONS}void run() {{\n");
    for index in 0..3 {
        let word = writer.rng.usize(..INPUT_WORDS);
        _ = writeln!(text, " float x{index} = get({word}) % 1000 * 0.37 - 99;");
        writer.values.push(format!("x{index}"));
    }
    for index in 3..9 {
        _ = writeln!(text, "  {}", writer.step(&format!("x{index}")));
        if index % 2 == 0 {
            _ = writeln!(text, "  {{ {} }}", writer.output());
        }
    }
    text + "}\n"
}

impl Writer {
    /// Mostly one of the latest, so that chains grow long.
    fn value(&mut self) -> String {
        let reach = if self.rng.bool() { 2 } else { self.values.len() };
        pick(&mut self.rng, &self.values[self.values.len() - reach..])
    }

    /// Each is one that fast math would change.
    fn expr(&mut self) -> String {
        let (a, b) = (self.value(), self.value());
        match self.rng.u8(..6) {
            0 => format!("(({a} + 16777216) - 16777216)"),
            1 => format!("(({a} + {b}) - {b})"),
            2 => format!("({a} * 0.1 * 3 + {b})"),
            3 => format!("({a} * 0.7 - {b} * 0.7)"),
            4 => format!("({a} + 0.1 + {b} + 0.2)"),
            _ => format!("mixed({a} * 1.1, {b})"),
        }
    }

    fn condition(&mut self) -> String {
        format!("{} {} {}", self.expr(), pick(&mut self.rng, &["<", ">="]), self.expr())
    }

    fn step(&mut self, x: &str) -> String {
        let (a, b, test) = (self.expr(), self.expr(), self.condition());
        let (stmt, value) = match self.rng.u8(..11) {
            0 => (format!("int {x} = {a};"), format!("({x} % 7)")),
            // Between literals of no type, DXC would choose and go on in `double`.
            1 => (format!("bool {x} = {test};"), format!("({x} ? 1.5f : -3.0f)")),
            2 => (format!("float {x} = 2; [branch] if ({test}) {x} = {a};"), x.into()),
            3 => (format!("float {x} = 0; while ({x} < 5 && {x} * 40 < {a}) {x}++;"), x.into()),
            4 => (
                format!(
                    "float {x} = 0; for (uint {x}i = 0; {x}i < 3; {x}i++) {{ if ({test}) break; {x} += 0.3; }}"
                ),
                x.into(),
            ),
            5 => (
                format!("float {x}[2] = {{ 1, 2 }}; {x}[{test}] = {a};"),
                format!("{x}[thread & 1]"),
            ),
            6 => (format!("Plain {x} = {{ {a}, {b} }};"), format!("({x}.a + {x}.b)")),
            7 => (format!("kept = {a};"), "kept".into()),
            8 => (format!("float2 {x} = {b}; split({a}, {x}.x, {x}.y);"), format!("{x}.y")),
            9 => (
                format!(
                    "float {x} = 1; switch ((int){a} & 3) {{ case 0: {x} = 4; break; case 2: {x} = {b}; }}"
                ),
                x.into(),
            ),
            _ => (format!("float {x} = {a};"), x.into()),
        };
        self.values.push(value);
        stmt
    }

    fn output(&mut self) -> String {
        let (a, b, test) = (self.expr(), self.value(), self.condition());
        match self.rng.u8(..8) {
            0 => format!("precise int r = {a}; put(r);"),
            1 => format!("precise bool r = {test}; put(r);"),
            2 => format!("precise float r = 1; if ({test}) r = {b}; put(asuint(r));"),
            3 => format!("Marked r; r.a = {a}; put(asuint(r.a));"),
            4 => format!("put(asuint(marked_result({a}, {b})));"),
            5 => format!("float r; marked_out({a}, r); put(asuint(r));"),
            6 => {
                format!("precise float2 r[2] = {{ 0, {a}, {b}, 1 }}; put(asuint(r[thread & 1].y));")
            }
            _ => format!("precise float r = {a}; put(asuint(r));"),
        }
    }
}
