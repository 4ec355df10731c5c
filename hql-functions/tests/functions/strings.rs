//! Kernels that share their argument's bytes, against plain twins that copy.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, StringViewArray};
use hql_functions::{Context, Typed, call};
use hql_parser::HiveType;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::batches::Batch;

/// Calls a function on all but the first text, so that the array is a slice, and checks the result's form.
fn run(name: &str, texts: &[Option<String>], constants: Vec<Typed>) -> ArrayRef {
    let array = texts.iter().cloned().collect::<StringViewArray>().slice(1, texts.len() - 1);
    let batch = Batch::new(vec![(Arc::new(array), HiveType::String)]);
    let bound = call(name, [batch.columns.clone(), constants].concat(), &Context::default()).unwrap();
    let result = batch.evaluate(&bound.expr).unwrap();
    result.to_data().validate_full().unwrap();
    result
}

fn strings(array: &ArrayRef) -> Vec<Option<String>> {
    array.as_string_view().iter().map(|text| text.map(str::to_owned)).collect()
}

fn each<T>(texts: &[Option<String>], twin: impl Fn(&str) -> T) -> Vec<Option<T>> {
    texts[1..].iter().map(|text| text.as_deref().map(&twin)).collect()
}

fn texts() -> impl Strategy<Value = Vec<Option<String>>> {
    prop::collection::vec(prop::option::of("[a-cX ,]{0,40}|[a-cX ,ñß中😀]{0,40}"), 2..30)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn substr_takes_characters(texts in texts(), start in 1..20_usize, length in 0..30_usize) {
        let result = run("substr", &texts, vec![Typed::int(start as i32), Typed::int(length as i32)]);
        prop_assert_eq!(strings(&result), each(&texts, |s| s.chars().skip(start - 1).take(length).collect()));
    }

    #[test]
    fn trim_removes_spaces(texts in texts()) {
        prop_assert_eq!(strings(&run("trim", &texts, vec![])), each(&texts, |s| s.trim().to_owned()));
    }

    #[test]
    fn upper_changes_letters(texts in texts()) {
        prop_assert_eq!(strings(&run("upper", &texts, vec![])), each(&texts, str::to_uppercase));
    }

    #[test]
    fn split_keeps_every_part(texts in texts()) {
        let lists = run("split", &texts, vec![Typed::string(",")]);
        let parts: Vec<_> = lists.as_list::<i32>().iter().map(|list| list.as_ref().map(strings)).collect();
        prop_assert_eq!(parts, each(&texts, |s| s.split(',').map(|part| Some(part.to_owned())).collect()));
    }
}
