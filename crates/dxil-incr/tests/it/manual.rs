//! The manual: the program's commands work as they are written, and the links lead somewhere. CI runs
//! the README's commands for cargo.

use std::path::{Path, PathBuf};
use std::{env, fs};

use dxil_testkit::{checkout, files};

use crate::project::{Background, PROGRAM, Project, Run, wait_until};
use crate::{hlsl, ir};

fn pages() -> Vec<(PathBuf, String)> {
    let others = ["README.md", "ARCHITECTURE.md", "CHANGELOG.md", "crates/dxil-db/README.md"];
    let all = others
        .map(|it| checkout().join(it))
        .into_iter()
        .chain(files(&checkout().join("docs"), "md"));
    all.map(|path| (fs::read_to_string(&path).unwrap(), path))
        .map(|(text, path)| (path, text))
        .collect()
}

/// Each with its language.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|it| it.split_once('\n'))
}

/// It has each file that the manual's commands name.
fn project() -> Project {
    let pixel = "#if __SHADER_TARGET_STAGE == __SHADER_STAGE_PIXEL\nfloat4 main() : SV_Target { return 1; }\n#else";
    let shader = hlsl(pixel, "1") + "#endif";
    let material =
        r#"float4 light(); [shader("pixel")] float4 shade() : SV_Target { return light(); }"#;
    let project = Project::with(&[
        ("a.hlsl", &shader),
        ("b.hlsl", &shader),
        ("blur.hlsl", &shader),
        ("lighting.hlsl", "export float4 light() { return 1; }"),
        ("material.hlsl", material),
        ("shader.ll", &ir(1)),
        ("library.ll", &ir(2)),
        ("pdb/.keep", ""),
        ("shaders/a.ll", &ir(3)),
        ("shaders.cfg", "blur.hlsl -T cs -D RADIUS={3,5}"),
    ]);
    project.run("shader.ll -o shader.dxil").succeeds();
    project
}

fn run(project: &Project, line: &str) {
    let ours = Path::new(PROGRAM).with_file_name("");
    let path =
        env::join_paths([ours].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())));
    let mut shell = project.tool("sh");
    shell.env("PATH", path.unwrap()).env("DXIL_INCR_CACHE", project.path("cache"));
    let command = line.split(" #").next().unwrap().trim();
    shell.args(["-c", &format!("exec {command}")]);
    if command.contains(" --watch") {
        let (_watcher, _, messages) = Background::start(&mut shell);
        assert!(!messages.find(" written in ").contains("FAILED"), "{line}");
    } else if command.ends_with(" daemon run") {
        let _daemon = Background(shell.spawn().unwrap());
        wait_until(|| project.run("daemon status").status == Some(0));
    } else {
        let goodbye = [r#"{"id":1,"method":"initialize"}"#, r#"{"id":2,"method":"shutdown"}"#];
        let input = goodbye.map(|it| format!("Content-Length: {}\r\n\r\n{it}", it.len())).concat();
        let run = Run::with_input(
            &mut shell,
            if command.ends_with(" lsp") { input.as_bytes() } else { b"" },
        );
        assert_eq!(run.status, Some(0), "{line}\n{}", run.stderr);
    }
}

#[test]
fn each_command_of_the_program_runs() {
    let mut count = 0;
    for (path, page) in pages() {
        let project = std::cell::LazyCell::new(project);
        for (language, block) in blocks(&page) {
            for line in block.replace("\\\n", "").lines().filter(|it| it.starts_with("dxil-incr "))
            {
                assert_eq!(language, "sh", "{}: `{line}` is in no `sh` block", path.display());
                run(&project, line);
                count += 1;
            }
        }
    }
    assert!(count >= 20, "only {count} commands were found");
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|it| it.is_alphanumeric() || " -_".contains(*it));
        String::from_iter(kept).replace(' ', "-").to_lowercase()
    };
    let (mut broken, mut linked) = (Vec::new(), Vec::new());
    for (path, page) in pages() {
        // Code has brackets before parentheses too.
        let prose = String::from_iter(page.split('`').step_by(2));
        for link in prose
            .split("](")
            .skip(1)
            .filter_map(|it| it.split(')').next())
            .filter(|it| !it.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading =
                |text: String| text.lines().any(|it| it.starts_with('#') && anchor(it) == heading);
            if !(target.exists()
                && (heading.is_empty() || fs::read_to_string(&target).is_ok_and(has_heading)))
            {
                broken.push(format!("{}: {link}", path.display()));
            }
            linked.extend(target.canonicalize().ok().filter(|_| path.ends_with("README.md")));
        }
    }
    let unlisted = files(&checkout().join("docs"), "md").into_iter();
    let unlisted = unlisted.filter(|it| !linked.contains(&it.canonicalize().unwrap()));
    broken.extend(unlisted.map(|it| format!("no README lists {}", it.display())));
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}
