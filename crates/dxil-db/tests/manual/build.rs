use std::{env, fs, io::ErrorKind, path::Path};

use dxil_db::{Compiler, Options, Source, decode};

fn main() {
    // The whole folder, so that a new header that shadows an old one counts too.
    println!("cargo::rerun-if-changed=shaders");
    let mut read = |path: &str| match fs::read(path) {
        Ok(bytes) => {
            println!("cargo::rerun-if-changed={path}");
            Some(decode(&bytes).into())
        }
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => panic!("cannot read {path}: {error}"),
    };
    let text: std::sync::Arc<str> = read("shaders/blur.hlsl").unwrap();
    let mut options = Options::default();
    options.hlsl.profile = "cs_6_6".into();

    let output = Compiler::new().compile(&Source::hlsl("shaders/blur.hlsl", &text), &options, &mut read);
    output.diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    let path = Path::new(&env::var("OUT_DIR").unwrap()).join("blur.dxil");
    fs::write(path, output.bytes.expect("the shader has errors")).unwrap();
}
