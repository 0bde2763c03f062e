//! The reader against DXC's own listings, and the writer against the reader.

mod damage;
mod listing;
mod shaders;

use dxil_bitcode::{read_module, write_module};
use dxil_container::PartName;
use dxil_container::read::Container;
use dxil_ir::{Dialect, print_module};
use dxil_testkit::dxc;

/// Names a folder of more containers from DXC, to be checked like our own.
const MORE_CONTAINERS: &str = "DXIL_INCR_DXC_CONTAINERS";

fn bitcode(container: &[u8], part: PartName) -> Option<&[u8]> {
    Some(Container::parse(container).unwrap().program(part).unwrap()?.bitcode)
}

fn containers() -> Vec<(String, Vec<u8>)> {
    let own = shaders::ALL.iter().map(|&(flags, source)| {
        let container = dxc::compile(source, &flags.split(' ').collect::<Vec<_>>()).unwrap();
        (flags.to_string(), container)
    });
    let folder = std::env::var_os(MORE_CONTAINERS).map(|it| std::fs::read_dir(it).unwrap());
    let more = folder.into_iter().flatten().map(|entry| {
        let path = entry.unwrap().path();
        (path.display().to_string(), std::fs::read(path).unwrap())
    });
    own.chain(more).collect()
}

/// Runs `check` on every container, and reports all that fail.
fn check_each(check: impl Fn(&[u8]) -> Result<(), String>) {
    let containers = containers();
    let failures = containers
        .iter()
        .filter_map(|(name, bytes)| Some(format!("{name}: {}", check(bytes).err()?)));
    let failures: Vec<String> = failures.collect();
    println!("{} of {} containers agree", containers.len() - failures.len(), containers.len());
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn text(bitcode: &[u8]) -> Result<String, String> {
    Ok(print_module(&read_module(bitcode).map_err(|it| it.to_string())?, Dialect::Exact))
}

#[dxil_testkit::test(Dxc)]
fn what_we_read_agrees_with_dxc_s_listing() {
    check_each(|container| {
        // DXC lists the debug program if there is one.
        let program =
            bitcode(container, PartName::DEBUG_PROGRAM).or(bitcode(container, PartName::PROGRAM));
        listing::compare(&text(program.unwrap())?, &dxc::disassemble(container).unwrap(), &[])
    });
}

#[dxil_testkit::test(Dxc)]
fn what_we_write_reads_back_the_same() {
    check_each(|container| {
        let original = bitcode(container, PartName::PROGRAM).unwrap();
        let mut module = read_module(original).unwrap();
        module.functions.iter_mut().for_each(|function| function.body.compact());
        // The writer spells out every alignment, and keeps no attribute that has an argument.
        let (again, ignored) = (text(&write_module(&module))?, ["align", "dereferenceable"]);
        listing::compare(&again, &print_module(&module, Dialect::Exact), &ignored)
    });
}
