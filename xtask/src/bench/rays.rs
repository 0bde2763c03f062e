//! A ray tracing library with a hit group for each of many materials.

use std::fmt::Write;
use std::fs;

use anyhow::Result;
use dxil_testkit::{Tool, checkout};

use super::Bench;
use super::hlsl::{DXC, median_of, with_job};
use super::table::Row;
use super::timing::{Watch, time};

const HIT_GROUPS: usize = 1000;

/// Each bit of a material's number adds one of these.
const LAYERS: [&str; 6] = [
    "s.Bump(2 * s.Map(1, uv).xy - 1);",
    "float2 finish = s.Map(2, uv).gb; s.roughness *= finish.x; s.metal = finish.y;",
    "s.glow = s.Map(3, uv + 0.1 * Time).rgb * (1 + sin(Time));",
    "s.colour = lerp(s.colour, s.Map(4, 8 * uv).rgb, smoothstep(0.4, 0.6, Noise(4 * uv)));",
    "float wet = saturate(1 - s.position.y); s.colour *= 1 - 0.4 * wet; s.roughness *= 1 - wet;",
    "if (s.normal.y > 0.7) s.colour = lerp(s.colour, 0.95, Noise(s.position.xz));",
];

fn library(edits: usize) -> String {
    let mut text = String::from("#include \"hits.hlsli\"\n");
    for n in 0..HIT_GROUPS {
        let layers = (0..).zip(LAYERS).filter(|(bit, _)| n >> bit & 1 == 1).map(|it| it.1);
        let layers = Vec::from_iter(layers).join("\n  ");
        let scale = n + if n == HIT_GROUPS / 2 { edits } else { 0 };
        let params = "(inout Path path, BuiltInTriangleIntersectionAttributes at)";
        _ = writeln!(
            text,
            "[shader(\"closesthit\")] void Material{n}{params} {{
  Surface s = Locate(at.barycentrics);
  float2 uv = s.uv * 1.{scale}1;
  s.colour = s.Map(0, uv).rgb;
  s.roughness = 0.{n}5;
  {layers}
  Shade(path, s);
}}"
        );
        let mut any_hit = String::new();
        if n % 4 == 0 {
            any_hit = format!("Cutout{n}");
            _ = writeln!(
                text,
                "[shader(\"anyhit\")] void {any_hit}{params} {{
  Surface s = Locate(at.barycentrics);
  if (s.Map(0, s.uv).a < 0.{n}5) IgnoreHit();
}}"
            );
        }
        _ = writeln!(text, "TriangleHitGroup Group{n} = {{ \"{any_hit}\", \"Material{n}\" }};");
    }
    text
}

pub fn hit_groups(bench: &Bench) -> Result<Vec<Row>> {
    let shared = checkout().join("testdata/projects/hit-groups/common.hlsli");
    fs::copy(shared, bench.path("hits.hlsli"))?;
    let (file, flags) =
        (bench.write("hits.hlsl", &library(0))?, ["-T", "lib_6_5"].map(String::from));
    let ours = || with_job(bench.ours(), &file, &flags, bench.output());
    let mut watch = Watch::start(ours(), &file)?;
    let edit = median_of(|run| watch.save(&library(run + 1)))?;
    drop(watch);
    let edited = fs::read(bench.output())?;
    let clean = median_of(|_| {
        fs::remove_file(bench.output())?;
        time(&mut ours())
    })?;
    anyhow::ensure!(
        edited == fs::read(bench.output())?,
        "the edited library differs from a clean one"
    );
    let theirs = time(&mut with_job(Tool::Dxc.command(), &file, &flags, bench.path("dxc.dxil")))?;
    bench.validate()?;
    Ok(vec![
        Row::new("a ray tracing library of 1,000 hit groups, clean", clean, DXC, theirs)
            .headline("1,000 hit groups"),
        Row::new("the same, from saving an edit to the signed file", edit, DXC, theirs)
            .headline("one of them edited"),
    ])
}
