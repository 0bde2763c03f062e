//! `-import-binding-table`: registers, by name, for the resources that the source gives none.

use dxil_hlsl::Module;
use dxil_ir::Code;
use dxil_spec::ResourceClass;
use dxil_spec::reflection::DeclaredResource;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::resources::{self, BindPoint};

const COLUMNS: [&str; 3] = ["ResourceName", "Binding", "Space"];

pub struct BindingTable(FxHashMap<(String, ResourceClass), BindPoint>);

impl BindingTable {
    /// Cells end at commas, and rows at semicolons or line breaks. The first row names the columns.
    pub fn parse(text: &str) -> Result<BindingTable> {
        let rows = text.split([';', '\n']).filter(|row| !row.trim().is_empty());
        let mut rows = rows.map(|row| {
            let cells = row.trim().trim_end_matches(',').split(',');
            Vec::from_iter(cells.map(|it| it.trim().trim_matches('"')))
        });
        let wrong = |row: usize, problem: String| {
            Code::OPTIONS.error(format!("row {row} of the binding table {problem}"))
        };
        let header = rows.next().unwrap_or_default();
        let column = |name: &str| {
            let mut found = (0..header.len()).filter(|&at| header[at].eq_ignore_ascii_case(name));
            let only = found.next().filter(|_| found.next().is_none());
            only.ok_or_else(|| wrong(1, format!("must name the column `{name}` once")))
        };
        let columns = [column(COLUMNS[0])?, column(COLUMNS[1])?, column(COLUMNS[2])?];

        let mut table = FxHashMap::default();
        for (row, cells) in (2..).zip(rows) {
            if cells.len() != header.len() {
                return Err(wrong(row, format!("has {} cells, not {}", cells.len(), header.len())));
            }
            let [name, binding, space] = columns.map(|at| cells[at]);
            let register = ResourceClass::ALL.iter().find_map(|&class| {
                Some((class, number(binding.strip_prefix(class.register_letter())?)?))
            });
            let (class, register) = register.ok_or_else(|| {
                wrong(row, format!("has `{binding}` for a register, such as `t0`"))
            })?;
            let space =
                number(space).ok_or_else(|| wrong(row, format!("has `{space}` for a space")))?;
            table.insert((name.to_owned(), class), BindPoint { space, register: Some(register) });
        }
        Ok(BindingTable(table))
    }

    pub fn apply(&self, module: &mut Module) -> Result<()> {
        let globals: FxHashMap<_, _> = module.globals.iter().map(|it| (&it.name, &**it)).collect();
        let declared = module.resources.iter().flat_map(|it| &it.resources);
        let late: FxHashMap<_, _> = declared.map(|it| (&it.key, it.register)).collect();
        for (function, _) in &mut module.functions {
            let bound = resources::bound_by(&function.body, &|name| globals.get(name).copied())?;
            resources::rebind(function, &bound, |it| {
                let is_free = it.place.register.or(late.get(&it.key).copied().flatten()).is_none();
                let listed = self.0.get(&(DeclaredResource::name_of(&it.key).into(), it.class()));
                *listed.filter(|_| is_free).unwrap_or(&it.place)
            });
        }
        Ok(())
    }
}

fn number(text: &str) -> Option<u32> {
    match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}
