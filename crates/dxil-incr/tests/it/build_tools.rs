//! Real Ninja, Make, CMake, Bazel and nginx.

use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::{env, fs};

use dxil_testkit::Tool;
use dxil_testkit::library::Library;

use crate::ir;
use crate::project::{Background, PROGRAM, Project, Run, counts, parsed_and_lowered, wait_until};

#[dxil_testkit::test(Ninja)]
fn under_ninja_the_daemon_lowers_only_the_edited_function() {
    let mut library = Library::new(100, 2);
    let rules = format!(
        "rule dxil\n  command = {PROGRAM} --daemon --json $in -o $out > report\n  restat = 1\n\
         rule pack\n  command = cp $in $out\nbuild a.dxil: dxil a.ll\nbuild pack: pack a.dxil\n"
    );
    let project = Project::with(&[("build.ninja", &rules)]);
    let ninja = |library: &Library| {
        project.write("a.ll", library.to_ir());
        let log = Run::of(&mut project.tool(Tool::Ninja.path())).succeeds().text();
        (
            parsed_and_lowered(&serde_json::from_str(&project.text("report")).unwrap()),
            log.contains("cp a.dxil"),
        )
    };
    assert!(ninja(&library).0[1] >= 100);
    library.exports[7].constant += 1;
    assert_eq!(ninja(&library), ([1, 1], true));
    assert_eq!(project.read("pack"), project.plain("a.ll"));
    library.comment = "Edited.".into();
    assert_eq!(ninja(&library), ([0, 0], false));
}

#[test]
fn make_ends_with_all_its_tokens_though_a_recipe_starts_the_daemon() {
    let makefile = format!(
        "all: $(patsubst %.ll,%.dxil,$(wildcard *.ll)) folder\n\
         %.dxil: %.ll\n\t+{PROGRAM} --daemon $< -o $@\n\
         folder:\n\t+DXIL_INCR_CACHE=off {PROGRAM} --daemon build . -j8 --out out\n"
    );
    let project = Project::with(&[("Makefile", &makefile)]);
    (0..24).for_each(|index| project.write(&format!("{index}.ll"), ir(index)));
    let log = Run::of(project.tool("sh").args(["-c", "make -j8 2>&1 | tee log"])).succeeds().text();
    assert!(
        !log.contains("jobserver") && !log.contains("warning") && !log.contains("***"),
        "{log}"
    );
    assert_eq!(project.report("daemon status")["compiles"], 48);
    assert_eq!(project.read("23.dxil"), project.read("out/23.dxil"));
}

#[test]
fn a_build_takes_only_the_threads_that_the_jobserver_has() {
    let project = Project::new();
    (0..30).for_each(|index| project.write(&format!("src/{index}.ll"), ir(index)));
    let threads = |tokens| {
        let jobserver = jobserver::Client::new(tokens).unwrap();
        let mut command = project.command("build src -o out -j8 --force --time-trace trace");
        jobserver.configure_make(&mut command);
        Run::of(&mut command).succeeds();
        assert_eq!(jobserver.available().unwrap(), tokens);
        let events: Vec<serde_json::Value> =
            serde_json::from_slice(&project.read("trace")).unwrap();
        events
            .iter()
            .map(|event| event["tid"].as_u64())
            .collect::<std::collections::BTreeSet<_>>()
            .len()
    };
    assert_eq!(threads(0), 1);
    assert!((2..=3).contains(&threads(2)));
}

#[dxil_testkit::test(Cmake, Ninja, Dxv)]
fn a_cmake_project_for_dxc_builds_with_only_the_name_changed() {
    let project = Project::new();
    project.copy_in("testdata/projects/cmake");
    let settings = [
        format!("-DDXC={PROGRAM}"),
        format!("-DCMAKE_MAKE_PROGRAM={}", Tool::Ninja.path().display()),
    ];
    Run::of(project.tool(Tool::Cmake.path()).args(["-GNinja", "-Bb"]).args(settings)).succeeds();
    let shaders_compiled = || {
        Run::of(project.tool(Tool::Ninja.path()).arg("-Cb"))
            .succeeds()
            .text()
            .matches("] Shader ")
            .count()
    };
    let check_game = || {
        let containers =
            ["double", "triple", "clear"].map(|name| project.read(&format!("b/{name}.dxil")));
        containers.iter().for_each(|container| dxil_testkit::dxc::validate(container).unwrap());
        assert_eq!(Run::of(&mut project.tool(project.path("b/game"))).stdout, containers.concat());
        containers
    };
    assert_eq!([shaders_compiled(), shaders_compiled()], [3, 0]);
    let before = check_game();

    let header = "include/scale settings.hlsli";
    project.write(header, project.text(header).replace("= 1", "= 2"));
    assert_eq!([shaders_compiled(), shaders_compiled()], [2, 0]);
    assert_ne!(check_game()[0], before[0]);
}

