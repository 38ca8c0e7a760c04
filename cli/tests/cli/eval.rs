//! `lockstep eval`, on the built module.

use lockstep_testkit::dist;
use serde_json::{Value, json};

use crate::desk::{Desk, Run};

fn review(new_service: Value) -> Value {
    let graph = |service| {
        json!({"apiVersion": "nvidia.com/v1alpha1", "kind": "DynamoGraphDeployment",
               "metadata": {"name": "llama"}, "spec": {"services": {"Decode": service}}})
    };
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": "42", "operation": "UPDATE", "userInfo": {"username": "developer"}, "options": null,
        "oldObject": graph(json!({"componentType": "worker"})), "object": graph(new_service),
    }})
}

fn toggle() -> Value {
    review(json!({"componentType": "worker", "multinode": {}}))
}

fn eval(review: &Value, settings: &str) -> Run {
    let desk = Desk::with(&[("review.json", &format!("{review:#}")), ("settings.yaml", settings)]);
    let module = dist().join("policies/dgd.wasm");
    desk.run(&format!(
        "lockstep eval --policy '{}' --settings settings.yaml - < review.json",
        module.display()
    ))
}

fn response(run: &Run) -> Value {
    let answer: Value = serde_json::from_str(&run.out).unwrap();
    assert_eq!(
        (&answer["apiVersion"], &answer["kind"]),
        (&json!("admission.k8s.io/v1"), &json!("AdmissionReview"))
    );
    answer["response"].clone()
}

#[test]
fn a_denial_has_the_uid_the_rule_and_the_token_that_plan_prints() {
    for input in [toggle(), toggle()["request"].clone()] {
        let response = response(&eval(&input, "").exits(1));
        assert_eq!(
            [&response["uid"], &response["allowed"], &response["status"]["code"]],
            [&json!("42"), &json!(false), &json!(403)]
        );
        let message = response["status"]["message"].as_str().unwrap();
        assert!(
            message.contains("dgd/node-topology") && message.ends_with("lockstep.dev/approve: f44583c55b7f"),
            "{message}"
        );
    }
}

#[test]
fn settings_reach_the_module() {
    let response = response(&eval(&toggle(), "dgd: {severity: {dgd/node-topology: warn}}").exits(0));
    assert!(
        response["allowed"] == true
            && response["warnings"][0].as_str().unwrap().contains("dgd/node-topology"),
        "{response}"
    );
}

#[test]
fn wrong_settings_name_their_line() {
    eval(&toggle(), "dgd:\n  severity:\n    dgd/topology: warn\n")
        .refuses(&["settings.yaml:3:5", "no rule \"dgd/topology\""]);
    eval(&toggle(), "\ndynamo: {}\n").refuses(&["settings.yaml:2:1", "dynamo"]);
}

#[test]
fn an_unreadable_value_is_refused_and_is_exit_2_with_its_line() {
    let review = review(json!({"replicas": "two"}));
    let line = format!("{review:#}").lines().position(|line| line.contains("two")).unwrap() + 1;
    let run = eval(&review, "").exits(2);
    assert_eq!(response(&run)["allowed"], false);
    assert!(
        run.err.contains(&format!("standard input:{line}:")) && run.err.contains("expected an integer"),
        "{}",
        run.err
    );
}

#[test]
fn what_is_no_review_or_no_module_says_so() {
    eval(&toggle()["request"]["object"], "").refuses(&["expected an AdmissionReview"]);
    let mut without_old = toggle();
    without_old["request"]["oldObject"] = Value::Null;
    eval(&without_old, "").refuses(&["request.oldObject: expected an object, found nothing"]);

    let desk = Desk::with(&[("text.wasm", "text"), ("empty.wasm", "\0asm\x01\0\0\0")]);
    for (module, cause) in [
        ("text.wasm", "not a wasm module"),
        ("empty.wasm", "not a waPC module"),
        ("none.wasm", "cannot read"),
    ] {
        desk.run(&format!("lockstep eval --policy {module} review.json")).refuses(&[module, cause]);
    }
}
