//! `--help`, the manual's page of flags and the completions, all made from the table.

use std::fmt::Write;

use super::table::{Effect, Flag, GROUPS, Syntax};

const INTRODUCTION: &str = "\
An incremental DirectX shader compiler: HLSL or LLVM IR in, signed DXIL out.

Usage:
  dxil-incr [FLAGS] INPUT            compile one shader, with dxc's or llc's flags
  dxil-incr build INPUT... --out DIR build folders, files or a ShaderMake configuration
  dxil-incr dump|dis CONTAINER       look inside a container
  dxil-incr validate CONTAINER       stand in for dxv
  dxil-incr daemon start|status|stop
  dxil-incr cache stats|verify|clean
  dxil-incr lsp                      serve an editor
  dxil-incr completions SHELL
  dxil-incr --persistent_worker      serve Bazel
Each subcommand has its own `--help`.

Examples:
  dxil-incr -T cs_6_6 -E main blur.hlsl -Fo blur.dxil
  dxil-incr -T ps_6_0 -D FOG=1 -I include lit.hlsl -Fh lit.h -Vn g_lit -MF lit.d
  dxil-incr shader.ll --filetype asm -o -
  dxil-incr --watch --explain library.ll -o library.dxil
  dxil-incr build shaders.cfg --out out --binaryBlob --watch
";

const CONCLUSION: &str = "
`@FILE` stands for the arguments in that file. `--help-hidden` lists every flag of dxc.

Environment:
  DXIL_INCR_CACHE           the cache folder, or `off`
  DXIL_INCR_CACHE_SIZE      its limit, such as `2GiB`
  DXIL_INCR_REMOTE_CACHE    the URL of a Bazel-style HTTP cache
  DXIL_INCR_REMOTE_UPLOAD   `off` to only read from it
  DXIL_INCR_FALLBACK_DXC    a dxc for the shaders that are not supported
  DXIL_INCR_SOCKET          where the daemon listens

Exit status: 0 built, 1 errors in the input, 2 a wrong command line, 101 a bug in the compiler.
";

const PAGE_INTRODUCTION: &str = "\
# Flags

Every flag of a single compile, and every flag of `dxc`. This page is the output of
`dxil-incr --help-hidden`; [the command line](command-line.md) has the rules for spelling them.

| status | meaning |
| --- | --- |
| honoured | It does what it does in `dxc` or `llc`, or what the row says. |
| harmless | It is accepted, and DXC's output means the same without it. |
| needs DXC | It is refused by name. With `--fallback-dxc`, DXC compiles that shader. |
| refused | It is refused by name. |
";

/// What `--help` prints.
pub fn help() -> String {
    let mut text = INTRODUCTION.to_owned();
    for group in GROUPS.iter().filter(|group| group.flags.iter().any(is_honoured)) {
        _ = writeln!(text, "\n{}:", group.title);
        for flag in group.flags.iter().filter(|flag| is_honoured(flag)) {
            let usage = flag.usage();
            let gap = if usage.len() > 25 { format!("\n{:27}", "") } else { String::new() };
            _ = writeln!(text, "  {usage:25}{gap} {}", flag.about);
        }
    }
    text + CONCLUSION
}

/// What `--help-hidden` prints.
pub fn flag_page() -> String {
    let mut page = PAGE_INTRODUCTION.to_owned();
    for group in GROUPS {
        _ = writeln!(page, "\n## {}\n\n| flag | status | |\n| --- | --- | --- |", group.title);
        for flag in group.flags {
            let status = status(flag);
            let spellings: Vec<_> =
                flag.names.iter().map(|name| format!("`{}`", flag.spelled(name))).collect();
            let [spellings, about] =
                [&spellings.join(", "), flag.about].map(|cell| cell.replace('|', "\\|"));
            _ = writeln!(page, "| {spellings} | {status} | {about} |");
        }
    }
    page
}

/// For a shell's completions: each flag's name after `--`, its help, and whether it takes a value.
pub fn long_flags() -> impl Iterator<Item = (&'static str, &'static str, bool)> {
    let flags = GROUPS.iter().flat_map(|group| group.flags).filter(|flag| is_honoured(flag));
    flags.filter_map(|flag| {
        let name = flag
            .names
            .iter()
            .find_map(|name| name.trim_end_matches('=').strip_prefix("--"))
            .filter(|&name| name != "help")?;
        Some((name, flag.about, !matches!(flag.syntax, Syntax::Switch)))
    })
}

fn is_honoured(flag: &Flag) -> bool {
    status(flag) == "honoured"
}

fn status(flag: &Flag) -> &'static str {
    match flag.effect {
        Effect::Harmless | Effect::Ignored => "harmless",
        Effect::NeedsDxc => "needs DXC",
        Effect::Refused => "refused",
        _ => "honoured",
    }
}
