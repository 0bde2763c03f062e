//! Every flag in every spelling, put to DXC's library and to ours.

use dxil_container::read::Container;
use dxil_testkit::Tool;

use crate::library::{INVALID_ARGUMENT, Library, OK};
use crate::project::Project;

const SOURCE: &str = "#define RS \"RootFlags(0)\"\nvoid main() {} void other() {}";

/// A value that suits a flag, by its name or by what the page of flags calls the value.
fn value(name: &str, placeholder: &'static str) -> &'static str {
    match (name, placeholder) {
        ("-E", _) => "other",
        ("-W", _) => "no-conversion",
        ("-encoding", _) => "UTF8",
        ("-denorm", _) => "FTZ",
        ("-select-validator", _) => "internal",
        ("-fspv-", _) => "reflect",
        ("-fvk-", _) => "use-dx-layout",
        (_, "PROFILE") => "vs_6_3",
        (_, "YEAR") => "2018",
        (_, "MACRO") => "RS",
        (_, "1.N") => "1.7",
        (_, "NAME[=VALUE]") => "A=1",
        (_, "N" | "SPACE" | "BINDING" | "SET") => "1",
        (_, choices) => choices.split("\\|").next().unwrap(),
    }
}

/// The ways to write a flag: with either prefix, and with its value apart, joined, or after spaces.
fn spellings(name: &str, values: &[&str]) -> Vec<Vec<String>> {
    let apart = |first: String, rest: &[&str]| {
        [first].into_iter().chain(rest.iter().map(|it| it.to_string())).collect()
    };
    let mut spellings = Vec::new();
    for name in [name.to_owned(), format!("/{}", &name[1..])] {
        spellings.push(apart(name.clone(), values));
        if let [value] = values {
            spellings.extend(["", " ", "  "].map(|gap| vec![format!("{name}{gap}{value}")]));
            spellings.extend([apart(format!("{name} "), values), apart(name, &[""])]);
        }
    }
    spellings
}

/// Each flag of the page that isn't refused, with values for it.
fn flags() -> Vec<(String, Vec<&'static str>)> {
    let page = Project::new().run("--help-hidden").succeeds().text().leak();
    let rows = page.lines().filter(|row| row.starts_with("| `") && !row.contains("| refused |"));
    let spelled =
        rows.flat_map(|row| row.split(" | ").next().unwrap().split('`').skip(1).step_by(2));
    let flag = |spelled: &'static str| {
        let mut words = spelled.split(' ');
        let first = words.next().unwrap();
        let end = first
            .find("[no")
            .or(first.find('=').map(|at| at + 1))
            .or(first.find("..."))
            .unwrap_or(first.len());
        let (name, joined) = first.split_at(end);
        let joined = if joined.is_empty() { "" } else { value(name, joined) };
        (format!("{name}{joined}"), words.map(|placeholder| value(name, placeholder)).collect())
    };
    spelled.map(flag).collect()
}

#[dxil_testkit::test(DxcHeader)]
fn both_libraries_take_the_same_spellings() {
    let (ours, dxc) = (
        Library::ours(),
        Library::load(&Tool::DxcHeader.path().with_file_name("libdxcompiler.so")),
    );
    let compile = |library: &Library, words: &[String]| {
        let around = |words: &[&str]| words.iter().map(|it| it.to_string()).collect::<Vec<_>>();
        library.compile(SOURCE, &[&around(&["-T", "ps_6_6"]), words, &around(&["a.hlsl"])].concat())
    };
    let (mut compared, mut differences) = (0, Vec::new());
    for (name, values) in flags() {
        let spellings = spellings(&name, &values);
        // The program `dxc` has flags that its library lacks, and so have we.
        if compile(&dxc, &spellings[0]).0 == INVALID_ARGUMENT {
            continue;
        }
        let usual = compile(&ours, &spellings[0]);
        for words in &spellings {
            let (theirs, mine) = (compile(&dxc, words).0, compile(&ours, words));
            let is_usual = words[0].starts_with('-')
                && words.last().unwrap() != ""
                && theirs != INVALID_ARGUMENT;
            compared += 1;
            if (theirs == INVALID_ARGUMENT) != (mine.0 == INVALID_ARGUMENT)
                || is_usual && mine != usual
            {
                differences.push(format!("{words:?}: DXC {theirs:#x}, ours {:#x}", mine.0));
            }
        }
    }
    assert!(compared > 400 && differences.is_empty(), "of {compared}:\n{}", differences.join("\n"));
}

#[test]
fn a_call_may_name_any_path_and_include_its_own_source() {
    let source = "#ifndef AGAIN\n#define AGAIN\n#include __FILE__\nvoid main() { V; }\n#else\n#define V\n#endif";
    assert_eq!(Library::ours().compile(source, &["-T vs_6_0", "memory.hlsl"]).0, OK);
    for path in ["/Water/a.hlsl", "/data/a.hlsl", "/jobs/a.hlsl"] {
        let (status, text) = Library::ours().compile("__FILE__", &["-P", path]);
        assert!(status == OK && String::from_utf8_lossy(&text).contains(path), "{path}");
    }
}

#[test]
fn a_call_may_name_a_debug_file_without_asking_for_debug_data() {
    let (status, container) = Library::ours().compile(SOURCE, &["-T vs_6_0", "-Fd x.pdb"]);
    assert_eq!(
        (status, Container::parse(&container).unwrap().debug_name().unwrap()),
        (OK, Some("x.pdb".into()))
    );
}
