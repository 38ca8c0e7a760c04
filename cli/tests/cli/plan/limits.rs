//! Inputs that are large, or built to be.

use super::*;

#[test]
fn fifty_thousand_objects_in_a_stream_of_64_mib_are_compared() {
    let text = "x".repeat(1300);
    let widgets: String =
        (0..50_000).map(|n| format!("{}  text: {text}\n---\n", widget(&format!("w{n}"), 1))).collect();
    assert!(widgets.len() > 64 << 20);
    let report =
        Desk::pair(&format!("{widgets}{SINGLE}"), &format!("{widgets}{MULTI}")).report("old.yaml new.yaml");
    assert_eq!((changes(&report).len(), &report["unchanged"]), (1, &50_000.into()));
    assert_eq!(report["objects"][0]["findings"][0]["line"], 8 * 50_000 + MULTI_LINE);
}

#[test]
fn an_endless_pipe_is_refused() {
    Desk::pair(SINGLE, "").plan("old.yaml <(yes '# comment')").refuses(&["larger than the limit of 96 MiB"]);
}

#[test]
fn bombs_are_refused_in_a_file_and_in_a_folder() {
    let aliases: String = (1..30).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}, *k{0}]\n", n - 1)).collect();
    for (body, cause) in [
        (format!("k0: &k0 text\n{aliases}"), "aliases expand past the limit"),
        (format!("deep: {}", "[".repeat(100_000)), "nest deeper than the limit"),
        (format!("deep:\n{}a", "- ".repeat(100_000)), "nest deeper than the limit"),
        (
            format!("a: &a [{}]\nb: [{}]", "1,".repeat(1000), "*a,".repeat(600)),
            "the object is larger than the limit",
        ),
    ] {
        let desk =
            Desk::with(&[("old/a.yaml", SINGLE), ("new/b.yaml", &format!("{}{body}", widget("a", 1)))]);
        for arguments in ["old/a.yaml new/b.yaml", "old new"] {
            desk.plan(arguments).refuses(&["new/b.yaml:", cause]);
        }
    }
}

#[test]
fn small_bombs_do_not_add_up_past_the_memory_limit() {
    let desk = Desk::with(&[("old/a.yaml", SINGLE)]);
    let body = format!("a: &a {}\nb: [{}]", "x".repeat(1 << 12), "*a,".repeat(64));
    let body = format!("{}\nc: [{}]", body.replace("b: [", "b: &b ["), "*b,".repeat(100));
    (0..40)
        .for_each(|n| desk.write(&format!("new/{n}.yaml"), format!("{}{body}", widget(&format!("w{n}"), 1))));
    desk.plan("old new").refuses(&["new: the input needs more than the limit of 320 MiB"]);
}
