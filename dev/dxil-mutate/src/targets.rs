//! What each target starts from, and how it is damaged.

use std::str::FromStr;

use anyhow::{Result, bail};
use dxil_testkit::dxc;
use fastrand::Rng;
use serde_json::json;

use crate::program::{Door, Input, OUTPUT, Program, SHADER, SHADER_FILE};
use crate::seeds::{Seeds, Shader};
use crate::{mutate, ops};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Ir,
    Ops,
    /// With its preprocessor and its root signatures.
    Hlsl,
    Bitcode,
    Container,
    /// ShaderMake's, response files, the ledger and the entries of the cache.
    Configuration,
    /// To the daemon and to Bazel's worker.
    Messages,
}

const ROOT_SIGNATURE: &str = r#"#define RS "RootFlags(DENY_VERTEX_SHADER_ROOT_ACCESS | 0), " \
  "CBV(b1, space = 2, flags = DATA_STATIC), " \
  "SRV(t0, visibility = SHADER_VISIBILITY_PIXEL), " \
  "RootConstants(num32BitConstants = 3, b2), " \
  "DescriptorTable(UAV(u0, numDescriptors = 4, offset = 1), " \
  "SRV(t1, numDescriptors = unbounded, flags = DESCRIPTORS_VOLATILE | DATA_VOLATILE)), " \
  "DescriptorTable(Sampler(s0, space = 1, offset = DESCRIPTOR_RANGE_OFFSET_APPEND)), " \
  "StaticSampler(s1, filter = FILTER_ANISOTROPIC, mipLODBias = -1.5f, maxAnisotropy = 8, maxLOD = 9)"
"#;

const MACROS: &str = r#"#define JOIN(a, b) a ## b
#define TEXT(a, ...) #a #__VA_ARGS__
#define CALL(f, ...) f(__VA_ARGS__)
#if defined(JOIN) && (1 << 2) > 'c' % 7 || -3 / 2 ? 1u : 0x10
CALL(JOIN, 1, 2) TEXT("a\n", b, c) __LINE__ __FILE__ __COUNTER__
#elif __has_include("shader.hlsl")
#include "shader.hlsl"
#else
#line 7 "b.h"
#endif
#pragma once
_Pragma("pack_matrix(row_major)")
#undef JOIN
"#;

const CONFIGURATION: &str = r#"shader.hlsl -T cs -D A={0,1} -D B={2,"3 4"}
#ifdef EDITOR
shader.hlsl -T cs -E main -O 0 -o sub -s _x -m 6_2 -D C
#else
shader.hlsl -T {cs} -s _y --compilerOptionsDXIL "-Zpr -HV 2018" -D D={1} -o {a}
#endif
#if 0
"shader.hlsl" --profile ps --entryPoint main --optimization 2
#endif
"#;

const RESPONSE_FILE: &str = r#"-T cs_6_6 -E main shader.hlsl
-D A=1 "-DB=\"b c\"" -I include
-Fo a.dxil -Fh a.h -Vn name -Fc a.s
-Fe a.log -Fre a.reflection -Fsh a.hash
-MD -MF a.d -MT target
-Zi -Qembed_debug -Fd a.pdb -Qstrip_reflect
-HV 2021 -O3 -WX -Wno-conversion -denorm ftz
-validator-version 1.8 -auto-binding-space 1
-fdiagnostics-format=msvc --json --explain
"#;

const CONTAINER_COMMANDS: &[&str] = &[
    "dump",
    "dump --json",
    "dis",
    "-dumpbin -Qstrip_reflect -Qstrip_debug -Fc listing",
    "-dumpbin -verifyrootsignature input.dxil",
    "-recompile -Fc listing",
    "-link -T lib_6_8 -Fc listing",
];

/// A source is sometimes compiled with one of these too.
const VARIATIONS: &[&[&str]] =
    &[&["-Od"], &["-Od"], &["-Zi", "-Qembed_debug"], &["-Fc", "listing"]];
const HLSL_VARIATIONS: &[&[&str]] = &[&["-HV", "2018"], &["-Zpr"], &["-Gis"], &["--check-all"]];

impl FromStr for Target {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Target> {
        Ok(match name {
            "ir" => Target::Ir,
            "ops" => Target::Ops,
            "hlsl" => Target::Hlsl,
            "bitcode" => Target::Bitcode,
            "container" => Target::Container,
            "configuration" => Target::Configuration,
            "messages" => Target::Messages,
            _ => bail!("there is no such target"),
        })
    }
}

