//! What the command line of a single compile asks for.

use std::num::NonZero;
use std::path::Path;

use camino::Utf8PathBuf;
use dxil_db::internal::LocationFormat;

use super::parsed::ParsedFlags;
use super::scan::{Use, Word, scan};
use super::table::Effect;
use crate::{Dependency, Failure, Form, Language, Shader};

/// A single compile, or one of the other things that its flags can ask for.
#[derive(Default)]
pub struct Request {
    pub action: Action,
    /// Its forms are left to the plan.
    pub shader: Shader,
    pub outputs: Outputs,
    pub settings: Settings,
    pub(super) ignores_unknown: bool,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Action {
    #[default]
    Compile,
    Help,
    FlagTable,
    Version,
}

/// How a command builds, as opposed to what.
#[derive(Clone, Default)]
pub struct Settings {
    pub watch: bool,
    pub json: bool,
    pub explain: bool,
    pub daemon: bool,
    /// Gives unchanged outputs a new time too. `None` is under Make, which has no `restat`.
    pub touch: Option<bool>,
    /// Takes nothing from a cache or an earlier build.
    pub force: bool,
    /// Removes the outputs of deleted sources and dropped permutations.
    pub prune: bool,
    pub jobs: Option<NonZero<usize>>,
    pub fallback: Option<Utf8PathBuf>,
    pub time_trace: Option<Utf8PathBuf>,
    pub format: LocationFormat,
    /// `None` is on a terminal.
    pub colour: Option<bool>,
    /// Those that the command line came from, which no output may replace.
    pub response_files: Vec<Dependency>,
    /// For `build`, what tells it from other builds in this folder. A single compile has none: it
    /// makes no folders, prints no summary, and uses a cache only where one is named.
    pub name: Option<String>,
    /// For `build`, the folder of the outputs.
    pub out: Option<Utf8PathBuf>,
}

/// The files that a single compile is to write.
#[derive(Default)]
pub struct Outputs {
    /// `-o` or `-Fo`, and what `--filetype` or `--print` puts there.
    pub main: Option<Utf8PathBuf>,
    pub form: Option<Form>,
    pub listing: Option<Utf8PathBuf>,
    pub header: Option<Utf8PathBuf>,
    pub variable: Option<String>,
    pub messages: Option<Utf8PathBuf>,
    /// The root signature, the reflection and the like, each in a file of its own.
    pub parts: Vec<(Form, Utf8PathBuf)>,
    pub preprocesses: bool,
    pub preprocessed: Option<Utf8PathBuf>,
    pub depfile: Option<Depfile>,
    pub depfile_target: Option<String>,
    pub empty_rules: bool,
    pub depends_on_folders: bool,
    pub lists_includes: bool,
}

/// Where it goes.
pub enum Depfile {
    BesideInput,
    At(Utf8PathBuf),
}

impl Outputs {
    pub(super) fn add_part(&mut self, form: Form, path: &str) -> Result<(), String> {
        self.parts.retain(|part| part.0 != form);
        self.parts.push((form, path.into()));
        Ok(())
    }
}

impl Request {
    /// `fallback` is the `dxc` that stands in unless a flag names another.
    pub fn parse(
        base: &Path,
        arguments: &[String],
        fallback: Option<Utf8PathBuf>,
    ) -> Result<Request, Failure> {
        let settings = Settings { fallback, ..Settings::default() };
        Request { settings, ..Request::default() }.read(base, arguments, None)
    }

    /// The arguments of a call to DXC's library, which need not name the source.
    pub fn parse_call(arguments: &[String]) -> Result<Request, Failure> {
        let request = Request::default().read(Path::new(""), arguments, Some("hlsl.hlsl"))?;
        match request.action {
            Action::Compile => Ok(request),
            _ => Err(Failure::usage("the arguments ask for something other than a compile")),
        }
    }

    fn read(
        self,
        base: &Path,
        arguments: &[String],
        unnamed: Option<&str>,
    ) -> Result<Request, Failure> {
        let mut request = self;
        let (mut inputs, mut unknown) = (Vec::new(), Vec::new());
        let mut follows_preprocess = false;
        let mut after_preprocess = None;
        for word in scan(base, arguments)? {
            match &word {
                Word::Flag(flag) => request.apply(flag)?,
                Word::Unknown(text) => unknown.push(*text),
                Word::Input(path) => {
                    after_preprocess =
                        after_preprocess.or(follows_preprocess.then_some(inputs.len()));
                    inputs.push(*path);
                }
            }
            follows_preprocess = matches!(word, Word::Flag(Use { name: "-P" | "-Po", .. }));
        }
        request.skip_unknown(&unknown, "; `dxil-incr --help` lists them")?;
        // Before `-Fi`, dxc's `-P` took the output's name.
        if let Some(index) = after_preprocess.filter(|_| inputs.len() > 1) {
            request.outputs.preprocessed.get_or_insert(inputs.remove(index).into());
        }
        if inputs.is_empty() {
            inputs.extend(unnamed);
        }
        if request.action == Action::Compile {
            request.choose_input(&inputs)?;
            request.check(unnamed.is_some())?;
        }
        Ok(request)
    }

