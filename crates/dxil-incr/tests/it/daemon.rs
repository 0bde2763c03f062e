//! The daemon, and clients that outlive it.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::time::Instant;
use std::{fs, thread};

use interprocess::local_socket::traits::Stream as _;
use interprocess::local_socket::{GenericFilePath, Stream, ToFsName};
use serde_json::{Value, json};

use crate::project::{Background, Project, Run, counts, wait_until};
use crate::{hlsl, ir};

fn status(project: &Project) -> Value {
    project.report("daemon status")
}

fn connect(project: &Project) -> std::io::Result<Stream> {
    Stream::connect(project.socket().to_fs_name::<GenericFilePath>()?)
}

/// A daemon that is the test's own child.
fn run_daemon(project: &Project, limits: &str) -> Background {
    let daemon = Background(project.command(&format!("daemon run {limits}")).spawn().unwrap());
    wait_until(|| connect(project).is_ok());
    daemon
}

#[test]
fn many_clients_start_one_daemon_and_each_gets_its_own_bytes() {
    let project = Project::new();
    let client = |index: usize| {
        project.write(&format!("{index}/a.hlsl"), hlsl("#include \"b.h\"", "B"));
        project.write(&format!("{index}/b.h"), format!("#define B {index}"));
        let mut command = project.command("--daemon -T cs_6_0 a.hlsl -o -");
        let run = Run::of(command.current_dir(project.path(&index.to_string()))).succeeds();
        assert_eq!(run.stderr, "");
        assert_eq!(run.stdout, project.plain(&format!("-T cs_6_0 {index}/a.hlsl")));
    };
    thread::scope(|scope| (0..32).for_each(|index| _ = scope.spawn(move || client(index))));
    assert_eq!(status(&project)["compiles"], 32);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&fs::metadata(project.socket()).unwrap()) & 0o777,
        0o600
    );

    project.run("daemon stop").succeeds();
    assert_eq!(project.run("daemon status").fails(1, "").text(), "not running\n");
    project.run("daemon start").succeeds();
    assert_eq!(status(&project)["compiles"], 0);
}

#[test]
fn it_keeps_to_its_memory_and_exits_when_idle() {
    let project = Project::new();
    (0..8).for_each(|index| project.write(&format!("src/{index}.ll"), ir(index)));
    let daemon = run_daemon(&project, "--memory 2MiB");
    assert_eq!(counts(&project.report("--daemon build src -o out")), [8, 0, 0, 8]);
    let status = status(&project);
    assert!(
        status["compiles"] == 8 && (1..8).contains(&status["warm"].as_u64().unwrap()),
        "{status}"
    );
    drop(daemon);

    project.run("daemon run --idle 0").succeeds();
    assert!(!project.path("socket").exists());
}

#[cfg(unix)]
#[test]
fn a_client_does_without_a_daemon_that_is_stuck_foreign_or_impossible() {
    let project = Project::with(&[("a.ll", &ir(1))]);
    let plain = project.plain("a.ll");
    let compiles_alone =
        |why| assert_eq!(project.run("--daemon a.ll -o -").fails(0, why).stdout, plain);

    let daemon = run_daemon(&project, "");
    crate::project::signal(daemon.0.id(), rustix::process::Signal::STOP);
    compiles_alone("does not answer");
    assert_eq!(project.run("--daemon a.ll").succeeds().stderr, "", "only one client waits");
    drop(daemon);
    // One that answers has forgotten the last one's silence.
    let daemon = run_daemon(&project, "");
    status(&project);
    drop(daemon);

    fs::remove_file(project.path("socket")).unwrap();
    let listener = std::os::unix::net::UnixListener::bind(project.path("socket")).unwrap();
    let stranger = thread::spawn(move || listener.accept().unwrap().0.write_all(b"HTTP/1.1 400\n"));
    compiles_alone("compiled without the daemon");
    stranger.join().unwrap().unwrap();

    fs::remove_file(project.path("socket")).unwrap();
    project.write("socket", "the user's file");
    compiles_alone("does not start");
    assert_eq!(project.text("socket"), "the user's file");
}

#[test]
fn the_protocol_is_as_documented() {
    let project = Project::with(&[("a.ll", &ir(1))]);
    let _daemon = run_daemon(&project, "");
    let ask = |request: Value, source: &str| {
        let mut stream = connect(&project).unwrap();
        stream.write_all(format!("{request}\n{source}").as_bytes()).unwrap();
        let mut reader = BufReader::new(stream);
        let line = reader.by_ref().lines().map(Result::unwrap).find(|line| line != "\"working\"");
        (
            serde_json::from_str::<Value>(&line.unwrap()).unwrap(),
            reader.bytes().map_while(Result::ok).collect::<Vec<_>>(),
        )
    };
    let compile = |identity: &Value| {
        let shader = json!({"input": "a.ll", "forms": ["container"]});
        let request = json!({"identity": identity, "folder": project.path(""), "shader": shader, "source_size": ir(1).len()});
        ask(json!({ "compile": request }), &ir(1))
    };
    let (reply, bytes) = compile(&ask(json!("status"), "").0["status"]["identity"]);
    assert_eq!(reply["done"]["outcome"]["verdict"], "built");
    assert_eq!(reply["done"]["sizes"], json!([["container", bytes.len()]]));
    assert_eq!(bytes, project.plain("a.ll"));

    assert!(compile(&json!("0.0.0")).0["refused"].as_str().unwrap().contains("another version"));
    assert!(ask(json!({"dance": 1}), "").0["refused"].is_string());
}