impl Target {
    /// `None` if the seed that was drawn is of no use.
    pub fn seed(
        self,
        seeds: &Seeds,
        program: &mut Program,
        rng: &mut Rng,
    ) -> Result<Option<Input>> {
        match self {
            Target::Ir => ir(seeds, program, rng),
            Target::Ops => {
                Ok(Some(source("op.ir", Shader { text: ops::random_call(rng), flags: Vec::new() })))
            }
            Target::Hlsl => hlsl(seeds, rng).map(Some),
            Target::Bitcode | Target::Container => {
                let Some(container) = container(seeds, program, rng)? else { return Ok(None) };
                let bitcode = container.windows(4).rposition(|magic| magic == b"BC\xc0\xde");
                let (start, command) = match self {
                    Target::Bitcode => (bitcode.unwrap_or(0), "dis"),
                    _ => (0, CONTAINER_COMMANDS[rng.usize(..CONTAINER_COMMANDS.len())]),
                };
                let command = format!("{command} input.dxil");
                Ok(Some(Input::new(Door::Command, "input.dxil", &command, &container[start..])))
            }
            Target::Configuration => configuration(program, rng),
            Target::Messages => message(program, rng).map(Some),
        }
    }

    pub fn mutate(self, parent: &Input, donor: &[u8], rng: &mut Rng) -> Input {
        let bytes = match (self, parent.door) {
            (Target::Bitcode, _) | (_, Door::Cache) => mutate::binary(&parent.bytes, rng),
            (Target::Ops, _) => ops::random_call(rng).into(),
            (Target::Container, _) => {
                // The small parts come first, and would be missed among the bitcode.
                let (head, tail) = parent.bytes.split_at(rng.usize(..=parent.bytes.len()));
                [&mutate::binary(head, rng), tail].concat()
            }
            (Target::Ir | Target::Hlsl, _) => mutate::text(&parent.bytes, donor, rng),
            (_, Door::Daemon) => mutate::text(&parent.bytes, donor, rng),
            (_, Door::Worker) if !parent.bytes.starts_with(b"{") => {
                confined(&mutate::binary(&parent.bytes, rng))
            }
            _ => confined(&mutate::text(&parent.bytes, donor, rng)),
        };
        Input { bytes, ..parent.clone() }
    }
}

/// These inputs name outputs. Without `..` and separators, all are in the scratch folder.
fn confined(bytes: &[u8]) -> Vec<u8> {
    let safe = |(at, &byte): (usize, &u8)| match (byte, bytes.get(at + 1)) {
        (b'\\', Some(b'"')) if !bytes[..at].ends_with(b"\\") => byte,
        (b'/' | b'\\', _) => b'_',
        (b'.', next) if !next.is_some_and(u8::is_ascii_alphanumeric) => b'_',
        _ => byte,
    };
    bytes.iter().enumerate().map(safe).collect()
}

fn source(file: &str, Shader { text, flags }: Shader) -> Input {
    let mut input = Input::new(Door::Compile, file, &format!("{file} -o {OUTPUT}"), text);
    input.arguments.extend(flags);
    input
}

fn vary(input: &mut Input, variations: &[&[&str]], rng: &mut Rng) {
    let flags = variations.get(rng.usize(..variations.len() * 3)).copied();
    input.arguments.extend(flags.unwrap_or_default().iter().map(|&flag| flag.to_owned()));
}

/// A file of IR, or what the front end makes of HLSL, which reaches every stage and intrinsic.
fn ir(seeds: &Seeds, program: &mut Program, rng: &mut Rng) -> Result<Option<Input>> {
    let text = if rng.bool() {
        seeds.ir(rng)?
    } else {
        let mut input = source("input.hlsl", seeds.hlsl(rng)?);
        input.arguments.push("--print=ir".into());
        let Some(text) = program.output(&input)? else { return Ok(None) };
        String::from_utf8(text)?
    };
    let mut input = source("input.ll", Shader { text, flags: Vec::new() });
    vary(&mut input, VARIATIONS, rng);
    Ok((input.bytes.len() < 64 << 10).then_some(input))
}

