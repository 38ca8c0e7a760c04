use lockstep_diff::{Path, Step};
use proptest::prelude::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::generate::{seeded, text};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_path_reads_back_from_its_text(
        steps in prop::collection::vec(prop_oneof![text().prop_map(Step::Key), any::<usize>().prop_map(Step::Index)], 0..6)
    ) {
        let path = Path::from_iter(steps);
        prop_assert_eq!(&serde_json::from_value::<Path>(serde_json::json!(path)).unwrap(), &path);
        prop_assert_eq!(path.to_string().parse(), Ok(path));
    }
}

#[test]
fn only_unusual_keys_are_quoted() {
    let path = Path::default().key("spec").key("my-list").index(1).key("nvidia.com/gpu").key("");
    assert_eq!(path.to_string(), r#"spec.my-list[1]["nvidia.com/gpu"][""]"#);
}

#[test]
fn a_bad_path_names_the_character() {
    for (text, column) in [
        ("a..b", 2),
        (".a", 1),
        ("a[1", 2),
        ("a[+1]", 2),
        ("a[-1]", 2),
        ("a[0]b", 5),
        ("a.b/c", 4),
        (r#"["é"]["x]"#, 6),
    ] {
        let message = text.parse::<Path>().unwrap_err().to_string();
        assert!(message.ends_with(&format!("at character {column} of the path")), "{text}: {message}");
    }
}
