//! Configurations and response files.

use crate::{is_refused, run};

#[test]
fn permutations() {
    let build = |text: String| run("build -o out", "a.cfg", text);
    is_refused(build("{0,1}".repeat(64)), "limit of 1,000,000 permutations");
    is_refused(build(("{0,1}".repeat(16) + "\n").repeat(16)), "a.cfg:16:1: error: the config");
    is_refused(build("{0,1}".repeat(16) + &"a".repeat(1 << 20)), "limit of 1 GiB");
}

#[test]
fn a_response_file_that_names_itself() {
    is_refused(run("@a.rsp", "a.rsp", "@a.rsp @a.rsp"), "more than 100 response files");
}
