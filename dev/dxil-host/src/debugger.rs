//! What PIX does with a PDB: it runs its passes, and asks DXC's DIA reader about each instruction.

use std::collections::BTreeSet;

use crate::com::{Library, Object, Result, Returned, call, guid, made};

/// With what makes the result readable to the DIA reader.
pub const PASSES: [&str; 3] =
    ["-opt-mod-passes", "-dxil-dbg-value-to-dbg-declare", "-dxil-annotate-with-virtual-regs"];

/// A type with more levels than this is shown by its name.
const DEEPEST: u32 = 6;

impl Library {
    /// Each `line FILE:N`, and each `variable FUNCTION NAME TYPE` that is live anywhere. Only DXC's
    /// library for Windows has the reader.
    pub fn debug(self, pdb: &[u8]) -> Result<BTreeSet<String>> {
        const LOAD_FROM_STREAM: usize = 7;
        const OPEN_SESSION: usize = 8;
        let annotated = self.optimize(&self.debug_bitcode(pdb)?, &PASSES)?;
        let source = self.create(
            0xcd1f6b73_2ab0_484d_8edc_ebe7a43ca09f,
            0x79f1bb5f_b66e_48e5_b6a9_1545c323ca3d,
        )?;
        let (utils, blob) = (self.utils()?, self.blob(&annotated)?);
        let stream = made(|out| call!(utils, 8, *blob, out))?;
        call!(source, LOAD_FROM_STREAM, *stream)
            .check()
            .map_err(|it| format!("cannot load: {it}"))?;
        let session = made(|out| call!(source, OPEN_SESSION, out))?;
        let factory = session.cast(&guid(0x9c2a040d_8068_44ec_8c68_8bfef1b43789))?;
        let info = made(|out| call!(factory, 3, out))?;

        let (mut facts, mut gap, mut seen) = (BTreeSet::new(), 0, BTreeSet::new());
        for offset in 0_u32.. {
            let Ok(places) = made(|out| call!(info, 8, offset, out)) else {
                gap += 1;
                if gap > 1000 { break } else { continue }
            };
            gap = 0;
            if call!(places, 3).number() == 0 {
                continue;
            }
            let (file, line) =
                (string(|out| call!(places, 6, 0, out))?, call!(places, 4, 0).number());
            let file = file.rsplit(['/', '\\']).next().unwrap_or_default();
            facts.extend((line != 0).then(|| format!("line {file}:{line}")));
            let function = string(|out| call!(info, 5, offset, out)).unwrap_or_default();
            let Ok(live) = made(|out| call!(info, 3, offset, out)) else { continue };
            for index in 0..live.count(3)? {
                let variable = made(|out| call!(live, 4, index, out))?;
                let name = string(|out| call!(variable, 3, out))?;
                let owner = if name.starts_with("global.") { "" } else { &function };
                if seen.insert((owner.to_owned(), name.clone(), line)) {
                    let ty = made(|out| call!(variable, 4, out)).and_then(|it| describe(&it, 0));
                    facts.insert(format!("variable {owner} {name} {}", ty.unwrap_or_else(|it| it)));
                }
            }
        }
        Ok(facts)
    }
}

fn string(method: impl FnOnce(&mut usize) -> Returned) -> Result<String> {
    let mut text = 0;
    method(&mut text).check()?;
    Ok(Returned(text).wide_text().unwrap_or_default())
}

/// Without typedefs and `const`.
fn describe(ty: &Object, depth: u32) -> Result<String> {
    let ty = made(|out| call!(ty, 5, out))?;
    if let Ok(array) = ty.cast(&guid(0x9ba0d9d3_457b_426f_8019_9f3849982aa2)) {
        let element = made(|out| call!(array, 7, out))?;
        return Ok(format!("[{}]{}", array.count(6)?, describe(&element, depth + 1)?));
    }
    let mut text = string(|out| call!(ty, 3, out))?;
    let is_plain = text.starts_with("vector<") || text.starts_with("matrix<") || depth > DEEPEST;
    if let Some(fields) =
        ty.cast(&guid(0x24c08c44_684b_4b1c_b41b_f8772383d074)).ok().filter(|_| !is_plain)
    {
        for index in 0..fields.count(6)? {
            // A method counts as a field, and cannot be had.
            let Ok(field) = made(|out| call!(fields, 7, index, out)) else { continue };
            let (name, inner) =
                (string(|out| call!(field, 3, out))?, made(|out| call!(field, 4, out))?);
            text += &format!(" ({name}@{} {})", field.count(5)?, describe(&inner, depth + 1)?);
        }
    }
    Ok(text)
}
