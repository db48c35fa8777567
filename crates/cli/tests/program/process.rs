//! Signals, pipes and special files.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rkbs_output::file::write_atomically;

use crate::harness::{Folder, Outcome, assert_has};

fn send(child: &Child, name: &str) {
    let kill = format!("kill -s {name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// Starts the program open to signals, which the tests ignore if they run as a background job.
fn spawn(folder: &Folder, line: &str) -> Child {
    const RESET: &str = "import os, signal, sys
for number in signal.SIGHUP, signal.SIGINT: signal.signal(number, signal.SIG_DFL)
os.execv(sys.argv[1], sys.argv[1:])";
    let mut python = Command::new("python3");
    python.args(["-c", RESET, env!("CARGO_BIN_EXE_rkbs")]).args(line.split(' '));
    python.current_dir(folder.path("")).stdin(Stdio::piped()).stderr(Stdio::piped());
    python.spawn().unwrap()
}

/// Sends a signal, and gives the one that the program died of.
fn signal(mut child: Child, name: &str) -> Option<i32> {
    // Waiting would close the input, and so let the program finish.
    let _open = child.stdin.take();
    send(&child, name);
    child.wait().unwrap().signal()
}

#[test]
fn ctrl_c_in_a_long_fit_leaves_the_old_model() {
    let folder = Folder::new().with("m", "old");
    let rows = folder.ok("generate erratic --rows 50000").out;
    folder.write("d", rows + ",,1\n");
    let mut child = spawn(&folder, "train d --kernel rbf --drop-missing -C 1e6 --threads 1 -o m");
    // The note on the dropped row comes when reading is over.
    BufReader::new(child.stderr.take().unwrap()).read_line(&mut String::new()).unwrap();
    std::thread::sleep(Duration::from_millis(100));
    assert_eq!(signal(child, "INT"), Some(2));
    assert_eq!((folder.read("m"), folder.names()), ("old".into(), vec!["d".into(), "m".into()]));
}

#[test]
fn a_signal_amid_writing_leaves_no_temporary_file() {
    let folder = Folder::new().with("p", "old");
    folder.ok("train @moons --kernel rbf -o m");
    for (name, number) in [("HUP", 1), ("INT", 2), ("KILL", 9), ("TERM", 15)] {
        let mut child = spawn(&folder, "predict m - -o p");
        // More than a pipe holds, so the program is at work when this returns.
        child.stdin.as_mut().unwrap().write_all("1 1:1\n".repeat(200_000).as_bytes()).unwrap();
        assert_eq!(signal(child, name), Some(number));
        assert_eq!((folder.read("p"), folder.names().len()), ("old".into(), 2));
    }
}

#[test]
fn a_signal_that_the_parent_ignores_stays_ignored() {
    let folder = Folder::new();
    folder.ok("train @moons --kernel rbf -o m");
    let script = r#"trap "" HUP INT; exec "$0" predict m - -o p"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_rkbs")]).current_dir(folder.path(""));
    let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    for name in ["HUP", "INT", "INT"] {
        child.stdin.as_mut().unwrap().write_all("1 1:1\n".repeat(30_000).as_bytes()).unwrap();
        send(&child, name);
    }
    assert!(child.wait().unwrap().success());
    assert_eq!(folder.read("p").lines().count(), 90_000);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    folder.ok("train @moons --kernel rbf -o m");
    for line in [
        "generate rings",
        "predict m @moons -o /dev/stdout",
        "info m",
        "train @moons --kernel rbf -o n",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = Outcome::from(folder.command(line).stdout(writer).output().unwrap());
        assert_eq!((outcome.code, outcome.err.as_str()), (Some(0), ""), "{line}");
    }
    assert_eq!(folder.read("n"), folder.read("m"));
}

#[test]
fn devices_are_written_and_not_replaced() {
    let folder = Folder::new().with("log", "before\n").with("d", "1 1:1\n2 1:2\n");
    assert_eq!(folder.json("train d -o /dev/null")["rows"], 2);
    let model = folder.ok("train d -o /dev/stdout");
    assert_has(&model.err, &["fit seconds"]);
    assert_eq!(folder.pipe(&model.out, "predict - d -o -").out, "1\n2\n");
    folder.write("m", model.out);
    let log = File::options().append(true).open(folder.path("log")).unwrap();
    folder.command("predict m d -o /dev/stdout").stdout(log).output().unwrap();
    assert_eq!(folder.read("log"), "before\n1\n2\n");
    #[cfg(target_os = "linux")]
    folder.refuses("predict m d -o /dev/full", &["cannot write \"/dev/full\"", "space"]);
}

#[test]
fn links_are_followed_and_permissions_kept() {
    let folder = Folder::new().with("d", "1 1:1\n2 1:2\n").with("m", "old");
    fs::set_permissions(folder.path("m"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("m", folder.path("to-m")).unwrap();
    symlink("d", folder.path("to-d")).unwrap();
    folder.ok("train d -o to-m");
    assert_eq!(folder.json("info m")["rows"], 2);
    assert_eq!(fs::metadata(folder.path("m")).unwrap().permissions().mode() & 0o777, 0o640);
    folder.refuses("train d -o to-d", &["also an input"]);
    let redirected =
        folder.command("train - -o d").stdin(File::open(folder.path("d")).unwrap()).output();
    assert_has(&Outcome::from(redirected.unwrap()).err, &["also an input"]);
}

const NOBODY: u32 = 65534;

fn save(folder: &Folder, name: &str) -> rkbs::Result<()> {
    write_atomically(&folder.path(name), |out| Ok(out.write_all(b"new")?))
}

#[test]
fn the_library_too_follows_links_and_keeps_the_owner() {
    let folder = Folder::new().with("m", "old");
    // Only root can give a file away.
    let _ = chown(folder.path("m"), Some(NOBODY), Some(NOBODY));
    let owner = || fs::metadata(folder.path("m")).map(|m| (m.uid(), m.gid())).unwrap();
    let before = owner();
    for (link, target) in [("to-m", "m"), ("to-none", "none"), ("loop", "loop")] {
        symlink(target, folder.path(link)).unwrap();
        assert_eq!(save(&folder, link).is_ok(), link != "loop");
        assert!(folder.path(link).is_symlink());
    }
    assert_eq!([folder.read("m"), folder.read("none")], ["new", "new"]);
    assert_eq!(owner(), before);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_cannot_be_replaced_is_written_in_place() {
    // A closed folder, and an open one in which a new file would have another owner.
    for mode in [0o555, 0o777] {
        let folder = Folder::new().with("m", "old and long");
        let set_mode = |name, mode| {
            fs::set_permissions(folder.path(name), fs::Permissions::from_mode(mode)).unwrap();
        };
        set_mode("m", 0o666);
        set_mode("", mode);
        let owner = || fs::metadata(folder.path("m")).unwrap().uid();
        let before = owner();
        // Root passes every check, so this thread gives that up.
        let user = nix::unistd::setfsuid(NOBODY.into());
        let outcomes = [save(&folder, "m").is_ok(), save(&folder, "n").is_ok()];
        nix::unistd::setfsuid(user);
        set_mode("", 0o700);
        assert_eq!(outcomes, [true, mode == 0o777]);
        assert_eq!((folder.read("m"), owner()), ("new".into(), before));
        assert!(folder.names().iter().all(|name| name.len() == 1));
    }
}
