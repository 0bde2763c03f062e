//! Each rule of structured control flow, broken by itself.

use dxil_ir::{parse_module, verify, verify_structure};

/// Each word is a block and its successors, one letter each. The first is the entry.
fn check(graph: &str) -> String {
    let block = |word: &str| {
        let mut labels = word.chars().filter(char::is_ascii_alphabetic);
        let name = labels.next().unwrap();
        let branch = match &labels.collect::<Vec<_>>()[..] {
            [] => "ret void".into(),
            [to] => format!("br label %{to}"),
            [a, b] => format!("br i1 %test, label %{a}, label %{b}"),
            [default, cases @ ..] => {
                let cases =
                    cases.iter().enumerate().map(|(n, to)| format!("i32 {n}, label %{to} "));
                format!("switch i32 %value, label %{default} [{}]", cases.collect::<String>())
            }
        };
        format!("{name}:\n{branch}\n")
    };
    let blocks: String = graph.split(' ').map(block).collect();
    let text = format!("define void @f(i1 %test, i32 %value) {{\n{blocks}}}");
    let mut function = parse_module(&text).unwrap().functions.remove(0);
    verify(&function).unwrap();
    function.body.sort_blocks();
    verify_structure(&function).err().map(|it| it.message).unwrap_or_default()
}

#[test]
fn nested_statements_and_breaks_pass() {
    for graph in [
        "a>bc b>d c>d d",
        "a>bz b>cz c>z z",
        "a>h h>bz b>cl c>tl t>z l>hz z",
        "a>h h>i i>ij j>hz z",
        "a>h h>s s>bcm b>m c>m m>hz z",
    ] {
        assert_eq!(check(graph), "", "{graph}");
    }
}

#[test]
fn each_rule_is_checked() {
    for (graph, message) in [
        ("a>bc b c", "the function ends in several blocks"),
        ("a>bc b>cz c>z z", "the arms of a branch go on to different blocks"),
        ("a>h h>hb b>hz z", "a loop has several ways in or back"),
        ("a>hz h>he e>z z", "a loop is entered from a branch"),
        ("a>bz b>h h>hz z", "a loop shares its exit"),
        ("a>h h>bz b>h z", "a loop that can end is not tested at its foot"),
        ("a>h h>lt t>uz u>z l>he e>z z", "a loop has several exits"),
        ("a>h h>i i>jz j>ik k>hz z", "a loop has several exits"),
        ("a>h h>i i>zj j>ih z", "a loop goes round from inside another construct"),
        ("a>h h>bcl b>l c>l l>hz z", "a loop's header is a switch"),
        ("a>h h>s s>blz b>l l>hz z", "a switch leaves its loop"),
        ("a>bcz b>c c>z z", "the arms of a branch go on to different blocks"),
        ("a>sz s>bcz b>z c>z z", "a switch shares the block where its cases meet"),
    ] {
        assert_eq!(check(graph), message, "{graph}");
    }
}
