//! What a shader's flags mean to the compiler.

use std::path::Path;

use dxil_container::PartName;
use dxil_db::{Denormals, Diagnostic, HlslOptions, Options, Pdb, Severity};
use dxil_spec::Target;

use super::scan::{Word, scan};
use super::table::Effect;
use crate::{Edits, Failure, Form, Language, Shader};

/// A shader's flags, as the compiler's options and what the driver does around them.
#[derive(Default)]
pub struct ParsedFlags {
    pub options: Options,
    pub warnings: Warnings,
    /// The parts that are left out of the container.
    pub stripped: Vec<PartName>,
    pub crashes_on_error: bool,
    pub(super) column_major: bool,
    /// `None` is unless it has a file of its own.
    pub(super) embeds_debug_data: Option<bool>,
    /// The file that the container names, unless `options.debug_info` has taken it.
    pub debug_name: Option<String>,
    pub edits: Edits,
    pub recompiles: bool,
    /// The input is linked, with the [`libraries`](Self::libraries) after it.
    pub links: bool,
    pub libraries: Vec<String>,
    pub binding_table: Option<String>,
    /// What a PDB holds, if one is made.
    pub(super) pdb: Option<Pdb>,
    pub(super) hashes_source: bool,
    /// The first flag that only DXC honours.
    needs_dxc: Option<String>,
}

/// Which warnings are shown, and which are errors.
#[derive(Default)]
pub struct Warnings {
    pub(super) are_off: bool,
    pub(super) are_errors: bool,
    /// By name, in the order of the flags.
    rules: Vec<(String, Rule)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rule {
    On,
    Off,
    Error,
    NoError,
}

impl ParsedFlags {
    /// What goes with a [`ParsedFlags::refusal`].
    pub const ADVICE: &str = "`--fallback-dxc PATH` hands such shaders to DXC";

    pub fn parse(flags: &[String]) -> Result<ParsedFlags, Failure> {
        let mut parsed = ParsedFlags::default();
        for word in scan(Path::new(""), flags)? {
            let flag = match word {
                Word::Flag(flag) => flag,
                Word::Input(text) | Word::Unknown(text) => {
                    return Err(Failure::usage(format!("unknown compiler flag `{text}`")));
                }
            };
            match flag.flag.effect {
                Effect::Compile(apply) => apply(&mut parsed),
                Effect::CompileWith(apply) => {
                    apply(&mut parsed, flag.value()).map_err(|why| flag.wrong(&why))?
                }
                Effect::Harmless | Effect::Ignored => {}
                _ => _ = parsed.needs_dxc.get_or_insert(flag.words().join(" ")),
            }
        }
        parsed.check().map_err(Failure::usage)?;
        Ok(parsed)
    }

    /// With the shader's include folders, and with regard to its language.
    pub fn for_shader(shader: &Shader) -> Result<ParsedFlags, Failure> {
        let mut parsed = ParsedFlags::parse(&shader.flags)?;
        if let Some(debug_info) = &mut parsed.options.debug_info {
            debug_info.name = parsed.debug_name.take();
            let folders =
                shader.include_folders.iter().flat_map(|it| ["-I".to_owned(), it.to_string()]);
            debug_info.arguments = for_dxc(&shader.flags).cloned().chain(folders).collect();
            debug_info.hashes_source = parsed.hashes_source;
            let has_pdb = shader.forms.contains(&Form::DebugData) || parsed.edits.has_private_pdb;
            if has_pdb || parsed.pdb == Some(Pdb::Slim) {
                debug_info.pdb = parsed.pdb.or(Some(Pdb::Full));
            }
            if !parsed.embeds_debug_data.unwrap_or(!has_pdb) {
                parsed.stripped.push(PartName::DEBUG_PROGRAM);
            }
        }
        if shader.language() == Language::Container {
            if parsed.embeds_debug_data == Some(false) {
                parsed.stripped.push(PartName::DEBUG_PROGRAM);
            }
            return Ok(parsed);
        }
        let Options { hlsl, triple, .. } = &mut parsed.options;
        if shader.language() == Language::Hlsl {
            hlsl.include_dirs = shader.include_folders.clone();
            return match triple {
                Some(_) => Err(Failure::usage("`-mtriple` is for IR; HLSL takes `-T`")),
                None => Ok(parsed),
            };
        }
        if let Ok(target) = Target::from_profile(&std::mem::take(&mut hlsl.profile)) {
            triple.get_or_insert(target.triple());
        }
        hlsl.defines.clear();
        if *hlsl != HlslOptions::default() {
            let flags = shader.flags.join(" ");
            return Err(Failure::usage(format!(
                "{} is IR, and `{flags}` holds flags that only HLSL takes",
                shader.input
            )));
        }
        Ok(parsed)
    }

    /// Why this compiler can't compile with these flags, if it can't.
    pub fn refusal(&self) -> Option<String> {
        let flag = self.needs_dxc.as_ref()?;
        Some(format!("`{flag}` is not supported"))
    }

