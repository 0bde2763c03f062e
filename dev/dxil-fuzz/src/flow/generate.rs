//! Makes programs. Each has a mix of statements of its own, so that their shapes vary widely.

use fastrand::Rng;

use super::syntax::Expr::{self, Number, Variable};
use super::syntax::{COUNTERS, FLAG, Form, ONE, Program, Stmt, VARIABLES, Wave};

#[derive(Clone, Copy)]
enum Kind {
    Assign,
    Trace,
    Call,
    Exit,
    If,
    Switch,
    Loop,
}

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
struct Nest {
    /// How much deeper statements may go.
    room: u32,
    loops: usize,
    can_break: bool,
}

struct Generator {
    rng: Rng,
    /// Each kind, as often as it is wanted.
    mix: Vec<Kind>,
    /// The chance that an arm ends in a jump.
    jumps: f32,
    /// How many more compound statements the function may have.
    fuel: u32,
    callees: usize,
    /// The chance that a value comes from other lanes.
    waves: f32,
}

impl Program {
    pub fn random(seed: u64, has_waves: bool) -> Program {
        use Kind::*;
        let mut rng = Rng::with_seed(seed);
        let most = [(Assign, 5), (Trace, 3), (Call, 2), (Exit, 5), (If, 6), (Switch, 4), (Loop, 6)];
        let mut mix = vec![Assign, Loop];
        most.into_iter().for_each(|(kind, most)| mix.extend(vec![kind; rng.usize(..=most)]));
        let (input, jumps) = ([(); _].map(|()| rng.u16(..).into()), rng.f32() * 0.6);
        let count = rng.usize(1..=3);
        let waves = if has_waves { 0.05 + rng.f32() * 0.5 } else { 0.0 };
        let mut generator = Generator { rng, mix, jumps, fuel: 0, callees: 0, waves };
        Program { input, functions: (0..count).map(|index| generator.function(index)).collect() }
    }
}

