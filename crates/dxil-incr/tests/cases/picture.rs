//! What a pipeline renders. `$DXIL_INCR_PICTURES` names a folder in which to keep the pictures.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs, io};

use dxil_testkit::job;

const FOLDER: &str = "DXIL_INCR_PICTURES";

pub fn is_kept() -> bool {
    env::var_os(FOLDER).is_some()
}

pub struct Picture {
    /// Four to a pixel.
    channels: Vec<u8>,
    width: u32,
}

impl Picture {
    pub fn new(floats: &[u8], width: u32) -> Picture {
        let channels = job::words(floats).into_iter().map(f32::from_bits);
        Picture { channels: channels.map(|it| (it * 255.0).round() as u8).collect(), width }
    }

    /// Arithmetic in another order moves a colour by a step, which is not counted.
    pub fn compare(&self, expected: &Picture, allowed: usize) -> Result<(), String> {
        if expected.channels.chunks(4).collect::<BTreeSet<_>>().len() < 100 {
            return Err("DXC's picture is too plain to show anything".into());
        }
        let differs = |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 1);
        let pixels = self.channels.chunks(4).zip(expected.channels.chunks(4));
        match pixels.filter(differs).count() {
            count if count <= allowed => Ok(()),
            count => Err(format!("{count} pixels differ")),
        }
    }

    pub fn keep(&self, name: &str) -> io::Result<()> {
        let Some(folder) = env::var_os(FOLDER) else { return Ok(()) };
        let (width, height) = (self.width, self.channels.len() as u32 / 4 / self.width);
        let header = format!(
            "P7\nWIDTH {width}\nHEIGHT {height}\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n"
        );
        let path = Path::new(&folder).join(name).with_extension("pam");
        fs::write(path, [header.as_bytes(), &self.channels].concat())
    }
}
