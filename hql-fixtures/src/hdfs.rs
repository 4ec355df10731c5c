//! HDFS: a name node and a data node of Hadoop 2.7, the last whose servers are among PySpark's jars.

use std::fs;
use std::net::TcpStream;
use std::process::Command;
use std::sync::LazyLock;

use crate::{daemon, tools};

static PORT: LazyLock<u16> = LazyLock::new(start);

/// `hdfs://127.0.0.1:PORT`
pub fn root() -> String {
    format!("hdfs://127.0.0.1:{}", *PORT)
}

fn start() -> u16 {
    let (java, jars, port) = (tools::java(), tools::spark_jars("3.0.1"), daemon::free_port());
    let root = format!("hdfs://127.0.0.1:{port}");
    let settings = [
        ("fs.defaultFS", root.as_str()),
        ("hadoop.tmp.dir", "${user.dir}/data"),
        ("dfs.replication", "1"),
        ("dfs.webhdfs.enabled", "false"),
        ("dfs.namenode.http-address", "127.0.0.1:0"),
        ("dfs.namenode.datanode.registration.ip-hostname-check", "false"),
        // No file can be made until the data node has joined.
        ("dfs.namenode.safemode.min.datanodes", "1"),
        ("dfs.namenode.safemode.extension", "0"),
        ("dfs.datanode.hostname", "127.0.0.1"),
        ("dfs.datanode.address", "127.0.0.1:0"),
        ("dfs.datanode.http.address", "127.0.0.1:0"),
        ("dfs.datanode.ipc.address", "127.0.0.1:0"),
    ];
    let property = |(name, value)| format!("<property><name>{name}</name><value>{value}</value></property>");
    let site = format!("<configuration>{}</configuration>", settings.map(property).concat());
    let [name_node, data_node] = ["hdfs", "datanode"].map(|pages| {
        let folder = daemon::folder();
        [pages, "static"]
            .iter()
            .for_each(|name| fs::create_dir_all(folder.join("webapps").join(name)).unwrap());
        fs::write(folder.join("core-site.xml"), &site).unwrap();
        fs::write(folder.join("hdfs-site.xml"), &site).unwrap();
        folder
    });
    let arguments = |class: &str| {
        let (path, class) = (format!(".:{}/*", jars.display()), format!("org.apache.hadoop.hdfs.{class}"));
        ["-Xmx512m".into(), "-XX:TieredStopAtLevel=1".into(), "-cp".into(), path, class]
    };
    tools::run(
        Command::new(&java)
            .args(arguments("server.namenode.NameNode"))
            .arg("-format")
            .current_dir(&name_node),
    );
    daemon::start(
        daemon::command(&name_node, "KILL").arg(&java).args(arguments("server.namenode.NameNode")),
        || TcpStream::connect(("127.0.0.1", port)).is_ok(),
    );
    daemon::start(
        daemon::command(&data_node, "KILL").arg(&java).args(arguments("server.datanode.DataNode")),
        || {
            let mut ask = Command::new(&java);
            ask.args(arguments("tools.DFSAdmin")).args(["-safemode", "get"]).current_dir(&name_node);
            String::from_utf8_lossy(&ask.output().unwrap().stdout).contains("OFF")
        },
    );
    port
}
