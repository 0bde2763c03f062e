//! Programs about arrays of vectors and structs, in each kind of variable. Some are copies of a
//! read-only buffer, which may then be changed, in part and on some paths.

use std::fmt::Write;

use fastrand::Rng;

use super::shader::{INPUT_WORDS, THREADS};
use super::types::pick;

struct Member {
    /// With `#` for each index.
    path: String,
    lengths: Vec<usize>,
    is_bool: bool,
}

struct Writer {
    rng: Rng,
    members: Vec<Member>,
}

pub fn generate(mut rng: Rng) -> String {
    let (mut text, mut members) = (String::from("struct Item {"), Vec::new());
    let items = rng.usize(2..=3);
    for name in ["a", "b"] {
        let scalar = pick(&mut rng, &["uint", "uint", "int", "bool"]);
        let (lanes, len) = (rng.usize(1..=4), rng.usize(1..=2));
        let (mut path, mut lengths) = (format!("items[#].{name}"), vec![items]);
        for count in [len, lanes].into_iter().filter(|&it| it > 1) {
            path += "[#]";
            lengths.push(count);
        }
        let lanes = if lanes > 1 { lanes.to_string() } else { String::new() };
        let len = if len > 1 { format!("[{len}]") } else { String::new() };
        _ = write!(text, " {scalar}{lanes} {name}{len};");
        members.push(Member { path, lengths, is_bool: scalar == "bool" });
    }
    members.push(Member { path: "rows[#][#]".into(), lengths: vec![3, 2], is_bool: false });
    _ = writeln!(text, " }};\nstruct Box {{ Item items[{items}]; uint2 rows[3]; }};");
    text += "Box fetch(uint at) { return In.Load<Box>(4 * at); }\n";
    let (outside, inside, x) = match rng.u8(..5) {
        0 => ("static Box x;".into(), "", "x"),
        1 => (format!("groupshared Box x[{THREADS}];"), "", "x[thread]"),
        2 => (format!("static Box x = (Box){};", rng.u8(..)), "", "x"),
        _ => (String::new(), "Box x;", "x"),
    };
    let is_set = outside.starts_with("static") && rng.bool();
    let mut writer = Writer { rng, members };
    let peek = writer.value("box");
    _ = writeln!(
        text,
        "uint peek(Box box) {{ return {peek}; }}\n{outside}\nvoid run() {{ {inside} uint i = thread;"
    );
    if !is_set {
        _ = writeln!(text, " {x} = {};", writer.whole());
    }
    let changes = pick(&mut writer.rng, &[0, 0, 1, 4]);
    for step in 0..6 {
        let statement =
            if step % 2 == 0 && step / 2 < changes { writer.change(x) } else { writer.read(x) };
        _ = writeln!(text, "  {statement}");
    }
    text + "}\n"
}

impl Writer {
    fn word(&mut self) -> String {
        format!("get({})", self.rng.usize(..INPUT_WORDS))
    }

    fn place(&mut self, whole: &str) -> String {
        let member = self.rng.usize(..self.members.len());
        self.path(whole, member)
    }

    /// In DXC, a true `bool` that is merely copied may keep its bits.
    fn value(&mut self, whole: &str) -> String {
        let member = self.rng.usize(..self.members.len());
        let not = if self.members[member].is_bool { "!" } else { "" };
        format!("{not}{}", self.path(whole, member))
    }

    fn path(&mut self, whole: &str, member: usize) -> String {
        let mut path = self.members[member].path.clone();
        for (depth, len) in self.members[member].lengths.clone().into_iter().enumerate() {
            let index = match self.rng.u8(..if depth == 0 { 3 } else { 9 }) {
                0 => format!("{} % {len}", self.word()),
                1 => format!("{} - thread / 2", len - 1),
                _ => self.rng.usize(..len).to_string(),
            };
            path = path.replacen('#', &index, 1);
        }
        format!("{whole}.{path}")
    }

    fn whole(&mut self) -> String {
        match self.rng.u8(..6) {
            0 => format!("(Box){}", self.word()),
            1 => "In.Load<Box>(16 * thread)".into(),
            _ => format!("fetch({} % 99 + i)", self.word()),
        }
    }

    fn read(&mut self, x: &str) -> String {
        let (place, word) = (self.value(x), self.word());
        match self.rng.u8(..6) {
            0 => format!("put(peek({x}));"),
            1 => format!("{{ Box y = {x}; put({}); }}", self.value("y")),
            2 => format!("for (i = 0; i < {word} % 3; i++) put({place} + {x}.rows[i].y);"),
            3 => {
                format!("for (uint j = 0; j < 2; j++) {{ put({x}.rows[j + 1].x); put({place}); }}")
            }
            _ => format!("put({place});"),
        }
    }

    fn change(&mut self, x: &str) -> String {
        let (place, other, word, whole) = (self.place(x), self.value(x), self.word(), self.whole());
        match self.rng.u8(..8) {
            0 => format!("{x} = {whole};"),
            1 => format!("if ({word} & 1) {x} = {whole};"),
            2 => format!(
                "for (i = 0; i < {word} % 3; i++) {{ put({other}); {x} = {whole}; put({other}); }}"
            ),
            3 => format!(
                "for (i = 0; i < 3; i++) {x}.rows[i] = In.Load2(8 * {});",
                pick(&mut self.rng, &["i", "i * i", "(2 - i)", "(i + thread)"])
            ),
            4 => format!("{x}.items[{word} & 1] = {x}.items[1];"),
            5 => format!("if ({word} & 1) {place} = {other};"),
            _ => format!("{place} = {word};"),
        }
    }
}
