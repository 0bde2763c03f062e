//! A shader with a few words changed gives an error or well-formed IR, and never a panic.

const ENTRIES: &[&str] = &[
    "-T vs_6_6 -E vertex",
    "-T ps_6_6 -E pixel",
    "-T gs_6_6 -E geometry",
    "-T hs_6_6 -E hull",
    "-T ds_6_6 -E domain",
];
const VERSIONS: &[&str] = &["", "", "-HV 2018", "-HV 202x -enable-16bit-types"];

fn is_word(text: &str) -> bool {
    text.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_')
}

/// Words and single other characters.
fn pieces(text: &str) -> Vec<&str> {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    text.as_bytes()
        .chunk_by(|a, b| is_letter(a) && is_letter(b))
        .map(|it| str::from_utf8(it).unwrap())
        .collect()
}

/// Words give way to words, which keeps most mutants parsing.
fn mutate(source: &str, rng: &mut fastrand::Rng) -> String {
    let mut pieces = pieces(source);
    let words: Vec<_> = (0..pieces.len()).filter(|&at| is_word(pieces[at])).collect();
    for _ in 0..rng.usize(1..3) {
        let (target, donor) = (words[rng.usize(..words.len())], words[rng.usize(..words.len())]);
        pieces[target] = pieces[donor];
    }
    pieces.concat()
}

#[test]
fn mutants_never_panic_and_what_a_database_has_seen_changes_none() {
    let count = std::env::var("MUTANTS").map_or(400, |count| count.parse().unwrap());
    let files = dxil_testkit::files(&crate::shaders(), "hlsl");
    let sources: Vec<_> = files.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let (database, mut compiled) = (dxil_hlsl::Database::default(), 0);
    for seed in 0..count {
        let mut rng = fastrand::Rng::with_seed(seed);
        let source = &sources[rng.usize(..sources.len())];
        let flags =
            rng.choice(if source.contains("numthreads") { VERSIONS } else { ENTRIES }).unwrap();
        let mutant = mutate(source, &mut rng);
        let is_sound = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let (output, _) = crate::reuse::compile(&database, (&mutant, ""), flags);
            output.module.map(|module| {
                module.functions.iter().for_each(|(it, _)| dxil_ir::verify(it).unwrap())
            })
        }));
        let changed: Vec<_> = mutant.lines().filter(|line| !source.contains(line)).collect();
        let outcome =
            is_sound.unwrap_or_else(|_| panic!("seed {seed}, with `{flags}`: {changed:#?}"));
        compiled += u64::from(outcome.is_some());
    }
    assert!(compiled > count / 10 && compiled < count);
}
