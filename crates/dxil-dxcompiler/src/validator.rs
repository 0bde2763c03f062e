//! `IDxcValidator` and `IDxcValidator2`.

use dxil_container::DIGEST;
use dxil_driver::validator::Judgement;

use crate::blob::{self, IBlob};
use crate::com::{Class, Code, Com, Guid, Interface, Lent, Method, Out, This, call, guid, table};
use crate::result::{self, IResult};
use crate::{VALIDATOR_CLASS, fallback, session, version};

const IN_PLACE: u32 = 1;
const ROOT_SIGNATURE_ONLY: u32 = 2;
const MODULE_ONLY: u32 = 4;

enum IValidator {}

impl Interface for IValidator {
    const ID: Guid = guid(0xa6e82bd2_1fd7_4826_9811_2857e797f49a);
}

pub struct Validator;

// SAFETY: `IDxcValidator2` adds one method.
unsafe impl Class for Validator {
    const TABLES: &[(&[Guid], &[Method])] = &[
        (
            &[IValidator::ID, guid(0x458e1fd1_b1b2_4750_a6e1_9c10f03bed92)],
            table![validate, validate_with_debug],
        ),
        (
            version::IDS,
            table![version::number::<Self>, version::flags::<Self>, version::commit::<Self>],
        ),
    ];
}

extern "system" fn validate(
    _: This<Validator>,
    shader: Lent<IBlob>,
    flags: u32,
    out: Out<Option<Com<IResult>>>,
) -> Code {
    out.answer(|| {
        let is_sensible = flags == MODULE_ONLY || flags & !(IN_PLACE | ROOT_SIGNATURE_ONLY) == 0;
        let shader = shader.as_deref().filter(|_| is_sensible).ok_or(Code::INVALID_ARGUMENT)?;
        let judgement = match flags {
            MODULE_ONLY => {
                Judgement::Unknown("dxil-incr cannot judge a module without its container")
            }
            _ => session::judge(shader.bytes(), flags & ROOT_SIGNATURE_ONLY != 0),
        };
        let failure = |text: String| result::of_container(Code::VERIFICATION_FAILED, None, &text);
        let passed = match judgement {
            Judgement::Valid(digest) if shader.bytes()[DIGEST] != digest => {
                let signed = if flags & IN_PLACE != 0 {
                    shader.clone()
                } else {
                    blob::copy(shader.bytes(), None)
                };
                // SAFETY: the blob is ours, or the host has allowed this.
                unsafe { signed.overwrite(DIGEST.start, &digest) };
                signed
            }
            Judgement::Valid(_) | Judgement::RootSignatureValid => shader.clone(),
            Judgement::Invalid(cause) => return Ok(failure(format!("error: {cause}\n"))),
            Judgement::Unknown(cause) => {
                let ours = || failure(format!("error: {cause}\nnote: {}\n", fallback::advice()));
                return Ok(ask_another(shader, flags).unwrap_or_else(ours));
            }
        };
        Ok(result::of_container(Code::OK, Some(passed), ""))
    })
}

/// The debug module would only give DXC's messages their lines.
extern "system" fn validate_with_debug(
    this: This<Validator>,
    shader: Lent<IBlob>,
    flags: u32,
    _debug_bitcode: *const (),
    out: Out<Option<Com<IResult>>>,
) -> Code {
    validate(this, shader, flags, out)
}

fn another_validator() -> Option<Com<IValidator>> {
    #[cfg(windows)]
    if let Some(validator) = fallback::create_in_compiler(&VALIDATOR_CLASS) {
        return Some(validator);
    }
    fallback::create_as(&VALIDATOR_CLASS)
}

fn ask_another(shader: &Com<IBlob>, flags: u32) -> Option<Com<IResult>> {
    let (validator, mut result) = (another_validator()?, None);
    // SAFETY: this is `Validate`.
    unsafe {
        call!(validator, 3, fn(
            shader.address() => *const (), flags => u32, &mut result => &mut Option<Com<IResult>>
        ) -> Code)
    };
    result
}

impl version::Versioned for Validator {}