#[dxil_testkit::test(Bazel)]
fn bazel_builds_through_one_worker() {
    let project = Project::with(&[("WORKSPACE", ""), (".bazelignore", "root\n")]);
    for folder in ["testdata/projects/cmake", "testdata/projects/bazel", "integrations/bazel"] {
        project.copy_in(folder);
    }
    std::os::unix::fs::symlink(PROGRAM, project.path("dxil-incr")).unwrap();
    let libraries = Tool::Bazel.path().ancestors().nth(2).unwrap().join("lib");
    let mut bazel = project.tool(Tool::Bazel.path());
    let path = env::var_os("PATH").unwrap_or_default();
    let path =
        env::join_paths([libraries.join("../bin")].into_iter().chain(env::split_paths(&path)))
            .unwrap();
    bazel
        .env("JAVA_HOME", libraries.join("jvm"))
        .env("LD_LIBRARY_PATH", &libraries)
        .env("PATH", path);
    bazel.arg(format!("--output_user_root={}", project.path("root").display()));
    bazel.args(["--batch", "--ignore_all_rc_files", "--host_jvm_args=-XX:TieredStopAtLevel=1"]);
    bazel.args([
        "build",
        "//:all",
        "--noenable_bzlmod",
        "--worker_verbose",
        "--strategy=DxilCompile=worker",
    ]);
    let log = Run::of(&mut bazel).fails(0, "4 worker").stderr;
    let workers = log
        .lines()
        .filter(|line| line.contains("Created new") && line.contains("multiplex-worker"));
    let logs: std::collections::BTreeSet<_> = workers.map(|line| line.rsplit(' ').next()).collect();
    assert_eq!(logs.len(), 1, "{log}");

    let plain = project.plain("-T cs_6_0 -E Scale -D FACTOR=3 -I include shaders/scale.hlsl");
    assert_eq!(project.read("bazel-bin/scale3.dxil"), plain);
    // Bazel leaves folders that can't be emptied.
    Run::of(project.tool("chmod").args(["-R", "u+w", "root"])).succeeds();
}

#[dxil_testkit::test(Nginx)]
fn a_second_cache_fills_from_nginx_and_survives_it() {
    let project = Project::new();
    (0..5).for_each(|index| project.write(&format!("src/{index}.ll"), ir(index)));
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let nginx = Background(nginx(&project, &format!("{address};")).spawn().unwrap());
    wait_until(|| TcpStream::connect(address).is_ok());
    let build = |name: &str| {
        let mut command = project.command(&format!("build src -o {name} --json"));
        command.env("DXIL_INCR_CACHE", format!("{name}-cache"));
        let run = Run::of(command.env("DXIL_INCR_REMOTE_CACHE", format!("http://{address}/team")))
            .succeeds();
        assert_eq!(project.read(&format!("{name}/4.dxil")), project.plain("src/4.ll"));
        run
    };
    assert_eq!(counts(&build("first").json()), [5, 0, 0, 5]);
    assert_eq!(counts(&build("second").json()), [0, 5, 0, 5]);
    assert_eq!(project.list("second-cache").len(), project.list("first-cache").len());

    for blob in project.list("www/team/cas") {
        project.write(&format!("www/team/cas/{blob}"), "damaged");
    }
    assert_eq!(counts(&build("third").json()), [5, 0, 0, 5]);
    drop(nginx);
    assert_eq!(counts(&build("fourth").fails(0, "warning: the remote cache").json()), [5, 0, 0, 5]);
}

#[cfg(all(feature = "https", target_os = "linux"))]
#[dxil_testkit::test(Nginx, Cmake)]
fn https_trusts_the_systems_certificates_and_uploads_hold_no_path() {
    let project = Project::with(&[
        ("src/a.hlsl", &crate::hlsl("#include \"b.h\"", "first()")),
        ("inc/b.h", crate::TRUNCATES),
    ]);
    // CMake's package brings it along.
    let openssl = Tool::Cmake.path().with_file_name("openssl");
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out certificate \
        -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    Run::of(project.tool(openssl).args(request.split_whitespace())).succeeds();
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let listen = format!("{address} ssl; ssl_certificate certificate; ssl_certificate_key key;");
    let _nginx = Background(nginx(&project, &listen).spawn().unwrap());
    wait_until(|| TcpStream::connect(address).is_ok());
    let compile = |cache: &str, variables: &[(&str, &str)]| {
        let mut command = project.command("-T cs_6_0 -Fo a.dxil --json -I");
        command
            .args([project.path("inc"), project.path("src/a.hlsl")])
            .envs(variables.iter().copied());
        command.env("DXIL_INCR_REMOTE_CACHE", format!("https://{address}/team"));
        Run::of(command.env("DXIL_INCR_CACHE", cache)).succeeds()
    };
    let trusted = ("SSL_CERT_FILE", "certificate");
    compile("untrusting", &[]).fails(0, "warning: the remote cache");
    for (cache, value) in [("a", "0"), ("b", "false"), ("c", "OFF")] {
        compile(cache, &[trusted, ("DXIL_INCR_REMOTE_UPLOAD", value)]);
    }
    assert_eq!(project.list("www"), [""; 0]);
    let (first, second) = (compile("first", &[trusted]), compile("second", &[trusted]));
    assert_eq!([counts(&first.json())[0], counts(&second.json())[0]], [1, 0]);
    assert!(first.stderr.contains("/inc/b.h:1:") && first.stderr == second.stderr);

    let folder = project.path("").file_name().unwrap().to_str().unwrap().to_owned();
    let holds_path = |name: &String| {
        String::from_utf8_lossy(&project.read(&format!("www/{name}"))).contains(&folder)
    };
    assert!(!project.list("www").iter().any(holds_path));
}

/// `listen` is what follows that word in the configuration.
fn nginx(project: &Project, listen: &str) -> Command {
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path temp;"));
    let server = format!(
        "listen {listen} root www; dav_methods PUT; create_full_put_path on; client_max_body_size 0;"
    );
    let http =
        format!("access_log off; log_not_found off; {} server {{ {server} }}", temporary.concat());
    project.write(
        "nginx.conf",
        format!("daemon off; master_process off; pid nginx.pid; events {{}} http {{ {http} }}"),
    );
    fs::create_dir(project.path("www")).unwrap();
    let mut command = project.tool(Tool::Nginx.path());
    command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(project.path(""));
    command
}
