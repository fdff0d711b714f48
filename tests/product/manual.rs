//! Shell completions and manual pages.

use crate::sandbox::Sandbox;

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let run = Sandbox::new().run(&format!("completions {shell}"), 0);
        assert!(run.out.contains("explain") && run.out.contains("shard"));
    }
}

#[test]
fn each_command_has_a_manual_page() {
    let sandbox = Sandbox::new();
    let page = sandbox.run("man", 0).out;
    assert!(page.contains(".TH fastca 1") && page.contains(r"\-\-strength"));
    let page = sandbox.run("man check", 0).out;
    assert!(page.contains(".TH fastca-check 1") && page.contains(r"\-\-shard"));
    let run = sandbox.run("man chek", 2);
    assert!(run.err.contains("the nearest is `check`"));
}
