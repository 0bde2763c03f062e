//! Each graphics stage gets the signatures that DXC gives it.

use dxil_testkit::dxc;

/// The tables at the top of a listing, with each element's register, mask and interpolation.
fn tables(container: &[u8]) -> Vec<String> {
    let listing = dxc::disassemble(container).unwrap();
    let mut tables = Vec::new();
    let mut lines = listing.lines();
    while let Some(title) = lines.find(|line| line.ends_with("signature:")) {
        let rows = lines.by_ref().skip(3).take_while(|&line| line != ";");
        tables.extend(rows.map(|row| format!("{title} {}", row.trim_end())));
    }
    tables.sort();
    tables
}

fn check(flags: &str) {
    let path = crate::shaders().join("stages.hlsl");
    let expected = tables(&dxc::compile_file(&path, &Vec::from_iter(flags.split(' '))).unwrap());
    assert!(expected.len() > 2);
    assert_eq!(tables(&crate::container(&std::fs::read_to_string(path).unwrap(), flags)), expected);
}

macro_rules! entries {
    ($($name:ident $flags:literal)*) => {$(
        #[dxil_testkit::test(Dxc, Dxv)]
        fn $name() {
            check($flags);
        }
    )*};
}

entries! {
    vertex "-T vs_6_0 -E vertex"
    vertex_by_rows "-T vs_6_6 -E vertex -Zpr"
    pixel "-T ps_6_0 -E pixel"
    geometry "-T gs_6_0 -E geometry"
    two_streams "-T gs_6_0 -E two_streams"
    hull "-T hs_6_0 -E hull"
    domain "-T ds_6_0 -E domain"
    legacy "-T ps_6_0 -E legacy -Gec -HV 2016"
}
