use lockstep_manifest::{MAX_DEPTH, parse};

fn refusal(text: &str) -> String {
    let error = parse(text.as_bytes()).unwrap_err();
    format!("{}:{}: {error}", error.line, error.column)
}

#[test]
fn a_duplicate_key_names_both_lines() {
    assert_eq!(refusal("a:\n  b: 1\n  c: 2\n  'b': 3\n"), "4:3: duplicate key \"b\", first set on line 2");
    assert_eq!(refusal("{\"a\": 1,\n\"\\u0061\": 2}"), "2:1: duplicate key \"a\", first set on line 1");
    let many: String = (0..40).map(|key| format!("k{key}: 1\n")).collect();
    assert_eq!(refusal(&format!("{many}k2: 1")), "41:1: duplicate key \"k2\", first set on line 3");
    assert_eq!(refusal(&format!("{many}k30: 1")), "41:1: duplicate key \"k30\", first set on line 31");
}

#[test]
fn no_error_quotes_a_value() {
    for text in [
        "a: \"hunter2",
        "a: hunter2: b",
        "a: *hunter2",
        "a: !!int hunter2",
        "{\"a\": \"hunter2\" 1}",
        "a: @hunter2",
    ] {
        let message = refusal(text);
        assert!(
            message.starts_with("1:") && !message.contains("hunter") && !message.contains('@'),
            "{message}"
        );
    }
}

#[test]
fn what_json_cannot_hold_is_refused() {
    assert!(refusal("a: .inf").starts_with("1:4: JSON has no infinity"));
    assert!(refusal("[a]: 1").starts_with("1:1: a key must be"));
    assert!(refusal("a: &a [*a]").starts_with("1:8: an alias stands inside"));
    assert!(refusal("a: {<<: 1}").starts_with("1:5: the value of a merge key"));
}

#[test]
fn an_alias_bomb_is_refused() {
    let levels =
        (1..12).map(|level| format!("k{level}: &k{level} [{}]\n", format!("*k{},", level - 1).repeat(9)));
    assert!(refusal(&format!("k0: &k0 lol\n{}", levels.collect::<String>())).contains("aliases expand past"));
    let wide = format!("a: &a {}\nb: [{}]", "x".repeat(1 << 16), "*a,".repeat(1000));
    assert!(refusal(&wide).contains("aliases expand past"));
}

#[test]
fn nesting_is_limited_with_and_without_aliases() {
    let nested =
        |levels: usize, inside: &str| format!("{}{inside}{}", "[".repeat(levels), "]".repeat(levels));
    assert!(parse(nested(MAX_DEPTH, "").as_bytes()).is_ok());
    assert!(refusal(&nested(MAX_DEPTH + 1, "")).contains("nest deeper"));
    assert!(refusal(&format!("{{\"a\":{}}}", nested(100_000, ""))).contains("nest deeper"));
    assert!(refusal(&format!("a: &a {}\nb: {}", nested(60, ""), nested(60, "*a"))).contains("nest deeper"));
}

#[test]
fn stray_text_is_named() {
    for (text, start, stray) in [
        ("```yaml\na: 1\n```", "1:1: invalid YAML", "a Markdown fence"),
        ("a:\u{A0}1\nb: 2", "2:2: invalid YAML", "a no-break space"),
        ("// why\n{\n  \"a\": 1\n}", "3:6: invalid YAML", "line 1 has a // comment"),
        ("a\0:\0 \0b\0", "1:2: invalid YAML", "UTF-16"),
        ("a: 1\n<<<<<<< HEAD\nb: 2\n=======\n", "", "a merge conflict's marker"),
        ("{\n  // why\n  \"a\": 1,\n  \"b\": {\n \"c\": 1}}}", "2:3: invalid JSON", "a // comment"),
    ] {
        let message = refusal(text);
        assert!(message.starts_with(start) && message.contains(stray), "{message}");
    }
}
