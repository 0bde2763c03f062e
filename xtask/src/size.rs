//! Instruction counts, against DXC's.

use dxil_testkit::memo;

/// The instructions in our containers over those in DXC's.
pub fn ratio(ours: &[impl AsRef<[u8]>], control: &[impl AsRef<[u8]>]) -> Option<f64> {
    let control = instructions(control).filter(|&count| count > 0)?;
    Some(instructions(ours)?.max(1) as f64 / control as f64)
}

/// The geometric mean of the ratios, and the names with the highest.
pub fn report(mut ratios: Vec<(f64, String)>) -> String {
    if ratios.is_empty() {
        return String::new();
    }
    let mean = ratios.iter().map(|(ratio, _)| ratio.ln()).sum::<f64>() / ratios.len() as f64;
    let large = ratios.iter().filter(|(ratio, _)| *ratio > 1.5).count();
    ratios.sort_by(|a, b| b.0.total_cmp(&a.0));
    let highest = ratios.iter().take(10).take_while(|(ratio, _)| *ratio > 1.1);
    format!(
        "instructions: {:.3} times DXC's (geometric mean of {}); {large} over 1.5 times\n{}",
        mean.exp(),
        ratios.len(),
        highest.map(|(ratio, name)| format!("{ratio:7.2}  {name}\n")).collect::<String>()
    )
}

/// Counted in DXC's listing, where the cases of a `switch` are indented further.
fn instructions(containers: &[impl AsRef<[u8]>]) -> Option<usize> {
    let is_instruction = |line: &&str| {
        let rest = line.strip_prefix("  ").unwrap_or_default();
        !rest.is_empty() && !rest.starts_with([' ', ']', ';'])
    };
    let count = |listing: String| listing.lines().filter(is_instruction).count();
    containers.iter().map(|container| memo::disassemble(container.as_ref()).ok().map(count)).sum()
}
