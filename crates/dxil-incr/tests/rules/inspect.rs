//! `dump` against the tables of DXC's own listing.

use std::path::{Path, PathBuf};

use dxil_testkit::{dxc, files, process};
use serde_json::Value;

use crate::{Outcome, dxil_incr};

/// Names a folder of more containers from DXC, to be checked like our own.
const MORE_CONTAINERS: &str = "DXIL_INCR_DXC_CONTAINERS";

const SOURCE: &str = r#"
    Texture2D<unorm float4> images[] : register(t3, space2);
    RWStructuredBuffer<float3> list[4] : register(u1);
    cbuffer Choice : register(b7) { uint which; };
    SamplerState bilinear : register(s2);
    [shader("pixel")] float4 main(float2 uv : UV3, uint flat : FLAT) : SV_Target1 {
        list[flat][list[flat].IncrementCounter()] = uv.y;
        return images[which].Sample(bilinear, uv);
    }"#;

pub fn dump_agrees_with_dxc() -> Outcome {
    let folder = tempfile::tempdir()?;
    for profile in ["ps_6_0", "ps_6_6", "lib_6_6"] {
        let container = dxc::compile(SOURCE, &["-T", profile])?;
        std::fs::write(folder.path().join(profile).with_extension("dxil"), container)?;
    }
    let more = std::env::var_os(MORE_CONTAINERS).map(PathBuf::from);
    let folders = [folder.path()].into_iter().chain(more.as_deref());
    let containers: Vec<PathBuf> = folders.flat_map(|it| files(it, "dxil")).collect();
    for container in &containers {
        check(container)
            .map_err(|it| format!("{}: {}", container.display(), it.message().unwrap_or("")))?;
    }
    println!("{} containers agree", containers.len());
    Ok(())
}

/// DXC annotates neither an empty struct nor a resource, and the members around them still show.
pub fn dump_lists_members() -> Outcome {
    let source = "struct Empty {}; class Pair { float2 xy; Texture2D image; };
        cbuffer Choice { Empty none; Pair pair; float1x1 one[1]; };
        float main() : SV_Target { return pair.xy.y + one[0]._11; }";
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, dxc::compile(source, &["-T", "ps_6_0"])?)?;
    let members = dump(file.path())?["module"]["constant_buffers"][0]["members"].take();
    let line = |it: &Value| format!("{} {} {}", text(&it["type"]), text(&it["name"]), it["array"]);
    let lines = Vec::from_iter(members.as_array().into_iter().flatten().map(line));
    let expected = "Empty none []; Pair pair []; f32x2 pair.xy []; f32x1x1 one [1]";
    assert_eq!(lines.join("; "), expected);
    Ok(())
}

fn dump(path: &Path) -> Result<Value, libtest_mimic::Failed> {
    Ok(serde_json::from_slice(&process::bytes(
        dxil_incr().args(["dump", "--json"]).arg(path),
        &[],
    )?)?)
}

fn check(path: &Path) -> Outcome {
    let report = dump(path)?;
    let listing = dxc::disassemble(&std::fs::read(path)?)?;
    let records = |value: &Value| value.as_array().cloned().unwrap_or_default();

    let mut ours: Vec<String> =
        records(&report["module"]["bindings"]).iter().map(binding).collect();
    let mut theirs: Vec<String> = rows(&listing, "Resource Bindings").map(listed_binding).collect();
    if report["stage"] != "library" {
        for (key, title) in [("inputs", "Input signature"), ("outputs", "Output signature")] {
            ours.extend(
                records(&report[key])
                    .iter()
                    .map(|it| format!("{key} {} {}", text(&it["name"]), it["index"])),
            );
            // DXC puts the stream, if there are several, and a colon before the name.
            let name = |row: &[&str]| row[0].rsplit(':').next().unwrap_or_default().to_string();
            theirs.extend(
                rows(&listing, title).map(|row| format!("{key} {} {}", name(&row), row[1])),
            );
        }
    }
    ours.sort();
    theirs.sort();
    if ours == theirs {
        Ok(())
    } else {
        Err(format!("we have {ours:#?}\nand DXC {theirs:#?}").into())
    }
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// The name, and then DXC's last three columns without spaces.
fn binding(record: &Value) -> String {
    let [name, class, id, register, space, count] =
        ["name", "class", "id", "register", "space", "count"].map(|key| text(&record[key]));
    let letters = match class.as_str() {
        "SRV" => "t",
        "UAV" => "u",
        "CBV" => "cb",
        _ => "s",
    };
    let space = if space == "0" { String::new() } else { format!(",space{space}") };
    format!("{name} {}{id}{letters}{register}{space}{count}", letters.to_uppercase())
}

fn listed_binding(row: Vec<&str>) -> String {
    // Wide columns run together, so the id is found from the end: it has the last capital letters.
    let text = row.concat();
    let id = text.trim_end_matches(|it: char| !it.is_ascii_uppercase());
    let id_start = id.len() - if id.ends_with("CB") { 2 } else { 1 };
    format!("{} {}", row[0], &text[id_start..])
}

/// The words in each row of the first table with this title.
fn rows<'a>(listing: &'a str, title: &str) -> impl Iterator<Item = Vec<&'a str>> {
    let table = listing.split_once(&format!("; {title}:")).map_or("", |(_, rest)| rest);
    let rows = table.lines().skip_while(|line| !line.starts_with("; ---")).skip(1);
    let rows = rows.take_while(|&line| line != ";" && line != "; no parameters");
    rows.map(|row| row.split_whitespace().skip(1).collect())
}
