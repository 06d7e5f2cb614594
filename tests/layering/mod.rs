//! Modules use each other only as the architecture allows.

mod modules;
mod rules;

use std::path::Path;

use modules::Crate;

fn ours(root: &str) -> Crate {
    Crate::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(root))
}

fn made_up(source: &str) -> Crate {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("lib.rs"), source).unwrap();
    Crate::read(&folder.path().join("lib.rs"))
}

#[track_caller]
fn assert_none(breaches: &[String]) {
    assert!(breaches.is_empty(), "\n{}", breaches.join("\n"));
}

#[test]
fn no_modules_use_each_other_in_a_circle() {
    let libraries = ["catalog/", "shared/", "api/", "worker/", "worker/documents/", ""]
        .map(|at| format!("{at}src/lib.rs"));
    let mut circles = Vec::new();
    for root in libraries.iter().map(String::as_str).chain(["demo/src/main.rs"]) {
        let read = ours(root);
        assert!(read.uses().len() >= 5, "the reader found next to nothing in {root}");
        circles.extend(rules::circles(&read).iter().map(|circle| format!("{root}: {circle}")));
    }
    assert_none(&circles);
}

#[test]
fn each_room_of_shared_holds_only_what_it_may() {
    assert_none(&rules::rooms(&ours("shared/src/lib.rs")));
}

#[test]
fn only_its_registration_names_a_feature_from_outside() {
    let features = rules::features_of(&ours("shared/src/lib.rs"));
    assert!(features.contains(&"spaces".into()), "{features:?}");
    for root in ["shared/src/lib.rs", "api/src/lib.rs", "worker/src/lib.rs"] {
        assert_none(&rules::feature_leaks(&ours(root), &features));
    }
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    let uses_of_a = [
        "use crate::a::A;",
        "use super::{a::{A as Other}};",
        "use crate::a::{self as other}; fn f(_: other::A) {}",
        "use crate::a::*; fn f(_: A) {}",
        "use crate::Renamed;",
        "use crate::A;",
        "fn f() { use crate::{a::A, c::C}; }",
        "fn f() { println!(\"{:?}\", crate::a::A); }",
        "pub use crate::a::A; fn f(_: A) {}",
        "mod inner { use crate::a::A; }",
    ];
    for in_b in uses_of_a {
        let source = format!(
            "pub use a::A as Renamed; pub use a::*;
             mod a {{ pub struct A(crate::b::B); }}
             mod b {{ pub struct B; {in_b} }}
             mod c {{ pub struct C; }}"
        );
        let circles = rules::circles(&made_up(&source));
        assert!(
            matches!(&circles[..], [one] if one.starts_with("a uses b, b")),
            "{in_b}: {circles:?}"
        );
    }

    let long = "mod a { pub struct A(crate::b::B); } mod b { pub struct B(crate::c::C); }
                mod c { pub struct C(crate::a::A); }";
    assert_eq!(rules::circles(&made_up(long)), ["a uses b, b uses c, c uses a"]);
    let with_parent = "mod a { struct A(b::B); mod b { pub struct B(super::A); } }";
    assert_eq!(rules::circles(&made_up(with_parent)), ["a uses a::b, a::b uses a"]);
}

#[test]
fn re_exports_comments_and_unit_tests_make_no_circle() {
    let source = "pub use a::A; pub use b::B;
        mod a { pub struct A(crate::B); }
        mod b {
            /// See [`crate::a::A`].
            pub struct B;
            #[cfg(test)] mod tests { use crate::a::A; }
        }";
    assert_none(&rules::circles(&made_up(source)));
    let globs = "pub use a::*; pub use b::*; struct Root(A);
        mod a { use super::B; pub struct A(B); } mod b { pub struct B; }";
    assert_none(&rules::circles(&made_up(globs)));
}

#[test]
fn each_rule_of_the_rooms_can_be_broken() {
    let breaches = |room: &str, code: &str| {
        let rooms = ["domain", "store", "engine", "config"].map(|name| {
            format!("mod {name} {{ pub struct Item; {} }}", if name == room { code } else { "" })
        });
        let features = "mod features { pub mod spaces { pub struct Item(crate::engine::Item); } }";
        rules::rooms(&made_up(&(rooms.concat() + features)))
    };
    assert_none(&breaches("engine", "use crate::store::Item as Row; fn namespace() {}"));
    for (room, code, breach) in [
        ("domain", "use crate::store::Item as Row;", "domain uses store"),
        ("domain", "use crate::config::Item as Limit;", "domain uses config"),
        ("domain", "async fn f() {}", "domain has I/O: async"),
        ("domain", "use std::fs;", "domain has I/O: std::fs"),
        ("domain", "#[derive(sqlx::FromRow)] struct Row;", "domain has I/O: sqlx::FromRow"),
        ("domain", "const Q: &str = \"SELECT 1\";", "domain has SQL: \"SELECT 1\""),
        ("store", "fn f(_: crate::engine::Item) {}", "store uses engine"),
        ("config", "fn f(_: crate::engine::Item) {}", "config uses engine"),
        ("engine", "fn f() { sql!(QUERY); }", "engine has SQL: sql"),
        ("engine", "fn f() { sqlx::query(QUERY); }", "engine has SQL: sqlx::query"),
        ("engine", "struct SpaceLock;", "engine has a feature's name: SpaceLock"),
        ("engine", "fn f() { config.spaces; }", "engine has a feature's name: .spaces"),
    ] {
        assert_eq!(breaches(room, code), [breach]);
    }
}

#[test]
fn a_feature_that_is_named_from_outside_is_found() {
    let source = "mod auth { use surfaced_shared::features::spaces::Member; }
        mod features {
            fn all() { spaces::Routes; }
            mod spaces { use surfaced_shared::features::spaces::Member; pub struct Routes; }
            mod files { use super::spaces::Routes; }
        }";
    assert_eq!(
        rules::feature_leaks(&made_up(source), &["files".into(), "spaces".into()]),
        ["auth uses the feature spaces", "features::files uses the feature spaces"]
    );
}
