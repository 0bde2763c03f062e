//! Asking the queries for each kind of output, on as many threads as pay.

use dxil_container::{PartName, Signing, write};
use dxil_ir::{Module, text::ItemKind};
use dxil_lower::assembly::{self, Tables};

use crate::{
    Emit,
    database::{Database, Db},
    parallel::for_each_chunk,
    queries::{
        Fallible, Problems,
        bytes::{bitcode, container, function_blocks, layout, outline_chunk, parts, whole_module},
        functions::summarize_chunk,
        module::{
            checked, lone_root_signature, program, read_root_signatures, ready_to_lower,
            root_signature_problems,
        },
        recall::recall_checked,
        setup::{item_problems, triple},
    },
};

/// The output and its warnings. For [`Emit::Ir`] it only checks, and the output is empty.
pub(crate) fn emit(db: &Database, emit: Emit, threads: usize) -> Fallible<(Vec<u8>, Problems)> {
    let root = db.root();
    check_items(db, threads)?;
    match emit {
        Emit::Ir | Emit::Preprocessed => return Ok(Default::default()),
        Emit::RootSignature => return print_root_signatures(db),
        _ if triple(db).is_some_and(|it| it.ends_with("-rootsignature")) => {
            let (checked, warnings) = lone_root_signature(db)?;
            let signing = if checked.may_sign { Signing::Signed } else { Signing::Unsigned };
            let part = write::root_signature(&checked.signature);
            let module = Module { triple: triple(db), ..Module::default() };
            let bytes = match emit {
                Emit::Object => dxil_container::assemble([&part], signing),
                _ => assembly::embedded(module, [("RTS0", &part.data[..])]).into(),
            };
            return Ok((bytes, warnings));
        }
        _ => {}
    }

    let warnings = lower_functions(db)?;
    if emit == Emit::Assembly {
        let (program, shader) = (program(db), program(db).shader());
        let signatures = shader.as_ref().map(|shader| &shader.entry.signatures);
        let tables = Tables { flags: program.flags(), signatures, resources: program.resources() };
        return Ok((assembly::listing(&printable_module(db), tables).into(), warnings));
    }

    for_each_chunk(db, |db, chunk| _ = outline_chunk(db, chunk));
    layout(db, root);
    for_each_chunk(db, |db, chunk| _ = function_blocks(db, chunk));
    let bytes = match emit {
        Emit::Bitcode => bitcode(db).to_vec(),
        Emit::Embedded => {
            let names: Vec<_> = parts(db).map(|part| part.name.to_string()).collect();
            // As in LLVM, the program's global holds bare bitcode.
            let data = parts(db).map(|part| match part.name {
                PartName::PROGRAM => bitcode(db),
                _ => &part.data,
            });
            let parts = names.iter().map(String::as_str).zip(data);
            assembly::embedded(printable_module(db), parts).into()
        }
        _ => container(db),
    };
    Ok((bytes, warnings))
}

/// Goes only as far as [`whole_module`] needs.
pub(crate) fn lower(db: &Database, threads: usize) -> Fallible<((), Problems)> {
    check_items(db, threads)?;
    Ok(((), lower_functions(db)?))
}

fn check_items(db: &Database, threads: usize) -> Fallible<()> {
    db.threads.set(threads);
    db.recall().note_settings(db.root().settings(db));
    for_each_chunk(db, |db, chunk| _ = recall_checked(db, chunk));
    item_problems(db, db.root()).clone().stop_on_error()
}

fn lower_functions(db: &Database) -> Fallible<Problems> {
    ready_to_lower(db)?;
    for_each_chunk(db, |db, chunk| _ = summarize_chunk(db, chunk));
    checked(db)
}

/// The lowered module, with the input's triple.
fn printable_module(db: &dyn Db) -> Module {
    Module { triple: triple(db), ..whole_module(db) }
}

fn print_root_signatures(db: &dyn Db) -> Fallible<(Vec<u8>, Problems)> {
    let signatures = read_root_signatures(db, db.root());
    let mut problems = root_signature_problems(db);
    problems.stop_on_error()?;
    let labels = db.root().chunks(db).iter().flat_map(|it| it.items(db)).map(|it| it.label(db));
    let functions =
        labels.filter(|it| matches!(it.kind, ItemKind::Function | ItemKind::Declaration));
    Ok((signatures.print(functions.map(|label| &label.name)).into(), problems))
}
