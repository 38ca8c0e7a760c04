//! `--against`, on real repositories.

use super::*;

const DENIED: [&str; 1] = ["UPDATE llama clusters/prod/llama.yaml dgd/node-topology"];

/// A repository in `origin`, and a clone in `work` that is on a branch.
fn repository() -> Desk {
    let desk = Desk::with(&[
        ("origin/clusters/prod/llama.yaml", SINGLE),
        ("origin/clusters/staging/llama.yaml", MULTI),
        ("origin/README.md", "text"),
    ]);
    desk.shell("cd origin; git init -qb main; git add .; git commit -qm first; git clone -q . ../work; git -C ../work switch -qc topic");
    desk
}

fn against(desk: &Desk, paths: &str) -> Run {
    desk.run(&format!("cd work; lockstep plan --format json --against origin/main {paths}"))
}

#[test]
fn the_baseline_is_the_merge_base_and_the_work_tree_is_left_alone() {
    let desk = repository();
    let base = desk.shell("git -C work rev-parse HEAD");
    desk.write("origin/clusters/staging/llama.yaml", SINGLE);
    desk.write("work/clusters/prod/llama.yaml", MULTI);
    desk.write("work/clusters/untracked.yaml", widget("a", 1));
    desk.shell("git -C origin commit -qam later; git -C work fetch -q");

    let state = "find work -type f -printf '%p %s %T@\\n' | sort";
    let before = desk.shell(state);
    let report = against(&desk, "clusters/").json();
    assert_eq!(desk.shell(state), before);
    assert_eq!(changes(&report), [DENIED[0], "CREATE a clusters/untracked.yaml"]);
    assert_eq!(report["baseline"]["commit"], base.trim());
    let text = desk.run("cd work; lockstep plan --against origin/main").exits(1).out;
    assert!(
        text.contains(&format!("Baseline: the merge base with origin/main ({base:.7}). Engine: ")),
        "{text}"
    );
}

#[test]
fn files_are_named_from_the_root_wherever_it_runs() {
    let desk = repository();
    desk.write("work/clusters/prod/llama.yaml", MULTI);
    for (folder, paths) in [
        ("work/clusters", ""),
        ("work/clusters/staging", "../prod/llama.yaml ."),
        (".", "work"),
        (".", "$PWD/work/clusters"),
    ] {
        let report = desk
            .run(&format!("cd {folder}; lockstep plan --format json --against origin/main {paths}"))
            .json();
        assert_eq!(changes(&report), DENIED, "{folder} {paths}");
    }
    assert!(changes(&against(&desk, "clusters/staging").json()).is_empty());
}

#[test]
fn a_moved_file_is_no_change() {
    let desk = repository();
    desk.shell("cd work; git mv clusters envs; mv envs/prod/llama.yaml envs/prod/graph.yml");
    let report = against(&desk, "").json();
    assert_eq!((changes(&report).len(), &report["unchanged"]), (0, &2.into()));
}

#[test]
fn a_folder_may_be_new_or_gone_but_not_misspelt() {
    let desk = repository();
    desk.shell("cd work; mv clusters/prod clusters/next; mkdir empty");
    assert_eq!(changes(&against(&desk, "clusters/prod").json()), ["DELETE llama clusters/prod/llama.yaml"]);
    assert_eq!(changes(&against(&desk, "clusters/next").json()), ["CREATE llama clusters/next/llama.yaml"]);
    against(&desk, "clusters clutsers").refuses(&["clutsers: no such file or folder"]);
    against(&desk, "empty").refuses(&["no Kubernetes object"]);
}