impl Generator {
    fn function(&mut self, index: usize) -> Vec<Stmt> {
        (self.callees, self.fuel) = (index, self.rng.u32(2..14));
        let nest = Nest { room: self.rng.u32(2..6), ..Nest::default() };
        let mut body: Vec<_> = (0..self.rng.u8(2..5)).map(|_| self.stmt(nest)).collect();
        body.push(Stmt::Return(Variable(0).with("^", Variable(1)).with("+", Variable(2))));
        body
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn number(&mut self, range: std::ops::Range<u32>) -> Expr {
        Number(self.rng.u32(range))
    }

    /// A counter may be read after its loop, too.
    fn variable(&mut self) -> Expr {
        Variable(self.pick(&[0, 0, 1, 1, 2, 2, COUNTERS, COUNTERS + 1]))
    }

    fn input(&mut self) -> Expr {
        Expr::Input(Box::new(self.variable().with("+", self.number(0..16))))
    }

    fn wants_wave(&mut self) -> bool {
        self.waves > 0.0 && self.rng.f32() < self.waves
    }

    fn wave(&mut self) -> Expr {
        use Wave::*;
        let op = self.pick(&[Lanes, Lanes, IsFirst, First, Sum, PrefixSum, Max, Count]);
        Expr::Wave(op, Box::new(self.variable()))
    }

    fn value(&mut self) -> Expr {
        if self.wants_wave() {
            return self.variable().with("+", self.wave());
        }
        match self.rng.u8(..7) {
            0 => self.number(0..3),
            1 | 2 => self.variable().with("*", self.number(3..12)).with("+", self.variable()),
            3 => self.variable().with("^", self.variable().with(">>", self.number(1..4))),
            _ => self.variable().with("+", self.input()),
        }
    }

    fn call(&mut self) -> Expr {
        if self.callees == 0 { self.value() } else { Expr::Call(self.rng.usize(..self.callees)) }
    }

    fn condition(&mut self) -> Expr {
        let tested = match self.rng.u8(..20) {
            0..3 => return self.condition().with(self.pick(&["&&", "||"]), self.condition()),
            _ if self.wants_wave() && self.rng.bool() => self.wave().with("&", Number(3)),
            3 => Variable(ONE),
            4 | 5 => Variable(FLAG),
            6 => Variable(COUNTERS),
            7 => self.call(),
            8..14 => self.input().with("&", Number(3)),
            _ => self.variable().with(">>", self.number(0..4)).with("&", Number(3)),
        };
        tested.with(self.pick(&["==", "!=", "<", ">"]), self.number(1..3))
    }

    fn stmts(&mut self, nest: Nest) -> Vec<Stmt> {
        (0..self.pick(&[0, 1, 1, 1, 2, 2, 3])).map(|_| self.stmt(nest)).collect()
    }

    fn arm(&mut self, nest: Nest) -> Vec<Stmt> {
        let mut stmts = self.stmts(nest);
        stmts.extend((self.rng.f32() < self.jumps).then(|| self.jump(nest)));
        stmts
    }

    fn jump(&mut self, nest: Nest) -> Stmt {
        match self.rng.u8(..5) {
            0 | 1 if nest.can_break => Stmt::Break,
            2 | 3 if nest.loops > 0 => Stmt::Continue,
            _ => Stmt::Return(self.value()),
        }
    }

    /// `if (condition) { ...; jump; }`
    fn exit(&mut self, condition: Expr, jump: Stmt) -> Stmt {
        let mut then = Vec::from_iter((self.rng.u8(..3) == 0).then(|| self.stmt(Nest::default())));
        then.extend(self.wants_wave().then(|| Stmt::Trace(self.wave())));
        then.push(jump);
        Stmt::If { hint: "", condition, then, otherwise: Vec::new() }
    }

    fn stmt(&mut self, nest: Nest) -> Stmt {
        let kind = self.mix[self.rng.usize(..self.mix.len())];
        let inner = Nest { room: nest.room.saturating_sub(1), ..nest };
        let has_room = nest.room > 0 && self.fuel > 0;
        self.fuel -= u32::from(has_room && matches!(kind, Kind::If | Kind::Switch | Kind::Loop));
        match kind {
            Kind::Trace if self.wants_wave() => Stmt::Trace(self.wave()),
            Kind::Trace => Stmt::Trace(self.variable()),
            Kind::Call => Stmt::Assign(self.rng.usize(..3), self.call()),
            Kind::Exit if nest.can_break || has_room && self.rng.bool() => {
                let (condition, jump) = (self.condition(), self.jump(nest));
                self.exit(condition, jump)
            }
            Kind::If if has_room => Stmt::If {
                hint: self.pick(&["", "", "", "", "[branch] "]),
                condition: self.condition(),
                then: self.arm(inner),
                otherwise: if self.rng.bool() { self.arm(inner) } else { Vec::new() },
            },
            Kind::Switch if has_room => self.switch(Nest { can_break: true, ..inner }),
            Kind::Loop if has_room && COUNTERS + nest.loops < VARIABLES.len() => self.repeat(inner),
            _ if self.rng.u8(..6) == 0 => Stmt::Assign(FLAG, self.number(1..3)),
            _ => Stmt::Assign(self.rng.usize(..3), self.value()),
        }
    }

    fn switch(&mut self, nest: Nest) -> Stmt {
        let mut labels: Vec<_> = (0..5).map(Some).chain([None]).collect();
        self.rng.shuffle(&mut labels);
        let mut cases = Vec::new();
        for _ in 0..self.rng.u8(1..5) {
            // Whether lanes that come to a case by different labels are together is not specified.
            let is_apart = self.waves > 0.0;
            let count = if is_apart { 1 } else { self.pick(&[1, 1, 2]) };
            let own = labels.split_off(labels.len().saturating_sub(count));
            let mut body = self.arm(nest);
            body.extend((is_apart || self.rng.u8(..5) > 0).then_some(Stmt::Break));
            cases.extend((!own.is_empty()).then_some((own, body)));
        }
        Stmt::Switch(self.value().with("&", Number(self.pick(&[3, 7]))), cases)
    }

    /// The loop in which the lanes that agree with the first do their work, and leave.
    fn take_turns(&mut self, counter: usize) -> Stmt {
        let key = Variable(self.rng.usize(..3)).with("&", Number(3));
        let condition = Expr::Wave(Wave::First, Box::new(key.clone())).with("==", key);
        let jump = if self.rng.bool() { Stmt::Break } else { Stmt::Return(self.value()) };
        let then = vec![self.stmt(Nest::default()), Stmt::Trace(self.wave()), jump];
        let body = vec![Stmt::If { hint: "", condition, then, otherwise: Vec::new() }];
        Stmt::Loop { hint: "", form: Form::For, counter, condition: Number(1), body }
    }

    fn repeat(&mut self, outer: Nest) -> Stmt {
        let (counter, nest) =
            (COUNTERS + outer.loops, Nest { loops: outer.loops + 1, can_break: true, ..outer });
        if self.wants_wave() && self.rng.bool() {
            return self.take_turns(counter);
        }
        let is_counted = self.rng.u8(..3) == 0;
        let bound = if is_counted { self.number(1..4) } else { self.input().with("&", Number(3)) };
        let mut condition = Variable(counter).with("<", bound.clone());
        let mut form = self.pick(&[Form::For, Form::For, Form::While, Form::Do]);
        let mut hint = self.pick(&["", "", "[loop] "]);
        let mut body = vec![self.stmt(nest)];
        body.extend(self.stmts(nest));
        match self.rng.u8(..10) {
            0 => condition = condition.with("&&", self.condition()),
            1 => (form, condition) = (Form::Do, Number(0)),
            // The test is somewhere in the body, but before any `continue`.
            2..5 => {
                let jump =
                    if self.rng.u8(..4) == 0 { Stmt::Return(self.value()) } else { Stmt::Break };
                let test = self.exit(Variable(counter).with(">", bound), jump);
                let before = self.stmts(Nest::default());
                body.splice(..0, before.into_iter().chain([test]));
                condition = Number(1);
            }
            _ if is_counted && form == Form::For => hint = self.pick(&[hint, "[unroll] "]),
            _ => {}
        }
        if form != Form::For {
            body.insert(0, Stmt::Assign(counter, Variable(counter).with("+", Number(1))));
        }
        Stmt::Loop { hint, form, counter, condition, body }
    }
}
