//! Terminals, pipes and shells.

use std::io::Read;
use std::process::Stdio;

use lockstep_testkit::optional_program;

use super::*;

/// A command line that runs `command` with a terminal for its streams.
fn on_terminal(command: &str) -> Option<String> {
    let script = optional_program("script")?.display().to_string();
    Some(match cfg!(target_os = "linux") {
        true => format!("{script} -qefc '{command}' /dev/null"),
        false => format!("{script} -qF /dev/null sh -c '{command}'"),
    })
}

#[test]
fn colour_follows_the_terminal_and_no_color() {
    let desk = Desk::pair(SINGLE, MULTI);
    let plan = "lockstep plan old.yaml new.yaml";
    let is_coloured = |script: &str| desk.run(script).exits(1).out.contains("\u{1b}[31m");
    assert!(!is_coloured(plan) && is_coloured(&format!("CLICOLOR_FORCE=1 {plan}")));
    let Some(script) = on_terminal(plan) else { return };
    assert!(is_coloured(&script) && !is_coloured(&format!("NO_COLOR=1 {script}")));
}

#[test]
fn a_long_run_shows_progress_on_a_terminal() {
    let Some(script) = on_terminal("lockstep plan old.yaml slow") else { return };
    let desk = Desk::pair(SINGLE, BUMPED);
    desk.shell("mkfifo slow");
    let mut child = desk.command(&script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut screen = child.stdout.take().unwrap();
    // The run cannot end until its input is written, which happens only once progress has shown.
    let (sender, first) = std::sync::mpsc::channel();
    let reader = std::thread::spawn(move || {
        let (mut start, mut rest) = ([0; 9], String::new());
        screen.read_exact(&mut start).unwrap();
        sender.send(start).unwrap();
        screen.read_to_string(&mut rest).unwrap();
        rest
    });
    let first = first.recv_timeout(std::time::Duration::from_secs(120));
    desk.write("slow", BUMPED);
    assert_eq!(&first.unwrap(), b"\rReading:");
    assert!(reader.join().unwrap().contains("1 changed: 1 allowed"));
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_leaves_the_exit_status_and_a_full_disk_does_not() {
    let desk = Desk::pair(SINGLE, MULTI);
    for (arguments, code) in
        [("plan old.yaml new.yaml", 1), ("plan old.yaml old.yaml --format json", 0), ("completions zsh", 0)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            Run::of(desk.command(&format!("lockstep {arguments}")).stdout(writer)).exits(code).err,
            ""
        );
    }
    if cfg!(target_os = "linux") {
        desk.plan("old.yaml old.yaml >/dev/full").refuses(&["cannot write"]);
    }
}

#[test]
fn bash_completes_flags_and_their_values() {
    let desk = Desk::with(&[]);
    let complete = |before: &str, word: &str| {
        desk.shell(&format!(
            "lockstep completions bash >script; source ./script; COMP_WORDS=(lockstep plan {before} {word}); COMP_CWORD=3
             _lockstep lockstep {word} {before}; echo \"${{COMPREPLY[@]}}\""
        ))
    };
    assert_eq!(
        (complete("old", "--ag"), complete("--format", "j")),
        ("--against\n".to_owned(), "json junit\n".to_owned())
    );
    for shell in ["zsh", "fish", "powershell"] {
        assert!(desk.shell(&format!("lockstep completions {shell}")).contains("max-restart-gpus"));
    }
}