#[test]
fn the_command_in_the_message_mends_a_shallow_or_partial_history() {
    for options in ["--depth 1", "--depth 1 --no-single-branch", "--single-branch"] {
        let desk = repository();
        desk.write("work/clusters/prod/llama.yaml", MULTI);
        desk.shell("cd work; git commit -qam second; git push -q origin topic; cd ..; rm -rf work");
        desk.shell(&format!("git clone -q {options} --branch topic file://$PWD/origin work"));
        let message = against(&desk, "").refuses(&["origin/main"]);
        desk.shell(&format!("cd work; {}", message.split_at(message.find("git fetch").unwrap()).1));
        assert_eq!(changes(&against(&desk, "").json()), DENIED, "{options}");
    }
}

#[test]
fn a_ref_is_never_an_option_and_a_repository_is_needed() {
    let desk = repository();
    desk.run("cd work; lockstep plan --against=--output=x").refuses(&["git does not know --output=x"]);
    desk.run("GIT_CEILING_DIRECTORIES=$(dirname $PWD) lockstep plan --against main")
        .refuses(&["needs a git work tree"]);
}

#[test]
fn a_broken_baseline_does_not_block_its_repair() {
    let desk = repository();
    desk.write("origin/clusters/prod/llama.yaml", format!("{SINGLE}kind: Twice\n"));
    desk.shell("git -C origin commit -qam broken; git -C work pull -q origin main");
    against(&desk, "").refuses(&["clusters/prod/llama.yaml:25:1: duplicate key"]);
    desk.write("work/clusters/prod/llama.yaml", SINGLE);
    let report = against(&desk, "").json();
    assert_eq!(
        (&report["allowed"], unchecked_files(&report)),
        (&true.into(), vec!["clusters/prod/llama.yaml"])
    );
}

#[test]
fn what_is_ignored_linked_or_not_checked_out_is_no_deletion() {
    let desk = repository();
    desk.write("origin/shared/widget.txt", widget("a", 1));
    desk.shell("cd origin; ln -s ../shared/widget.txt clusters/link.yaml; ln -s /etc clusters/etc; git add .; git commit -qm links");
    desk.shell("cd work; git pull -q origin main; git sparse-checkout set clusters/prod shared");
    let report = against(&desk, "").json();
    assert_eq!(
        (changes(&report).len(), unchecked_files(&report).len(), &report["unchanged"]),
        (0, 0, &3.into())
    );

    desk.write("work/.lockstepignore", "prod/\n");
    desk.write("work/.gitignore", "*.tmp.yaml\n");
    desk.write("work/a.tmp.yaml", "apiVersion: [");
    let report = against(&desk, "").json();
    assert_eq!((changes(&report).len(), unchecked_files(&report)), (0, vec![".lockstepignore"]));
}

#[test]
fn a_patch_is_known_by_a_kustomization_above_the_path() {
    let desk = repository();
    desk.write("work/clusters/kustomization.yaml", "patchesStrategicMerge: [prod/patch.yaml]");
    desk.write("work/clusters/prod/patch.yaml", MULTI);
    let report = against(&desk, "clusters/prod").json();
    assert_eq!((changes(&report).len(), unchecked_files(&report)), (0, vec!["clusters/prod/patch.yaml"]));
}

#[test]
fn an_object_that_may_have_moved_into_the_paths_is_not_simply_new() {
    let desk = repository();
    desk.shell("cd work; git mv clusters/prod live");
    desk.write("work/live/llama.yaml", MULTI);
    let gaps = against(&desk, "live").json()["objects"][0]["notChecked"].to_string();
    assert!(gaps.contains("clusters/prod/llama.yaml held its namesake"), "{gaps}");
    assert_eq!(against(&desk, "live clusters/prod").json()["allowed"], false);
}

#[test]
fn a_changed_ignore_file_is_named_even_above_the_paths_and_where_it_lists_itself() {
    let desk = repository();
    desk.write("work/clusters/prod/llama.yaml", MULTI);
    desk.write("work/.lockstepignore", "prod/\n.lockstepignore\n");
    for paths in ["clusters/", ""] {
        assert_eq!(against(&desk, paths).json()["notCheckedFiles"][0]["file"], ".lockstepignore");
    }
}
