//! Running functions in `lli`, before and after they are optimised.

use std::fmt::Write;

use dxil_ir::{Dialect, Linkage, Module, Type, parse_module, print_module};
use dxil_opt::Level;
use dxil_testkit::{Tool, process};

use crate::{finish, optimized};

const INPUTS: [i32; 7] = [0, 1, 2, 7, -1, 0x1234_5678, -77_777];

/// Runs the exported functions of type `i32 (i32, i32)`, and returns how many results it compared.
pub fn assert_same_results(text: &str) -> usize {
    let Some(before) = results(parse_module(text).unwrap()) else { return 0 };
    let mut module = optimized(text, Level::Full).unwrap().0;
    finish(&mut module);
    let after = results(module).unwrap();
    assert_eq!(before.lines().count(), after.lines().count());
    before.lines().zip(after.lines()).for_each(|(before, after)| assert_eq!(before, after));
    before.lines().count()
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
