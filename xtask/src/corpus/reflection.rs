//! What an engine sees of a shader through Direct3D's reflection, against what it sees of DXC's.

use std::collections::BTreeSet;

use dxil_testkit::memo;

use crate::tally::{Failure, Step};

/// The kinds of fact, by the word that starts their lines.
const KINDS: [(&str, Step, &str); 8] = [
    ("binding ", Step::Bindings, "bindings"),
    ("buffer ", Step::Bindings, "buffer sizes"),
    ("signature ", Step::Signatures, "signatures"),
    ("interpolation ", Step::Signatures, "interpolation modes"),
    ("member ", Step::Layouts, "buffer layouts"),
    ("shader ", Step::Properties, "properties"),
    ("entry ", Step::Properties, "entries or subobjects"),
    ("used ", Step::Usage, "members in use"),
];

/// Fails at the first kind of fact where our container is not as DXC's.
pub fn compare(ours: &[u8], control: &[u8]) -> Result<(), Failure> {
    // DXC's library cannot reflect some of its own containers, such as with an array of tbuffers.
    let control = facts(control).map_err(Step::Reflection.blame())?;
    let ours = facts(ours).map_err(Step::Validate.blame())?;
    KINDS.into_iter().try_for_each(|(word, step, what)| {
        let only = |one: &BTreeSet<String>, other| -> String {
            let of_kind = one.difference(other).filter(|fact| fact.starts_with(word));
            of_kind.map(|fact| format!("\n  {fact}")).collect()
        };
        match (only(&ours, &control), only(&control, &ours)) {
            (ours, control) if ours.is_empty() && control.is_empty() => Ok(()),
            (ours, control) => {
                Err(step.blame()(format!("the {what} differ\nours:{ours}\nDXC's:{control}")))
            }
        }
    })
}

fn facts(container: &[u8]) -> dxil_testkit::Result<BTreeSet<String>> {
    let (reflected, listing) = (memo::reflect(container)?, memo::disassemble(container)?);
    let unreflected =
        interpolation_modes(&listing).chain(super::entries::facts(container, &listing));
    Ok(reflected.lines().map(String::from).chain(unreflected).collect())
}

/// Reflection doesn't show them. The listing has a table for each signature.
fn interpolation_modes(listing: &str) -> impl Iterator<Item = String> {
    listing.split("InterpMode DynIdx").skip(1).enumerate().flat_map(|(table, rest)| {
        let rows = rest.lines().skip(2).take_while(|line| line.len() > 2);
        rows.map(move |row| {
            // The last column says which components are indexed, which optimisation changes.
            let is_kept = |word: &&str| !word.chars().all(|it| "xyzw".contains(it));
            let words = Vec::from_iter(row.split_whitespace().skip(1).filter(is_kept));
            format!("interpolation {table} {}", words.join(" "))
        })
    })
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
        assert_eq!(step("int b", "int4 b"), Some(Step::Bindings));
        assert_eq!(step("float x", "centroid float x"), Some(Step::Signatures));
        assert_eq!(step("a + x", "WaveActiveSum(a)"), Some(Step::Properties));
        assert_eq!(step("a + x", "a + b"), Some(Step::Usage));
        assert_eq!(step(": X", ": Y"), Some(Step::Signatures));
        assert_eq!(step("float a; int b;", "int b; float a;"), Some(Step::Layouts));
    }
}
