//! What a container says of its entries and subobjects, which reflection doesn't show.

use std::collections::HashMap;

use dxil_container::read::Container;

/// The shader flags, which depend on the code, and a tag that says nothing.
const PASSED_OVER: [&str; 2] = ["i32 0", "i32 5"];

pub fn facts(container: &[u8], listing: &str) -> Vec<String> {
    let definitions =
        listing.lines().filter_map(|line| line.strip_suffix('}')?.split_once(" = !{"));
    let nodes: HashMap<_, Vec<_>> =
        definitions.map(|(name, list)| (name, list.split(", ").collect())).collect();
    let operands = |name: &str| nodes.get(name).map_or(&[][..], Vec::as_slice);
    let mut facts = Vec::new();
    for entry in operands("!dx.entryPoints") {
        let [.., name, _, _, properties] = operands(entry) else { continue };
        // A hull shader's name its second function, as each compiler spells it.
        let pairs = operands(properties)
            .chunks(2)
            .filter(|it| !PASSED_OVER.contains(&it[0]) && it[0] != "i32 3");
        facts.extend(
            pairs.map(|it| format!("entry {name} {} {}", it[0], expand(&nodes, it[it.len() - 1]))),
        );
    }
    let data = Container::parse(container).and_then(|it| it.runtime_data()).ok().flatten();
    if let Some(data) = data {
        facts.extend(data.subobjects.iter().map(|it| format!("entry {it:?}")));
        let entries = data.functions.iter().filter(|it| it.stage.is_ray_tracing());
        facts.extend(entries.map(|it| {
            format!("entry {} {} {} {}", it.name, it.stage, it.payload_bytes, it.attribute_bytes)
        }));
    }
    facts
}

fn expand(nodes: &HashMap<&str, Vec<&str>>, operand: &str) -> String {
    match nodes.get(operand) {
        Some(operands) => format!(
            "{{{}}}",
            Vec::from_iter(operands.iter().map(|it| expand(nodes, it))).join(", ")
        ),
        None => operand.into(),
    }
}
