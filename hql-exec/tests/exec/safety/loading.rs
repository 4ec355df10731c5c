//! What `LOAD DATA` does to the files.

use hql_exec::Session;

use super::{Site, assert_fails, run};

const TABLE: &str = "create table t (id int, name string)";
const COMMAS: &str = "row format delimited fields terminated by ','";

fn site(definition: &str) -> (Site, Session) {
    let site = Site::new();
    site.write("in/data.txt", "1,ada\n2,grace\n");
    let mut session = site.session();
    run(&mut session, &format!("{TABLE} {definition} {COMMAS}"));
    (site, session)
}

#[test]
fn local_copies_and_otherwise_the_file_moves() {
    let (site, mut session) = site("");
    run(&mut session, "load data local inpath '${here}/in/data.txt' into table t");
    assert_eq!(site.names("in"), ["data.txt"]);
    run(&mut session, "load data inpath '${here}/in/data.txt' into table t");
    site.write("far/data.txt", "3,edsger\n");
    run(&mut session, "load data inpath '${far}/data.txt' into table t");
    assert_eq!(
        Vec::from_iter(site.files().into_keys()),
        ["data.txt", "data_copy_1.txt", "data_copy_2.txt"].map(|name| format!("warehouse/t/{name}"))
    );
    assert_eq!(run(&mut session, "select id from t"), ["1", "2", "1", "2", "3"]);
}

#[test]
fn folders_and_globs_bring_every_data_file() {
    let (site, mut session) = site("");
    for name in ["in/more/data.txt", "in/_SUCCESS", "in/.hidden", "other/a.csv", "other/b.csv", "other/c.bak"]
    {
        site.write(name, "9,x\n");
    }
    run(
        &mut session,
        "load data inpath '${here}/in' into table t; load data inpath '${here}/o*/{a,b}.*' into table t",
    );
    assert_eq!(site.names("warehouse/t"), ["a.csv", "b.csv", "data.txt", "data_copy_1.txt"]);
    assert_fails(
        &mut session,
        "load data inpath '${here}/in' overwrite into table t",
        "No files matching path file:",
    );
    assert_eq!(site.names("warehouse/t").len(), 4);
}

#[test]
fn a_file_of_the_table_itself_survives_an_overwrite() {
    let (site, mut session) = site("");
    site.write("warehouse/t/kept", "1,ada\n");
    site.write("warehouse/t/replaced", "2,grace\n");
    run(&mut session, "load data inpath '${here}/warehouse/t/kept' overwrite into table t");
    assert_eq!(site.names("warehouse/t"), ["kept"]);
    assert_eq!(run(&mut session, "select name from t"), ["ada"]);
}

#[test]
fn a_link_is_loaded_as_the_file_that_it_leads_to() {
    let (site, mut session) = site("");
    std::os::unix::fs::symlink("data.txt", site.path("in/latest")).unwrap();
    assert_eq!(
        run(&mut session, "load data inpath '${here}/in/latest' into table t; select id from t"),
        ["1", "2"]
    );
    assert_eq!(site.names("in"), ["data.txt"]);
}

#[test]
fn rows_are_split_by_their_last_fields() {
    let (site, mut session) = site("partitioned by (year int, city string)");
    assert_fails(
        &mut session,
        "load data inpath '${here}/in/data.txt' into table t",
        "Need to specify partition columns",
    );
    site.write("keyed", "1,ada,2024,a/b\n2,grace,02024,\n3,edsger,2023,..\n");
    run(&mut session, "load data inpath '${here}/keyed' into table t");
    let folders = ["year=2023/city=..", "year=2024/city=__HIVE_DEFAULT_PARTITION__", "year=2024/city=a%2Fb"];
    assert_eq!(site.names("warehouse/t"), folders.map(|folder| format!("{folder}/000000_0")));
    assert_eq!(site.files()["warehouse/t/year=2024/city=a%2Fb/000000_0"], b"1,ada\n");
    assert!(site.path("keyed").exists());
}

#[test]
fn rows_are_sorted_into_buckets_unless_the_files_are_named_for_them() {
    let (site, mut session) = site("clustered by (id) into 2 buckets");
    site.write("many", String::from_iter((0..20).map(|id| format!("{id},x\n"))));
    run(&mut session, "load data local inpath '${here}/many' into table t");
    assert_eq!(site.names("warehouse/t"), ["000000_0", "000001_0"]);
    let loaded = site.files();
    run(&mut session, "insert overwrite table t select * from t");
    assert_eq!(site.files(), loaded);

    site.write("named/000001_0", "as it is,\n");
    run(&mut session, "load data inpath '${here}/named' into table t");
    assert_eq!(site.files()["warehouse/t/000001_0_copy_1"], b"as it is,\n");
}

#[test]
fn one_file_in_another_format_stops_the_whole_load() {
    let (site, mut session) = site("");
    run(&mut session, "create table columnar stored as parquet as select 1 id, 'x' name");
    site.write("in/z.tsv", "3\tedsger\n4\tbarbara\n");
    let before = site.files();
    assert_fails(
        &mut session,
        "load data inpath '${here}/in' into table t",
        r"z.tsv: its fields are separated by '\t'",
    );
    assert_fails(&mut session, "load data inpath '${here}/warehouse/columnar' into table t", "it is Parquet");
    assert_fails(
        &mut session,
        "load data inpath '${here}/in/data.txt' into table columnar",
        "is not Parquet",
    );
    assert_eq!(site.files(), before);

    run(&mut session, "set hive.fileformat.check=false; load data inpath '${here}/in' into table t");
    assert_eq!(site.names("warehouse/t"), ["data.txt", "z.tsv"]);
}

#[test]
fn a_named_input_format_is_converted() {
    let (site, mut session) = site("");
    let script = "create table columnar stored as parquet as select 1 id, 'ada' name;
        load data inpath '${here}/warehouse/columnar' into table t
        inputformat 'org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat'
        serde 'org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe'";
    run(&mut session, script);
    assert_eq!(site.files()["warehouse/t/000000_0"], b"1,ada\n");
}

#[test]
fn a_pipe_is_refused_rather_than_waited_for() {
    let (site, mut session) = site("");
    assert!(std::process::Command::new("mkfifo").arg(site.path("in/pipe")).status().unwrap().success());
    assert_fails(&mut session, "load data inpath '${here}/in/pipe' into table t", "it is a pipe or a device");
    assert_eq!(
        run(&mut session, "load data inpath '${here}/in' into table t; select count(*) from t"),
        ["2"]
    );
}
