//! `build`, `daemon`, `cache`, `dump`, `dis`, `validate`, `lsp` and `completions`.

use std::num::NonZero;

use camino::Utf8PathBuf;
use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use dxil_db::internal::LocationFormat;
use dxil_driver::flags::{compiler_flags, long_flags, split_words};
use dxil_driver::{Dependency, Exit, Failure, Files, Language, Plan, Settings, Shader};

use super::look_inside;
use crate::plan::shadermake::ConfigOptions;
use crate::plan::{folders, shadermake};
use crate::{Context, build, cache_command, daemon, inspect};

const NAMES: [&str; 8] =
    ["build", "daemon", "cache", "dump", "dis", "validate", "lsp", "completions"];
/// The flags that may stand before a subcommand.
const LEADING_FLAGS: [&str; 4] = ["--daemon", "--watch", "--json", "--explain"];

const BUILD_EXAMPLES: &str = "\
Examples:
  dxil-incr build shaders --out out
  dxil-incr build shaders.cfg --out out -I include --binaryBlob --watch
  dxil-incr build blur.hlsl tonemap.hlsl --out out -X '-T cs_6_6'";

#[derive(Parser)]
#[command(name = "dxil-incr", args_override_self = true, disable_help_subcommand = true)]
enum Subcommand {
    /// Build many shaders, and only what has changed
    #[command(after_help = BUILD_EXAMPLES)]
    Build(Box<Build>),
    /// Control the process that keeps compilers warm for `--daemon`
    #[command(subcommand)]
    Daemon(daemon::Action),
    /// Look after the cache on disk
    Cache {
        action: cache_command::Action,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Show a container's parts, bindings, signatures, flags and digest
    Dump {
        container: Utf8PathBuf,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Show a container's program as text
    Dis { container: Utf8PathBuf },
    /// Check that a container is whole and signed, as the shared library's validator does
    Validate {
        container: Utf8PathBuf,
        /// Write it there if it passes
        #[arg(short, value_name = "FILE")]
        output: Option<Utf8PathBuf>,
    },
    /// Serve an editor, by the Language Server Protocol on standard input and output
    Lsp {
        /// Some clients always pass it
        #[arg(long = "stdio", hide = true)]
        _stdio: bool,
    },
    /// Print a shell's completion script
    Completions { shell: Shell },
}

#[derive(clap::Args)]
struct Build {
    /// Folders of .ll and .bc files, single files, and ShaderMake configurations (.cfg)
    #[arg(value_name = "INPUT", required_unless_present = "config")]
    inputs: Vec<Utf8PathBuf>,
    /// A ShaderMake configuration, whatever its extension
    #[arg(short, long, value_name = "FILE")]
    config: Vec<Utf8PathBuf>,
    /// The folder for the outputs
    #[arg(short, long, value_name = "DIR")]
    out: Utf8PathBuf,
    /// The outputs' extension
    #[arg(long = "outputExt", value_name = ".EXT", default_value = ".dxil")]
    extension: String,
    /// Build again at every change
    #[arg(long)]
    watch: bool,
    /// Print one report line for each build on standard output
    #[arg(long)]
    json: bool,
    /// Say what was compiled, and why
    #[arg(long, alias = "verbose")]
    explain: bool,
    /// Compile in the daemon
    #[arg(long)]
    daemon: bool,
    /// Threads [default: all cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Compile everything, without the cache
    #[arg(short, long)]
    force: bool,
    /// Remove the outputs of deleted sources and of dropped permutations
    #[arg(long)]
    prune: bool,
    /// Hand the shaders that are not supported to this dxc
    #[arg(long, value_name = "PATH")]
    fallback_dxc: Option<Utf8PathBuf>,
    /// Write a trace for Perfetto
    #[arg(long, value_name = "FILE")]
    time_trace: Option<Utf8PathBuf>,
    /// How a message names its place [default: clang]
    #[arg(long, value_name = "FORMAT", value_parser = dxil_driver::messages::parse_format)]
    diagnostics_format: Option<LocationFormat>,
    #[command(flatten)]
    compiler: CompilerOptions,
    #[command(flatten)]
    for_config: ConfigOptions,
    #[command(flatten)]
    ignored: IgnoredOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "For the compiler", rename_all = "camelCase")]
struct CompilerOptions {
    /// Define a macro
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Search this folder for includes; for a configuration, it starts at that file's folder
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<Utf8PathBuf>,
    /// The level of optimisation [default: 3]
    #[arg(short = 'O', long, value_name = "0..3", value_parser = clap::value_parser!(u8).range(..=3))]
    optimization: Option<u8>,
    /// Any flags of a single compile that say how to compile
    #[arg(short = 'X', long, value_name = "FLAGS", allow_hyphen_values = true)]
    compiler_options: Vec<String>,
    /// Also check the functions that nothing reaches
    #[arg(long = "check-all")]
    check_all: bool,
    /// Make warnings errors
    #[arg(long = "WX")]
    warnings_are_errors: bool,
    /// dxc's -all-resources-bound
    #[arg(long)]
    all_resources_bound: bool,
    /// dxc's -Zpr
    #[arg(long)]
    matrix_row_major: bool,
    /// dxc's -Qstrip_reflect
    #[arg(long)]
    strip_reflection: bool,
    /// dxc's -Zi -Qembed_debug
    #[arg(long = "embedPDB")]
    embed_debug_data: bool,
}

/// What ShaderMake's callers pass, and makes no difference to the outputs.
#[derive(clap::Args)]
#[command(rename_all = "camelCase")]
struct IgnoredOptions {
    #[arg(long, hide = true)]
    serial: bool,
    #[arg(short = 'p', long = "platform", hide = true, value_parser = ["DXIL"])]
    _platform: Option<String>,
    #[arg(long = "continue", hide = true, action = clap::ArgAction::Count)]
    #[arg(aliases = ["colorize", "compactProgress", "hlsl2021", "useAPI", "noRegShifts"])]
    _switches: u8,
    #[arg(long = "compiler", hide = true, aliases = ["project", "relaxedInclude", "retryCount"])]
    #[arg(aliases = ["sRegShift", "tRegShift", "bRegShift", "uRegShift", "vulkanVersion", "spirvExt"])]
    _values: Vec<String>,
}

/// Where in `arguments` a subcommand stands, if one does.
pub fn position(arguments: &[String]) -> Option<usize> {
    let position =
        arguments.iter().position(|argument| !LEADING_FLAGS.contains(&argument.as_str()))?;
    NAMES.contains(&arguments[position].as_str()).then_some(position)
}

pub fn run(
    context: &Context,
    arguments: Vec<String>,
    response_files: Vec<Dependency>,
) -> Result<Exit, Failure> {
    let console = &context.console;
    let subcommand = match parse(arguments) {
        Ok(subcommand) => subcommand,
        Err(error) if error.use_stderr() => return Err(misuse(&error)),
        Err(help) => return console.print(help.to_string()).map(|()| Exit::Success),
    };
    match subcommand {
        Subcommand::Build(build) => return build.run(context, response_files),
        Subcommand::Daemon(action) => return daemon::command(console, action),
        Subcommand::Cache { action, json } => return cache_command::run(context, action, json),
        Subcommand::Dump { container, json } => {
            console.print(look_inside(context, &container, |bytes| inspect::dump(bytes, json))?)?;
        }
        Subcommand::Dis { container } => {
            console.print(look_inside(context, &container, dxil_driver::disassemble)?)?
        }
        Subcommand::Validate { container, output } => {
            crate::validate::run(context, &container, output.as_deref())?
        }
        Subcommand::Lsp { .. } => return crate::lsp::run(context),
        Subcommand::Completions { shell } => console.print(completions(shell))?,
    }
    Ok(Exit::Success)
}

/// Those of a `build`, which here needs no `--out`.
pub fn shaders(files: &Files, mut arguments: Vec<String>) -> Result<Vec<Shader>, Failure> {
    arguments.extend(["--out".to_owned(), ".".to_owned()]);
    let Subcommand::Build(build) = parse(arguments).map_err(|it| misuse(&it))? else {
        return Ok(Vec::new());
    };
    let flags = build.compiler.flags();
    let (configs, others, _) = build.templates(&flags)?;
    Ok(build
        .plan(files, &configs, &others)?
        .targets
        .into_iter()
        .flat_map(|it| it.shaders)
        .collect())
}

fn parse(mut arguments: Vec<String>) -> Result<Subcommand, clap::Error> {
    // To ShaderMake `-h` means headers. Help in their place would pass for a build that succeeded.
    if arguments[0] == "build" && arguments.len() > 2 {
        arguments
            .iter_mut()
            .filter(|word| *word == "-h")
            .for_each(|word| *word = "--header".into());
    }
    Subcommand::try_parse_from(["dxil-incr".to_owned()].into_iter().chain(arguments))
}

fn misuse(error: &clap::Error) -> Failure {
    Failure::usage(error.to_string().trim_start_matches("error: ").trim_end())
}

fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    let flags = long_flags().map(|(name, help, takes_value)| {
        let action = if takes_value { clap::ArgAction::Set } else { clap::ArgAction::SetTrue };
        clap::Arg::new(name).long(name).help(help).action(action)
    });
    let mut grammar = Subcommand::command().args(flags).subcommand_required(false);
    // clap's script for bash loses the subcommands of a program with a hyphen in its name.
    let name = if shell == Shell::Bash { "dxil_incr" } else { "dxil-incr" };
    clap_complete::generate(shell, &mut grammar, name, &mut script);
    String::from_utf8_lossy(&script).replace(" dxil_incr\n", " dxil-incr\n")
}

