//! A call to any DXIL op, on any resources, in any stage. Damage to a real shader seldom gives one.

use dxil_spec::{Op, op::Ty};
use fastrand::Rng;

const OUT: &str = r#"target("dx.RawBuffer", i8, 1, 0)"#;
const RESOURCES: &[&str] = &[
    r#""dx.RawBuffer", i8, 0, 0"#,
    r#""dx.RawBuffer", i8, 1, 0"#,
    r#""dx.RawBuffer", <2 x i32>, 1, 0"#,
    r#""dx.TypedBuffer", <4 x float>, 0, 0, 0"#,
    r#""dx.TypedBuffer", i32, 1, 0, 1"#,
    r#""dx.Texture", float, 0, 0, 0, 1"#,
    r#""dx.Texture", <4 x float>, 0, 0, 0, 2"#,
    r#""dx.Texture", <4 x float>, 1, 0, 0, 2"#,
    r#""dx.Texture", i32, 0, 0, 1, 2"#,
    r#""dx.Texture", i32, 1, 0, 0, 4"#,
    r#""dx.Texture", float, 0, 0, 0, 5"#,
    r#""dx.Texture", float, 0, 0, 0, 7"#,
    r#""dx.Texture", float, 0, 0, 0, 9"#,
    r#""dx.CBuffer", {<4 x float>}"#,
    r#""dx.RTAccelerationStructure""#,
];
const SAMPLER: &str = r#""dx.Sampler", 0"#;
const STAGES: &[(&str, &str)] = &[
    ("compute", r#""hlsl.shader"="compute" "hlsl.numthreads"="2,2,1""#),
    ("library", r#""hlsl.shader"="compute" "hlsl.numthreads"="1,1,1""#),
    ("library", ""),
    ("pixel", r#""hlsl.shader"="pixel""#),
    ("vertex", r#""hlsl.shader"="vertex""#),
];

pub fn random_call(rng: &mut Rng) -> String {
    let uses_resources = rng.bool();
    let suits = |op: &&Op| op.row().params.contains(&Ty::Handle) == uses_resources;
    let op = *pick(&Op::ALL.iter().filter(suits).collect::<Vec<_>>(), rng);
    let overload = pick(&["float", "float", "i32", "i32", "i1", "i64", "double", "half"], rng);
    let (mut handles, mut operands) = (String::new(), format!("i32 {}", op.opcode()));
    for (index, &param) in op.row().params.iter().enumerate() {
        operands += &match number_type(param, overload) {
            Some(ty) => format!(", {ty} {}", number(ty, rng)),
            None if param != Ty::Handle => break,
            None => {
                let is_sampler = index == 1 && rng.u8(..8) > 0;
                let kind = if is_sampler { SAMPLER } else { pick(RESOURCES, rng) };
                handles += &handle(&format!("h{index}"), &format!("target({kind})"), index + 1);
                format!(", target({kind}) %h{index}")
            }
        };
    }
    let call = match op.row().result {
        Ty::Void => format!("call void @dx.ext.op.write({operands})"),
        result => {
            let ty = number_type(result, overload).unwrap_or(overload);
            format!(
                "%r = call {ty} @dx.ext.op.read({operands})
                call void @llvm.dx.resource.store.rawbuffer({OUT} %out, i32 0, i32 poison, {ty} %r)"
            )
        }
    };
    let ((target, attributes), model) = (pick(STAGES, rng), pick(&[0, 2, 3, 5, 6, 7, 8, 8], rng));
    let out = handle("out", OUT, 0);
    format!(
        "target triple = \"dxil-unknown-shadermodel6.{model}-{target}\"
        define void @main() {attributes} {{
        {out}{handles}%in = call {{i32, i1}} @llvm.dx.resource.load.rawbuffer({OUT} %out, i32 4, i32 poison)
        %i32 = extractvalue {{i32, i1}} %in, 0
        %i1 = trunc i32 %i32 to i1\n%i8 = trunc i32 %i32 to i8\n%i16 = trunc i32 %i32 to i16
        %i64 = zext i32 %i32 to i64\n%float = bitcast i32 %i32 to float
        %half = fptrunc float %float to half\n%double = fpext float %float to double
        {call}\nret void\n}}\n"
    )
}

fn handle(name: &str, ty: &str, register: usize) -> String {
    let binding = format!("i32 0, i32 {register}, i32 1, i32 0, ptr null");
    format!("%{name} = call {ty} @llvm.dx.resource.handlefrombinding.{name}({binding})\n")
}

fn number_type(ty: Ty, overload: &'static str) -> Option<&'static str> {
    Some(match ty {
        Ty::I1 | Ty::TBool => "i1",
        Ty::I8 => "i8",
        Ty::I16 => "i16",
        Ty::I32 | Ty::TInt => "i32",
        Ty::I64 => "i64",
        Ty::F16 => "half",
        Ty::F32 => "float",
        Ty::F64 => "double",
        Ty::T | Ty::TElement => overload,
        _ => return None,
    })
}

/// A constant, or the variable that is named for its type.
fn number(ty: &str, rng: &mut Rng) -> String {
    let constants: &[_] = match ty {
        "i1" => &["true", "false"],
        _ if ty.starts_with('i') => &["0", "0", "0", "1", "1", "2", "3", "4", "15", "-1", "100"],
        _ => &["0.0", "1.0", "-100.0"],
    };
    match rng.u8(..8) {
        0 => "undef".to_owned(),
        1 | 2 => format!("%{ty}"),
        _ => pick(constants, rng).to_owned(),
    }
}

fn pick<T: Copy>(choices: &[T], rng: &mut Rng) -> T {
    choices[rng.usize(..choices.len())]
}
