use dxil_bitcode::read_module;
use dxil_container::PartName;
use dxil_testkit::dxc;

use crate::{bitcode, shaders, text};

#[dxil_testkit::test(Dxc)]
fn damage_is_an_error_and_never_a_panic() {
    let mut random = fastrand::Rng::with_seed(7);
    for (flags, source) in [shaders::ALL[0], shaders::ALL[3]] {
        let container = dxc::compile(source, &flags.split(' ').collect::<Vec<_>>()).unwrap();
        let sound = bitcode(&container, PartName::PROGRAM).unwrap();
        let mut errors = 0;
        for _ in 0..400 {
            let mut damaged = sound.to_vec();
            damaged[random.usize(..sound.len())] ^= 1 << random.u8(..8);
            errors += usize::from(text(&damaged).is_err());
        }
        assert!(errors > 50, "only {errors} faults were noticed");
        for length in (0..sound.len() - 4).step_by(97) {
            assert!(read_module(&sound[..length]).is_err(), "cut at {length}");
        }
    }
}
