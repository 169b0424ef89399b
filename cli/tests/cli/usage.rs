//! `quern new`, help and completions.

use crate::support::{Output, Sandbox};

#[test]
fn a_new_package_is_clean_and_runs() {
    let sandbox = Sandbox::new(&[]);
    sandbox.quern("new Hello").exits(0).says("quern run --entry Hello.Main");
    sandbox.quern("check Hello --deny-warnings").exits(0);
    let mut inside = sandbox.command(&["run", "--entry", "Hello.Main"]);
    Output::of(inside.current_dir(sandbox.path("Hello")))
        .exits(0)
        .prints("ScriptLog: Hello, world!");
}

#[test]
fn new_overwrites_nothing() {
    let sandbox = Sandbox::new(&[("Hello/Classes/Main.uc", "mine"), ("quern.toml", "")]);
    sandbox.quern("new Hello").exits(2).says("already exists");
    assert_eq!(sandbox.read("Hello/Classes/Main.uc"), b"mine");
    sandbox.quern("new my-mod").exits(2).says("cannot be the name");
    sandbox.quern("new Src/Second").exits(0);
    assert!(!sandbox.path("Src/Second/quern.toml").exists());
}

#[test]
fn every_command_has_examples_in_its_help() {
    let sandbox = Sandbox::new(&[]);
    let help = sandbox.quern("--help").exits(0).stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<_> = listed.filter(|command| *command != "help").collect();
    assert!(commands.contains(&"check"));
    for command in commands {
        sandbox
            .run(&[command, "--help"])
            .exits(0)
            .prints("Example")
            .prints(&format!("  quern {command}"));
    }
}

#[test]
fn bad_usage_exits_with_2() {
    let sandbox = Sandbox::new(&[]);
    for line in ["", "chek", "check -j 0", "check --message-format xml", "dump", "completions dos"]
    {
        sandbox.quern(line).exits(2);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn many_cores_are_no_error_where_address_space_is_short() {
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", r#"ulimit -v 2097152 && exec "$0" eval 6*7"#, env!("CARGO_BIN_EXE_quern")]);
    Output::of(limited.env("RAYON_NUM_THREADS", "16")).exits(0).prints("42");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        Sandbox::new(&[]).run(&["completions", shell]).exits(0).prints("deny-warnings");
    }
}

#[test]
fn completions_offer_help_on_the_tasks_of_watch() {
    Sandbox::new(&[]).quern("completions elvish").prints("'quern;help;watch;build'");
}

/// The script starts with `using`, which must be the first statement of a file.
#[test]
fn the_help_does_not_advise_to_append_the_script_to_a_powershell_profile() {
    let help =
        Sandbox::new(&[]).quern("completions --help").prints("| Out-String | Invoke-Expression");
    assert!(!help.stdout.contains(">> $PROFILE"));
}
