//! Every flag of a single compile: ours, llc's and dxc's, with what we do for each.

use std::str::FromStr;

use dxil_container::PartName;
use dxil_db::{Denormals, Pdb};

use self::Effect::{
    Compile, CompileWith, Harmless, Ignored, Include, NeedsDxc, Refused, Set, SetWith, Show,
};
use self::Syntax::{Joined, Separate, Switch, Value};
use super::parsed::ParsedFlags;
use super::request::{Action, Depfile, Request};
use crate::{Form, messages};

pub struct Group {
    pub title: &'static str,
    pub flags: &'static [Flag],
}

pub struct Flag {
    /// Spellings of one flag, or several flags that are treated alike.
    pub names: &'static [&'static str],
    pub syntax: Syntax,
    pub about: &'static str,
    pub effect: Effect,
}

/// The text names the value for the help.
#[derive(Clone, Copy)]
pub enum Syntax {
    Switch,
    /// `-Tcs_6_0` or `-T cs_6_0`, as one argument or two.
    Value(&'static str),
    /// `-HV 2021` or `-HV=2021`. It takes as many values as the text has words.
    Separate(&'static str),
    /// `-Wconversion`.
    Joined(&'static str),
}

/// An error completes a sentence that begins with the flag.
#[derive(Clone, Copy)]
pub enum Effect {
    /// Bears on the command: what is written, and how the build runs.
    Set(fn(&mut Request)),
    SetWith(fn(&mut Request, &str) -> Result<(), String>),
    /// Bears on how messages are shown, and so suits a whole build too.
    Show(fn(&mut Request, &str) -> Result<(), String>),
    /// Bears on the shader, and so on its key in the cache.
    Compile(fn(&mut ParsedFlags)),
    CompileWith(fn(&mut ParsedFlags, &str) -> Result<(), String>),
    Include,
    /// DXC's output means the same without it. It is passed on if DXC stands in.
    Harmless,
    /// The same, but not passed on.
    Ignored,
    /// Would change the output. DXC can stand in.
    NeedsDxc,
    /// Asks for something other than a compile.
    Refused,
}

impl Flag {
    /// One of its names with its value, as the help shows it.
    pub fn spelled(&self, name: &str) -> String {
        match self.syntax {
            Switch => name.to_owned(),
            Value(value) | Separate(value) => format!("{name} {value}"),
            Joined(value) => format!("{name}{value}"),
        }
    }

    pub fn usage(&self) -> String {
        let (last, others) = self.names.split_last().expect("a flag has a name");
        others.iter().map(|name| format!("{name}, ")).collect::<String>() + &self.spelled(last)
    }
}

const fn flag(
    names: &'static [&'static str],
    syntax: Syntax,
    about: &'static str,
    effect: Effect,
) -> Flag {
    Flag { names, syntax, about, effect }
}

#[rustfmt::skip]
pub static GROUPS: &[Group] = &[
    Group { title: "What to compile", flags: &[
        flag(&["-T"], Value("PROFILE"), "The target, such as `cs_6_6`, `lib_6_6` or `rootsig_1_1`",
            CompileWith(ParsedFlags::set_profile)),
        flag(&["-E"], Value("NAME"), "The entry point; `main` by default",
            CompileWith(|p, name| set(&mut p.options.hlsl.entry, name))),
        flag(&["-D"], Value("NAME[=VALUE]"), "Define a macro; as 1 by default",
            CompileWith(ParsedFlags::define)),
        flag(&["-I"], Value("DIR"), "Search this folder for includes", Include),
        flag(&["-HV"], Separate("YEAR"), "The language: 2016, 2017, 2018, 2021 (the default) or 202x",
            CompileWith(|p, year| choose(year, &mut p.options.hlsl.version, &[
                ("2016", Some(2016)), ("2017", Some(2017)), ("2018", Some(2018)),
                ("2021", Some(2021)), ("202x", Some(2029)),
            ]))),
        flag(&["-mtriple", "--mtriple"], Separate("TRIPLE"), "Replace the target triple of IR",
            CompileWith(|p, triple| set(&mut p.options.triple, triple))),
        flag(&["--check-all"], Switch, "Also check what nothing reaches in the headers",
            Compile(|p| p.options.check_all = true)),
    ]},
    Group { title: "Outputs", flags: &[
        flag(&["-Fo"], Value("FILE"), "Write the container",
            SetWith(|r, path| set(&mut r.outputs.main, path))),
        flag(&["-o"], Separate("FILE"), "The same; `-` is standard output",
            SetWith(|r, path| set(&mut r.outputs.main, path))),
        flag(&["-filetype", "--filetype"], Separate("obj|asm|bc"), "Write there a container, assembly, or bare DXIL bitcode",
            SetWith(|r, kind| choose(kind, &mut r.outputs.form, &[
                ("obj", Some(Form::Container)), ("asm", Some(Form::Assembly)), ("bc", Some(Form::Bitcode)),
            ]))),
        flag(&["--print"], Separate("ir|embedded|root-signature"), "Print the module before lowering, after it with its parts, or its root signatures",
            SetWith(|r, what| choose(what, &mut r.outputs.form, &[
                ("ir", Some(Form::Ir)), ("embedded", Some(Form::Embedded)),
                ("root-signature", Some(Form::RootSignatureText)),
            ]))),
        flag(&["-Fh"], Value("FILE"), "Write the container as a C header",
            SetWith(|r, path| set(&mut r.outputs.header, path))),
        flag(&["-Vn"], Value("NAME"), "The header's variable; `g_ENTRY` by default",
            SetWith(|r, name| set(&mut r.outputs.variable, name))),
        flag(&["-Fc"], Value("FILE"), "Write the listing",
            SetWith(|r, path| set(&mut r.outputs.listing, path))),
        flag(&["-Fe"], Value("FILE"), "Write the warnings and errors there too",
            SetWith(|r, path| set(&mut r.outputs.messages, path))),
        flag(&["-Frs"], Separate("FILE"), "Write the root signature as a container of its own",
            SetWith(|r, path| r.outputs.add_part(Form::RootSignature, path))),
        flag(&["-Fre"], Separate("FILE"), "Write the reflection as a container of its own",
            SetWith(|r, path| r.outputs.add_part(Form::Reflection, path))),
        flag(&["-Fsh"], Separate("FILE"), "Write the shader's hash",
            SetWith(|r, path| r.outputs.add_part(Form::Hash, path))),
        flag(&["-Qstrip_reflect"], Switch, "Leave the reflection out of the container",
            Compile(|p| p.stripped.push(PartName::REFLECTION))),
        flag(&["-Qstrip_rootsignature"], Switch, "Leave the root signature out of the container",
            Compile(|p| p.stripped.push(PartName::ROOT_SIGNATURE))),
        flag(&["-P", "-Po"], Switch, "Only preprocess, to `INPUT.i`",
            Set(|r| r.outputs.preprocesses = true)),
        flag(&["-Fi"], Value("FILE"), "Where `-P` writes",
            SetWith(|r, path| set(&mut r.outputs.preprocessed, path))),
        flag(&["--touch"], Switch, "Give unchanged outputs a new time too; the default under Make",
            Set(|r| r.settings.touch = Some(true))),
        flag(&["--no-touch"], Switch, "Let them keep their time",
            Set(|r| r.settings.touch = Some(false))),
    ]},
    Group { title: "Containers", flags: &[
        flag(&["-dumpbin"], Switch, "The input is a container: list it, or write it with the changes that other flags ask for",
            Compile(|_| {})),
        flag(&["-link"], Switch, "The input is libraries, joined by `;`: [link](linking.md) them for `-T`",
            Compile(|p| p.links = true)),
        flag(&["--library"], Separate("FILE"), "One more library to link",
            CompileWith(|p, path| { p.libraries.push(path.to_owned()); Ok(()) })),
        flag(&["-import-binding-table"], Value("FILE"), "Give resources without a register those in this [table](linking.md#binding-tables)",
            CompileWith(|p, path| set(&mut p.binding_table, path))),
        flag(&["-binding-table-define"], Separate("NAME"), "The same, from a macro",
            CompileWith(|p, name| set(&mut p.options.hlsl.binding_table_macro, name))),
        flag(&["-recompile"], Switch, "The input is a PDB, or a container with debug info: compile its sources again",
            Compile(|p| p.recompiles = true)),
        flag(&["-setrootsignature"], Value("FILE"), "Give the container the root signature that is in this one",
            CompileWith(|p, path| set(&mut p.edits.root_signature, path))),
        flag(&["-verifyrootsignature"], Value("FILE"), "Fail unless the root signature in this container serves the shader",
            CompileWith(|p, path| set(&mut p.edits.verified_root_signature, path))),
        flag(&["-extractrootsignature"], Switch, "Have `-Fo` write only the root signature",
            Set(|r| r.outputs.form = Some(Form::RootSignature))),
        flag(&["-setprivate"], Value("FILE"), "Add this file to the container as private data",
            CompileWith(|p, path| set(&mut p.edits.private_data, path))),
        flag(&["-getprivate"], Value("FILE"), "Write the private data",
            SetWith(|r, path| r.outputs.add_part(Form::PrivateData, path))),
        flag(&["-Qstrip_priv"], Switch, "Leave the private data out of the container",
            Compile(|p| p.stripped.push(PartName::PRIVATE))),
    ]},
    Group { title: "Dependencies", flags: &[
        flag(&["-MF"], Value("FILE"), "Write a depfile, in the same run as the other outputs",
            SetWith(|r, path| { r.outputs.depfile = Some(Depfile::At(path.into())); Ok(()) })),
        flag(&["-MD"], Switch, "Write it to `INPUT.d`",
            Set(|r| _ = r.outputs.depfile.get_or_insert(Depfile::BesideInput))),
        flag(&["-M"], Switch, "Write it to standard output",
            Set(|r| _ = r.outputs.depfile.get_or_insert(Depfile::At("-".into())))),
        flag(&["-MT"], Separate("NAME"), "Its target; the first output by default",
            SetWith(|r, name| set(&mut r.outputs.depfile_target, name))),
        flag(&["-MP"], Switch, "Add an empty rule for each header, so that Make survives its deletion",
            Set(|r| r.outputs.empty_rules = true)),
        flag(&["--depend-on-folders"], Switch, "Add the folders in which a new header would shadow an included one",
            Set(|r| r.outputs.depends_on_folders = true)),
        flag(&["-H", "-Vi"], Switch, "List the included files on standard output",
            Set(|r| r.outputs.lists_includes = true)),
    ]},
    Group { title: "Code", flags: &[
        flag(&["-O1", "-O2", "-O3"], Switch, "Optimise (the default); the three are one level",
            Compile(|p| p.options.disable_optimizations = false)),
        flag(&["-O0", "-Od"], Switch, "Optimise only as far as valid DXIL demands",
            Compile(|p| p.options.disable_optimizations = true)),
        flag(&["-enable-16bit-types"], Switch, "Make `half` and `min16*` true 16-bit types",
            Compile(|p| p.options.hlsl.native_16bit = true)),
        flag(&["-Zpr"], Switch, "Store matrices by rows",
            Compile(|p| p.options.hlsl.row_major = true)),
        flag(&["-Zpc"], Switch, "Store matrices by columns (the default)",
            Compile(|p| p.column_major = true)),
        flag(&["-Gis"], Switch, "Keep to IEEE arithmetic, as if all were `precise`",
            Compile(|p| p.options.hlsl.ieee_strict = true)),
        flag(&["-fno-unsafe-math-optimizations", "-fno-associative-math", "-fno-reciprocal-math", "-fsigned-zeros", "-fhonor-nans", "-fhonor-infinities"],
            Switch, "Parts of `-Gis`, each of which gives all of it",
            Compile(|p| p.options.hlsl.ieee_strict = true)),
        flag(&["-denorm"], Value("any|preserve|ftz"), "What 32-bit arithmetic does with denormal numbers",
            CompileWith(|p, mode| choose(mode, &mut p.options.hlsl.denormals, &[
                ("any", Denormals::Any), ("preserve", Denormals::Preserve), ("ftz", Denormals::FlushToZero),
            ]))),
        flag(&["-all_resources_bound", "-all-resources-bound"], Switch, "Promise that every resource is bound",
            Compile(|p| p.options.hlsl.all_resources_bound = true)),
        flag(&["-res_may_alias", "-res-may-alias"], Switch, "Assume that UAVs and SRVs may alias",
            Compile(|p| p.options.hlsl.resources_may_alias = true)),
        flag(&["-pack_optimized", "-pack-optimized"], Switch, "Pack signatures tightly",
            Compile(|p| p.options.hlsl.pack_optimized = true)),
        flag(&["-pack_prefix_stable", "-pack-prefix-stable"], Switch, "Pack them in order (the default)",
            Compile(|p| p.options.hlsl.pack_optimized = false)),
        flag(&["-Gfa"], Switch, "Flatten the branches that have no hint",
            Compile(|p| p.options.hlsl.prefer_flow_control = Some(false))),
        flag(&["-Gfp"], Switch, "Keep them as branches",
            Compile(|p| p.options.hlsl.prefer_flow_control = Some(true))),
        flag(&["-auto-binding-space"], Separate("N"), "The space of the resources that name none",
            CompileWith(|p, space| set(&mut p.options.hlsl.default_space, space))),
        flag(&["-rootsig-define"], Separate("MACRO"), "Take the root signature from this macro",
            CompileWith(|p, name| set(&mut p.options.hlsl.root_signature_macro, name))),
        flag(&["-force_rootsig_ver", "-force-rootsig-ver"], Value("rootsig_1_0|rootsig_1_1"), "The root signature's version",
            CompileWith(|p, version| choose(version, &mut p.options.hlsl.root_signature_version, &[
                ("rootsig_1_0", Some((1, 0))), ("rootsig_1_1", Some((1, 1))),
            ]))),
        flag(&["-validator-version"], Separate("1.N"), "Write a container for this version of the validator",
            CompileWith(|p, text| version(text).map(|it| p.options.hlsl.validator_version = Some(it)))),
        flag(&["-exports"], Separate("NAMES"), "Exports just these, as in `a;b=c`, which shows `c` as `b`",
            CompileWith(|p, list| { p.options.hlsl.exports.push(list.into()); Ok(()) })),
        flag(&["-export-shaders-only"], Switch, "Exports no plain function", Compile(|p| p.options.hlsl.exports_shaders_only = true)),
        flag(&["-enable-payload-qualifiers"], Switch, "Heeds a ray payload's access qualifiers in Shader Model 6.6",
            Compile(|p| p.options.hlsl.payload_qualifiers = Some(true))),
        flag(&["-disable-payload-qualifiers"], Switch, "Ignores them, and lets a payload do without",
            Compile(|p| p.options.hlsl.payload_qualifiers = Some(false))),
        flag(&["-default-linkage"], Separate("internal|external"), "Whether a library exports the functions without `export`",
            CompileWith(|p, linkage| choose(linkage, &mut p.options.hlsl.export_all, &[
                ("internal", false), ("external", true),
            ]))),
        flag(&["-Gec"], Switch, "Accept writable globals and Direct3D 9's semantics, in HLSL 2016",
            Compile(|p| p.options.hlsl.backward_compatible = true)),
        flag(&["-flegacy-macro-expansion"], Switch, "Expand the operands of `##` first, as fxc does",
            Compile(|p| p.options.hlsl.legacy_macro_expansion = true)),
        flag(&["-flegacy-resource-reservation"], Switch, "Give no resource the written register of an unused one",
            Compile(|p| p.options.hlsl.legacy_resource_reservation = true)),
        flag(&["-precise-output"], Separate("SEMANTIC"), "Compute this output as if it were `precise`",
            CompileWith(|p, semantic| {
                p.options.hlsl.precise_outputs.push(semantic.into());
                Ok(())
            })),
        flag(&["-ignore-line-directives"], Switch, "Let `#line` change neither messages nor `__LINE__`",
            Compile(|p| p.options.hlsl.ignore_line_directives = true)),
    ]},
    Group { title: "Debug data", flags: &[
        flag(&["-Zi"], Switch, "Make debug data, with lines, variables and sources; in the container unless there is a PDB",
            Compile(|p| p.want_debug_info(false))),
        flag(&["-Zs"], Switch, "Make a slim PDB, with only what it takes to compile again",
            Compile(|p| p.want_debug_info(true))),
        flag(&["-Fd"], Value("FILE|DIR/"), "Write a PDB; in a folder, as `HASH.pdb`",
            SetWith(|r, path| r.outputs.add_part(Form::DebugData, path))),
        flag(&["-Qembed_debug"], Switch, "Keep it in the container too",
            Compile(|p| p.embeds_debug_data = Some(true))),
        flag(&["-Qstrip_debug"], Switch, "Leave it out of the container",
            Compile(|p| p.embeds_debug_data = Some(false))),
        flag(&["--debug-name="], Joined("FILE"), "Where the container tells a debugger to look; `-Fd`'s file by default",
            CompileWith(|p, name| set(&mut p.debug_name, name))),
        flag(&["-Qsource_in_debug_module"], Switch, "Keep the PDB's sources only in its debug program",
            Compile(|p| _ = p.pdb.get_or_insert(Pdb::SourceInModule))),
        flag(&["-Qpdb_in_private"], Switch, "Put the PDB in the container, as its private data",
            Compile(|p| p.edits.has_private_pdb = true)),
        flag(&["-Zsb"], Switch, "The hash, and so the PDB's name, covers only the program (the default)",
            Compile(|p| (p.hashes_source, p.edits.names_pdb) = (false, true))),
        flag(&["-Zss"], Switch, "It covers the sources and the arguments too",
            Compile(|p| p.hashes_source = true)),
    ]},
    Group { title: "Messages", flags: &[
        flag(&["-WX"], Switch, "Make warnings errors",
            Compile(|p| p.warnings.are_errors = true)),
        flag(&["-no-warnings"], Switch, "Show no warnings",
            Compile(|p| p.warnings.are_off = true)),
        flag(&["-W"], Joined("[no-|error=|no-error=]NAME"), "Control one warning; an unknown name is harmless",
            CompileWith(|p, rule| { p.warnings.add_rule(rule); Ok(()) })),
        flag(&["-fdiagnostics-format="], Joined("clang|msvc|vi"), "How a message names its place",
            Show(|r, name| messages::parse_format(name).map(|it| r.settings.format = it))),
        flag(&["-fdiagnostics-color"], Switch, "Colour messages even in a pipe",
            Show(|r, _| { r.settings.colour = Some(true); Ok(()) })),
        flag(&["-fdiagnostics-color="], Joined("always|never|auto"), "When to colour messages",
            Show(|r, when| choose(when, &mut r.settings.colour, &[
                ("always", Some(true)), ("never", Some(false)), ("auto", None),
            ]))),
        flag(&["-Qunused-arguments"], Switch, "Skip unknown flags",
            Show(|r, _| { r.ignores_unknown = true; Ok(()) })),
    ]},
    Group { title: "Running", flags: &[
        flag(&["--watch"], Switch, "Compile again at every change",
            Set(|r| r.settings.watch = true)),
        flag(&["--daemon"], Switch, "Compile in the daemon, which is started if need be",
            Set(|r| r.settings.daemon = true)),
        flag(&["--json"], Switch, "Print one report line for each build on standard output",
            Set(|r| r.settings.json = true)),
        flag(&["--explain"], Switch, "Say what was computed again, and which change caused it",
            Set(|r| r.settings.explain = true)),
        flag(&["--time-trace"], Separate("FILE"), "Write a trace for Perfetto",
            SetWith(|r, path| set(&mut r.settings.time_trace, path))),
        flag(&["-ftime-trace="], Joined("FILE"), "The same",
            SetWith(|r, path| set(&mut r.settings.time_trace, path))),
        flag(&["-j"], Value("N"), "Threads; one for each core by default",
            SetWith(|r, threads| set(&mut r.settings.jobs, threads))),
        flag(&["--fallback-dxc"], Separate("PATH"), "Hand a shader that is not supported to this dxc",
            SetWith(|r, path| set(&mut r.settings.fallback, path))),
        flag(&["--crash-on-error"], Switch, "Treat an error as a bug in the compiler, to try out a build system",
            Compile(|p| p.crashes_on_error = true)),
        flag(&["-h", "-?", "-help", "--help"], Switch, "Show the help",
            Set(|r| r.action = Action::Help)),
        flag(&["--help-hidden"], Switch, "List every flag, with those that are harmless or refused",
            Set(|r| r.action = Action::FlagTable)),
        flag(&["-version", "--version"], Switch, "Show the version",
            Set(|r| r.action = Action::Version)),
    ]},
    Group { title: "Flags of dxc that are harmless", flags: &[
        flag(&["-nologo", "-v", "-verbose", "-ftime-report", "-ftime-trace"], Switch, "dxc's own chatter", Harmless),
        flag(&["-Vd"], Switch, "The container is checked and signed anyway", Harmless),
        flag(&["-select-validator"], Separate("NAME"), "The checks are built in", Harmless),
        flag(&["-Ges"], Switch, "Stricter syntax", Harmless),
        flag(&["-Cc", "-Ni", "-No", "-Lx"], Switch, "The look of the listing", Harmless),
        flag(&["-Qstrip_reflect_from_dxil", "-Qkeep_reflect_in_dxil"], Switch, "Where reflection is kept", Harmless),
        flag(&["--all-warnings", "-fdiagnostics-show-option", "-fno-diagnostics-show-option",
            "-fdisable-loc-tracking"], Switch, "Details of messages", Harmless),
        flag(&["-ferror-limit=", "-ftime-trace-granularity="], Joined("N"), "dxc's own limits", Harmless),
        flag(&["-fdiagnostics-show-category=", "-fconstexpr-depth=", "-fconstexpr-steps=",
            "-fconstexpr-backtrace-limit="], Joined("N"), "The same, from clang", Ignored),
        flag(&["-encoding"], Separate("NAME"), "A file's byte order mark decides; text is written as UTF-8", Ignored),
        flag(&["-funsafe-math-optimizations", "-fassociative-math", "-fno-honor-nans", "-fno-honor-infinities"],
            Switch, "Freedoms that HLSL gives anyway", Ignored),
        flag(&["-no-legacy-cbuf-layout", "-not_use_legacy_cbuf_load"], Switch, "dxc ignores them too", Harmless),
        flag(&["-ffinite-math-only", "-fno-finite-math-only"], Switch, "They bear on `-spirv` alone", Harmless),
        flag(&["-fspv-", "-fvk-", "-Oconfig="], Joined("..."), "The same", Harmless),
        flag(&["-fspv-max-id"], Separate("N"), "The same", Harmless),
        flag(&["-fvk-b-shift", "-fvk-t-shift", "-fvk-s-shift", "-fvk-u-shift", "-fvk-bind-globals",
            "-fvk-bind-resource-heap", "-fvk-bind-sampler-heap", "-fvk-bind-counter-heap"], Separate("N SPACE"),
            "The same", Harmless),
        flag(&["-fvk-bind-register", "-vkbr"], Separate("REGISTER SPACE BINDING SET"), "The same", Harmless),
        flag(&["-enable-lifetime-markers", "-disable-lifetime-markers", "-force-zero-store-lifetimes",
            "-fnew-inlining-behavior", "-preserve-intermediate-values", "-disable-exception-handling",
            "-ignore-opt-semdefs"], Switch, "The inside of dxc's optimiser", Harmless),
        flag(&["-opt-disable", "-opt-enable", "-memdep-block-scan-limit", "-ignore-semdef", "-override-semdef"], Separate("NAME"),
            "The same", Harmless),
        flag(&["-opt-select"], Separate("NAME VARIANT"), "The same", Harmless),
    ]},
    Group { title: "Flags of dxc that need DXC", flags: &[
        flag(&["-spirv", "-metal"], Switch, "Other targets", NeedsDxc),
        ]},
    Group { title: "Flags of dxc that are refused", flags: &[
        flag(&["-fcgl", "-ast-dump", "-ast-dump-implicit", "-Odump", "-print-before-all", "-print-after-all",
            "-skip-serialization"], Switch, "dxc's intermediate forms; see `--print ir`", Refused),
        flag(&["-print-before", "-print-after"], Separate("PASS"), "The same", Refused),
        flag(&["-verify"], Joined("..."), "dxc's own tests", Refused),
        flag(&["-external", "-external-fn"], Separate("NAME"), "Another compiler library", Refused),
    ]},
];

fn set<T: FromStr<Err: ToString>>(field: &mut Option<T>, text: &str) -> Result<(), String> {
    let wrong = |error: T::Err| format!("is wrong: {}", error.to_string());
    *field = Some(text.parse().map_err(wrong)?);
    Ok(())
}

fn choose<T: Copy>(text: &str, field: &mut T, choices: &[(&str, T)]) -> Result<(), String> {
    let names = || choices.iter().map(|choice| choice.0).collect::<Vec<_>>().join(", ");
    let chosen = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(text));
    *field = chosen.ok_or_else(|| format!("must be one of: {}", names()))?.1;
    Ok(())
}

fn version(text: &str) -> Result<(u32, u32), String> {
    let numbers =
        text.split_once('.').and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
    numbers.ok_or_else(|| "must be a version such as 1.8".to_owned())
}
