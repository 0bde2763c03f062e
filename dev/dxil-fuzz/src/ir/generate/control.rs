//! Branches, loops and calls.

use std::fmt::Write;

use super::{
    Value, Writer, commas, emit,
    memory::Variable,
    types::{I1, I32, Ty, splat},
};

/// The hints that a loop may name, as the end of a module.
pub const LOOP_HINTS: &str = r#"
!0 = distinct !{!0, !2}
!1 = distinct !{!1, !3}
!2 = !{!"llvm.loop.unroll.enable"}
!3 = !{!"llvm.loop.unroll.disable"}
"#;

/// The end of a block that leads to a join, with the hash and one more value from there.
struct Edge {
    block: String,
    hash: Value,
    value: Value,
}

impl Writer {
    pub(super) fn control_statement(&mut self) {
        self.depth += 1;
        self.one_of(&[
            (4, Writer::branch),
            (2, Writer::switch),
            (5, Writer::counted_loop),
            (1, Writer::early_return),
            (2, Writer::flag_then_test),
            (1, Writer::idle_loop),
            (1, Writer::loop_with_two_entries),
            (2, Writer::call_helper),
        ]);
        self.depth -= 1;
    }

    fn begin(&mut self, label: &str) {
        _ = writeln!(self.code, "{label}:");
        self.block = label.into();
    }

    fn some_statements(&mut self) {
        for _ in 0..self.rng.u32(..=2) {
            if self.budget > 0 {
                self.statement();
            }
        }
    }