impl Build {
    /// Also returns what the compiler's flags say about messages.
    fn templates<'a>(
        &'a self,
        flags: &'a [String],
    ) -> Result<(shadermake::Template<'a>, folders::Template<'a>, Settings), Failure> {
        let CompilerOptions { define, include, optimization, .. } = &self.compiler;
        let (out, extension) = (&*self.out, &*self.extension);
        let configs = shadermake::Template {
            options: &self.for_config,
            defines: define,
            include_folders: include,
            level: *optimization,
            flags,
            out,
            extension,
        };
        let defines = define.iter().flat_map(|define| ["-D".to_owned(), define.clone()]);
        let includes = include.iter().flat_map(|folder| ["-I".to_owned(), folder.to_string()]);
        let level = optimization.map(|level| format!("-O{level}"));
        let all_flags: Vec<_> =
            defines.chain(includes).chain(level).chain(flags.to_vec()).collect();
        let given = compiler_flags(&all_flags)?;
        Ok((configs, folders::Template { shader: given.shader, out, extension }, given.settings))
    }

    fn run(&self, context: &Context, response_files: Vec<Dependency>) -> Result<Exit, Failure> {
        let flags = self.compiler.flags();
        let (configs, others, given) = self.templates(&flags)?;
        let settings = Settings {
            watch: self.watch,
            json: self.json,
            explain: self.explain,
            daemon: self.daemon,
            touch: Some(false),
            force: self.force,
            prune: self.prune,
            jobs: if self.ignored.serial { NonZero::new(1) } else { self.jobs },
            fallback: self.fallback_dxc.clone(),
            time_trace: self.time_trace.clone(),
            format: self.diagnostics_format.unwrap_or(given.format),
            colour: given.colour,
            response_files,
            name: Some(format!("{:?}", (&self.inputs, &self.config, &self.out))),
            out: Some(self.out.clone()),
        };
        build::run(context, &settings, &|files| self.plan(files, &configs, &others))
    }

    fn plan(
        &self,
        files: &Files,
        configs: &shadermake::Template,
        others: &folders::Template,
    ) -> Result<Plan, Failure> {
        let mut plan = Plan::default();
        let is_config = |input: &&Utf8PathBuf| {
            input.extension().is_some_and(|it| it.eq_ignore_ascii_case("cfg"))
        };
        for config in self.inputs.iter().filter(is_config).chain(&self.config) {
            configs.add(files, config, &mut plan)?;
        }
        for input in self.inputs.iter().filter(|input| !is_config(input)) {
            let before = plan.targets.len();
            others.add(files.base(), input, &mut plan)?;
            match plan.targets.get(before).map(|target| &target.shaders[0]) {
                None if !self.watch => {
                    return Err(Failure::error(format!(
                        "{input} holds no .ll or .bc file; for HLSL, name a ShaderMake configuration or the files"
                    )));
                }
                Some(shader)
                    if shader.language() == Language::Hlsl
                        && !shader.flags.iter().any(|flag| flag == "-T") =>
                {
                    return Err(Failure::usage(format!(
                        "{input} needs a target profile, such as `-X '-T cs_6_6'`"
                    )));
                }
                _ => {}
            }
        }
        plan.refuse_clashes()?;
        Ok(plan)
    }
}

impl CompilerOptions {
    /// But for defines, include folders and the level.
    fn flags(&self) -> Vec<String> {
        let switches = [
            (self.check_all, "--check-all"),
            (self.warnings_are_errors, "-WX"),
            (self.all_resources_bound, "-all-resources-bound"),
            (self.matrix_row_major, "-Zpr"),
            (self.strip_reflection, "-Qstrip_reflect"),
            (self.embed_debug_data, "-Zi -Qembed_debug"),
        ];
        let switches = switches.into_iter().filter_map(|(is_on, flags)| is_on.then_some(flags));
        switches
            .chain(self.compiler_options.iter().map(String::as_str))
            .flat_map(split_words)
            .collect()
    }
}