    pub fn has_profile(&self) -> bool {
        !self.options.hlsl.profile.is_empty()
    }

    /// What dxc calls the array of `-Fh`, unless it is told.
    pub fn header_variable(&self) -> String {
        format!("g_{}", self.options.hlsl.entry.as_deref().unwrap_or("main"))
    }

    pub(super) fn set_profile(&mut self, profile: &str) -> Result<(), String> {
        // As dxc does, which has no back end for the older models.
        let profile = match profile.split_once('_') {
            Some((stage, model @ ("4_0" | "4_1" | "5_0" | "5_1"))) => {
                self.options.hlsl.legacy_resource_reservation |= model != "5_1";
                format!("{stage}_6_0")
            }
            _ => profile.to_owned(),
        };
        match Target::from_profile(&profile) {
            Ok(_) => {}
            Err(_) if matches!(&*profile, "rootsig_1_0" | "rootsig_1_1" | "lib_6_x") => {}
            Err(error) => return Err(format!("names no target: {error}")),
        }
        self.options.hlsl.profile = profile;
        Ok(())
    }

    /// `-Zi` wins over `-Zs`, whichever comes first.
    pub(super) fn want_debug_info(&mut self, is_slim: bool) {
        match (is_slim, &self.options.debug_info) {
            (true, None) => self.pdb = Some(Pdb::Slim),
            (true, Some(_)) => {}
            (false, _) => _ = self.pdb.take_if(|it| *it == Pdb::Slim),
        }
        self.options.debug_info.get_or_insert_default();
    }

    pub(super) fn define(&mut self, definition: &str) -> Result<(), String> {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        if name.is_empty() {
            return Err("names no macro".to_owned());
        }
        self.options.hlsl.defines.push((name.to_owned(), value.to_owned()));
        Ok(())
    }

    fn check(&self) -> Result<(), &'static str> {
        let hlsl = &self.options.hlsl;
        let is_before_6_2 = hlsl.profile.ends_with("_6_0") || hlsl.profile.ends_with("_6_1");
        let clashes = [
            (hlsl.backward_compatible && hlsl.version > Some(2016), "`-Gec` needs `-HV 2016`"),
            (hlsl.row_major && self.column_major, "`-Zpr` and `-Zpc` exclude each other"),
            (
                self.edits.has_private_pdb && self.edits.private_data.is_some(),
                "`-Qpdb_in_private` and `-setprivate` exclude each other",
            ),
            (
                hlsl.native_16bit && is_before_6_2,
                "`-enable-16bit-types` needs Shader Model 6.2 or later",
            ),
            (
                hlsl.native_16bit && hlsl.version.is_some_and(|year| year < 2018),
                "`-enable-16bit-types` needs `-HV 2018` or later",
            ),
            (
                hlsl.denormals != Denormals::Any && is_before_6_2,
                "`-denorm` needs Shader Model 6.2 or later",
            ),
        ];
        clashes.into_iter().find(|(clashes, _)| *clashes).map_or(Ok(()), |(_, why)| Err(why))
    }
}

impl Warnings {
    /// What follows `-W`.
    pub(super) fn add_rule(&mut self, text: &str) {
        let prefixes = [
            ("no-error=", Rule::NoError),
            ("error=", Rule::Error),
            ("no-", Rule::Off),
            ("", Rule::On),
        ];
        match text {
            "error" | "no-error" => self.are_errors = text == "error",
            "no-everything" => self.are_off = true,
            _ => {
                self.rules.extend(prefixes.iter().find_map(|&(prefix, rule)| {
                    Some((text.strip_prefix(prefix)?.to_owned(), rule))
                }))
            }
        }
    }

    /// The diagnostic as the flags want it, if they do.
    pub fn apply(&self, mut diagnostic: Diagnostic) -> Option<Diagnostic> {
        if diagnostic.is_error() {
            return Some(diagnostic);
        }
        // DXC says nothing in these cases, so a build with `-WX` must still pass.
        let flag = diagnostic.code.warning_name();
        let is_ours_alone = flag == Some(Diagnostic::NO_EFFECT);
        let (mut is_on, mut is_error) = (true, self.are_errors && !is_ours_alone);
        for (_, rule) in self.rules.iter().filter(|(name, _)| Some(name.as_str()) == flag) {
            match rule {
                Rule::On | Rule::Off => is_on = *rule == Rule::On,
                Rule::Error => (is_on, is_error) = (true, true),
                Rule::NoError => is_error = false,
            }
        }
        if is_error {
            diagnostic.severity = Severity::Error;
        }
        (is_on && !self.are_off).then_some(diagnostic)
    }
}

/// The flags without those that only this program knows.
pub fn for_dxc(flags: &[String]) -> impl Iterator<Item = &String> {
    flags.iter().filter(|flag| !flag.starts_with("--"))
}
