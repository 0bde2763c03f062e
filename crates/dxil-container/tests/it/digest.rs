use dxil_container::read::{Container, DigestState};
use dxil_container::{Part, PartName, Signing, assemble};
use dxil_testkit::dxc;

fn container(size: u8, signing: Signing) -> Vec<u8> {
    let data = (0..size).map(|byte| byte.wrapping_mul(37)).collect();
    assemble([&Part { name: PartName::PRIVATE, data }], signing)
}

#[dxil_testkit::test(Dxv)]
fn equals_an_independent_implementation_for_every_length_modulo_64() {
    for size in 100..164 {
        let theirs = dxc::sign(&container(size, Signing::Unsigned)).unwrap();
        assert_eq!(container(size, Signing::Signed), theirs, "a part of {size} bytes");
    }
}

#[test]
fn the_reader_tells_valid_from_missing_and_wrong() {
    let state = |bytes: &[u8]| Container::parse(bytes).unwrap().digest_state();
    assert_eq!(state(&container(8, Signing::Unsigned)), DigestState::Unsigned);
    let mut signed = container(8, Signing::Signed);
    assert_eq!(state(&signed), DigestState::Valid);
    *signed.last_mut().unwrap() ^= 1;
    assert_eq!(state(&signed), DigestState::Wrong);
}

#[test]
fn signing_beside_the_hash_gives_the_same_container() {
    use dxil_container::{digest_beside_hash, join, write};
    for size in (0..16).flat_map(|words| [4 * words, (128 << 10) + 4 * words]) {
        let program = Part { name: PartName::PROGRAM, data: vec![7; size] };
        let hash = write::hash(write::ShaderHash::of(&program.data, true));
        let signed = join(&[&program, &hash], digest_beside_hash(&[&program], || &hash));
        assert!(signed == assemble([&program, &hash], Signing::Signed), "{size} bytes");
        assert_eq!(Container::parse(&signed).unwrap().digest_state(), DigestState::Valid);
    }
}
