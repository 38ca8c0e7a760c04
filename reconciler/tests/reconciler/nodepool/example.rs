//! The example operator, from a new Cluster to the deletion of a removed pool.

use lockstep_testkit::eventually;
use serde_json::Value;

use super::{BROKER_ID, SET, ask_for, cluster, pool_spec, register_brokers, scaled, stored};
use crate::support::{Scene, annotate};

/// Waits until the operator asks a broker to leave, which must be the only one. Gives its pod and annotation.
fn leaving(scene: &Scene) -> (String, String) {
    let asked = |pod: &Value| {
        let metadata = &pod["metadata"];
        let key = format!("example.com/broker-{}", metadata["annotations"][BROKER_ID].as_str()?);
        (metadata["annotations"][&key] == "leaving")
            .then(|| (metadata["name"].as_str().unwrap().to_owned(), key))
    };
    eventually("a broker to be told to leave", || {
        let mut all: Vec<_> = scene.list("Pod").iter().filter_map(asked).collect();
        assert!(all.len() <= 1, "{all:?}");
        all.pop()
    })
}

#[test]
fn the_example_makes_pools_and_drains_a_removed_one_though_it_is_killed_at_every_broker() {
    let scene = Scene::new("pools-example");
    let mut operator = scene.run_example();
    scene.create(&cluster("events", &[("blue", 2), ("green", 3)]));
    register_brokers(&scene, 5);
    scaled(&scene);
    assert_eq!(stored(&scene, "events-blue"), pool_spec("blue", 2));
    let claims = scene.list("PersistentVolumeClaim");

    // A removal that is taken back costs no broker.
    ask_for(&scene, &[("green", 3)]);
    let (pod, key) = leaving(&scene);
    ask_for(&scene, &[("blue", 2), ("green", 3)]);
    eventually("the recommission", || {
        scene.get("Pod", &pod).unwrap()["metadata"]["annotations"][&key].is_null()
    });
    scaled(&scene);

    ask_for(&scene, &[("green", 3)]);
    for (expected, pods) in [("events-blue-1", 5), ("events-blue-0", 4)] {
        let (pod, key) = leaving(&scene);
        operator.kill();
        assert_eq!((&*pod, scene.names("Pod").len()), (expected, pods));
        scene.patch("Pod", &pod, &annotate(&key, "left"));
        operator = scene.run_example();
    }
    eventually("the StatefulSet to go", || scene.names(SET) == ["events-green"]);
    scaled(&scene);
    assert_eq!(scene.names("Pod"), ["events-green-0", "events-green-1", "events-green-2"]);
    assert_eq!((claims.len(), scene.list("PersistentVolumeClaim")), (5, claims));
}
