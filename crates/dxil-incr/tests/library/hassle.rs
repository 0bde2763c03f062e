//! Through the crate `hassle-rs`, which uses the older interfaces.

use std::fs;

use hassle_rs::{Dxc, DxcIncludeHandler};

use crate::{library, program, shaders};

struct Folder;

impl DxcIncludeHandler for Folder {
    fn load_source(&mut self, name: String) -> Option<String> {
        fs::read_to_string(shaders().join(name)).ok()
    }
}

/// The container, or the messages. It loads the library anew, as the crate's own helper does.
fn compile(arguments: &[&str], offset: &str) -> Result<Vec<u8>, String> {
    let dxc = Dxc::new(Some(library())).unwrap();
    let (compiler, library) = (dxc.create_compiler().unwrap(), dxc.create_library().unwrap());
    let text = fs::read_to_string(shaders().join("scale.hlsl")).unwrap();
    let source = library.create_blob_with_encoding_from_str(&text).unwrap();
    let (headers, defines) = (Some(&mut Folder as _), [("OFFSET", Some(offset))]);
    match compiler.compile(&source, "scale.hlsl", "scale", "cs_6_0", arguments, headers, &defines) {
        Ok(result) => Ok(result.get_result().unwrap().to_vec()),
        Err((result, _)) => {
            Err(library.get_blob_as_string(&result.get_error_buffer().unwrap().into()).unwrap())
        }
    }
}

#[test]
fn the_bytes_are_the_programs() {
    let cases =
        [("", "1"), ("", "2"), ("", "1"), (" -Zi", "1"), (" -Od -Qstrip_rootsignature", "1")];
    for (flags, offset) in cases {
        let flags = format!("-I inc{flags}");
        let whole = format!("-E scale -T cs_6_0 {flags} -D OFFSET={offset} scale.hlsl -Fo -");
        let ours = compile(&flags.split(' ').collect::<Vec<_>>(), offset).unwrap();
        assert!(ours == program(&shaders(), &whole), "{whole}");
    }
}

#[test]
fn an_error_names_its_place() {
    let messages = compile(&["-I", "inc"], "missing").unwrap_err();
    assert!(messages.starts_with("scale.hlsl:8:32: error: "), "{messages}");
}
