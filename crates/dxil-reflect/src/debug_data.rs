//! What a PDB, or a container with debug info, says of how its shader was compiled.

use dxil_container::read::{CompilerVersion, Container, Program};
use dxil_container::source_info::{SourceInfo, pair_arguments};
use dxil_container::{PartName, pdb};
use dxil_ir::Md;

use crate::Result;
use crate::metadata::Metadata;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DebugData {
    pub info: SourceInfo,
    pub entry: Option<String>,
    pub profile: Option<String>,
    /// Of the PDB.
    pub name: Option<String>,
    /// All of the `HASH` part.
    pub hash: Option<Vec<u8>>,
    pub compiler: Option<CompilerVersion>,
    /// Whether it has the program with its debug info. Otherwise a debugger must compile again.
    pub is_full: bool,
}

impl DebugData {
    /// Reads a PDB, a container, or the data of an `ILDB` part.
    pub fn read(bytes: &[u8]) -> Result<DebugData> {
        let bytes = pdb::unwrap(bytes)?;
        let mut data = DebugData::default();
        let bitcode = if bytes.starts_with(b"BC") {
            Some(&*bytes)
        } else if bytes.starts_with(b"DXBC") {
            let container = Container::parse(&bytes)?;
            data.info = container.source_info()?.unwrap_or_default();
            data.name = container.debug_name()?;
            data.hash = container.part(PartName::HASH).map(<[u8]>::to_vec);
            data.compiler = container.compiler_version()?;
            container.program(PartName::DEBUG_PROGRAM)?.map(|it| it.bitcode)
        } else {
            Some(Program::parse(PartName::DEBUG_PROGRAM, &bytes)?.bitcode)
        };
        data.is_full = bitcode.is_some();
        if let Some(bitcode) = bitcode.filter(|_| data.info.sources.is_empty()) {
            data.read_module(bitcode)?;
        }
        let last = |flag| data.values(flag).last().map(str::to_owned);
        let (entry, profile) = (last("E"), last("T"));
        let usual = profile.as_ref().filter(|it| !it.starts_with("lib")).map(|_| "main".into());
        data.entry = entry.filter(|it| !it.is_empty()).or(data.entry).or(usual);
        data.profile = profile.or(data.profile);
        Ok(data)
    }

    fn read_module(&mut self, bitcode: &[u8]) -> Result<()> {
        let module = dxil_bitcode::read_module_without_bodies(bitcode)?;
        let metadata = Metadata::read(&module)?;
        self.entry = Some(metadata.entries[0].name.clone());
        self.profile = Some(metadata.profile());
        // A node may be listed many times.
        let mut room = bitcode.len();
        let source = |node: &dxil_ir::MdNode| {
            let Md::String(contents) = node.operand(1)? else { return None };
            room = room.checked_sub(contents.len())?;
            Some((node.text(0)?, contents.to_vec()))
        };
        self.info.sources = module.nodes("dx.source.contents").iter().filter_map(source).collect();
        let words = module.nodes("dx.source.args").first().into_iter();
        let words = words.flat_map(|node| (0..node.len()).filter_map(|at| node.text(at)));
        let is_flag =
            |word: &&str| word.split('=').next().is_some_and(|it| !it.contains(['/', '.']));
        let words = words.map(|word| {
            word.strip_prefix('/').filter(is_flag).map_or(word.clone(), |it| format!("-{it}"))
        });
        self.info.arguments = pair_arguments(&words.collect::<Vec<_>>());
        Ok(())
    }

    /// The values of each use of a flag, which is given without its `-`.
    pub fn values(&self, flag: &str) -> impl Iterator<Item = &str> {
        let uses = self.info.arguments.iter().filter(move |it| it.0 == flag && !it.1.is_empty());
        uses.map(|it| it.1.as_str())
    }

    /// The command line, with only the flags that are wanted.
    pub fn words(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let pairs = self.info.arguments.iter().filter(|it| is_wanted(&it.0));
        let words = pairs.flat_map(|(flag, value)| [format!("-{flag}"), value.clone()]);
        words.filter(|word| !matches!(word.as_str(), "" | "-")).collect()
    }
}
