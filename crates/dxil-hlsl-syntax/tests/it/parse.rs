use dxil_hlsl_syntax::ast::*;
use expect_test::expect;

use crate::{parse, parse_bodies, render};

const DECLARATIONS: &str = "
    struct S { int x; template <int A, int B> int m(int) { return 0; } };
    template <typename T> T id(T x) { return x; }
    template <typename T> struct Box { static const int n = 1; };
    namespace ns { typedef int I; }
";

/// The structure of each statement of a body.
fn structure(body: &str) -> String {
    let (blocks, diagnostics) =
        parse_bodies(&parse(&format!("{DECLARATIONS} void f(int matrix) {{ {body} }}")));
    assert_eq!(render(&diagnostics), "");
    let stmt = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Expr(it) => expr(it),
        StmtKind::Decl(_) => "decl".into(),
        _ => "other".into(),
    };
    blocks.last().unwrap().stmts.iter().map(stmt).collect::<Vec<_>>().join("; ")
}

fn expr(it: &Expr) -> String {
    let list = |head: &str, args: &[Expr]| {
        format!("{head}({})", args.iter().map(expr).collect::<Vec<_>>().join(", "))
    };
    let segment = |it: &Segment| match &it.args {
        Some(args) => format!("{}<{}>", it.ident.name, args.len()),
        None => it.ident.name.to_string(),
    };
    match &it.kind {
        ExprKind::Literal(Literal::Int { value, .. }) => value.to_string(),
        ExprKind::Path(path) => path.segments().map(segment).collect::<Vec<_>>().join("::"),
        ExprKind::Unary(op, operand) => format!("{op:?}({})", expr(operand)),
        ExprKind::Binary(op, left, right) => {
            format!("({} {} {})", expr(left), op.spelling(), expr(right))
        }
        ExprKind::Assign { target, value, .. } => format!("({} = {})", expr(target), expr(value)),
        ExprKind::Conditional { condition, then, otherwise } => {
            format!("({} ? {} : {})", expr(condition), expr(then), expr(otherwise))
        }
        ExprKind::Call { callee, args } => list(&expr(callee), args),
        ExprKind::Construct { args, .. } => list("construct", args),
        ExprKind::Cast { value, .. } => format!("cast({})", expr(value)),
        ExprKind::Member { base, member, .. } => format!("{}.{}", expr(base), segment(member)),
        ExprKind::Index { base, index } => format!("{}[{}]", expr(base), expr(index)),
        ExprKind::SizeofType(_) => "sizeof type".into(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn names_decide_what_is_ambiguous() {
    for (body, expected) in [
        ("a = b = c + d * -e << 1 & 2;", "(a = (b = (((c + (d * Neg(e))) << 1) & 2)))"),
        ("a ? b : c ? d : e = 1;", "(a ? b : (c ? d : (e = 1)))"),
        (
            "(a)-b; (S)-b; (ns::I)-b; (matrix)-b;",
            "(a - b); cast(Neg(b)); cast(Neg(b)); (matrix - b)",
        ),
        ("(S)-1; int S; (S)-1;", "cast(Neg(1)); decl; (S - 1)"),
        ("{ int S; } (S)-1; typedef int a; (a)-1;", "other; cast(Neg(1)); decl; cast(Neg(1))"),
        ("(float2[2])a; (float2(a, b)).x; (S[1].x);", "cast(a); construct(a, b).x; S[1].x"),
        ("id<int>(a); Box<Box<int>>::n >> 1;", "id<1>(a); (Box<1>::n >> 1)"),
        ("g(a < b, c > (d)); g(v.x < b, c > (d));", "g((a < b), (c > d)); g((v.x < b), (c > d))"),
        ("b.Load<float4>(0); s.m<a, b>(1);", "b.Load<1>(0); s.m<2>(1)"),
        ("vector<int, (2 > 1) + 1> v; Box<int> b; a < b;", "decl; decl; (a < b)"),
        ("float sample = 1; sample *= 2; precise float p;", "decl; (sample = 2); decl"),
        ("unsigned u; unsigned int2 w; sizeof(S[2]); 1.xx;", "decl; decl; sizeof type; 1.xx"),
    ] {
        assert_eq!(structure(body), expected);
    }
}

#[test]
fn reads_literals() {
    let float = |value: f64, suffix| Literal::Float { bits: value.to_bits(), suffix };
    for (text, expected) in [
        ("017", Literal::Int { value: 15, suffix: IntSuffix::None, is_decimal: false }),
        ("0xFFuLL", Literal::Int { value: 255, suffix: IntSuffix::Ull, is_decimal: false }),
        ("0.1f", float(0.1f32.into(), FloatSuffix::Float)),
        ("1e2L", float(100.0, FloatSuffix::Double)),
        ("09.h", float(9.0, FloatSuffix::Half)),
        ("0x1.8p1", float(3.0, FloatSuffix::None)),
        ("1.#INF", float(f64::INFINITY, FloatSuffix::None)),
        (r#""a\x41" "\"""#, Literal::String(dxil_hlsl_syntax::Name::new("aA\""))),
    ] {
        let unit = parse(&format!("int x = {text};"));
        let DeclKind::Variables(variables) = &unit.items[0].decl.kind else { panic!() };
        assert_eq!(
            variables.declarators[0].init.as_ref().unwrap().kind,
            ExprKind::Literal(expected)
        );
    }
}

#[test]
fn reads_annotations() {
    let unit = parse(
        "Texture2D t : TEX : register(ps, T3[2], space1) : packoffset(c2.y) < int ui = 1; >;",
    );
    let DeclKind::Variables(variables) = &unit.items[0].decl.kind else { panic!() };
    let Annotations { semantic, registers, pack_offset, .. } =
        &variables.declarators[0].annotations;
    assert_eq!(semantic.unwrap().name.as_str(), "TEX");
    assert_eq!((registers[0].slot, registers[0].space), (Some(('t', 3)), Some(1)));
    assert_eq!(pack_offset.unwrap().bytes, 36);
}

#[test]
fn an_item_changes_only_with_its_own_tokens() {
    let before = parse("int f() { return 1; } namespace n { int g() { return 2; } } int h();");
    let after = parse(
        "int e;\n// new\n#define ONE 1\nint f()\n{ return ONE; } namespace n { int g() { return 3; } } int h();",
    );
    let same: Vec<_> = before.items.iter().zip(&after.items[1..]).map(|(a, b)| a == b).collect();
    assert_eq!(same, [true, false, true]);
    assert_eq!(before.items[1].namespace[0].as_str(), "n");
}

#[test]
fn a_body_is_parsed_only_on_demand() {
    let unit = parse("void f() { not valid at all }");
    assert_eq!(render(&unit.diagnostics), "");
    assert!(!parse_bodies(&unit).1.is_empty());
}

#[test]
fn recovers_after_each_fault() {
    let unit = parse(
        "struct A { int x y; float* p; A(); }
float ok1;
cbuffer C : register(bad) { int z; }
float line;
void f() {
    int a = (1 + ;
    for (int i = 0; i < ; i++) { g(); }
    if (a b) { } else { }
    a = 1
    return 09 + \"open;
}
float ok2 = 1.0q;
void g() {",
    );
    let (blocks, diagnostics) = parse_bodies(&unit);
    expect![[r#"
        a.hlsl:1:16: Error: expected `;` after the declaration
        a.hlsl:1:18: Warning: this declaration declares nothing
        a.hlsl:1:26: Error: HLSL has no pointers
        a.hlsl:1:31: Error: `A` is declared without a type: HLSL has no constructors, and this is no macro
        a.hlsl:1:36: Error: expected `;` after the type's definition
        a.hlsl:3:22: Error: expected a register such as `t0`, or a space such as `space1`, found `bad`
        a.hlsl:4:7: Error: expected a name, found the keyword `line`
        a.hlsl:12:13: Error: invalid suffix `q` on a floating-point number
        a.hlsl:13:10: Error: this `{` is never closed
        a.hlsl:6:18: Error: expected an expression, found `;`
        a.hlsl:7:25: Error: expected an expression, found `;`
        a.hlsl:8:12: Error: expected `=`, found `)`
        a.hlsl:9:9: Error: expected `;` after the expression
        a.hlsl:10:12: Error: invalid digit in the octal number `09`
        a.hlsl:10:17: Error: this " is not closed on its line
    "#]].assert_eq(&render(&diagnostics));
    assert_eq!((unit.items.len(), blocks[0].stmts.len()), (4, 5));
}
