//! The comments that open a test shader, and say how to run it and what it computes.

use crate::dxc::Release;
use crate::job::{Binding, Class, Job, Resource, words};
use crate::{Error, Result, dxc, run};

/// The header of a `.hlsl` or `.ll` case: comment lines of the form `Key: value`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// `Flags`: for dxc. The entry is `main`.
    pub flags: Vec<String>,
    /// `Dispatch`: thread groups, `1 1 1` if absent.
    pub dispatch: [u32; 3],
    /// `In`: the buffer at `t0`.
    pub input: Vec<u32>,
    /// `Constants`: the constant buffer at `b0`.
    pub constants: Vec<u32>,
    /// `Out`: what the buffer at `u0`, which starts as that many zeros, holds afterwards.
    pub output: Vec<u32>,
    /// `Expect`: what becomes of a shader that isn't run.
    pub expect: Option<Expect>,
    /// `Message`: texts among the compiler's errors and warnings.
    pub messages: Vec<String>,
    /// `Listing has`, `Listing lacks` and `Listing matches`: each pattern, and whether DXC's
    /// listing of the container matches it.
    pub listing: Vec<(String, bool)>,
    /// `DXC`: why DXC's own output doesn't do what the header says.
    pub dxc_differs: Option<String>,
    /// `Interpreted`: why lavapipe cannot run it, so that only the interpreter does.
    pub is_interpreted: bool,
    /// `Control`: `1.8` or `1.9`, the DXC that checks the header. By default, the older that can.
    pub control: Release,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    Valid,
    Error,
}

impl Default for Case {
    fn default() -> Case {
        Case {
            flags: Vec::new(),
            dispatch: [1; 3],
            input: Vec::new(),
            constants: Vec::new(),
            output: Vec::new(),
            expect: None,
            messages: Vec::new(),
            listing: Vec::new(),
            dxc_differs: None,
            is_interpreted: false,
            control: Release::V1_8,
        }
    }
}

impl Case {
    /// Reads the comments at the top of `source`. A repeated key continues its list.
    pub fn parse(source: &str) -> Result<Case> {
        let (mut case, mut control) = (Case::default(), None);
        for (key, value) in Case::comments(source).filter_map(|line| line.split_once(':')) {
            match key.trim() {
                "Flags" => case.flags.extend(value.split_whitespace().map(Into::into)),
                "Dispatch" => {
                    let groups = parse_words(value)?.try_into();
                    case.dispatch = groups.map_err(|_| Error("Dispatch takes 3 numbers".into()))?;
                }
                "In" => case.input.extend(parse_words(value)?),
                "Constants" => case.constants.extend(parse_words(value)?),
                "Out" => case.output.extend(parse_words(value)?),
                "Expect" => {
                    case.expect = Some(match value.trim() {
                        "valid" => Expect::Valid,
                        "error" => Expect::Error,
                        _ => return Err(Error("Expect is `valid` or `error`".into())),
                    })
                }
                "Message" => case.messages.push(value.trim().into()),
                "Listing has" => case.listing.push((regex_lite::escape(value.trim()), true)),
                "Listing lacks" => case.listing.push((regex_lite::escape(value.trim()), false)),
                "Listing matches" => case.listing.push((value.trim().into(), true)),
                "Interpreted" => case.is_interpreted = true,
                "DXC" => case.dxc_differs = Some(value.trim().into()),
                "Control" => {
                    control = Some(match value.trim() {
                        "1.8" => Release::V1_8,
                        "1.9" => Release::V1_9,
                        _ => return Err(Error("Control is `1.8` or `1.9`".into())),
                    })
                }
                _ => {}
            }
        }
        case.control = control.unwrap_or_else(|| Release::for_flags(&case.flags));
        Ok(case)
    }

    /// The comment lines at the top of `source`, without their `//` or `;`.
    pub fn comments(source: &str) -> impl Iterator<Item = &str> {
        let lines = source.trim_start().lines().map(str::trim_start);
        lines.map_while(|line| line.strip_prefix("//").or_else(|| line.strip_prefix(';')))
    }

    /// Checks the container's listing. Then runs it, and compares the buffer at `u0` with `Out`.
    pub fn check(&self, container: &[u8]) -> Result<()> {
        if !self.listing.is_empty() {
            self.check_listing(&dxc::disassemble(container)?)?;
        }
        if self.expect == Some(Expect::Valid) || self.is_interpreted {
            return Ok(());
        }
        if self.output.is_empty() {
            return Err(Error("the case has no `Out`".into()));
        }
        self.check_output(&self.run(container)?)
    }

    pub fn check_output(&self, actual: &[u32]) -> Result<()> {
        match actual.iter().zip(&self.output).position(|(actual, expected)| actual != expected) {
            None => Ok(()),
            Some(index) => Err(Error(format!(
                "word {index} is {:#x}, not {:#x}\n  actual: {actual:?}\nexpected: {:?}",
                actual[index], self.output[index], self.output
            ))),
        }
    }

    fn check_listing(&self, listing: &str) -> Result<()> {
        for (pattern, is_wanted) in &self.listing {
            let regex = regex_lite::Regex::new(pattern).map_err(|it| Error(it.to_string()))?;
            if regex.is_match(listing) != *is_wanted {
                let verb = if *is_wanted { "lacks" } else { "has" };
                return Err(Error(format!("the listing {verb} `{pattern}`\n{listing}")));
            }
        }
        Ok(())
    }

    /// Runs the container, and gives the buffer at `u0`.
    pub fn run(&self, container: &[u8]) -> Result<Vec<u32>, crate::RunError> {
        Ok(words(&run(&self.job(container))?.bindings[0].bytes))
    }

    /// Its first binding is the buffer at `u0`.
    pub fn job(&self, container: &[u8]) -> Job {
        let bind = |class, words: &[u32]| Binding::new(class, 0, 0, Resource::words(words));
        let bindings = vec![
            bind(Class::Uav, &vec![0; self.output.len()]),
            bind(Class::Srv, &self.input),
            bind(Class::Cbv, &self.constants),
        ];
        Job::dispatch(container, self.dispatch, bindings)
    }
}

fn parse_words(text: &str) -> Result<Vec<u32>> {
    let word = |text: &str| {
        let word = match text.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16),
            None => text.parse().or_else(|_| text.parse().map(i32::cast_unsigned)),
        };
        word.map_err(|_| Error(format!("`{text}` is not a 32-bit word")))
    };
    text.split_whitespace().map(word).collect()
}
