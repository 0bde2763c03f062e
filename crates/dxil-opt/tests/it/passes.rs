//! Each file in `tests/passes` is optimised and compared with the `.out` file beside it, which
//! `UPDATE_EXPECT=1` rewrites. Its functions of type `i32 (i32, i32)` are also run, before and after.

use std::{
    fmt::Write,
    fs,
    path::{Path, PathBuf},
};

use dxil_ir::{Dialect, Linkage, Module, Type, parse_module, print_function, print_module};
use dxil_opt::Level;
use dxil_testkit::{Tool, files, process};
use expect_test::expect_file;

use crate::optimized;

const INPUTS: [i32; 9] = [0, 1, 2, 3, 7, -1, 0x1234_5678, -77_777, i32::MAX];

fn cases() -> impl Iterator<Item = (PathBuf, String)> {
    let paths = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes"), "ll");
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

#[test]
fn output_is_as_recorded() {
    for (path, text) in cases() {
        let level =
            if text.starts_with("; Level: required") { Level::Required } else { Level::Full };
        let (module, warnings) = optimized(&text, level).unwrap();
        let exported =
            module.functions.iter().filter(|it| it.signature.linkage == Linkage::External);
        let mut output: Vec<_> = exported.map(print_function).collect();
        output.extend(warnings.iter().map(|it| format!("; {}: {:?}\n", it.message, it.place)));
        expect_file![path.with_extension("out")].assert_eq(&output.join("\n"));
    }
}

#[dxil_testkit::test(Lli)]
fn results_do_not_change() {
    let mut compared = 0;
    for (path, text) in cases() {
        let Some(before) = results(parse_module(&text).unwrap()) else { continue };
        let after = results(optimized(&text, Level::Full).unwrap().0).unwrap();
        assert_eq!(before.lines().count(), after.lines().count());
        for (before, after) in before.lines().zip(after.lines()) {
            assert_eq!(before, after, "{}", path.display());
            compared += 1;
        }
    }
    assert!(compared > 1000);
}

/// One line for each function and pair of inputs.
fn results(mut module: Module) -> Option<String> {
    let runnable = Type::function(Type::I32, &[Type::I32; 2]);
    module
        .functions
        .retain(|it| it.signature.ty == runnable || it.signature.linkage != Linkage::External);
    let subjects = module.functions.iter().filter(|it| it.signature.linkage == Linkage::External);
    let (mut names, mut calls) = (String::new(), String::new());
    for (number, name) in subjects.map(|it| it.name()).enumerate() {
        writeln!(names, "@name.{name} = constant [{} x i8] c\"{name}\\00\"", name.len() + 1)
            .unwrap();
        for (pair, (x, y)) in INPUTS.iter().flat_map(|x| INPUTS.map(|y| (x, y))).enumerate() {
            let result = format!("%r{number}.{pair}");
            writeln!(calls, "{result} = call i32 @{name}(i32 {x}, i32 {y})").unwrap();
            let args = format!("ptr @format, ptr @name.{name}, i32 {x}, i32 {y}, i32 {result}");
            writeln!(calls, "call i32 (ptr, ...) @printf({args})").unwrap();
        }
    }
    if calls.is_empty() {
        return None;
    }
    let program = format!(
        "{}\n{names}@format = constant [17 x i8] c\"%s(%d, %d) = %d\\0A\\00\"\n\
         declare i32 @printf(ptr, ...)\ndefine i32 @main() {{\n{calls}ret i32 0\n}}\n",
        print_module(&module, Dialect::Exact)
    );
    Some(process::text(Tool::Lli.command().arg("-O0"), program.as_bytes()).unwrap())
}
