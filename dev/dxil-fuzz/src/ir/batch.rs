//! Several generated functions with their inputs, as a shader and as a program for the host.

use std::{fmt::Write, ops::Range};

use dxil_testkit::job::{Binding, Class, Job, Resource};
use fastrand::Rng;

use super::generate::{self, Dialect, LOOP_HINTS, SCRATCH_WORDS, THREADS};

/// Consecutive seeds share a module, since starting the judges costs more than a function does.
pub const SIZE: u64 = 20;
/// The lengths of functions, which seeds take in turn.
const STATEMENTS: [u32; 7] = [2, 3, 3, 4, 4, 6, 8];

#[derive(Clone)]
pub struct Batch {
    /// Within one multiple of [`SIZE`].
    pub seeds: Range<u64>,
    /// Cuts longer functions short.
    pub statements: u32,
    pub dialect: Dialect,
    pub optimize: bool,
    /// Four words for each thread.
    pub input: Vec<u32>,
}

impl Batch {
    pub fn new(seeds: Range<u64>) -> Batch {
        let mut rng = Rng::with_seed(!(seeds.start / SIZE));
        let dialect = Dialect { element_aligned: rng.bool(), native_16_bit: rng.bool() };
        let edges = [0, 1, u32::MAX, 1 << 31, u32::MAX >> 1, 0x8000, 0xff];
        let mut word = || match rng.u32(..4) {
            0 => edges[rng.usize(..edges.len())],
            1 => rng.u32(..70),
            _ => rng.u32(..),
        };
        let input = (0..4 * THREADS).map(|_| word()).collect();
        Batch { seeds, statements: u32::MAX, dialect, optimize: rng.u32(..4) != 0, input }
    }

    /// The number of statements in a function.
    pub fn length(&self, seed: u64) -> u32 {
        STATEMENTS[seed as usize % STATEMENTS.len()].min(self.statements)
    }

    pub fn names(&self) -> impl Iterator<Item = String> + use<> {
        self.seeds.clone().map(|seed| format!("f{seed}"))
    }

    /// The words of output. The scratch words of each function and thread follow them.
    pub fn results(&self) -> usize {
        self.names().count() * THREADS
    }

    pub fn buffer_words(&self) -> usize {
        self.results() * (1 + SCRATCH_WORDS)
    }

    pub fn job(&self, container: &[u8]) -> Job {
        let bind = |class, words: &[u32]| Binding::new(class, 0, 0, Resource::words(words));
        let output = bind(Class::Uav, &vec![0; self.buffer_words()]);
        Job::dispatch(container, [1; 3], vec![output, bind(Class::Srv, &self.input)])
    }

    pub fn functions(&self) -> String {
        let function = |(seed, name): (u64, String)| {
            generate::function(&name, seed, self.length(seed), self.dialect)
        };
        self.seeds.clone().zip(self.names()).map(function).collect::<String>() + LOOP_HINTS
    }

    /// Code that reads the thread's inputs, calls each function and stores its result. `input` and
    /// `output` give the instruction that turns a byte offset into a pointer.
    fn calls(&self, input: &str, output: &str) -> String {
        let mut code = String::from("  %row = mul i32 %thread, 16\n");
        let at = |pattern: &str, offset: &str| pattern.replace("OFFSET", offset);
        _ = writeln!(
            code,
            "  %in = {}\n  %words = load <4 x i32>, ptr %in, align 4",
            at(input, "%row")
        );
        for lane in 0..4 {
            _ = writeln!(code, "  %w{lane} = extractelement <4 x i32> %words, i32 {lane}");
        }
        for (index, f) in self.names().enumerate() {
            let (scratch, out) = (at(output, &format!("%{f}.at")), at(output, &format!("%{f}.to")));
            let (first, size, start) = (index * THREADS, 4 * SCRATCH_WORDS, 4 * self.results());
            _ = write!(
                code,
                "  %{f}.slot = add i32 %thread, {first}
  %{f}.to = mul i32 %{f}.slot, 4
  %{f}.past = mul i32 %{f}.slot, {size}
  %{f}.at = add i32 %{f}.past, {start}
  %{f}.scratch = {scratch}
  %{f} = call i32 @{f}(i32 %w0, i32 %w1, i32 %w2, i32 %w3, i32 %thread, ptr %{f}.scratch)
  %{f}.out = {out}
  store i32 %{f}, ptr %{f}.out
"
            );
        }
        code
    }

    pub fn shader(&self) -> String {
        let [input, output] =
            [0, 1].map(|writable| format!(r#"target("dx.RawBuffer", i8, {writable}, 0)"#));
        let pointer =
            |handle| format!("call ptr @llvm.dx.resource.getpointer({handle}, i32 OFFSET)");
        let calls =
            self.calls(&pointer(format!("{input} %input")), &pointer(format!("{output} %output")));
        let bind = "@llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)";
        let vectors = if self.dialect.element_aligned { "-ve" } else { "" };
        let (functions, native) = (self.functions(), u32::from(self.dialect.native_16_bit));
        format!(
            r#"target datalayout = "e-m:e{vectors}-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.6-unknown-shadermodel6.6-compute"
{functions}
define void @main() #0 {{
  %input = call {input} {bind}
  %output = call {output} {bind}
  %thread = call i32 @llvm.dx.thread.id(i32 0)
{calls}  ret void
}}
attributes #0 = {{ "hlsl.numthreads"="{THREADS},1,1" "hlsl.shader"="compute" }}
!dx.valver = !{{!4}}
!llvm.module.flags = !{{!5}}
!4 = !{{i32 1, i32 8}}
!5 = !{{i32 1, !"dx.nativelowprec", i32 {native}}}
"#
        )
    }

    /// A `main` for the host, which runs the threads in turn and writes the buffer's bytes.
    pub fn host_main(&self) -> String {
        let pointer = |array| format!("getelementptr i8, ptr @{array}, i32 OFFSET");
        let calls = self.calls(&pointer("input"), &pointer("output"));
        let input: Vec<String> = self.input.iter().map(|word| format!("i32 {word}")).collect();
        let (len, input, words) = (input.len(), input.join(", "), self.buffer_words());
        format!(
            "@input = global [{len} x i32] [{input}]
@output = global [{words} x i32] zeroinitializer
declare i64 @write(i32, ptr, i64)
define i32 @main() {{
entry:
  br label %run
run:
  %thread = phi i32 [0, %entry], [%next, %run]
{calls}  %next = add i32 %thread, 1
  %more = icmp ult i32 %next, {THREADS}
  br i1 %more, label %run, label %done
done:
  call i64 @write(i32 1, ptr @output, i64 {})
  ret i32 0
}}
",
            4 * words
        )
    }
}
