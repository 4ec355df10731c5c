//! Locations and the names of partitions' folders.

use hql_storage::{Location, PartitionSpec, escape_path_name, unescape_path_name};
use proptest::prelude::*;

fn at(text: &str) -> Location {
    Location::parse(text).unwrap()
}

#[test]
fn locations_have_one_spelling() {
    for text in ["/a/b", "file:/a/b", "file:///a/b/", "FILE://localhost/a//b", "//a/./c/../b", "/../a/b"] {
        assert_eq!(at(text).as_str(), "/a/b", "{text}");
    }
    assert_eq!(at("/a/p=x%2Fy").uri(), "file:/a/p=x%2Fy");
    assert_eq!(at("s3a://bucket/a/../..").uri(), "s3a://bucket/");
    assert_eq!(at("hdfs:///user/hive").ancestors().count(), 3);
    for text in ["", "a/b", "file://host/a", "c:a"] {
        assert!(Location::parse(text).is_err(), "{text}");
    }
}

#[test]
fn a_prefix_is_made_of_whole_names() {
    assert_eq!(at("/a/b/c").strip_prefix(&at("/a")), Some("b/c"));
    assert_eq!(at("/a").strip_prefix(&at("/")), Some("a"));
    assert_eq!(at("/a").strip_prefix(&at("/a")), Some(""));
    assert_eq!(at("/ab").strip_prefix(&at("/a")), None);
}

#[test]
fn partitions_are_named_as_in_hive() {
    let path = |value| PartitionSpec::new(["P"], [value]).path();
    assert_eq!(path("a/b:c=d%"), "p=a%2Fb%3Ac%3Dd%25");
    assert_eq!(path("a+b é~}"), "p=a+b é~}");
    assert_eq!(path(""), "p=__HIVE_DEFAULT_PARTITION__");
    assert_eq!(unescape_path_name("100% caf%C3%A9 %zz"), "100% café %zz");
    assert_eq!(PartitionSpec::parse("a=1/notes"), None);
}

proptest! {
    #[test]
    fn any_value_comes_back_from_its_folder(first in ".+", second in "[./%=\\\\0-9A-F]+") {
        let spec = PartitionSpec::new(["a", "b"], [first, second]);
        prop_assert_eq!(PartitionSpec::parse(&spec.path()), Some(spec));
    }

    #[test]
    fn no_name_leaves_its_folder(name in "[./\\\\a\\x00]{1,6}") {
        prop_assert_eq!(at("/t").join(&escape_path_name(&name)).parent(), Some(at("/t")));
    }
}
