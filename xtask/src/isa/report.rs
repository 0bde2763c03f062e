//! Our machine code over DXC's: the means, the worst shaders, and the limits on both.

use anyhow::{Result, ensure};

use super::driver::Code;

pub struct Shader {
    pub name: String,
    pub command: String,
    /// `None` if the driver fails on it.
    pub ours: Option<Code>,
    pub control: Code,
    /// How many of our bindings DXC has dropped.
    pub extra_bindings: usize,
}

/// How many waves fit, as a shader needs more and more registers.
const WAVE_STEPS: [u64; 12] = [32, 24, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2];

struct Pair<'a> {
    name: &'a str,
    ours: Code,
    control: Code,
}

impl Pair<'_> {
    /// If the driver has unrolled a loop on one side alone, sizes say little.
    fn has_same_loops(&self) -> bool {
        self.ours.loops == self.control.loops
    }

    fn lost_wave_steps(&self) -> usize {
        WAVE_STEPS.iter().filter(|it| (self.ours.waves..self.control.waves).contains(it)).count()
    }
}

/// Fails if a limit is passed.
pub fn print(shaders: &[Shader]) -> Result<()> {
    let pairs = shaders
        .iter()
        .filter_map(|it| Some(Pair { name: &it.name, ours: it.ours?, control: it.control }));
    let pairs: Vec<_> = pairs.collect();
    let mut holds = true;

    let sizes = ratios("machine instructions", &pairs, |it| it.instructions, f64::total_cmp);
    holds &= mean(&sizes) <= 0.99;
    holds &= none_of("with the same loops, over 1.15", beyond(&sizes, 1.15));
    let loops = ratios("those inside loops", &pairs, |it| it.in_loops, f64::total_cmp);
    holds &= mean(&loops) <= 1.0;
    holds &= none_of("with the same loops, over 1.25", beyond(&loops, 1.25));
    holds &= mean(&ratios("waves that fit", &pairs, |it| it.waves, |a, b| b.total_cmp(a))) >= 1.0;

    let such = |is_such: fn(&Pair<'_>) -> bool| {
        pairs.iter().filter(move |it| is_such(it)).map(|it| it.name)
    };
    holds &= none_of("over one step fewer waves", such(|it| it.lost_wave_steps() > 1));
    holds &= none_of("more scratch memory", such(|it| it.ours.scratch > it.control.scratch));
    holds &=
        none_of("more groupshared memory", such(|it| it.ours.groupshared > it.control.groupshared));
    let such = |is_such: fn(&Shader) -> bool| {
        shaders.iter().filter(move |it| is_such(it)).map(|it| &*it.name)
    };
    holds &= none_of("a binding that DXC drops", such(|it| it.extra_bindings > 0));
    holds &= none_of("the driver fails on ours alone", such(|it| it.ours.is_none()));
    ensure!(holds, "our code is over a limit");
    Ok(())
}

/// Prints the mean of a figure and its worst ten. A shader for which either is zero has no ratio.
fn ratios<'a>(
    title: &str,
    pairs: &'a [Pair<'a>],
    figure: fn(&Code) -> u64,
    badness: fn(&f64, &f64) -> std::cmp::Ordering,
) -> Vec<(f64, &'a Pair<'a>)> {
    let known = pairs.iter().filter(|it| figure(&it.ours) > 0 && figure(&it.control) > 0);
    let mut ratios: Vec<_> =
        known.map(|it| (figure(&it.ours) as f64 / figure(&it.control) as f64, it)).collect();
    ratios.sort_by(|a, b| badness(&b.0, &a.0));
    println!("\n{title}: {:.3} times DXC's (geometric mean of {})", mean(&ratios), ratios.len());
    for (ratio, it) in ratios.iter().take(10).take_while(|it| badness(&it.0, &1.0).is_gt()) {
        let (ours, control) = (figure(&it.ours), figure(&it.control));
        let loops = match it.has_same_loops() {
            true => String::new(),
            false => format!(" ({} loops for {})", it.ours.loops, it.control.loops),
        };
        println!("{ratio:7.2} {ours:7} for {control:<7} {}{loops}", it.name);
    }
    ratios
}

fn mean(ratios: &[(f64, &Pair<'_>)]) -> f64 {
    (ratios.iter().map(|it| it.0.ln()).sum::<f64>() / ratios.len().max(1) as f64).exp()
}

fn beyond<'a>(ratios: &'a [(f64, &Pair<'_>)], limit: f64) -> impl Iterator<Item = &'a str> {
    ratios.iter().filter(move |it| it.0 > limit && it.1.has_same_loops()).map(|it| it.1.name)
}

fn none_of<'a>(title: &str, names: impl Iterator<Item = &'a str>) -> bool {
    let names: Vec<_> = names.collect();
    println!("{title}: {}", names.len());
    names.iter().take(10).for_each(|name| println!("    {name}"));
    names.is_empty()
}

/// With tabs between the columns. Each figure is ours and then DXC's.
pub fn table(shaders: &[Shader]) -> String {
    let figures =
        |it: Code| [it.instructions, it.loops, it.in_loops, it.waves, it.scratch, it.groupshared];
    let row = |it: &Shader| {
        let pairs = figures(it.ours?).into_iter().zip(figures(it.control));
        let pairs: String = pairs.map(|(ours, control)| format!("{ours} {control}\t")).collect();
        Some(format!("{}\t{pairs}{}\n", it.name, it.command))
    };
    let head = "shader\tinstructions\tloops\tin loops\twaves\tscratch\tgroupshared\targuments\n";
    std::iter::once(head.to_owned()).chain(shaders.iter().filter_map(row)).collect()
}
