//! A library as IR, in syntax that LLVM 22 and 23 both read.

use std::{
    collections::BTreeSet,
    fmt::{self, Formatter},
};

use super::{BUFFERS, Entry, Function, Library, Step};

const INPUT: &str = r#"target("dx.RawBuffer", %struct.Sample, 0, 0)"#;
const OUTPUT: &str = r#"target("dx.RawBuffer", float, 1, 0)"#;
const CBUFFER: &str = r#"target("dx.CBuffer", %__cblayout_Settings)"#;
const INPUT_SUFFIX: &str = "tdx.RawBuffer_s_struct.Samples_0_0t";
const OUTPUT_SUFFIX: &str = "tdx.RawBuffer_f32_1_0t";
const CBUFFER_SUFFIX: &str = "tdx.CBuffer_s___cblayout_Settingsst";
const BIND: &str = "@llvm.dx.resource.handlefrombinding";
const POINTER: &str = "@llvm.dx.resource.getpointer.p0";
const FAST: &str = "reassoc nnan ninf nsz arcp afn";

/// The metadata nodes that every library has. Each loop's own follows them.
#[derive(Clone, Copy)]
enum Node {
    Buffers,
    Version,
    Ident,
    Access,
    Type,
    TypeRoot,
    Unroll,
    BranchHint,
    FirstLoop,
}

struct Writer<'a, 'f> {
    f: &'a mut Formatter<'f>,
    library: &'a Library,
    loops: usize,
    maths: BTreeSet<&'static str>,
}

impl Library {
    pub fn to_ir(&self) -> String {
        fmt::from_fn(|f| Writer { f, library: self, loops: 0, maths: BTreeSet::new() }.module())
            .to_string()
    }
}

fn mangled(function: &Function) -> String {
    format!("@_Z{}{}ffj", function.name.len(), function.name)
}

impl Writer<'_, '_> {
    fn module(&mut self) -> fmt::Result {
        let library = self.library;
        self.globals()?;
        library.helpers.iter().try_for_each(|it| self.function("internal ", it))?;
        library.exports.iter().try_for_each(|it| self.function("", it))?;
        library.entries.iter().enumerate().try_for_each(|(n, it)| self.entry(n, it))?;
        self.constructor()?;
        self.declarations()?;
        self.metadata()
    }

    fn node(&self, node: Node) -> usize {
        self.library.first_number + node as usize
    }

    fn globals(&mut self) -> fmt::Result {
        let Library { model, comment, table, spare_fields, .. } = self.library;
        let table = table.map(|it| format!("float {it}.0")).join(", ");
        let spare = ", float".repeat(*spare_fields);
        write!(
            self.f,
            r#"; {comment}
target triple = "dxilv1.{model}-unknown-shadermodel6.{model}-library"

%struct.Sample = type {{ float{spare} }}
%__cblayout_Settings = type <{{ float }}>

@Table = internal unnamed_addr constant [4 x float] [{table}], align 4
@Gain = external hidden addrspace(2) global float, align 4
@llvm.global_ctors = appending global [1 x {{ i32, ptr, ptr }}] [{{ i32, ptr, ptr }} {{ i32 65535, ptr @_GLOBAL__sub_I_library, ptr null }}]
"#
        )?;
        for (index, (name, global, ty, ..)) in self.resources().enumerate() {
            let (number, len) = (self.library.first_string + index, name.len() + 1);
            writeln!(self.f, "@{global} = internal global {ty} poison, align 4")?;
            writeln!(
                self.f,
                r#"@.str.{number} = private unnamed_addr constant [{len} x i8] c"{name}\00", align 1"#
            )?;
        }
        Ok(())
    }

    /// Each resource's name, global, type, mangled type and register.
    fn resources(
        &self,
    ) -> impl Iterator<Item = (String, String, &'static str, &'static str, u32)> + use<> {
        let registers = self.library.registers;
        let input =
            move |n| (format!("In{n}"), format!("In{n}"), INPUT, INPUT_SUFFIX, registers[n]);
        (0..BUFFERS).map(input).chain([
            ("Out".into(), "Out".into(), OUTPUT, OUTPUT_SUFFIX, 0),
            ("Settings".into(), "Settings.cb".into(), CBUFFER, CBUFFER_SUFFIX, 0),
        ])
    }

    fn constructor(&mut self) -> fmt::Result {
        writeln!(self.f, "\ndefine internal void @_GLOBAL__sub_I_library() {{\nentry:")?;
        for (index, (name, global, ty, suffix, register)) in self.resources().enumerate() {
            let string = self.library.first_string + index;
            let operands = format!("i32 0, i32 {register}, i32 1, i32 0, ptr @.str.{string}");
            writeln!(self.f, "  %{name} = tail call {ty} {BIND}.{suffix}({operands})")?;
            writeln!(self.f, "  store {ty} %{name}, ptr @{global}, align 4")?;
        }
        writeln!(self.f, "  ret void\n}}")
    }