    /// Forgets afterwards what `write` defined, which dominates nothing further.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Writer) -> T) -> T {
        let (pool, variables, hash) = (self.pool.len(), self.variables.len(), self.hash.clone());
        let result = write(self);
        self.pool.truncate(pool);
        self.variables.truncate(variables);
        self.hash = hash;
        result
    }

    fn edge(&self, value: Value) -> Edge {
        Edge { block: self.block.clone(), hash: self.hash.clone(), value }
    }

    fn arm(&mut self, label: &str, ty: &Ty, join: &str) -> Edge {
        self.scoped(|writer| {
            writer.begin(label);
            writer.some_statements();
            let value = writer.value(ty);
            emit!(writer, "br label %{join}");
            writer.edge(value)
        })
    }

    fn join(&mut self, label: &str, edges: &[Edge]) -> Value {
        self.begin(label);
        let mut phi = |of: fn(&Edge) -> &Value| {
            let entries: Vec<_> =
                edges.iter().map(|it| format!("[{}, %{}]", of(it).name, it.block)).collect();
            let ty = &of(&edges[0]).ty;
            emit!(self, ty => "phi {ty} {}", commas(&entries))
        };
        let (hash, value) = (phi(|edge| &edge.hash), phi(|edge| &edge.value));
        self.hash = hash;
        value
    }

    fn carried_type(&mut self) -> Ty {
        let scalar = self.scalar_type();
        if self.percent(8) { scalar.array(2) } else { self.maybe_vector(scalar) }
    }

    /// `x` or `y`, by a phi.
    pub(super) fn diamond(&mut self, condition: &Value, x: &Value, y: &Value) -> Value {
        let [then, join] = ["then", "join"].map(|prefix| self.fresh(prefix));
        emit!(self, "br {condition}, label %{then}, label %{join}");
        let skipped = self.edge(y.clone());
        self.begin(&then);
        emit!(self, "br label %{join}");
        self.join(&join, &[self.edge(x.clone()), skipped])
    }

    fn branch(&mut self) {
        let (condition, ty) = (self.value(&I1), self.carried_type());
        let [then, otherwise, join] = ["then", "else", "join"].map(|prefix| self.fresh(prefix));
        let other = if self.rng.bool() {
            emit!(self, "br {condition}, label %{then}, label %{otherwise}");
            self.arm(&otherwise, &ty, &join)
        } else {
            let value = self.value(&ty);
            emit!(self, "br {condition}, label %{then}, label %{join}");
            self.edge(value)
        };
        let edges = [self.arm(&then, &ty, &join), other];
        let result = self.join(&join, &edges);
        self.keep(result);
    }

    fn switch(&mut self) {
        let (ty, selector_type) = (self.carried_type(), self.pick(&[32, 32, 2, 8, 64, 70]));
        let (selector, selector_type) = (self.below(4), Ty::Int(selector_type));
        let selector = self.resize(&selector, &selector_type, false);
        let [first, second, default, join] =
            ["case", "case", "default", "join"].map(|it| self.fresh(it));
        let covers_all = self.rng.bool();
        let targets = [&first, &second, &first, &second];
        let cases = (0..if covers_all { 4 } else { 3 }).zip(targets);
        let cases: String =
            cases.map(|(n, to)| format!("{}, label %{to} ", splat(&selector_type, n))).collect();
        emit!(self, "switch {selector}, label %{default} [ {cases}]");
        let mut edges = vec![self.arm(&first, &ty, &join), self.arm(&second, &ty, &join)];
        if covers_all {
            self.begin(&default);
            emit!(self, "unreachable");
        } else {
            edges.push(self.arm(&default, &ty, &join));
        }
        let result = self.join(&join, &edges);
        self.keep(result);
    }

    /// A loop that tests at its end. `body` gets the loop's variable, and yields whether to go on
    /// and the variable's next value. The loop carries one more value, and may break early.
    pub(super) fn write_loop(
        &mut self,
        start: &Value,
        hint: &str,
        body: impl FnOnce(&mut Writer, &Value) -> (Value, Value),
    ) {
        let ty = self.carried_type();
        let carried = self.value(&ty);
        let [header, stay, exit] = ["loop", "stay", "exit"].map(|prefix| self.fresh(prefix));
        let (before, starts) = (self.block.clone(), [start.clone(), carried, self.hash.clone()]);
        emit!(self, "br label %{header}");
        let edges = self.scoped(|writer| {
            writer.begin(&header);
            let phis_at = writer.code.len();
            let phis = starts.clone().map(|it| Value::new(writer.fresh("%p"), it.ty));
            writer.hash = phis[2].clone();
            writer.keep(phis[1].clone());
            let mut edges = Vec::new();
            if writer.percent(30) {
                emit!(writer, "br {}, label %{exit}, label %{stay}", writer.condition());
                edges.push(writer.edge(phis[1].clone()));
                writer.begin(&stay);
            }
            let (more, next) = body(writer, &phis[0]);
            let carried = writer.value(&ty);
            emit!(writer, "br {more}, label %{header}, label %{exit}{hint}");
            edges.push(writer.edge(carried.clone()));
            for ((phi, start), next) in
                phis.iter().zip(&starts).zip([&next, &carried, &writer.hash])
            {
                let entries =
                    format!("[{}, %{before}], [{}, %{}]", start.name, next.name, writer.block);
                writer
                    .code
                    .insert_str(phis_at, &format!("  {} = phi {} {entries}\n", phi.name, phi.ty));
            }
            edges
        });
        let result = self.join(&exit, &edges);
        self.keep(result);
    }

    fn counted_loop(&mut self) {
        let count = match self.rng.bool() {
            true => self.below(4),
            false => splat(&I32, self.rng.u128(1..=3)),
        };
        let hint = self.pick(&["", ", !llvm.loop !0", ", !llvm.loop !0", ", !llvm.loop !1"]);
        self.write_loop(&splat(&I32, 0), hint, |writer, counter| {
            writer.pool.push(counter.clone());
            writer.some_statements();
            let next = emit!(writer, I32 => "add nuw nsw {counter}, 1");
            let predicate = writer.pick(&["ult", "slt", "sle"]);
            (emit!(writer, I1 => "icmp {predicate} {next}, {}", count.name), next)
        });
    }

    /// One branch sets a flag that the next one tests.
    fn flag_then_test(&mut self) {
        let (condition, ty) = (self.condition(), self.carried_type());
        let [then, join] = ["then", "join"].map(|prefix| self.fresh(prefix));
        let (place, start) = (self.place(true, 16), self.value(&ty));
        let (data, skipped) = (self.constant(&place.ty), self.edge(splat(&I1, 0)));
        emit!(self, "br {condition}, label %{then}, label %{join}");
        self.begin(&then);
        emit!(self, "store {data}, {}, align {}", place.pointer, place.align);
        let flag = self.scoped(|writer| {
            writer.load(&place);
            emit!(writer, "br label %{join}");
            writer.edge(splat(&I1, 1))
        });
        let flag = self.join(&join, &[flag, skipped]);
        let [then, join] = ["then", "join"].map(|prefix| self.fresh(prefix));
        emit!(self, "br {flag}, label %{then}, label %{join}");
        let edges = [self.edge(start), self.arm(&then, &ty, &join)];
        let result = self.join(&join, &edges);
        self.keep(result);
        self.load(&place);
    }

    /// A loop that ends, and whose work nothing uses.
    fn idle_loop(&mut self) {
        let (count, before) = (self.below(4), self.block.clone());
        let [header, exit] = ["loop", "exit"].map(|prefix| self.fresh(prefix));
        emit!(self, "br label %{header}");
        self.begin(&header);
        let counter = emit!(self, I32 => "phi i32 [0, %{before}], [%{header}.next, %{header}]");
        emit!(self, "%{header}.next = add nuw i32 {}, 1", counter.name);
        let more = emit!(self, I1 => "icmp ult i32 %{header}.next, {}", count.name);
        emit!(self, "br {more}, label %{header}, label %{exit}");
        self.begin(&exit);
    }

    /// Irreducible flow: two blocks that each go on to the other, while a counter lasts.
    fn loop_with_two_entries(&mut self) {
        let (condition, count, before) = (self.condition(), self.below(4), self.block.clone());
        let [first, second, exit] = ["entry", "entry", "exit"].map(|prefix| self.fresh(prefix));
        emit!(self, "br {condition}, label %{first}, label %{second}");
        let edges = [(&first, &second, "add"), (&second, &first, "xor")].map(|(own, other, op)| {
            self.begin(own);
            let [left, hash] =
                [(&count, "left"), (&self.hash.clone(), "hash")].map(|(start, what)| {
                    let name = &start.name;
                    emit!(self, I32 => "phi i32 [{name}, %{before}], [%{other}.{what}, %{other}]")
                });
            emit!(self, "%{own}.left = sub {left}, 1");
            let mixed = emit!(self, I32 => "{op} {hash}, 77");
            emit!(self, "%{own}.hash = mul {mixed}, 31");
            let more = emit!(self, I1 => "icmp ult i32 %{own}.left, 3");
            emit!(self, "br {more}, label %{other}, label %{exit}");
            Edge { block: own.clone(), hash: Value::new(format!("%{own}.hash"), I32), value: mixed }
        });
        let result = self.join(&exit, &edges);
        self.pool.push(result);
    }

    fn early_return(&mut self) {
        let [leave, stay] = ["leave", "stay"].map(|prefix| self.fresh(prefix));
        let is_rare = emit!(self, I1 => "icmp eq {}, 1", self.below(5));
        emit!(self, "br {is_rare}, label %{leave}, label %{stay}");
        self.begin(&leave);
        emit!(self, "ret {}", self.hash);
        self.begin(&stay);
    }

    /// Calls a new function, with a value and a pointer to part of a variable.
    fn call_helper(&mut self) {
        let (name, ty) = (self.fresh(&format!("{}.f", self.name)), self.carried_type());
        let (word, value, place) = (self.value(&I32), self.value(&ty), self.place(false, 64));
        let mut helper = Writer::new(&name, self.rng.fork(), self.dialect, self.budget);
        let (own, pointer) = (Value::new("%b", ty), Value::new("%c", place.pointer.ty.clone()));
        let params = format!("i32 %a, {own}, {pointer}, i32 %thread, ptr %scratch");
        helper.depth = self.depth;
        helper.pool.push(Value::new("%a", I32));
        helper.keep(own);
        helper.variables.push(Variable { pointer, ..place.clone() });
        helper.some_statements();
        self.budget = helper.budget;
        self.items += &helper.finish(&params);
        let args = format!("{word}, {value}, {}, i32 %thread, ptr %scratch", place.pointer);
        let result = emit!(self, I32 => "call i32 @{name}({args})");
        self.keep(result);
    }
}
