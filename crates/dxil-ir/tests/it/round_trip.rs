use dxil_ir::{Dialect, Module, StoredFunction, parse_module, print_module, read_module, verify};
use dxil_testkit::{Tool, checkout, files, process};
use expect_test::expect;

fn parse(text: &str) -> Module {
    let module = parse_module(text).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    module.functions.iter().try_for_each(verify).unwrap();
    module
}

fn reprint(text: &str) -> String {
    print_module(&parse(text), Dialect::Exact)
}

fn samples() -> impl Iterator<Item = String> {
    let folders = ["testdata/syntax", "testdata/cases"].map(|folder| checkout().join(folder));
    let paths = folders.into_iter().flat_map(|folder| files(&folder, "ll"));
    paths.map(|path| std::fs::read_to_string(path).unwrap())
}

#[test]
fn printed_text_parses_to_the_same_module() {
    assert!(samples().count() > 20);
    for text in samples() {
        let printed = reprint(&text);
        assert_eq!(reprint(&printed), printed);
        assert!(parse(&printed) == parse(&reprint(&printed)));
        for line_end in ["\r\n", "\r"] {
            assert_eq!(reprint(&text.replace('\n', line_end)), printed);
        }
    }
}

#[test]
fn a_packed_function_opens_equal() {
    let arguments = vec!["i32 7"; 300].join(", ");
    let long_call = format!(
        "declare void @g(...)\ndefine void @f() {{\n  call void (...) @g({arguments})\n  ret void\n}}"
    );
    let modules = samples().chain([long_call]).map(|text| parse_module(&text).unwrap());
    for function in modules.flat_map(|module| module.functions) {
        assert!(
            *StoredFunction::packed(function.clone()).open() == function,
            "{}",
            function.name()
        );
    }
}

/// LLVM prints both versions alike once it has dropped the names that we don't keep.
#[dxil_testkit::test(Opt)]
fn llvm_sees_the_same_module() {
    let text = std::fs::read_to_string(checkout().join("testdata/syntax/handwritten.ll")).unwrap();
    let through_llvm = |text: &str| {
        let mut opt = Tool::Opt.command();
        process::text(opt.args(["-S", "-passes=strip"]), text.as_bytes()).unwrap()
    };
    assert_eq!(through_llvm(&reprint(&text)), through_llvm(&text));
}

#[test]
fn every_spelling_of_a_float() {
    let bits = |ty: &str, literal: &str| {
        let module = parse(&format!("@a = global {ty} {literal}"));
        assert_eq!(parse(&print_module(&module, Dialect::Exact)), module);
        module.globals[0].initializer.as_ref().unwrap().as_bits().unwrap()
    };
    for (ty, literal, expected) in [
        ("float", "1.000000e-01", 0x3DCC_CCCD),
        ("float", "0x3FB99999A0000000", 0x3DCC_CCCD),
        ("float", "f0x4B800000", 0x4B80_0000),
        ("float", "-0.0", 0x8000_0000),
        ("float", "-0x1.8p+1", 0xC040_0000),
        ("float", "-inf", 0xFF80_0000),
        ("float", "+qnan", 0x7FC0_0000),
        ("float", "-nan(0x3FFFFF)", 0xFFFF_FFFF),
        ("float", "+snan(0x1)", 0x7F80_0001),
        ("half", "0xH3C00", 0x3C00),
        ("half", "1.000000e-01", 0x2E66),
        ("double", "1.000000e-01", 0x3FB9_9999_9999_999A),
    ] {
        assert_eq!(bits(ty, literal), expected, "{ty} {literal}");
    }
}

#[test]
fn reading_for_meaning_forgets_numbers() {
    let text = r#"
        %class.Buffer.7 = type { i32 }
        @.str.4 = private unnamed_addr constant [4 x i8] c"Out\00", align 1
        define ptr @f(ptr noundef byval(%class.Buffer.7) align 4 %p) !dbg !1 {
            #dbg_value(ptr %p, !1, !DIExpression(), !1)
          br label %loop, !dbg !1
        loop:
          br i1 true, label %loop, label %exit, !tbaa !1, !llvm.loop !8
        exit:
          ret ptr @.str.4
        }
        !1 = !DILocation(line: 3, scope: !1)
        !8 = distinct !{!8, !1, !{!"llvm.loop.unroll.disable"}}
    "#;
    let module = read_module(text).unwrap();
    let renumbered =
        text.replace(".7", ".9").replace(".4", "").replace("!8", "!2").replace(": 3", ": 5");
    assert_eq!(read_module(&renumbered).unwrap(), module);
    expect![[r#"

        %class.Buffer = type { i32 }

        @".str:Out" = private unnamed_addr constant [4 x i8] c"Out\00", align 1

        define ptr @f(ptr byval(%class.Buffer) %0) {
          br label %2

        2:
          br i1 true, label %2, label %3, !llvm.loop !2

        3:
          ret ptr @".str:Out"
        }

        !0 = !{}
        !1 = !{!"llvm.loop.unroll.disable"}
        !2 = distinct !{!2, !0, !1}
    "#]]
    .assert_eq(&print_module(&module, Dialect::Exact));
}
