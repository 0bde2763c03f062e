//! Each file in `tests/passes` is optimised and compared with the `.out` file beside it, which
//! `UPDATE_EXPECT=1` rewrites. Its functions of type `i32 (i32, i32)` are also run, before and after.

use std::{
    fs,
    path::{Path, PathBuf},
};

use dxil_ir::{Linkage, print_function};
use dxil_opt::Level;
use dxil_testkit::files;
use expect_test::expect_file;

use crate::{finish, meaning::assert_same_results, optimized};

fn cases() -> impl Iterator<Item = (PathBuf, String)> {
    let paths = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes"), "ll");
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

#[test]
fn output_is_as_recorded() {
    for (path, text) in cases() {
        let level =
            if text.starts_with("; Level: required") { Level::Required } else { Level::Full };
        let (mut module, warnings) = optimized(&text, level).unwrap();
        if text.starts_with("; Level: finished") {
            finish(&mut module);
        }
        let exported =
            module.functions.iter().filter(|it| it.signature.linkage == Linkage::External);
        let mut output: Vec<_> = exported.map(print_function).collect();
        output.extend(
            warnings
                .iter()
                .map(|it| format!("; {}: {:?}\n", it.message, it.place.as_ref().unwrap())),
        );
        expect_file![path.with_extension("out")].assert_eq(&output.join("\n"));
    }
}

#[dxil_testkit::test(Lli)]
fn results_do_not_change() {
    let compared: usize = cases().map(|(_, text)| assert_same_results(&text)).sum();
    assert!(compared > 1000);
}
