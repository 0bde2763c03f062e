//! The attribute behind `dxil_testkit::test`. Rust's test harness cannot skip a test once it runs,
//! so the choice is made while the test compiles.

#[allow(dead_code, reason = "shared with dxil-testkit")]
#[path = "../../src/tool.rs"]
mod tool;

use proc_macro::{TokenStream, TokenTree};
use tool::Tool;

/// A test that needs the listed [`Tool`]s, as in `#[dxil_testkit::test(Dxv, Runner)]`.
///
/// Where one is missing the test is reported as ignored. When `CI` is set it runs, and fails.
#[proc_macro_attribute]
pub fn test(tools: TokenStream, item: TokenStream) -> TokenStream {
    let names = tools.into_iter().filter(|token| matches!(token, TokenTree::Ident(_)));
    let tools: Vec<Tool> = names.map(|name| tool_named(&name.to_string())).collect();
    let ignore = tool::skip_reason(&tools).map(|reason| format!("#[ignore = {reason:?}]"));
    let attributes = format!("#[::core::prelude::v1::test] {}", ignore.unwrap_or_default());
    let mut output: TokenStream = attributes.parse().expect("the attributes are valid Rust");
    output.extend(item);
    output
}

fn tool_named(name: &str) -> Tool {
    let tool = Tool::ALL.into_iter().find(|tool| format!("{tool:?}") == name);
    tool.unwrap_or_else(|| panic!("`{name}` is none of {:?}", Tool::ALL))
}
