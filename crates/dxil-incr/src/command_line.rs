//! Reads a command line, and runs what it asks for.
//!
//! A single compile is read by the driver's table of flags. The subcommands are ordinary, and are clap's.

mod subcommands;

use dxil_driver::{
    Action, Dependency, Exit, Failure, Files, IDENTITY, Request, STANDARD_STREAM, flags,
};

use crate::{Context, build, environment, watch, worker};

const WORKER_FLAG: &str = "--persistent_worker";

pub fn run(context: &Context, mut arguments: Vec<String>) -> Result<Exit, Failure> {
    if context.compilers.is_none() && arguments.iter().any(|argument| argument == WORKER_FLAG) {
        arguments.retain(|argument| argument != WORKER_FLAG);
        return worker::serve(&arguments);
    }
    let mut is_watching = false;
    loop {
        let (mut words, mut response_files) = (arguments.clone(), Vec::new());
        let result = flags::expand_files(&context.base, &mut words, &mut response_files)
            .and_then(|()| run_expanded(context, words, response_files.clone()));
        match result {
            Ok(Exit::Restart) => is_watching = true,
            Err(failure) if is_watching && failure.exit == Exit::Usage => {
                context.console.say(&failure);
                if !watch::await_edit(context, &response_files) {
                    return Ok(Exit::Interrupted);
                }
            }
            result => return result,
        }
    }
}

fn run_expanded(
    context: &Context,
    mut arguments: Vec<String>,
    response_files: Vec<Dependency>,
) -> Result<Exit, Failure> {
    if let Some(position) = subcommands::position(&arguments) {
        arguments[..=position].rotate_right(1);
        return subcommands::run(context, arguments, response_files);
    }
    let mut request = Request::parse(&context.base, &arguments, environment::fallback())?;
    request.settings.response_files = response_files;
    if context.compilers.is_some() && request.shader.input == STANDARD_STREAM {
        return Err(Failure::usage("a worker's standard input holds its requests, not a shader"));
    }
    request.warnings.iter().for_each(|warning| context.console.warn(warning));
    match request.action {
        Action::Help => context.console.print(flags::help())?,
        Action::FlagTable => context.console.print(flags::flag_page())?,
        Action::Version => context.console.print(format!("dxil-incr {IDENTITY}\n"))?,
        Action::Compile => {
            let planner = |_: &Files| request.plan();
            return build::run(context, &request.settings, &planner);
        }
    }
    Ok(Exit::Success)
}

/// What a command line would compile. A `build` needs no `--out` here.
pub fn shaders(files: &Files, mut words: Vec<String>) -> Result<Vec<dxil_driver::Shader>, Failure> {
    let mut response_files = Vec::new();
    flags::expand_files(files.base(), &mut words, &mut response_files)?;
    response_files.iter().for_each(|it| _ = files.key(&it.path));
    match words.first() {
        Some(first) if first == "build" => subcommands::shaders(files, words),
        _ => Ok(vec![Request::parse(files.base(), &words, None)?.shader]),
    }
}

pub fn look_inside<T, E: std::fmt::Display>(
    context: &Context,
    path: &camino::Utf8Path,
    describe: impl FnOnce(&[u8]) -> Result<T, E>,
) -> Result<T, Failure> {
    let content = Files::new(&context.base).read(path);
    let content =
        content.map_err(|error| Failure::error(format!("cannot read {path}: {error}")))?;
    describe(&content.bytes).map_err(|error| Failure {
        place: Some(path.to_string()),
        ..Failure::error(error.to_string())
    })
}