    fn apply(&mut self, flag: &Use) -> Result<(), Failure> {
        match flag.flag.effect {
            Effect::Set(apply) => apply(self),
            Effect::SetWith(apply) | Effect::Show(apply) => {
                apply(self, flag.value()).map_err(|why| flag.wrong(&why))?
            }
            Effect::Include => self.shader.include_folders.push(flag.value().replace('\\', "/")),
            Effect::Compile(_) | Effect::CompileWith(_) | Effect::NeedsDxc => {
                self.shader.flags.extend(flag.words())
            }
            Effect::Harmless => self.shader.dxc_flags.extend(flag.words()),
            Effect::Ignored => {}
            Effect::Refused => return Err(flag.wrong("is not supported")),
        }
        Ok(())
    }

    /// A newer DXC may know them.
    fn skip_unknown(&mut self, flags: &[&str], advice: &str) -> Result<(), Failure> {
        match flags.first() {
            None => {}
            Some(_) if self.ignores_unknown => {
                let words = ["-Qunused-arguments"].iter().chain(flags);
                self.shader.dxc_flags.extend(words.map(ToString::to_string));
            }
            Some(flag) => return Err(Failure::usage(format!("unknown flag `{flag}`{advice}"))),
        }
        Ok(())
    }

    fn choose_input(&mut self, inputs: &[&str]) -> Result<(), Failure> {
        let Some((input, others)) = inputs.split_last() else {
            return Err(Failure::usage("no input file; `dxil-incr --help` has examples"));
        };
        self.shader.input = input.into();
        if self.shader.flags.iter().any(|flag| flag == "-link") {
            let mut paths = inputs.iter().flat_map(|it| it.split(';')).filter(|it| !it.is_empty());
            self.shader.input = paths.next().unwrap_or(input).into();
            self.shader.flags.extend(paths.flat_map(|path| ["--library", path]).map(str::to_owned));
            return Ok(());
        }
        match others.first() {
            None => {}
            // As scripts written for dxc may rely on.
            Some(other) if self.shader.language() == Language::Hlsl => {
                self.warnings.push(format!(
                    "`{other}` is ignored: only the last input, `{input}`, is compiled"
                ));
            }
            Some(other) => {
                return Err(Failure::usage(format!(
                    "both `{other}` and `{input}` are inputs; `dxil-incr build` takes many"
                )));
            }
        }
        Ok(())
    }

    fn check(&self, is_call: bool) -> Result<(), Failure> {
        let parsed = ParsedFlags::for_shader(&self.shader)?;
        let has_fallback = is_call || self.settings.fallback.is_some();
        if let Some(refusal) = parsed.refusal().filter(|_| !has_fallback) {
            return Err(Failure::usage(format!("{refusal}; {}", ParsedFlags::ADVICE)));
        }
        let needs_profile = self.shader.language() == Language::Hlsl && !self.outputs.preprocesses;
        let wants_debug_data = self.outputs.parts.iter().any(|(form, _)| *form == Form::DebugData);
        let complaint = if parsed.links && !parsed.has_profile() {
            "`-link` needs a target profile, such as `-T lib_6_6`"
        } else if needs_profile && !parsed.has_profile() {
            "HLSL needs a target profile, such as `-T cs_6_6`"
        } else if self.outputs.variable.is_some() && self.outputs.header.is_none() {
            "`-Vn` names the variable of a header, and there is no `-Fh`"
        } else if wants_debug_data
            && !is_call
            && parsed.options.debug_info.is_none()
            && self.shader.language() != Language::Container
        {
            "`-Fd` needs `-Zi` or `-Zs`"
        } else if self.settings.watch && self.shader.input == crate::files::STANDARD_STREAM {
            "standard input cannot be watched"
        } else {
            return Ok(());
        };
        Err(Failure::usage(complaint))
    }
}

/// A request without an input, from flags that may say only how to compile and to show messages.
pub fn compiler_flags(flags: &[String]) -> Result<Request, Failure> {
    let (mut request, mut unknown) = (Request::default(), Vec::new());
    for word in scan(Path::new(""), flags)? {
        match word {
            Word::Flag(flag) if matches!(flag.flag.effect, Effect::Set(_) | Effect::SetWith(_)) => {
                return Err(flag.wrong("is for a single compile only"));
            }
            Word::Flag(flag) => request.apply(&flag)?,
            Word::Unknown(text) => unknown.push(text),
            Word::Input(text) => {
                return Err(Failure::usage(format!("`{text}` is no compiler flag")));
            }
        }
    }
    request.skip_unknown(&unknown, " for the compiler")?;
    ParsedFlags::parse(&request.shader.flags)?;
    Ok(request)
}
