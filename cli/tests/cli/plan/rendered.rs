//! The output of the real helm and kustomize, through pipes.

use lockstep_testkit::program;

use super::*;

#[test]
fn two_helm_renderings_are_compared() {
    let template = SINGLE
        .replace("  namespace: inference\n", "")
        .replace("      replicas: 4\n", "      replicas: 4\n      {{- with .Values.nodes }}\n      multinode: {nodeCount: {{ . }}}\n      {{- end }}\n");
    let desk = Desk::with(&[
        ("chart/Chart.yaml", "apiVersion: v2\nname: chart\nversion: 1.0.0\n"),
        ("chart/templates/graph.yaml", &template),
        ("chart/templates/off.yaml", "{{- if false }}{{ end }}"),
        ("chart/templates/widget.yaml", &widget("a", 1)),
    ]);
    let helm = format!("{} template chart", program("helm").display());
    let report = desk.report(&format!("<({helm}) <({helm} --set nodes=2) --namespace inference"));
    let graph = &report["objects"][0];
    assert_eq!(
        (&graph["findings"][0]["rule"], &graph["namespace"]),
        (&"dgd/node-topology".into(), &"inference".into())
    );
    assert_eq!(report["unchanged"], 1);
    desk.plan(&format!("<({helm}) <({helm} --values absent.yaml)")).refuses(&["no Kubernetes object"]);
}

#[test]
fn kustomize_output_is_read_from_standard_input() {
    let patch = "- {op: add, path: /spec/services/Decode/multinode, value: {nodeCount: 2}}";
    let desk = Desk::with(&[
        ("base/kustomization.yaml", "resources: [graph.yaml]"),
        ("base/graph.yaml", SINGLE),
        (
            "prod/kustomization.yaml",
            "resources: [../base]\npatches:\n- {path: patch.yaml, target: {name: llama}}",
        ),
        ("prod/patch.yaml", patch),
    ]);
    let build = format!("{} build", program("kustomize").display());
    assert_eq!(
        desk.run(&format!("{build} base | lockstep plan base - --format json")).json()["unchanged"],
        1
    );
    let report = desk.run(&format!("{build} prod | lockstep plan <({build} base) - --format json")).json();
    assert_eq!(changes(&report), ["UPDATE llama <stdin> dgd/node-topology"]);
}
