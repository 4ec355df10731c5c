//! Types in print.

use hql_parser::{Column, HiveType};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

fn primitive() -> impl Strategy<Value = HiveType> {
    use HiveType::*;
    let plain = vec![
        Void,
        Boolean,
        TinyInt,
        SmallInt,
        Int,
        BigInt,
        Float,
        Double,
        String,
        Binary,
        Date,
        Timestamp,
        TimestampLocalTz,
        IntervalYearMonth,
        IntervalDayTime,
    ];
    prop_oneof![
        prop::sample::select(plain),
        (1..=38u8, 0..=38u8)
            .prop_map(|(precision, scale)| Decimal { precision, scale: scale.min(precision) }),
        (1..=255u32).prop_map(Char),
        (1..=65535u32).prop_map(Varchar),
    ]
}

fn any_type() -> impl Strategy<Value = HiveType> {
    primitive().prop_recursive(4, 24, 3, |inner| {
        let name = prop::sample::select(vec!["a", "_b1", "end", "case", "a b", "é$"]);
        let field = (name, inner.clone()).prop_map(|(name, data_type)| Column::new(name, data_type));
        prop_oneof![
            inner.clone().prop_map(|item| HiveType::Array(Box::new(item))),
            (primitive(), inner.clone())
                .prop_map(|(key, value)| HiveType::Map(Box::new(key), Box::new(value))),
            prop::collection::vec(field, 1..4).prop_map(HiveType::Struct),
            prop::collection::vec(inner, 1..4).prop_map(HiveType::Union),
        ]
    })
}

#[test]
fn a_printed_type_parses_back() {
    let round_trip = |data_type: HiveType| {
        prop_assert_eq!(data_type.to_string().parse(), Ok(data_type));
        Ok(())
    };
    TestRunner::deterministic().run(&any_type(), round_trip).unwrap();
}

#[test]
fn other_spellings_print_as_hive_does() {
    for (written, printed) in [
        ("INTEGER", "int"),
        ("real", "float"),
        ("double precision", "double"),
        ("numeric", "decimal(10,0)"),
        ("dec(5)", "decimal(5,0)"),
        ("timestamplocaltz", "timestamp with local time zone"),
        ("STRUCT<`End` : ARRAY<INT> COMMENT 'x'>", "struct<end:array<int>>"),
    ] {
        assert_eq!(written.parse::<HiveType>().unwrap().to_string(), printed);
    }
}