    fn function(&mut self, linkage: &str, function: &Function) -> fmt::Result {
        let (name, group) = (mangled(function), self.library.first_number);
        let parameters = "float noundef %v0, float noundef %b, i32 noundef %i";
        writeln!(
            self.f,
            "\ndefine {linkage}noundef float {name}({parameters}) #{group} {{\nentry:"
        )?;
        let mut block = "entry".to_owned();
        for (index, &step) in function.steps.iter().enumerate() {
            self.step(step, index + 1, &mut block)?;
        }
        let (last, constant) = (function.steps.len(), function.constant);
        writeln!(
            self.f,
            "  %result = fmul {FAST} float %v{last}, {constant}.0\n  ret float %result\n}}"
        )
    }

    /// Computes `%v{n}` from the value before it.
    fn step(&mut self, step: Step, n: usize, block: &mut String) -> fmt::Result {
        let (a, access, hint) =
            (format!("%v{}", n - 1), self.node(Node::Access), self.node(Node::BranchHint));
        let add = format!("%v{n} = fadd {FAST} float %t{n}, {a}");
        let lines = match step {
            Step::Scale(by) => format!(
                "  %t{n} = fmul {FAST} float {a}, {by}.0
  %v{n} = fadd {FAST} float %t{n}, %b"
            ),
            Step::Maths(name) => {
                self.maths.insert(name);
                format!("  %v{n} = tail call {FAST} float @llvm.{name}.f32(float {a})")
            }
            Step::Hash(by) => format!(
                "  %mul{n} = mul i32 %i, {by}
  %shr{n} = lshr i32 %mul{n}, 7
  %t{n} = uitofp nneg i32 %shr{n} to float
  {add}"
            ),
            Step::Dot => format!(
                "  %x{n} = insertelement <2 x float> poison, float {a}, i64 0
  %xy{n} = insertelement <2 x float> %x{n}, float %b, i64 1
  %v{n} = tail call {FAST} float @llvm.dx.fdot.v2f32(<2 x float> %xy{n}, <2 x float> <float 3.0, float 5.0>)"
            ),
            Step::Branch(limit) => {
                let from = std::mem::replace(block, format!("end{n}"));
                format!(
                    "  %cmp{n} = fcmp {FAST} ogt float {a}, {limit}.0
  br i1 %cmp{n}, label %then{n}, label %end{n}, !hlsl.controlflow.hint !{hint}
then{n}:
  %t{n} = fdiv {FAST} float {a}, %b
  br label %end{n}
end{n}:
  %v{n} = phi float [ %t{n}, %then{n} ], [ {a}, %{from} ]"
                )
            }
            Step::Loop => {
                let from = std::mem::replace(block, format!("end{n}"));
                let id = self.node(Node::FirstLoop) + self.loops;
                self.loops += 1;
                format!(
                    "  br label %loop{n}
loop{n}:
  %n{n} = phi i32 [ 0, %{from} ], [ %next{n}, %loop{n} ]
  %t{n} = phi float [ {a}, %{from} ], [ %v{n}, %loop{n} ]
  %v{n} = fmul {FAST} float %t{n}, %b
  %next{n} = add nuw i32 %n{n}, 1
  %more{n} = icmp ult i32 %next{n}, %i
  br i1 %more{n}, label %loop{n}, label %end{n}, !llvm.loop !{id}
end{n}:"
                )
            }
            Step::Call(helper) => {
                let helper = mangled(&self.library.helpers[helper]);
                format!("  %v{n} = call {FAST} float {helper}(float {a}, float %b, i32 %i)")
            }
            Step::Load(buffer) => format!(
                "  %h{n} = load {INPUT}, ptr @In{buffer}, align 4
  %p{n} = tail call ptr {POINTER}.{INPUT_SUFFIX}({INPUT} %h{n}, i32 %i)
  %t{n} = load float, ptr %p{n}, align 4, !tbaa !{access}
  {add}"
            ),
            Step::Store => format!(
                "  %h{n} = load {OUTPUT}, ptr @Out, align 4
  %p{n} = tail call ptr {POINTER}.{OUTPUT_SUFFIX}({OUTPUT} %h{n}, i32 %i)
  store float {a}, ptr %p{n}, align 4, !tbaa !{access}
  %v{n} = freeze float {a}"
            ),
            Step::Gain => format!(
                "  %t{n} = load float, ptr addrspace(2) @Gain, align 4, !tbaa !{access}
  %v{n} = fmul {FAST} float %t{n}, {a}"
            ),
            Step::Table => format!(
                "  %and{n} = and i32 %i, 3
  %p{n} = getelementptr inbounds nuw float, ptr @Table, i32 %and{n}
  %t{n} = load float, ptr %p{n}, align 4, !tbaa !{access}
  {add}"
            ),
            Step::Widen => format!(
                "  %x{n} = fpext float {a} to double
  %y{n} = fpext float %b to double
  %t{n} = fmul {FAST} double %x{n}, %y{n}
  %v{n} = fptrunc double %t{n} to float"
            ),
        };
        writeln!(self.f, "{lines}")
    }

