//! What dxil-spirv, the translator under Proton, makes of our containers and of DXC's.

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::discover::Compilation;

/// It goes on after this warning, but its structurizer is then guessing.
const LADDER: &str = "ladder merging";

/// Fails if our containers fare worse.
pub fn compare(jobs: &[Compilation], containers: &[Option<Vec<u8>>]) -> Result<()> {
    let warns = |container| {
        dxil_testkit::translate(container).map(|lines| lines.iter().any(|it| it.contains(LADDER)))
    };
    let outcomes = jobs.par_iter().zip(containers).filter_map(|(job, ours)| {
        let (ours, control) = (ours.as_deref()?, job.control.as_deref().ok()?);
        Some((&job.name, warns(ours), warns(control)))
    });
    let (mut translated, mut warned, mut control_warned, mut failed) = (0, 0, 0, 0);
    for (name, ours, control) in outcomes.collect::<Vec<_>>() {
        let Ok(control) = control else { continue };
        translated += 1;
        control_warned += usize::from(control);
        match ours {
            Ok(false) => {}
            Ok(true) => {
                warned += 1;
                println!("  {name}: {LADDER}");
            }
            Err(error) => {
                failed += 1;
                println!("  {name}: {error}");
            }
        }
    }
    println!(
        "dxil-spirv translates {translated} of DXC's containers and fails on {failed} of ours; \
         it warns of {LADDER} for {warned} of ours and {control_warned} of DXC's"
    );
    ensure!(failed == 0 && warned <= control_warned, "dxil-spirv does worse with our containers");
    Ok(())
}
