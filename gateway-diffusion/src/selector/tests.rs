use super::*;

fn parse(text: &str) -> Selector {
    Selector::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[test]
fn every_form_selects_its_paths() {
    let paths = ["a", "ab", "b", "a/b", "a/c", "b/c", "a/b/c"];
    for (selector, expected) in [
        ("a/b", "a/b"),
        ("/a/b/", "a/b"),
        (">a/", "a"),
        ("a//", ""),
        (">a/.*", ""),
        ("?a", "a"),
        ("?a/", "a/b a/c a/b/c"),
        ("?a//", "a a/b a/c a/b/c"),
        ("?/a/b", "a/b"),
        ("?a/.*", "a/b a/c"),
        ("?a/.*/", "a/b/c"),
        ("?.*//", "a ab b a/b a/c b/c a/b/c"),
        ("?.*/c", "a/c b/c"),
        ("?A//", ""),
        ("?a//b", ""),
        ("?a|ab", "a ab"),
        ("?a|b/c", "a/c b/c"),
        ("*a.*", "a ab a/b a/c a/b/c"),
        ("*.*/c", "a/c b/c a/b/c"),
        ("*a/", "a/b a/c a/b/c"),
        ("*a//", "a a/b a/c a/b/c"),
        ("*a/[^/]+", "a/b a/c"),
        ("*a|b/c", "a b/c"),
        ("#a////b/c", "a b/c"),
        ("#?a/////>b", "b a/b a/c a/b/c"),
        ("#?a//////?b/", "a a/b a/c b/c a/b/c"),
    ] {
        let parsed = parse(selector);
        let selected: Vec<_> = paths.into_iter().filter(|path| parsed.matches(path)).collect();
        assert_eq!(selected.join(" "), expected, "{selector}");
    }
}

#[test]
fn patterns_mean_what_they_mean_in_java() {
    for (pattern, yes, no) in [
        (r"\d+", "42", "٤٢"),
        (r"[\w.]+", "a_1.", "é"),
        (r"[^\W\d]", "a", "1"),
        (r"\p{Alpha}\P{Digit}", "ab", "éb"),
        (r"\p{Lu}\pL\p{IsGreek}", "Éaλ", "éaλ"),
        (r"\Qa.(*\E\d", "a.(*1", "ab(*1"),
        (r"\<a\>", "<a>", "a"),
        (r"a\hb", "a b", "aab"),
        (r"[[:alpha:]]", ":", "b"),
        (r"[a-z&&[^x]]", "a", "x"),
        (r"[](]", "]", "a"),
        (r"(?!internal).*", "orders", "internal1"),
        (r"(.)\1", "aa", "ab"),
        (r"a*+ab|c", "c", "aab"),
        (r"(?i)eur", "EUR", "USD"),
        (r"\u0041\x{42}\x43{2}", "ABCC", "ABC"),
    ] {
        let selector = parse(&format!("?{pattern}"));
        assert!(selector.matches(yes) && !selector.matches(no), "{pattern}");
    }
}

#[test]
fn errors_name_the_cause() {
    for (selector, cause) in [
        ("", "needs a path"),
        (">", "needs a path"),
        ("?", "needs a path"),
        ("*", "needs a path"),
        ("#", "needs a path"),
        ("a//b", "empty part"),
        ("$a", "cannot start with `$`"),
        ("?a/*", "`.*` matches anything"),
        ("?a)(b", "closes no group"),
        ("?[^/]", "not closed"),
        ("?{id}", "starts no repetition"),
        (r"?\cA", r"`\c` is not supported"),
        ("?(?U)a", "flag `U`"),
        (r"?\p{InGreek}", "not a usable regular expression"),
        ("?[+--]", "`--` in a character class"),
        (r"?\p{javaLowerCase}", "not a usable regular expression"),
        (&"a".repeat(MAX_LENGTH + 1), "at most"),
    ] {
        let error = Selector::parse(selector).unwrap_err().to_string();
        assert!(error.contains(cause), "{selector}: {error}");
    }
}

#[test]
fn a_bare_path_gets_its_prefix() {
    assert_eq!(parse("a/b").as_str(), ">a/b");
    assert_eq!(parse("#a////?b//////c").as_str(), "#>a////?b//////>c");
}

#[test]
fn a_path_stays_a_path() {
    for path in ["?a/.*", "#a", "$a", "a(b", "/a", "a/"] {
        assert_eq!(parse(Selector::path(path).as_str()).as_path(), Some(path));
    }
}

#[test]
fn matching_is_bounded() {
    let path = "a".repeat(200);
    assert_eq!(parse("?(a*)*b").try_matches(&path), Ok(false));
    assert_eq!(parse(r"?(a|aa)+\1(?=b)").try_matches(&path), Err(TooCostly));
}
