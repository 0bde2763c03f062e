//! Random programs of integer arithmetic, with a statement on each line and many stores.

use std::collections::BTreeMap;

use fastrand::Rng;

pub struct Program {
    pub source: String,
    /// For the line of each store, the variables in scope.
    pub visible: BTreeMap<u32, Vec<String>>,
    rng: Rng,
    /// Each name, and the parts of it that are read, and assigned unless it is a loop's counter.
    scope: Vec<(String, &'static [&'static str], bool)>,
    functions: u32,
}

impl Program {
    pub fn new(seed: u64) -> Program {
        let source = "RWStructuredBuffer<uint> Out : register(u0); StructuredBuffer<uint> In : register(t0); \
            static uint kept = In[1] + 3, total = 1;\n";
        let (visible, rng) = (BTreeMap::new(), Rng::with_seed(seed));
        let mut it =
            Program { source: source.into(), visible, rng, scope: Vec::new(), functions: 0 };
        while it.functions < 2 {
            it.scope = vec![("a".into(), &[""], true), ("b".into(), &[".x", ".y"], true)];
            it.line(format!("uint f{}(uint a, inout uint2 b) {{", it.functions));
            it.block(1, false);
            let result = it.value(2);
            it.line(format!("return {result}; }}"));
            it.functions += 1;
        }
        it.scope = vec![("n".into(), &[""], true)];
        it.line("[numthreads(1, 1, 1)] void main() { uint n = In[0];".into());
        it.block(3, false);
        it.line("Out[0] = n + In[3] + kept + total; }".into());
        it
    }

    fn line(&mut self, text: String) {
        self.source += &(text + "\n");
    }

    fn part(&mut self, is_assigned: bool) -> String {
        let fit = Vec::from_iter(self.scope.iter().filter(|it| it.2 || !is_assigned));
        let (name, parts, _) = fit[self.rng.usize(..fit.len())];
        match self.rng.u8(..12) {
            0 => "total".into(),
            _ => format!("{name}{}", parts[self.rng.usize(..parts.len())]),
        }
    }

    fn value(&mut self, depth: u32) -> String {
        match self.rng.u32(..6 + 6 * depth) {
            0 => format!("{}u", self.rng.u8(..4)),
            1 => ["In[2]", "In[3]", "kept"][self.rng.usize(..3)].into(),
            2..6 => self.part(false),
            _ => {
                let op = ["+", "+", "-", "*", "^", "&"][self.rng.usize(..6)];
                format!("({} {op} {})", self.value(depth - 1), self.value(depth - 1))
            }
        }
    }

    fn block(&mut self, depth: u32, is_in_loop: bool) {
        let outer = self.scope.len();
        (0..self.rng.u32(2..5 + depth)).for_each(|_| self.statement(depth, is_in_loop));
        self.scope.truncate(outer);
    }

    fn statement(&mut self, depth: u32, is_in_loop: bool) {
        let line = self.source.lines().count() as u32 + 1;
        let (name, target, [x, y]) =
            (format!("v{line}"), self.part(true), [2, 1].map(|it| self.value(it)));
        match self.rng.u32(..if depth > 0 { 16 } else { 11 }) {
            0..3 => {
                let (text, parts): (_, &[_]) = match self.rng.u8(..5) {
                    0 => (format!("uint2 {name} = {x} + uint2({y}, 1);"), &[".x", ".y"]),
                    1 => (
                        format!("uint {name}[2] = {{ {x}, {y} }};"),
                        &["[0]", "[1]", "[In[0] & 1]"],
                    ),
                    _ => (format!("uint {name} = {x};"), &[""]),
                };
                self.line(text);
                self.scope.push((name, parts, true));
            }
            3 => self.line(format!("{target} = {x};")),
            4 | 5 => self.line(format!("{target} += {x};")),
            6 if is_in_loop => {
                let jump = if self.rng.bool() { "break" } else { "continue" };
                self.line(format!("if ({y} & 2) {jump};"));
            }
            7 if self.functions > 0 => {
                self.line(format!("uint2 {name} = {y};"));
                let callee = self.rng.u32(..self.functions);
                self.line(format!("{target} = f{callee}({x}, {name});"));
                self.scope.push((name, &[".x", ".y"], true));
            }
            6..11 => {
                self.visible.insert(line, self.scope.iter().map(|it| it.0.clone()).collect());
                self.line(format!("Out[0] = {x};"));
            }
            11..13 => {
                self.line(format!("if ({x} & 1) {{"));
                self.block(depth - 1, is_in_loop);
                if self.rng.bool() {
                    self.line("} else {".into());
                    self.block(depth - 1, is_in_loop);
                }
                self.line("}".into());
            }
            _ => {
                let (hint, trips) =
                    [("[unroll]", "3"), ("[loop]", "3"), ("", "In[1]")][self.rng.usize(..3)];
                let is_for = self.rng.bool();
                self.line(match is_for {
                    true => format!("{hint} for (uint {name} = 0; {name} < {trips}; {name}++) {{"),
                    false => {
                        format!("{{ uint {name} = 0; {hint} while ({name} < {trips}) {{ {name}++;")
                    }
                });
                self.scope.push((name, &[""], false));
                self.block(depth - 1, true);
                self.scope.pop();
                self.line(if is_for { "}" } else { "} }" }.into());
            }
        }
    }
}
