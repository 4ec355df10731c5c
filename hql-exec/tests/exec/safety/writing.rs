//! The files that `INSERT` leaves: their names, their number and their bytes.

use super::{Site, assert_fails, run};

/// `count` rows of a number `n`, from 0.
fn numbers(site: &Site, count: usize) -> &'static str {
    site.write("numbers/0", String::from_iter((0..count).map(|n| format!("{n}\n"))));
    "create external table numbers (n int) location '${here}/numbers'"
}

#[test]
fn files_have_hives_names() {
    let site = Site::new();
    let session = &mut site.session();
    run(
        session,
        "create table t (a int, b array<string>); insert into t select 1, array('x', null); insert into t values (2, null)",
    );
    assert_eq!(site.names("warehouse/t"), ["000000_0", "000000_0_copy_1"]);
    assert_eq!(site.files()["warehouse/t/000000_0"], b"1\x01x\x02\\N\n");

    run(session, "set hive.exec.compress.output=true; insert overwrite table t select * from t");
    assert_eq!(site.names("warehouse/t"), ["000000_0.gz"]);
    assert_eq!(run(session, "insert into t values (3, null); select a from t"), ["1", "2", "3"]);

    run(session, "set hive.exec.compress.output=false; create table p (a int) partitioned by (k string)");
    run(session, "insert into p values (1, 'a/b:c=d%'), (2, ''), (3, null), (4, 'NULL'), (5, '../x')");
    let folders = ["k=..%2Fx", "k=NULL", "k=__HIVE_DEFAULT_PARTITION__", "k=a%2Fb%3Ac%3Dd%25"];
    assert_eq!(site.names("warehouse/p"), folders.map(|folder| format!("{folder}/000000_0")));
}

#[test]
fn buckets_are_hashed_sorted_and_all_there() {
    let site = Site::new();
    let session = &mut site.session();
    run(
        session,
        "create table t (a int) clustered by (a) sorted by (a desc) into 3 buckets tblproperties ('bucketing_version'='1')",
    );
    run(session, "insert into t values (0), (5), (3), (8), (2)");
    let files: Vec<_> =
        site.files().into_iter().map(|(name, bytes)| (name, String::from_utf8(bytes).unwrap())).collect();
    let expected = [("000000_0", "3\n0\n"), ("000001_0", ""), ("000002_0", "8\n5\n2\n")];
    assert_eq!(files, expected.map(|(name, rows)| (format!("warehouse/t/{name}"), rows.to_owned())));

    run(session, "insert into t values (5)");
    assert_eq!(site.names("warehouse/t"), ["000000_0", "000001_0", "000002_0", "000002_0_copy_1"]);
}

#[test]
fn many_partitions_in_little_memory_end_as_one_ordered_file_each() {
    let site = Site::new();
    let session = &mut site.session();
    run(session, numbers(&site, 30_000));
    let rows = "select n, if(n % 7 = 0, null, n * 10000000000L - 5), concat('row number ', n), if(n % 5 = 0, null, 'same'), \
                cast(n / 8 as decimal(30, 3)), array(n, null), date_add('2000-01-01', n % 50), n % 300 from numbers";
    for (format, memory) in [("textfile", "1g"), ("textfile", "200k"), ("parquet", "200k")] {
        run(session, &format!(
            "set hql.memory.limit={memory};
             create table t (n int, wide bigint, a string, b string, d decimal(30, 3), l array<int>, day date) partitioned by (k int) stored as {format};
             insert into t {rows}; set hql.memory.limit=1g"
        ));
        assert_eq!(site.names("warehouse/t").len(), 300);
        let mut expected = run(session, rows);
        let mut found = run(session, "select * from t");
        assert!(
            run(session, "select * from t where k = 299").iter().eq(expected.iter().skip(299).step_by(300))
        );
        expected.sort();
        found.sort();
        assert!(found == expected, "{format} in {memory}");
        run(session, "drop table t purge");
    }
}

#[test]
fn a_file_ends_at_its_size_and_a_small_input_keeps_its_order() {
    let site = Site::new();
    let session = &mut site.session();
    run(session, numbers(&site, 400_000));
    run(session, "set hql.threads=4; set hql.write.file.size=1m; create table t as select n from numbers");
    assert_eq!(site.names("warehouse/t"), ["000000_0", "000001_0", "000002_0"]);
    let files = site.files();
    let written =
        files.iter().filter(|(name, _)| name.starts_with("warehouse/t/")).flat_map(|(_, bytes)| bytes);
    assert!(written.eq(&files["numbers/0"]));
}

#[test]
fn tasks_that_write_side_by_side_lose_nothing() {
    let site = Site::new();
    let session = &mut site.session();
    run(session, numbers(&site, 400_000));
    run(session, "set hql.threads=3; create table t (n int) partitioned by (k int) stored as parquet");
    run(session, "insert into t select n, if(n % 2 = 0, 0, n % 400) from numbers distribute by n");
    assert_eq!(
        run(session, "select count(*), sum(n), count(distinct k) from t where k = if(n % 2 = 0, 0, n % 400)"),
        ["400000 79999800000 201"]
    );
    assert!(site.names("warehouse/t/k=0").len() <= 3);
    assert_eq!(site.names("warehouse/t/k=399"), ["000000_0"]);
}

#[test]
fn headers_and_footers_are_written() {
    let site = Site::new();
    let session = &mut site.session();
    run(
        session,
        "create table t (id int, name string) row format delimited fields terminated by ','
                  tblproperties ('skip.header.line.count'='2', 'skip.footer.line.count'='1')",
    );
    assert_eq!(run(session, "insert into t values (1, 'a'); select * from t"), ["1 a"]);
    assert_eq!(site.files()["warehouse/t/000000_0"], b"id,name\n\n1,a\n\n");
}

#[test]
fn a_directory_is_replaced_only_if_it_holds_output() {
    let site = Site::new();
    let session = &mut site.session();
    let export = "insert overwrite local directory '${here}/out' row format delimited fields terminated by ',' select 1, 'a'";
    for earlier in ["000003_0_copy_1.gz", "part-00000-1f.snappy.parquet", "k=1/000000_0", "_SUCCESS"] {
        site.write(&format!("out/{earlier}"), "old");
    }
    run(session, export);
    assert_eq!(site.names("out"), ["000000_0", "_SUCCESS"]);
    assert_eq!(site.files()["out/000000_0"], b"1,a\n");

    for precious in ["notes.txt", "20240101_120000.jpg", "deep/thesis.tex"] {
        site.write(&format!("out/{precious}"), "precious");
        let before = site.files();
        assert_fails(session, export, precious);
        assert_eq!(site.files(), before);
        std::fs::remove_file(site.path(&format!("out/{precious}"))).unwrap();
    }
}

#[test]
fn a_partition_on_another_file_system_gets_its_rows() {
    let site = Site::new();
    let session = &mut site.session();
    run(
        session,
        "create table t (a int) partitioned by (k int); alter table t add partition (k=1) location '${far}/one'",
    );
    run(session, "insert into t values (10, 1), (20, 2)");
    assert_eq!(site.files()["far/one/000000_0"], b"10\n");
    assert_eq!(run(session, "select * from t"), ["10 1", "20 2"]);
}
