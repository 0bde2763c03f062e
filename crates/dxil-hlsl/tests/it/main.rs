mod against_dxc;
mod bindings;
mod builtins;
mod debug_info;
mod diagnostics;
mod libraries;
mod limits;
mod mutants;
mod reuse;
mod signatures;
mod stability;

use std::sync::Arc;

use dxil_hlsl::{CheckOptions, Database, Dialect, Output};
use dxil_hlsl_syntax::{self as syntax, SourceFile, Unit};
use dxil_spec::Target;

/// Reads the few of dxc's flags that these tests use.
fn options(flags: &str) -> (CheckOptions, Target) {
    let words: Vec<_> = flags.split_whitespace().collect();
    let value = |flag| words.iter().position(|&word| word == flag).map(|at| words[at + 1]);
    let target = Target::from_profile(value("-T").unwrap_or("cs_6_6")).unwrap();
    let dialect = Dialect {
        shader_model: target.model,
        is_library: target.is_library(),
        hlsl_version: value("-HV").map_or(2021, |version| version.parse().unwrap_or(2029)),
        native_16bit: words.contains(&"-enable-16bit-types"),
        row_major: words.contains(&"-Zpr"),
        ieee_strict: false,
        default_space: None,
        export_all: false,
        is_for_linker: false,
        exported: None,
        has_payload_qualifiers: target.model >= dxil_spec::ShaderModel::V6_7,
        backward_compatible: words.contains(&"-Gec"),
        denorm: None,
        prefer_flow_control: None,
        precise_outputs: Vec::new(),
    };
    let options = CheckOptions {
        stage: target.stage,
        entry: value("-E").unwrap_or("main").into(),
        dialect,
        exports: Vec::new(),
        root_signature: None,
        root_signature_version: (1, 1),
        disable_optimizations: words.contains(&"-Od"),
        resources_may_alias: false,
        pack_optimized: false,
        all_resources_bound: false,
        validator_version: None,
        legacy_resource_reservation: false,
        check_all: words.contains(&"--check-all"),
    };
    (options, target)
}

fn front_end(source: &str, flags: &str) -> (Arc<Unit>, Output) {
    with_session(&Database::default(), (source, ""), flags, |session| session.compile())
}

/// Parses a source, and calls `work` on a stack of the size that the front end asks for. Includes
/// come from `testdata/hlsl`, but for `header.h`, which is the second text.
fn with_session<T: Send>(
    database: &Database,
    (source, header): (&str, &str),
    flags: &str,
    work: impl FnOnce(&dxil_hlsl::Session) -> T + Send,
) -> (Arc<Unit>, T) {
    let (options, target) = options(flags);
    let preprocessing = syntax::PreprocessOptions {
        stage: target.stage as u32,
        shader_model: (target.model.major(), target.model.minor()),
        hlsl_version: options.dialect.hlsl_version,
        native_16bit: options.dialect.native_16bit,
        ..syntax::PreprocessOptions::default()
    };
    let run = || {
        let mut open = |path: &str| {
            let text = match path.ends_with("header.h") {
                true => header.to_owned(),
                false => std::fs::read_to_string(shaders().join(path)).ok()?,
            };
            Some(Arc::new(SourceFile::new(text)))
        };
        let file = Arc::new(SourceFile::new(source));
        let mut session = database.session(0);
        let preprocessed =
            syntax::preprocess(&session, "test.hlsl", file, &preprocessing, &mut open);
        let unit = Arc::new(syntax::parse(&session, Arc::new(preprocessed)));
        session.open(unit.clone(), &options);
        session.take_executed();
        let output = work(&session);
        (unit, output)
    };
    let thread = std::thread::Builder::new().stack_size(dxil_hlsl::STACK_SIZE);
    std::thread::scope(|scope| thread.spawn_scoped(scope, run).unwrap().join().unwrap())
}

fn shaders() -> std::path::PathBuf {
    dxil_testkit::checkout().join("testdata/hlsl")
}

/// Each diagnostic and note on a line, with the text that it points at.
fn render(unit: &Unit, output: &Output) -> String {
    let placed = output
        .diagnostics
        .iter()
        .map(|it| it.clone().map_place(|at| output.locator.place(at, unit).unwrap()));
    let own =
        output.name_diagnostics.iter().cloned().chain(placed).filter_map(|it| unit.resolve(it));
    let quote = |place: Option<syntax::Location>| {
        let Some(syntax::Location { line, column, len, line_text, .. }) = place else {
            return String::new();
        };
        format!(" [{line}: {}]", &line_text[column as usize - 1..][..len as usize])
    };
    let mut text = String::new();
    for diagnostic in unit.diagnostics.iter().cloned().chain(own) {
        let severity = if diagnostic.is_error() { "error" } else { "warning" };
        text += &format!("{severity}: {}{}\n", diagnostic.message, quote(diagnostic.place));
        for note in diagnostic.notes {
            text += &format!("  note: {}{}\n", note.message, quote(note.place));
        }
    }
    text
}

fn module(source: &str, flags: &str) -> dxil_ir::Module {
    let (unit, output) = front_end(source, flags);
    let messages = render(&unit, &output);
    let module = output.module.unwrap_or_else(|| panic!("with `{flags}`:\n{messages}")).to_ir();
    module.functions.iter().for_each(|function| dxil_ir::verify(function).unwrap());
    module
}

/// A container that DXC's validator accepts.
fn container(source: &str, flags: &str) -> Vec<u8> {
    let (ours, target) = options(flags);
    let mut options = dxil_db::Options::default();
    (options.disable_optimizations, options.check_all) =
        (ours.disable_optimizations, ours.check_all);
    let hlsl = &mut options.hlsl;
    (hlsl.profile, hlsl.entry) = (target.to_string(), Some(ours.entry));
    (hlsl.native_16bit, hlsl.row_major) = (ours.dialect.native_16bit, ours.dialect.row_major);
    hlsl.version = flags.contains("-HV").then_some(ours.dialect.hlsl_version);
    hlsl.backward_compatible = ours.dialect.backward_compatible;
    let mut open = |path: &str| Some(std::fs::read_to_string(shaders().join(path)).ok()?.into());
    let source = dxil_db::Source::hlsl("test.hlsl", source);
    let output = dxil_db::Compiler::new().compile(&source, &options, &mut open);
    let container =
        output.bytes.unwrap_or_else(|| panic!("with `{flags}`: {:?}", output.diagnostics));
    dxil_testkit::dxc::validate(&container)
        .unwrap_or_else(|error| panic!("with `{flags}`: {error}"));
    container
}
