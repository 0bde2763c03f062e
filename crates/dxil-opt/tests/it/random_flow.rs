//! Random functions with tangled control flow and foldable arithmetic, run before and after.
//!
//! `RANDOM_FLOW_BATCHES` asks for a longer run.

use std::fmt::Write;

use fastrand::Rng;

use crate::meaning::assert_same_results;

const VARIABLES: usize = 4;
const CONSTANTS: [i32; 12] = [0, 0, 1, 1, 2, 3, 4, 8, 31, 255, -1, i32::MIN];

#[dxil_testkit::test(Lli)]
fn results_do_not_change() {
    let batches = std::env::var("RANDOM_FLOW_BATCHES").map_or(2, |it| it.parse().unwrap());
    for batch in 0..batches {
        let mut text: String = (batch * 50..(batch + 1) * 50).map(function).collect();
        text += "!0 = distinct !{!0, !{!\"llvm.loop.unroll.enable\"}}\n";
        assert!(assert_same_results(&text) > 0);
    }
}

struct Generator {
    rng: Rng,
    text: String,
    names: u32,
    /// Where `continue` and `break` go in each loop around here.
    loops: Vec<[String; 2]>,
    /// Labels that any later statement may jump back to, even from outside their loop.
    labels: Vec<String>,
    allocas: String,
}

fn function(seed: u64) -> String {
    let (text, loops, labels, allocas) = Default::default();
    let mut it = Generator { rng: Rng::with_seed(seed), text, names: 0, loops, labels, allocas };
    it.line("store [4 x i32] [i32 1, i32 2, i32 3, i32 4], ptr %array\nstore i32 3, ptr %fuel");
    for (index, initial) in ["%x", "%y", "0", "1"].into_iter().enumerate() {
        it.line(&format!("store i32 {initial}, ptr %v{index}"));
    }
    it.statements(2);
    it.statements(2);
    let mut hash = it.value("load i32, ptr %array");
    for index in 0..it.rng.usize(1..=VARIABLES) {
        let variable = it.value(&format!("load i32, ptr %v{index}"));
        let scaled = it.value(&format!("mul i32 {hash}, 31"));
        hash = it.value(&format!("add i32 {scaled}, {variable}"));
    }
    let variables: String = (0..VARIABLES).map(|it| format!("%v{it} = alloca i32\n")).collect();
    format!(
        "define i32 @seed{seed}(i32 %x, i32 %y) {{\n%array = alloca [4 x i32]\n\
         %fuel = alloca i32\n{variables}{}{}ret i32 {hash}\n}}\n",
        it.allocas, it.text
    )
}