/// Replaces one value within `reply`, or drops it.
#[cfg(unix)]
fn damage(reply: &mut Value, rng: &mut fastrand::Rng) {
    let mut inner: Vec<_> = match reply {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if !inner.is_empty() && rng.u8(..8) != 0 {
        return damage(inner.swap_remove(rng.usize(..inner.len())), rng);
    }
    let words =
        ["", "é", "\0", "/", "..", "built", "errors", "cancelled", "unsupported", "hash", "error"];
    *reply = match reply {
        Value::Number(_) => json!([0, 1, 1000, u32::MAX.into(), u64::MAX][rng.usize(..5)]),
        Value::String(_) => json!(words[rng.usize(..words.len())]),
        Value::Array(_) => json!([]),
        _ => Value::Null,
    };
}

/// `DXIL_INCR_MUTANTS` says how many to try.
#[cfg(unix)]
#[test]
fn a_damaged_reply_never_crashes_a_client() {
    use std::os::unix::net::{UnixListener, UnixStream};

    let count = std::env::var("DXIL_INCR_MUTANTS").map_or(60, |it| it.parse().unwrap());
    let source = hlsl("#include \"b.h\"", "1");
    let project = Project::with(&[
        ("a.hlsl", &source),
        ("b.h", "float2 cut() { return 1; }\n#warning mind\n"),
        ("pdb/.keep", ""),
    ]);
    let command = "--daemon -T cs_6_0 a.hlsl -Zi -Fo o -Fh h -Fd pdb/ -Fsh hash -MF d --explain";
    let daemon = run_daemon(&project, "");
    fs::rename(project.path("socket"), project.path("real")).unwrap();
    let listener = UnixListener::bind(project.path("socket")).unwrap();

    let (mut rng, mut true_reply) = (fastrand::Rng::with_seed(3), None);
    for round in 0..count {
        let mut client = project.command(command);
        let client = client.env("DXIL_INCR_CACHE", "off").stderr(Stdio::piped()).spawn().unwrap();
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let mut request = Vec::new();
        stream.read_until(b'\n', &mut request).unwrap();
        stream.by_ref().take(source.len() as u64).read_to_end(&mut request).unwrap();
        let (mut reply, mut products): (Value, Vec<u8>) =
            Clone::clone(true_reply.get_or_insert_with(|| {
                let mut real = UnixStream::connect(project.path("real")).unwrap();
                real.write_all(&request).unwrap();
                let mut real = BufReader::new(real);
                let line =
                    real.by_ref().lines().map(Result::unwrap).find(|line| line != "\"working\"");
                (
                    serde_json::from_str(&line.unwrap()).unwrap(),
                    real.bytes().map_while(Result::ok).collect(),
                )
            }));
        damage(&mut reply, &mut rng);
        let at = rng.usize(..products.len());
        products[at] ^= rng.u8(..2);
        // The client may have left already.
        _ = stream.get_mut().write_all(&[format!("{reply}\n").as_bytes(), &products].concat());
        drop(stream);
        let output = client.wait_with_output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code().is_some() && !said.contains("panicked") && !said.contains("a bug"),
            "{round}: {reply}\n{said}"
        );
    }
    drop(daemon);
}

#[test]
fn kills_at_random_moments_leave_nothing_wrong() {
    const SHADERS: usize = 6;
    const VERSIONS: usize = 3;
    let project = Project::new();
    let compile = |value| {
        project.write("reference.ll", ir(value));
        project.plain("reference.ll")
    };
    let containers: Vec<_> = (0..SHADERS * VERSIONS).map(compile).collect();
    let output = |index| fs::read(project.path(&format!("out/{index}.dxil")));
    let mut random = fastrand::Rng::with_seed(1);
    let mut duration = std::time::Duration::ZERO;

    // Wine is slow to start a process.
    for round in 0..if cfg!(windows) { 4 } else { 100 } {
        let first = round % VERSIONS * SHADERS;
        // The comment makes each round compile, and write to the cache.
        (0..SHADERS).for_each(|index| {
            project.write(&format!("src/{index}.ll"), format!("{}; {round}", ir(first + index)))
        });
        let daemon = (round % 2 == 1).then(|| run_daemon(&project, ""));
        let arguments =
            if daemon.is_some() { "--daemon build src -o out" } else { "build src -o out" };
        let start = Instant::now();
        let mut build =
            Background(project.command(arguments).stderr(Stdio::null()).spawn().unwrap());
        thread::sleep(duration.mul_f64(random.f64()));
        if daemon.is_some() || round == 0 {
            drop(daemon);
            assert!(build.0.wait().unwrap().success());
            duration = if round == 0 { start.elapsed() } else { duration };
            project.run("daemon stop").succeeds();
        }
        drop(build);

        assert!(
            (0..SHADERS).all(|index| containers.contains(&output(index).unwrap())),
            "round {round}"
        );
        project.run("build src -o out").succeeds();
        assert!(
            (0..SHADERS).all(|index| output(index).unwrap() == containers[first + index]),
            "round {round}"
        );
        assert_eq!(project.list("out").len(), SHADERS);
    }
    assert_eq!(project.run("cache verify --json").succeeds().json()["equal"], SHADERS);
}
