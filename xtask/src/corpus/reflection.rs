//! What an engine sees of a shader, read from the tables that open DXC's listing.

use std::collections::BTreeSet;

use crate::memo;
use crate::tally::{Failure, Step};

type Facts = BTreeSet<String>;

/// Fails at the first of bindings, signatures and layouts where our container is not as DXC's.
pub fn compare(ours: &[u8], control: &[u8]) -> Result<(), Failure> {
    let ours = memo::disassemble(ours).map_err(Step::Validate.blame())?;
    let control = memo::disassemble(control).map_err(Step::Harness.blame())?;
    let check = |step: Step, what: &str, read: fn(&str) -> Facts| {
        let (ours, control) = (read(&ours), read(&control));
        let only =
            |a: &Facts, b: &Facts| a.difference(b).map(|f| format!("\n  {f}")).collect::<String>();
        if ours == control {
            return Ok(());
        }
        let (ours, control) = (only(&ours, &control), only(&control, &ours));
        Err(step.blame()(format!("the {what} differ\nours:{ours}\nDXC's:{control}")))
    };
    check(Step::Bindings, "bindings", bindings)?;
    check(Step::Bindings, "cbuffer sizes", cbuffer_sizes)?;
    check(Step::Signatures, "signatures", signatures)?;
    check(Step::Layouts, "cbuffer layouts", cbuffer_members)
}

/// The words of each row of the first table under `title`.
fn table<'a>(listing: &'a str, title: &str) -> impl Iterator<Item = Vec<&'a str>> {
    let rest = listing.split_once(title).map_or("", |(_, rest)| rest);
    let rows = rest.lines().skip_while(|line| !line.starts_with("; ---")).skip(1);
    let rows = rows.take_while(|line| line.len() > 2 && !line.contains(": "));
    rows.map(|line| line[1..].split_whitespace().collect())
}

fn bindings(listing: &str) -> Facts {
    // The ID, which follows the name, type, format and dimension, is the compiler's own business.
    let rows = table(listing, "; Resource Bindings:");
    rows.map(|row| {
        row.iter().take(4).chain(row.iter().skip(5)).copied().collect::<Vec<_>>().join(" ")
    })
    .collect()
}

fn signatures(listing: &str) -> Facts {
    let titles = ["; Input signature:", "; Output signature:", "; Patch Constant signature:"];
    // What follows the format is the mask of components in use, which optimisation changes.
    let element =
        |title: &str, row: Vec<&str>| format!("{title} {}", row[..row.len().min(6)].join(" "));
    titles.iter().flat_map(|title| table(listing, title).map(|row| element(title, row))).collect()
}

/// Each cbuffer's name, and the lines that define it.
fn cbuffers(listing: &str) -> impl Iterator<Item = (&str, Vec<&str>)> {
    listing.split("\n; cbuffer ").skip(1).filter_map(|definition| {
        let mut lines = definition.lines();
        Some((lines.next()?, lines.take_while(|line| *line != "; }").collect()))
    })
}

fn cbuffer_sizes(listing: &str) -> Facts {
    // Without reflection data the listing has `[32 x i8]` in place of `Size: 32`.
    let size = |line: &str| {
        let (_, rest) = line.rsplit_once("Size:").or_else(|| line.split_once('['))?;
        rest.split_whitespace().next()?.parse::<u32>().ok()
    };
    let sized = |(name, lines): (&str, Vec<&str>)| {
        format!("{name} {:?}", lines.into_iter().rev().find_map(size))
    };
    cbuffers(listing).map(sized).collect()
}

fn cbuffer_members(listing: &str) -> Facts {
    let members = |(name, lines): (&str, Vec<&str>)| {
        let members = lines.into_iter().filter(|line| line.contains("Offset:"));
        let words = |line: &str| line[1..].split_whitespace().collect::<Vec<_>>().join(" ");
        members.map(|line| format!("{name}: {}", words(line))).collect::<Vec<_>>()
    };
    cbuffers(listing).flat_map(members).collect()
}

#[cfg(test)]
mod tests {
    use dxil_testkit::dxc;

    use super::*;

    #[dxil_testkit::test(Dxc)]
    fn each_difference_is_seen() {
        let source = "cbuffer C : register(b1) { float a; int b; }\n\
                      float main(float x : X) : SV_Target { return a + x; }";
        let compile = |source: &str| dxc::compile(source, &["-T", "ps_6_0"]).unwrap();
        let step = |from, to| {
            compare(&compile(&source.replace(from, to)), &compile(source))
                .err()
                .map(|failure| failure.step)
        };
        assert_eq!(step("a + x", "a * 2"), None);
        assert_eq!(step("b1", "b2"), Some(Step::Bindings));
        assert_eq!(step("int b", "int2 b"), Some(Step::Bindings));
        assert_eq!(step(": X", ": Y"), Some(Step::Signatures));
        assert_eq!(step("float a; int b;", "int b; float a;"), Some(Step::Layouts));
    }
}
