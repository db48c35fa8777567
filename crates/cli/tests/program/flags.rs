//! Scripts rely on the flags, so any change to them must show in `flags.txt`.

use std::fmt::Write;

use crate::harness::{Folder, assert_has, repository};

#[test]
fn flags_match_the_committed_list() {
    let mut program = rkbs_cli::command();
    program.clone().debug_assert();
    program.build();
    let mut list = String::new();
    for command in program.get_subcommands().filter(|command| command.get_name() != "help") {
        writeln!(list, "{}", command.get_name()).unwrap();
        for arg in command.get_arguments() {
            let mut words = Vec::new();
            words.extend(arg.get_long().and(arg.get_short()).map(|short| format!("-{short},")));
            words.push(arg.to_string());
            let defaults =
                arg.get_default_values().iter().filter(|_| arg.get_action().takes_values());
            words.extend(defaults.map(|value| format!("= {}", value.display())));
            words.extend(arg.is_required_set().then(|| "(required)".into()));
            words.extend(
                matches!(arg.get_action(), clap::ArgAction::Append).then(|| "(repeats)".into()),
            );
            writeln!(list, "    {}", words.join(" ")).unwrap();
        }
    }
    let path = repository().join("crates/cli/tests/program/flags.txt");
    if std::env::var_os("RKBS_WRITE_FLAGS").is_some() {
        std::fs::write(&path, &list).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap();
    assert!(
        committed.lines().eq(list.lines()),
        "the flags have changed; if no script can break, rerun with RKBS_WRITE_FLAGS=1\n{list}"
    );
}

#[test]
fn help_and_version_go_to_stdout() {
    let folder = Folder::new();
    let help = folder.ok("--help").out;
    assert_has(&help, &["rkbs train customers.csv", "table model"]);
    for command in rkbs_cli::command().get_subcommands() {
        assert_has(&help, &[&format!("\n  {} ", command.get_name())]);
    }
    assert_has(&folder.ok("--version").out, &[env!("CARGO_PKG_VERSION")]);
}