impl Generator {
    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn value(&mut self, instruction: &str) -> String {
        let name = format!("%{}", self.name());
        self.line(&format!("{name} = {instruction}"));
        name
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn place(&mut self) -> String {
        if self.rng.u8(..6) > 0 {
            return format!("%v{}", self.rng.usize(..VARIABLES));
        }
        let index = self.expression(0);
        let index = self.value(&format!("and i32 {index}, 3"));
        self.value(&format!("getelementptr [4 x i32], ptr %array, i32 0, i32 {index}"))
    }

    fn expression(&mut self, depth: u32) -> String {
        let kind = self.rng.u8(..if depth == 0 { 3 } else { 12 });
        if kind == 0 {
            return self.pick(&CONSTANTS).to_string();
        }
        if kind < 3 {
            let place = self.place();
            return self.value(&format!("load i32, ptr {place}"));
        }
        let (x, y) = (self.expression(depth - 1), self.expression(depth / 2));
        let instruction = match kind {
            3..=6 => {
                format!("{} i32 {x}, {y}", self.pick(&["add", "sub", "mul", "and", "or", "xor"]))
            }
            7 | 8 => {
                let op = self.pick(&["shl", "lshr", "ashr", "udiv", "sdiv", "urem", "srem"]);
                format!("{op} i32 {x}, {}", self.pick(&[1, 2, 2, 3, 16, 31]))
            }
            9 => format!("select i1 {}, i32 {x}, i32 {y}", self.condition(depth - 1)),
            10 => {
                format!("{} i1 {} to i32", self.pick(&["zext", "sext"]), self.condition(depth - 1))
            }
            _ => {
                let narrow = self.value(&format!("trunc i32 {x} to i8"));
                format!("{} i8 {narrow} to i32", self.pick(&["zext", "sext"]))
            }
        };
        self.value(&instruction)
    }

    fn condition(&mut self, depth: u32) -> String {
        let predicate =
            self.pick(&["eq", "ne", "eq", "ne", "ult", "uge", "ugt", "slt", "sle", "sgt"]);
        let (x, y) = (self.expression(depth), self.expression(0));
        self.value(&format!("icmp {predicate} i32 {x}, {y}"))
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u8(u8::from(depth > 1)..4) {
            match self.rng.u8(..if depth == 0 { 5 } else { 11 }) {
                0..=2 => {
                    let depth = self.rng.u32(..4);
                    let (value, place) = (self.expression(depth), self.place());
                    self.line(&format!("store i32 {value}, ptr {place}"));
                }
                3 | 4 => self.jump(),
                5..=7 => self.choice(depth - 1),
                _ => self.counted_loop(depth - 1),
            }
        }
    }

    fn jump(&mut self) {
        let next = self.name();
        let (condition, target) = if let Some(it) = self.rng.choice(&self.loops) {
            let target = it[self.rng.usize(..2)].clone();
            (self.condition(1), target)
        } else if let Some(label) = self.rng.choice(&self.labels).cloned() {
            let fuel = self.value("load i32, ptr %fuel");
            let less = self.value(&format!("sub i32 {fuel}, 1"));
            self.line(&format!("store i32 {less}, ptr %fuel"));
            (self.value(&format!("icmp sgt i32 {fuel}, 0")), label)
        } else {
            return;
        };
        self.line(&format!("br i1 {condition}, label %{target}, label %{next}\n{next}:"));
    }

    /// An `if` or a `switch`, whose arms may fall through.
    fn choice(&mut self, depth: u32) {
        let labels = [self.name(), self.name(), self.name(), self.name()];
        let [a, b, c, end] = &labels;
        let branch = match self.rng.u8(..4) {
            0 => format!(
                "switch i32 {}, label %{c} [i32 0, label %{a} i32 1, label %{b} i32 2, label %{a}]",
                self.expression(1)
            ),
            _ => {
                format!("br i1 {}, label %{a}, label %{}", self.condition(1), self.pick(&[b, end]))
            }
        };
        self.line(&branch);
        for pair in labels.windows(2) {
            self.line(&format!("{}:", pair[0]));
            self.labels.push(pair[0].clone());
            self.statements(depth);
            let next = self.pick(&[end, end, end, &pair[1]]);
            self.line(&format!("br label %{next}"));
        }
        self.line(&format!("{end}:"));
    }

    fn counted_loop(&mut self, depth: u32) {
        let [counter, header, body, latch, end] = [(); 5].map(|()| self.name());
        writeln!(self.allocas, "%{counter} = alloca i32\nstore i32 0, ptr %{counter}").unwrap();
        let bound = self.expression(0);
        let bound = self.value(&format!("and i32 {bound}, 3"));
        self.line(&format!("store i32 {bound}, ptr %{counter}\nbr label %{header}\n{header}:"));
        let left = self.value(&format!("load i32, ptr %{counter}"));
        let more = self.value(&format!("icmp sgt i32 {left}, 0"));
        self.line(&format!("br i1 {more}, label %{body}, label %{end}\n{body}:"));
        let variable = self.rng.usize(..VARIABLES);
        self.line(&format!("store i32 {left}, ptr %v{variable}"));
        self.loops.push([latch.clone(), end.clone()]);
        self.statements(depth);
        self.loops.pop();
        self.line(&format!("br label %{latch}\n{latch}:"));
        let left = self.value(&format!("load i32, ptr %{counter}"));
        let less = self.value(&format!("sub i32 {left}, 1"));
        let hint = self.pick(&["", ", !llvm.loop !0"]);
        self.line(&format!("store i32 {less}, ptr %{counter}\nbr label %{header}{hint}\n{end}:"));
    }
}