    fn entry(&mut self, index: usize, Entry { name, stage, helper }: &Entry) -> fmt::Result {
        let helper = mangled(&self.library.helpers[*helper]);
        let group = self.library.first_number + 1 + index;
        let thread = match *stage {
            "compute" => "tail call i32 @llvm.dx.flattened.thread.id.in.group()",
            _ => "add i32 0, 0",
        };
        write!(
            self.f,
            "
define void @{name}() #{group} {{
entry:
  %i = {thread}
  %gain = load float, ptr addrspace(2) @Gain, align 4
  %value = call {FAST} float {helper}(float %gain, float 2.0, i32 %i)
  %out = load {OUTPUT}, ptr @Out, align 4
  %slot = tail call ptr {POINTER}.{OUTPUT_SUFFIX}({OUTPUT} %out, i32 %i)
  store float %value, ptr %slot, align 4
  ret void
}}
"
        )
    }

    fn declarations(&mut self) -> fmt::Result {
        writeln!(self.f)?;
        self.maths
            .iter()
            .try_for_each(|it| writeln!(self.f, "declare float @llvm.{it}.f32(float)"))?;
        writeln!(self.f, "declare float @llvm.dx.fdot.v2f32(<2 x float>, <2 x float>)")?;
        writeln!(self.f, "declare i32 @llvm.dx.flattened.thread.id.in.group()")?;
        for (ty, suffix) in [(INPUT, INPUT_SUFFIX), (OUTPUT, OUTPUT_SUFFIX)] {
            writeln!(self.f, "declare ptr {POINTER}.{suffix}({ty}, i32)")?;
        }
        for (ty, suffix) in
            [(INPUT, INPUT_SUFFIX), (OUTPUT, OUTPUT_SUFFIX), (CBUFFER, CBUFFER_SUFFIX)]
        {
            writeln!(self.f, "declare {ty} {BIND}.{suffix}(i32, i32, i32, i32, ptr)")?;
        }
        let Library { first_number, threads, entries, .. } = self.library;
        let common = r#"mustprogress norecurse nounwind "no-trapping-math"="true""#;
        writeln!(self.f, "\nattributes #{first_number} = {{ alwaysinline {common} }}")?;
        for (group, Entry { stage, .. }) in (first_number + 1..).zip(entries) {
            let size = format!(r#" "hlsl.numthreads"="{threads},1,1""#);
            let size = if *stage == "compute" { &size } else { "" };
            writeln!(
                self.f,
                r#"attributes #{group} = {{ noinline {common}{size} "hlsl.shader"="{stage}" }}"#
            )?;
        }
        Ok(())
    }

    fn metadata(&mut self) -> fmt::Result {
        use Node::*;
        let Library { ident: producer, type_name, unroll_count, .. } = self.library;
        let [buffers, version, ident, access, ty, root, unroll, hint, first_loop] =
            [Buffers, Version, Ident, Access, Type, TypeRoot, Unroll, BranchHint, FirstLoop]
                .map(|node| self.node(node));
        write!(
            self.f,
            r#"
!hlsl.cbs = !{{!{buffers}}}
!dx.valver = !{{!{version}}}
!llvm.ident = !{{!{ident}}}

!{buffers} = !{{ptr @Settings.cb, ptr addrspace(2) @Gain}}
!{version} = !{{i32 1, i32 8}}
!{ident} = !{{!"{producer}"}}
!{access} = !{{!{ty}, !{ty}, i64 0}}
!{ty} = !{{!"{type_name}", !{root}, i64 0}}
!{root} = !{{!"Simple C++ TBAA"}}
!{unroll} = !{{!"llvm.loop.unroll.count", i32 {unroll_count}}}
!{hint} = !{{!"hlsl.controlflow.hint", i32 1}}
"#
        )?;
        (first_loop..first_loop + self.loops)
            .try_for_each(|id| writeln!(self.f, "!{id} = distinct !{{!{id}, !{unroll}}}"))
    }
}