fn hlsl(seeds: &Seeds, rng: &mut Rng) -> Result<Input> {
    let (flags, text) = match rng.u8(..16) {
        0 => return Ok(Input::new(Door::Command, "input.hlsl", "-P -Fi text input.hlsl", MACROS)),
        1 => {
            let command = "-T rootsig_1_1 -E RS input.hlsl -Fo part";
            return Ok(Input::new(Door::Command, "input.hlsl", command, ROOT_SIGNATURE));
        }
        2 => (["-Tcs_6_6", "-rootsig-define", "RS"], format!("{ROOT_SIGNATURE}{SHADER}")),
        _ => {
            let mut input = source("input.hlsl", seeds.hlsl(rng)?);
            vary(&mut input, VARIATIONS, rng);
            vary(&mut input, HLSL_VARIATIONS, rng);
            return Ok(input);
        }
    };
    Ok(source("input.hlsl", Shader { text, flags: flags.map(String::from).into() }))
}

/// Ours, or sometimes DXC's, whose bitcode has records that we never write.
fn container(seeds: &Seeds, program: &mut Program, rng: &mut Rng) -> Result<Option<Vec<u8>>> {
    let mut shader = seeds.hlsl(rng)?;
    if rng.u8(..4) == 0 {
        return Ok(dxc::compile(&shader.text, &shader.flags).ok());
    }
    shader.flags.extend((rng.u8(..4) == 0).then(|| "-Zi".to_owned()));
    program.output(&source("input.hlsl", shader))
}

fn configuration(program: &mut Program, rng: &mut Rng) -> Result<Option<Input>> {
    let options = ["", "-D EDITOR", "--binaryBlob --header", "--headerBlob --flatten"];
    let options = options[rng.usize(..options.len())];
    let command = format!("build input.cfg -o out -j1 {options}");
    let build = Input::new(Door::Command, "input.cfg", &command, CONFIGURATION);
    Ok(match rng.u8(..3) {
        0 => Some(build),
        1 => Some(Input::new(Door::Command, "input.rsp", "@input.rsp", RESPONSE_FILE)),
        _ => {
            let entries = program.fill_cache(&build)?;
            rng.choice(entries).map(|(file, bytes)| Input::new(Door::Cache, &file, &command, bytes))
        }
    })
}

fn message(program: &mut Program, rng: &mut Rng) -> Result<Input> {
    let arguments = ["-T", "cs_6_6", SHADER_FILE, "-Fo", "a.dxil"];
    let (door, bytes) = match rng.u8(..4) {
        0 => {
            let inputs = [json!({"path": SHADER_FILE, "digest": "AAAA"})];
            let request = json!({"arguments": arguments, "inputs": inputs, "requestId": 1});
            let cancel =
                json!({"request_id": 1, "cancel": true, "sandboxDir": "", "verbosity": 10});
            (Door::Worker, format!("{request:#}\n{cancel}\n").into_bytes())
        }
        1 => {
            let field = |tag: u8, bytes: &[u8]| [&[tag, bytes.len() as u8], bytes].concat();
            let mut request = arguments.map(|it| field(1 << 3 | 2, it.as_bytes())).concat();
            request.extend(field(2 << 3 | 2, &field(1 << 3 | 2, SHADER_FILE.as_bytes())));
            request.extend([3 << 3, 1]);
            let cancel = [4, 3 << 3, 1, 4 << 3, 1];
            (Door::Worker, [&[request.len() as u8], &request[..], &cancel].concat())
        }
        _ => {
            let forms = ["container", "assembly", "reflection", "hash", "preprocessed", "embedded"];
            let request = json!({"compile": {
                "identity": program.identity()?, "folder": program.folder(),
                "source_size": SHADER.len(), "threads": 1,
                "explain": rng.bool(), "keep_warm": true, "wants_footprint": rng.bool(),
                "shader": {
                    "input": SHADER_FILE, "flags": ["-T", "cs_6_6", "-D", "A=1", "-Zi", "-HV", "2018"],
                    "include_folders": ["include"], "forms": rng.choose_multiple(forms, 2),
                },
            }});
            (Door::Daemon, format!("{request}\n{SHADER}").into_bytes())
        }
    };
    Ok(Input::new(door, "message", "", bytes))
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_path_leaves_the_scratch_folder() {
        let text = br#"-o ../a.b -o /c -Fd \\"d -o ."". -D \"e\""#;
        assert_eq!(super::confined(text), br#"-o ___a.b -o _c -Fd __"d -o _""_ -D \"e\""#);
    }
}
